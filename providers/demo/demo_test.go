package demo

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"agentd/providers"
	"agentd/providers/claude"
)

// process is the agent behind Claude Code's provider, as a session would run it.
type process struct {
	t       *testing.T
	machine providers.Machine
	stdin   *os.File
	stdout  *bufio.Reader
	exit    chan error
	decide  func(request providers.Entry) providers.Step

	events   []providers.Event // of the last turn
	entries  []providers.Entry
	nativeID string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// repository returns options for a new copy of the showcase.
func repository(t *testing.T, mode providers.Mode) providers.Options {
	dir := filepath.Join(t.TempDir(), "repo")
	files, _ := Showcase()
	must(t, os.CopyFS(dir, files))
	must(t, exec.Command("git", "init", "-q", dir).Run())
	return providers.Options{Settings: providers.Settings{Mode: mode}, Dir: dir, Worktree: dir}
}

func start(t *testing.T, o providers.Options) *process {
	o.RunID = uuid.NewString()
	launch, err := claude.Protocol{}.Launch(o)
	must(t, err)
	agentIn, stdin, err := os.Pipe()
	must(t, err)
	stdout, agentOut, err := os.Pipe()
	must(t, err)
	must(t, stdout.SetReadDeadline(time.Now().Add(2*time.Minute)))
	p := &process{t: t, machine: claude.Protocol{}.Machine(), stdin: stdin, stdout: bufio.NewReader(stdout), exit: make(chan error, 1)}
	p.answerWith(providers.Allow)
	p.apply(p.machine.Start(o))
	go func() {
		defer close(p.exit)
		defer agentOut.Close()
		defer agentIn.Close()
		p.exit <- serve(options{args: launch.Args, dir: o.Dir, state: filepath.Dir(o.Dir)}, agentIn, agentOut)
	}()
	t.Cleanup(func() {
		stdin.Close()
		stdout.Close()
		if err := <-p.exit; err != nil {
			t.Error(err)
		}
	})
	return p
}

func (p *process) answerWith(decision providers.Decision) {
	p.decide = func(request providers.Entry) providers.Step {
		answer := providers.Answer{Decision: decision, Answers: map[string][]string{}}
		for _, q := range request.Questions {
			answer.Answers[q.ID] = []string{q.Options[1].Label}
		}
		return p.machine.Answer(request, answer)
	}
}

func (p *process) apply(step providers.Step) {
	for _, line := range step.Lines {
		_, err := p.stdin.Write(append(line, '\n'))
		must(p.t, err)
	}
}

func (p *process) send(text string) {
	p.apply(p.machine.Send(providers.Message{ID: uuid.NewString(), Text: text}))
}

func (p *process) turn(text string) providers.TurnEnded {
	p.send(text)
	return p.finish()
}

func (p *process) finish() providers.TurnEnded {
	p.events, p.entries = nil, nil
	for {
		line, err := p.stdout.ReadBytes('\n')
		must(p.t, err)
		step := p.machine.Decode(line)
		p.apply(step)
		p.events = append(p.events, step.Events...)
		for _, event := range step.Events {
			switch e := event.(type) {
			case providers.Identified:
				p.nativeID = e.NativeID
			case providers.Put:
				p.entries = append(p.entries, e.Entry)
				if e.Entry.Type == providers.ApprovalRequest {
					p.apply(p.decide(e.Entry))
				}
			case providers.TurnEnded:
				return e
			}
		}
	}
}

func (p *process) reply(text string) string {
	p.turn(text)
	return p.entries[len(p.entries)-1].Content
}

// asked lists the kinds of the last turn's approval requests.
func (p *process) asked() string {
	var kinds []string
	for _, entry := range p.entries {
		if entry.Kind != "" {
			kinds = append(kinds, string(entry.Kind))
		}
	}
	return strings.Join(kinds, " ")
}

func run(t *testing.T, dir, command string) string {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	must(t, err)
	return strings.TrimSpace(string(output))
}

func TestTheShowcaseReallyDoesItsTasks(t *testing.T) {
	_, tasks := Showcase()
	for i, tt := range []struct{ asks, check, want string }{
		{"command", "sh shipit.sh bump minor 1.4.7", "1.5.0"},
		{"question command", "sh shipit.sh tag 1.5.0", "release-1.5.0"},
		{"", "grep -c '^## Commands' README.md", "1"},
	} {
		t.Run(tasks[i].Branch, func(t *testing.T) {
			o := repository(t, providers.EditMode)
			p := start(t, o)
			reply := p.reply(tasks[i].Prompt)
			equal(t, "it finished and says what it is", !strings.Contains(reply, "I stopped") && strings.HasSuffix(reply, disclaimer), true)
			equal(t, "what it asked", p.asked(), tt.asks)
			equal(t, tt.check, run(t, o.Dir, tt.check), tt.want)
			run(t, o.Dir, "sh test.sh")
		})
	}
}

func TestInAnotherRepositoryItOnlyWritesItsNotes(t *testing.T) {
	o := repository(t, providers.FullMode)
	run(t, o.Dir, "echo mine > README.md && git add -A")
	p := start(t, o)
	_, tasks := Showcase()
	for _, prompt := range []string{tasks[0].Prompt, "a", "b", "d", "e"} {
		equal(t, "the outcome", p.turn(prompt).Outcome, providers.Succeeded)
	}
	equal(t, "changed files", run(t, o.Dir, "git ls-files --modified --others"), notesFile)
	equal(t, "notes", run(t, o.Dir, "grep -c '^- ' "+notesFile), "5")
}

func TestModes(t *testing.T) {
	for mode, want := range map[providers.Mode]struct{ asks, made string }{
		providers.PlanMode: {"", ""},
		providers.AskMode:  {"file_change file_change command", ""},
		providers.EditMode: {"file_change command", "in"},
		providers.FullMode: {"", "in\nout\nran"},
	} {
		t.Run(string(mode), func(t *testing.T) {
			o := repository(t, mode)
			p := start(t, o)
			p.answerWith(providers.Deny)
			p.turn("@write in.new x @then @write ../out.new x @then @bash touch ran.new")
			equal(t, "what it asked", p.asked(), want.asks)
			equal(t, "what it made", run(t, o.Dir, "find .. -name '*.new' | sed 's|.*/||; s|.new||' | sort"), want.made)
		})
	}
}

func TestAStoryInPlanModeWaitsForItsPlan(t *testing.T) {
	o := repository(t, providers.PlanMode)
	p := start(t, o)
	p.answerWith(providers.Deny)
	p.turn("tidy up")
	equal(t, "what it asked", p.asked(), "plan")
	equal(t, "it wrote", exists(filepath.Join(o.Dir, notesFile)), false)
	p.answerWith(providers.Allow)
	p.turn("tidy up")
	equal(t, "it wrote", exists(filepath.Join(o.Dir, notesFile)), true)
}

func TestMemory(t *testing.T) {
	o := repository(t, providers.EditMode)
	first := start(t, o)
	anchor := first.turn("@say quince").Anchor
	first.turn("@say medlar")

	o.Resume = providers.Resume{NativeID: first.nativeID, Fork: true, Anchor: anchor}
	fork := start(t, o)
	equal(t, "before the anchor", fork.reply("@recall quince"), "recall:yes")
	equal(t, "after the anchor", fork.reply("@recall medlar"), "recall:no")
	equal(t, "the fork has the same id", fork.nativeID == first.nativeID, false)

	o.Resume = providers.Resume{NativeID: first.nativeID}
	resumed := start(t, o)
	equal(t, "resumed", resumed.reply("@recall medlar"), "recall:yes")
	resumed.turn("/clear")
	equal(t, "cleared", resumed.reply("@recall medlar"), "recall:no")
	equal(t, "replayed", resumed.reply(providers.Replay([]providers.Entry{{Type: "user", Content: "@fail 500 sloe"}}, "@recall sloe")), "recall:yes")

	o.Resume, o.Ephemeral = providers.Resume{}, true
	start(t, o).turn("@say secret")
	equal(t, "files with the secret", run(t, o.Dir, "grep -l secret ../*.jsonl || true"), "")

	o.Resume.NativeID = uuid.NewString()
	lost := start(t, o)
	_, ok := lost.machine.Exited(1, fmt.Sprint(<-lost.exit)).Events[0].(providers.ResumeFailed)
	equal(t, "an unknown id fails to resume", ok, true)
}

func TestInterruptAndSteer(t *testing.T) {
	p := start(t, repository(t, providers.EditMode))
	p.send("@hold never")
	p.apply(p.machine.Interrupt())
	equal(t, "the outcome", p.finish().Outcome, providers.Interrupted)

	allow := p.decide
	p.decide = func(request providers.Entry) providers.Step {
		p.apply(allow(request))
		return p.machine.Interrupt()
	}
	equal(t, "the outcome of a command", p.turn("@bash sleep 600; sleep 600").Outcome, providers.Interrupted)

	p.decide = func(request providers.Entry) providers.Step {
		p.send("@say steered")
		return allow(request)
	}
	equal(t, "the reply", p.reply("@bash true"), "steered")
}

func TestAFinishedJobStartsATurn(t *testing.T) {
	o := repository(t, providers.FullMode)
	p := start(t, o)
	p.turn(`@tool Agent {"prompt":"\u0040hold gate","run_in_background":true}`)
	run(t, o.Dir, "touch gate")
	equal(t, "the outcome", p.finish().Outcome, providers.Succeeded)
	equal(t, "the sub-agent's text has a parent", p.entries[0].ParentID != "" && p.entries[0].Content == "before after", true)
}

func TestLoadDirectives(t *testing.T) {
	p := start(t, repository(t, providers.EditMode))
	p.turn("@burst 300")
	equal(t, "entries", len(p.entries), 300)
	for i, entry := range p.entries {
		if body := entry.Content + entry.Command + entry.Output; len(body) != entryBytes || !regexp.MustCompile(fmt.Sprintf(`#%d:\d{19}#`, i)).MatchString(body) {
			t.Fatalf("entry %d = %q", i, body)
		}
	}
	equal(t, "the stream", p.reply("@stream 3 0"), "w0 w1 w2")
	equal(t, "after a big line", p.reply("@bigline 1"), "after-bigline")
	equal(t, "its size", len(p.entries[0].Content), 1<<20+len("BIG<>BIG"))
	equal(t, "after garbage", p.reply("@garbage"), "after-garbage")
	equal(t, "damage was seen", slices.Contains(p.events, providers.Event(providers.Damaged{Text: "42"})), true)
	equal(t, "a failure", p.turn("@fail 401").Outcome, providers.Failed)
	equal(t, "its code", p.entries[len(p.entries)-1].Code, providers.CodeAuth)
	equal(t, "a bad call", p.turn("@tool Bash {").Outcome, providers.Failed)
}
