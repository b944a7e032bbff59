package e2e

import (
	"fmt"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// Whatever an agent writes, and however it ends, the conversation says what happened.

// claudeLines are shell functions that write Claude Code's protocol.
const claudeLines = `
prompt() { while read -r line; do [[ $line == *'"type":"user"'* ]] && break; done
           echo '{"type":"system","subtype":"init","session_id":"fake"}'; }
say() { printf '{"type":"assistant","message":{"content":[{"type":"text","text":"%s"}]}}\n' "$1"; }
output() { printf '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%s","content":"' "$1"
           head -c "$2" /dev/zero | tr '\0' x; echo '"}]}}'; }
finish() { printf '{"type":"result","subtype":"success","is_error":%s,"result":"%s"}\n' "$1" "$2"; }
linger() { cat >/dev/null; }
`

// fake returns a session whose agent is a shell script that can use claudeLines.
func fake(t *testing.T, script string, settings ...string) (*harness.Daemon, *harness.Session) {
	t.Helper()
	d := harness.New(t, settings...)
	d.FakeAgent("fake", "claude", claudeLines+script)
	d.Start()
	return d, d.Project().Session("fake")
}

func TestHugeLineIsStoredWholeAndStreamedCut(t *testing.T) {
	t.Parallel()
	const size = 20 << 20
	d, s := fake(t, fmt.Sprintf("prompt; say before; output big %d; say after; finish false; linger", size))
	stream := s.Stream()
	turn := s.Turn("go")
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"before", "after"})

	listed := only(t, "result", turn.Of(providers.ToolResult))
	doc := stream.Until("the turn's end", func(doc harness.Document) bool { return doc.Conversation().Outcome() != "" })
	for where, cut := range map[string]harness.Entry{"listed": listed, "streamed": doc.Entries[listed.Index]} {
		if !cut.Truncated || len(cut.Output) != 64<<10 {
			t.Errorf("the %s result has %d bytes and truncated = %v, want it cut at 64 KiB", where, len(cut.Output), cut.Truncated)
		}
	}
	whole := harness.Get[harness.Entry](d, s.Route(fmt.Sprint("/entries/", listed.Index)))
	if whole.Truncated || whole.Output != strings.Repeat("x", size) {
		t.Errorf("the whole result has %d bytes and truncated = %v, want all %d", len(whole.Output), whole.Truncated, size)
	}
}

func TestLineOverTheLimitIsSkippedWithAnError(t *testing.T) {
	t.Parallel()
	_, s := fake(t, fmt.Sprintf("prompt; say before; output big %d; say after; finish false; linger", 64<<20))
	turn := s.Turn("go")
	contains(t, "the error", only(t, "error", turn.Of(providers.Error)).Content, "64 MiB")
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"before", "after"})
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
}

func TestOddLinesLoseNothingGood(t *testing.T) {
	t.Parallel()
	_, s := fake(t, `prompt
		echo '{"type":"assistant","message":{"content":[{"type":"hologram"},{"type":"text","text":"beside it"}]}}'
		say $'caf\xe9 au lait'
		printf '{"type":"assistant","message":{"content":"in '; sleep 0.05; echo 'halves"}}'
		printf '{"type":"result","subtype":"success"}'`) // the last line has no newline
	turn := s.Turn("go")
	equal(t, "the replies", turn.Of(providers.Assistant).Contents(), []string{"beside it", "caf\uFFFD au lait", "in halves"})
	equal(t, "the outcome", turn.Outcome(), providers.Succeeded)
}

func TestAgentThatNeverStartsItsProtocol(t *testing.T) {
	t.Parallel()
	d, s := fake(t, `printf 'Accept the new terms? [y/N] '; exec sleep 86400`, `start_timeout = "1h"`)
	message := s.Send("go")
	// The wait is cut short only once the question is out, however slow the machine.
	harness.Eventually(t, "the question", func() bool { return len(d.Processes("sleep 86400")) == 1 })
	d.Configure(`start_timeout = "1ms"`)
	d.Restart()
	s.Await(wire.SessionErrored)
	only(t, "error that shows the question", s.Entries().Of(providers.Error).With("Accept the new terms? [y/N]"))
	equal(t, "the message", harness.Get[wire.Message](d, s.Route("/messages/"+message.ID)).State, wire.MessageFailed)
	equal(t, "processes left", len(d.Processes("sleep 86400")), 0)
}

func TestAgentThatExitsAtOnce(t *testing.T) {
	t.Parallel()
	_, s := fake(t, `echo 'libssl.so.3: no such file' >&2; exit 1`)
	stream := s.Stream()
	s.Send("go")
	stream.AwaitFrame("finished", func(frame harness.Frame) bool { return frame.Finished })
	s.Await(wire.SessionErrored)
	contains(t, "the error", only(t, "error", s.Entries().Of(providers.Error)).Content, "libssl.so.3: no such file", "code 1")
}

func TestTurnThatOnlyLooksSuccessful(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"success with is_error": `prompt; say half; finish true 'Credit balance is too low'; linger`,
		"exit 0 mid-turn":       `prompt; say half; exit 0`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, s := fake(t, script)
			turn := s.Turn("go")
			equal(t, "the outcome", turn.Outcome(), providers.Failed)
			equal(t, "the reply", turn.Reply(), "half")
			only(t, "error", turn.Of(providers.Error))
			d.Run("wait", s.ID).Exits(1)
		})
	}
}

func TestTurnThatTheAgentStartsItself(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("claude")
	// The CLI reports the job's end to the model with its description, which is therefore a directive.
	s.Send(`@tool Bash {"command": "until test -e enough; do sleep 0.05; done", "run_in_background": true, "description": "\u0040hold itself !"} @then ` + endless)
	s.AwaitEntry(providers.Assistant, "w0 w1")
	s.Interrupt()
	equal(t, "the first outcome", s.Finish().Outcome(), providers.Interrupted)
	s.Await(wire.SessionIdle)

	s.Dir().Write("enough", "")
	s.AwaitEntry(providers.Assistant, "before")
	equal(t, "the status", s.Info().Status, wire.SessionRunning)
	s.Interrupt()
	turn := s.Finish()
	equal(t, "the second outcome", turn.Outcome(), providers.Interrupted)
	equal(t, "its reply", turn.Reply(), "before")
	equal(t, "its prompts", turn.Of(providers.User).String(), "")
}

func TestWrongKeyShowsTheFirstRetry(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := harness.Start(t)
			const config = ".codex/config.toml"
			d.User.Write(config, strings.Replace(d.User.Read(config), "stream_max_retries = 0", "stream_max_retries = 10", 1))
			s := d.Project().Session(name)
			s.Send("@fail 401")
			equal(t, "the entry's code", s.AwaitEntry(providers.System, "401").Code, providers.CodeRetry)
			s.Interrupt()
			equal(t, "the outcome", s.Finish().Outcome(), providers.Interrupted)
		})
	}
}
