package claude

import (
	"cmp"
	"strings"

	"agentd/providers"
)

// injectedTags mark the blocks that the CLI or an editor adds to a prompt.
var injectedTags = []string{"system-reminder", "ide_opened_file", "ide_selection", "local-command-caveat"}

// typed recovers what the user typed from a user-role message, or describes what the CLI put there itself.
func typed(blocks content, id string) (providers.Entry, bool) {
	entry := providers.Entry{Type: providers.User, ID: id}
	var texts []string
	for _, b := range blocks {
		if b.Type == "image" && b.Source != nil && b.Source.Data != "" {
			entry.Images = append(entry.Images, providers.Image{MediaType: b.Source.MediaType, Data: b.Source.Data})
		} else if text := withoutInjected(b.Text); strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
	}
	text := strings.Join(texts, "\n")
	if output, ok := commandOutput(text); ok {
		return notice(codeCommandOutput, output), output != ""
	}
	starts := func(tag string) bool { return strings.HasPrefix(text, "<"+tag+">") }
	switch {
	case starts("task-notification"):
		return notice(codeJobEnded, cmp.Or(tagged(text, "summary"), "A background job has ended.")), true
	case starts("bash-stdout"):
		output := strings.TrimSpace(tagged(text, "bash-stdout") + "\n" + tagged(text, "bash-stderr"))
		return notice(codeCommandOutput, output), output != ""
	case starts("bash-input"):
		entry.Content = "!" + tagged(text, "bash-input")
	case (starts("command-name") || starts("command-message")) && tagged(text, "command-name") != "":
		entry.Content = strings.TrimSpace("/" + strings.TrimPrefix(tagged(text, "command-name"), "/") + " " + tagged(text, "command-args"))
	default:
		entry.Content = providers.WithoutReplay(text)
	}
	return entry, entry.Content != "" || len(entry.Images) > 0
}

func withoutInjected(text string) string {
	for _, tag := range injectedTags {
		if !strings.HasPrefix(text, "<"+tag+">") {
			continue
		}
		if _, rest, closed := strings.Cut(text, "</"+tag+">"); closed {
			return withoutInjected(strings.TrimLeft(rest, "\n"))
		}
	}
	return text
}
