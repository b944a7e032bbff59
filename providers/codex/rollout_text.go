package codex

import (
	"bytes"
	"hash/crc32"
	"strings"

	"agentd/lazy"
	"agentd/providers"
	"agentd/providers/internal/wire"
)

// A rollout can hold one prompt or reply three times, in any order. Events and items are what
// the user saw. Response items are what the model saw, injected context and compaction
// summaries included, so they are used only in a file that has neither of the others.
type source uint8

const (
	fromEvent source = 1 << iota
	fromItem
	fromResponse
)

const sayingsKept = 8 // the copies of one text lie close together

// saying is a text of the present turn, and where it has been seen.
type saying struct {
	Sum  uint32 `json:"sum"`
	Seen source `json:"seen"`
}

// localImage is a picture that a rollout has only the path of.
const localImage = "local_image"

type contentPart struct {
	Type, Text, Path string
	ImageURL         string `json:"image_url"`
}

// say puts a text, unless it is a copy. The same text from the same source was said twice.
func (r *rollout) say(from source, entry providers.Entry) (isNew bool) {
	if strings.TrimSpace(entry.Content) == "" && len(entry.Images) == 0 {
		return false
	}
	if entry.Type == providers.User {
		r.Held = nil
	} else {
		r.modelSpoke()
	}
	r.Evented = r.Evented || from != fromResponse
	sum := crc32.ChecksumIEEE([]byte(string(entry.Type) + strings.TrimSpace(entry.Content)))
	for i, said := range r.Said {
		if said.Sum == sum && said.Seen&from == 0 {
			r.Said[i].Seen |= from
			return false
		}
	}
	r.Said = append(r.Said[max(0, len(r.Said)-sayingsKept+1):], saying{sum, from})
	r.put(entry)
	return true
}

func (r *rollout) modelSpoke() {
	r.releasePrompt()
	r.Answered = true
}

func (r *rollout) releasePrompt() {
	if r.Held != nil {
		r.say(fromResponse, *r.Held)
		r.Held = nil
	}
}

// prompted takes a prompt that an event or an item tells of. In a review that is the reviewer's own.
func (r *rollout) prompted(from source, entry providers.Entry) {
	if !r.Review {
		r.say(from, entry)
	}
}

// injected matches the context that Codex sends as if the user had written it.
var injected = lazy.Regexp(`^\s*(# AGENTS\.md|<(environment_context|user_instructions|user_action|user_shell_command|turn_aborted|subagent_notification|skill|/?image)\b)`)

var injectedCwd = lazy.Regexp(`<cwd>(.+)</cwd>|Current working directory: (.+)`)

// userShell matches how the model is told of a command that the user ran with "!".
var userShell = lazy.Regexp(`(?s)^\s*<user_shell_command>\s*<command>\n(.*?)\n</command>\s*<result>.*?\nOutput:\n(.*)</result>\s*</user_shell_command>`)

// userRan shows such a command as it was typed.
func (r *rollout) userRan(from source, command, output string) {
	r.releasePrompt()
	isNew := r.say(from, providers.Entry{Type: providers.User, Content: "!" + command})
	output = strings.TrimSpace(output)
	if isNew && output != "" {
		r.put(providers.Entry{Type: providers.System, Code: codeCommandOutput, Content: output})
	}
}

const codeCommandOutput = "command_output"

// goalSet shows a goal once, though it is stored again whenever its figures change.
func (r *rollout) goalSet(objective string) {
	if sum := crc32.ChecksumIEEE([]byte(objective)); objective != "" && sum != r.Goal {
		r.Goal = sum
		r.put(providers.Entry{Type: providers.System, Content: "The goal is: " + objective})
	}
}

func (r *rollout) message(p *payload) {
	if p.Role == "user" && bytes.Contains(p.Content, []byte("user_shell_command")) {
		if ran := userShell().FindStringSubmatch(textOf(wire.Decode[[]contentPart](p.Content))); ran != nil {
			r.userRan(fromResponse, ran[1], ran[2])
		}
	}
	if r.Evented {
		return
	}
	var parts []contentPart
	for _, part := range wire.Decode[[]contentPart](p.Content) {
		if p.Role != "user" || !injected().MatchString(part.Text) {
			parts = append(parts, part)
		} else if match := injectedCwd().FindStringSubmatch(part.Text); match != nil && r.Known.Cwd == "" {
			r.Known.Cwd = match[1] + match[2]
		}
	}
	switch {
	case p.Role == "assistant":
		r.say(fromResponse, providers.Entry{Type: providers.Assistant, Content: textOf(parts)})
	case p.Role == "user" && len(parts) > 0:
		if r.Answered { // with no event, so none will tell of the last prompt either
			r.releasePrompt()
		}
		r.Held = new(prompt("", parts))
		r.Held.Time = r.record.Time
	}
}

// editorPreamble ends what an editor extension puts before a prompt: the open files and the selection.
const editorPreamble = "## My request for Codex:"

func prompt(id string, parts []contentPart) providers.Entry {
	entry := providers.Entry{Type: providers.User, ID: id, Content: providers.WithoutReplay(textOf(parts))}
	if preamble, request, ok := strings.Cut(entry.Content, editorPreamble); ok && strings.HasPrefix(strings.TrimSpace(preamble), "# ") {
		entry.Content = strings.TrimSpace(request)
	}
	for _, part := range parts {
		if kind, data, ok := strings.Cut(part.ImageURL, ";base64,"); ok && strings.HasPrefix(kind, "data:image/") {
			entry.Images = append(entry.Images, providers.Image{MediaType: strings.TrimPrefix(kind, "data:"), Data: data})
		} else if part.Type == localImage {
			entry.Content = strings.TrimSpace(entry.Content + "\n[image: " + part.Path + "]")
		}
	}
	return entry
}

func textOf(parts []contentPart) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return text.String()
}
