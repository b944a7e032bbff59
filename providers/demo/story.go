package demo

import (
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
)

const (
	notesFile    = "DEMO_NOTES.md"
	disclaimer   = "*I am agentd's scripted demo agent: no model is behind me, but my edits and commands are real.*"
	pausePerStep = 15 // in words
)

// story is a canned turn.
type story struct {
	thought string
	steps   []step
	ending  func() string
}

// step is an item on a story's to-do list. It reports whether the story can go on.
type step struct {
	title string
	do    func() bool
}

// tell answers an ordinary prompt.
func (t *turn) tell(prompt string, images int) {
	s := t.noteStory(prompt)
	for _, task := range showcaseTasks() {
		if task.Prompt == prompt && t.inShowcase() {
			s = task.story(t)
		}
	}
	t.ponder(s.thought)
	if images > 0 {
		t.narrate(fmt.Sprintf("Images attached: %d. A script cannot look at them.", images))
	}
	var titles []string
	for _, step := range s.steps {
		titles = append(titles, step.title)
	}
	if mode, _ := t.current(); mode == planMode {
		plan := "## Plan\n\n1. " + strings.Join(titles, "\n1. ") + "\n"
		if t.call("ExitPlanMode", object{"plan": plan}).failed {
			t.narrate("I have changed nothing.\n\n" + disclaimer)
			return
		}
	}
	t.todos(titles, 0)
	for _, step := range s.steps {
		if !t.sleep(pausePerStep*t.pace) || !step.do() {
			t.narrate(fmt.Sprintf("I stopped at “%s”, since that was refused or did not work.\n\n%s", step.title, disclaimer))
			return
		}
	}
	t.todos(titles, len(titles))
	t.narrate(s.ending() + "\n\n" + disclaimer)
}

func (t *turn) read(name string) bool {
	return !t.call("Read", object{"file_path": t.path(name)}).failed
}

func (t *turn) replace(name, old, replacement string) bool {
	return !t.call("Edit", object{"file_path": t.path(name), "old_string": old, "new_string": replacement}).failed
}

func (t *turn) command(command, why string) outcome {
	return t.call("Bash", object{"command": command, "description": why})
}

// explore has a sub-agent read files and report.
func (t *turn) explore(description, report string, names ...string) bool {
	input := object{"description": description, "prompt": description + ", and report briefly.", "subagent_type": "Explore"}
	return !t.callWith("Agent", input, func(callID string, _ verdict) outcome {
		return t.delegate(t.ctx, callID, input, func(sub *turn) {
			for _, name := range names {
				sub.sleep(pausePerStep * sub.pace)
				sub.read(name)
			}
			sub.narrate(report)
		})
	}).failed
}

// noteStory suits any repository: it only ever changes a file of its own.
func (t *turn) noteStory(prompt string) story {
	subject := []rune(strings.Join(strings.Fields(prompt), " "))
	item := "- [ ] " + string(subject[:min(len(subject), 100)])
	variant := crc32.ChecksumIEEE([]byte(prompt)) % 4
	var status outcome
	return story{
		thought: "A script cannot do what is asked, but it can show each part of a turn. I will put the request in " +
			notesFile + " and leave everything else alone.",
		steps: []step{
			{"Look around", func() bool {
				if !exists(t.path("README.md")) {
					return true
				} else if variant == 0 {
					return t.explore("Find out what this project is", "I read `README.md`; it is the place to start.", "README.md")
				}
				return t.read("README.md")
			}},
			{"Note the request in " + notesFile, func() bool {
				if variant == 1 {
					if answer := t.ask("Priority", "How urgent is this?", "Today", "This week", "Some day"); answer != "" {
						item += " (" + answer + ")"
					}
				}
				notes, err := os.ReadFile(t.path(notesFile))
				if err != nil {
					notes = []byte("# Notes\n\nWritten by agentd's scripted demo agent. It is safe to delete this file.\n\n")
				}
				return !t.call("Write", object{"file_path": t.path(notesFile), "content": string(notes) + item + "\n"}).failed
			}},
			{"Check what changed", func() bool {
				t.narrate("That is noted. I'll check that nothing else has changed.")
				status = t.command("git status --short", "List the changed files")
				return !status.failed
			}},
		},
		ending: func() string {
			return fmt.Sprintf("I added your request to `%s`:\n\n```markdown\n%s\n```\n\nChanged files: **%d**. "+
				"For real work, pick another agent, such as `claude` or `codex`.", notesFile, item, len(slices.Collect(strings.Lines(status.text))))
		},
	}
}
