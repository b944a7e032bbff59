package demo

import (
	"embed"
	"io/fs"
	"os"
	"strings"
)

//go:embed all:showcase
var showcase embed.FS

// Task is work that the demo agent has a script for.
type Task struct {
	Branch, Prompt string
	Lands          bool // it asks nothing and conflicts with nothing, so it can land unattended
	story          func(*turn) story
}

func showcaseTasks() []Task {
	return []Task{
		{"fix-minor-bump", "Bumping the minor version of 1.4.7 gives 1.5.7 instead of 1.5.0. Find out why and fix it.", false, fixBump},
		{"release-tags", "Add a command that prints the git tag for a version.", false, addTags},
		{"document-commands", "Document every command in the README, with examples.", true, document},
	}
}

// Showcase returns the starting files of a small repository, for os.CopyFS, and three tasks to run in it,
// each on its own branch. They need only a POSIX shell. The first two conflict in CHANGELOG.md.
func Showcase() (files fs.FS, tasks []Task) {
	files, _ = fs.Sub(showcase, "showcase") // the name is valid
	return files, showcaseTasks()
}

// inShowcase keeps the scripts below away from any other repository's files.
func (t *turn) inShowcase() bool {
	readme, err := os.ReadFile(t.path("README.md"))
	return err == nil && strings.Contains(string(readme), "made up for `agentd demo`")
}

func (t *turn) logChange(text string) bool {
	return t.replace("CHANGELOG.md", "## Unreleased\n", "## Unreleased\n\n- "+text+"\n")
}

func (t *turn) runTests() bool { return !t.command("sh test.sh", "Run the tests").failed }

func fixBump(t *turn) story {
	return story{
		thought: "The patch number survives a minor bump, so that branch of bump() probably passes it through. " +
			"The tests are green, which means that none of them starts from a non-zero patch.",
		steps: []step{
			{"Find where versions are bumped", func() bool { return t.read("lib/version.sh") && t.read("test.sh") }},
			{"Reset the patch number", func() bool {
				t.narrate("Found it. The `minor` branch keeps `$patch`, and the only test starts from `1.4.0`, where that makes no difference.")
				return t.replace("lib/version.sh", `$((minor + 1)).$patch"`, `$((minor + 1)).0"`)
			}},
			{"Add a regression test", func() bool {
				return t.replace("test.sh", "expect 2.0.0", "expect 1.5.0 bump minor 1.4.7\nexpect 2.0.0") &&
					t.logChange("A minor bump resets the patch number.")
			}},
			{"Run the tests", t.runTests},
		},
		ending: func() string {
			return "## Fixed\n\nA minor bump carried the old patch number along. It now resets it:\n\n" +
				"```sh\nminor) echo \"$major.$((minor + 1)).0\" ;;\n```\n\n" +
				"| Command | Before | After |\n|---|---|---|\n| `bump minor 1.4.7` | 1.5.7 | **1.5.0** |\n| `bump patch 1.4.7` | 1.4.8 | 1.4.8 |\n\n" +
				"All tests pass, with a new one for this case."
		},
	}
}

func addTags(t *turn) story {
	prefix := "v"
	return story{
		thought: "Commands are dispatched in shipit.sh, so this is one more case there. " +
			"Nothing in the repository shows how tags are spelled, and that is hard to change later. I should ask.",
		steps: []step{
			{"See how commands are dispatched", func() bool { return t.read("shipit.sh") }},
			{"Agree on the tag format", func() bool {
				t.narrate("The command itself is small. One choice is yours, because published tags cannot be renamed.")
				if t.ask("Tag format", "How should release tags look?", "v1.5.0", "release-1.5.0") == "release-1.5.0" {
					prefix = "release-"
				}
				return true
			}},
			{"Add the command and a test", func() bool {
				return t.replace("shipit.sh", "*) echo", `tag) echo "`+prefix+`$2" ;;`+"\n*) echo") &&
					t.replace("test.sh", "expect 1.10.0", "expect "+prefix+"1.5.0 tag 1.5.0\nexpect 1.10.0") &&
					t.logChange("`tag` prints the git tag for a version.")
			}},
			{"Run the tests", t.runTests},
		},
		ending: func() string {
			return "`shipit` has a new command, and the tests pass:\n\n```console\n$ sh shipit.sh tag 1.5.0\n" + prefix + "1.5.0\n```"
		},
	}
}

func document(t *turn) story {
	const reference = "## Commands\n\n| Command | Prints | Example |\n|---|---|---|\n" +
		"| `bump PART VERSION` | The next version | `bump patch 1.4.7` gives `1.4.8` |\n" +
		"| `latest VERSION...` | The highest version | `latest 1.9.0 1.10.0` gives `1.10.0` |\n\n"
	return story{
		thought: "The README should say what the code does today. A sub-agent can list the commands, and then I only have to write them up.",
		steps: []step{
			{"List the commands", func() bool {
				return t.explore("List the commands and their arguments",
					"There are two: `bump PART VERSION`, where PART is major, minor or patch, and `latest VERSION...`.",
					"shipit.sh", "lib/version.sh", "test.sh")
			}},
			{"Write the reference", func() bool { return t.read("README.md") && t.replace("README.md", "## Tests", reference+"## Tests") }},
		},
		ending: func() string {
			return "The README now has a reference, with examples taken from the tests:\n\n" + strings.TrimSpace(strings.TrimPrefix(reference, "## Commands"))
		},
	}
}
