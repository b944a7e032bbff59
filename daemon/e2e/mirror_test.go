package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

func withEachCLI(t *testing.T, test func(t *testing.T, agent string)) {
	t.Helper()
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			harness.Need(t, agent)
			test(t, agent)
		})
	}
}

// outside has a real CLI take one turn without agentd, in a new conversation or in the one that is named.
func outside(d *harness.Daemon, agent, dir, nativeID, prompt string) {
	d.T.Helper()
	args := map[string][]string{"claude": {"-p"}, "codex": {"exec"}}[agent]
	if nativeID != "" {
		args = append(args, map[string]string{"claude": "--resume", "codex": "resume"}[agent], nativeID)
	}
	cmd := d.ProgramCommand(agent, append(args, prompt)...)
	cmd.Dir = dir
	d.Wait(cmd).OK()
}

// sessionWith waits for a session whose last turn has ended with a reply.
func sessionWith(d *harness.Daemon, reply string, except ...string) (s *harness.Session) {
	d.T.Helper()
	harness.Eventually(d.T, "a session with the reply "+reply, func() bool {
		for _, id := range sessionIDs(d, "") {
			if s = d.Session(id); slices.Contains(except, id) {
				continue
			}
			if entries := s.Entries(); entries.Reply() == reply && entries.Last().Type == providers.TurnEnd {
				return true
			}
		}
		return false
	})
	s.CatchUp()
	return s
}

func dialogue(s *harness.Session) []string {
	return s.Entries().Of(providers.User, providers.Assistant).Contents()
}

func tokensInAll(d *harness.Daemon) int64 {
	d.T.Helper()
	return harness.Get[wire.UsageReport](d, "/usage").Total.Tokens()
}

func TestAConversationGoesBackAndForthBetweenTerminalAndAgentd(t *testing.T) {
	t.Parallel()
	withEachCLI(t, func(t *testing.T, agent string) {
		repo := gittest.New(t)
		d := harness.Start(t)
		outside(d, agent, repo.Path, "", "@say pelican")
		s := sessionWith(d, "pelican")
		info := s.Info()
		equal(t, "the session", []string{info.Source, info.Agent, info.Cwd, info.Branch, info.Title, info.ProjectID},
			[]string{wire.FromTerminal, agent, repo.Path, "main", "@say pelican", ""})
		equal(t, "the hit", awaitFound(d, "pelican", "type=assistant")[0].SessionID, s.ID)
		d.Run("ls").OK("No sessions", "Not shown: 1 conversation")
		d.Run("ls", "--source", "terminal").OK("pelican")
		oneTurn := tokensInAll(d)

		remembers(t, s, "pelican")
		equal(t, "the conversation that went on", s.Info().NativeID, info.NativeID)
		only(t, "native resume", s.Entries().With("by native resume"))
		d.Run("ls").OK("pelican")
		d.Run("checkpoints", s.ID).OK()

		// Its process is idle, and must not go on as if the terminal had said nothing.
		if agent == "codex" { // which lets no second process in
			s.Stop()
		}
		outside(d, agent, repo.Path, info.NativeID, "@say walrus")
		s.AwaitEntry(providers.TurnEnd, "")
		s.Await(wire.SessionDormant)
		d.Restart()
		s.CatchUp()
		remembers(t, s, "walrus")
		s.Stop()

		outside(d, agent, repo.Path, info.NativeID, "@say last")
		s.AwaitEntry(providers.TurnEnd, "")
		equal(t, "what was said", dialogue(s), []string{
			"@say pelican", "pelican", "@recall pelican", "recall:yes", "@say walrus", "walrus", "@recall walrus", "recall:yes", "@say last", "last",
		})
		equal(t, "turns", len(s.Entries().Of(providers.TurnEnd)), 5)
		equal(t, "sessions", sessionIDs(d, ""), []string{s.ID})
		equal(t, "tokens", []int64{tokensInAll(d), s.Info().Usage.Tokens()}, []int64{5 * oneTurn, 5 * oneTurn})
	})
}

// skipOnboarding answers what each CLI asks at its first start in a folder.
func skipOnboarding(d *harness.Daemon, dir string) {
	state, err := json.Marshal(harness.Fields{
		"hasCompletedOnboarding": true, "customApiKeyResponses": harness.Fields{"approved": []string{"dummy-key"}},
		"projects": harness.Fields{dir: harness.Fields{"hasTrustDialogAccepted": true}},
	})
	harness.Must(d.T, err)
	d.User.Write(".claude.json", string(state))
	newest := strings.Replace(d.User.Read(".codex/config.toml"), "gpt-5.5", "gpt-6.1-sol", 1) // or it offers that
	d.User.Write(".codex/config.toml", "check_for_update_on_startup = false\n"+newest+
		fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", dir))
}

// say types into an agent's own interface, which takes text and Enter in one read for a paste.
func (u *userTerminal) say(d *harness.Daemon, word string) {
	u.t.Helper()
	u.press("\x1b[200~please @say " + word + "\x1b[201~")
	harness.Eventually(u.t, "the interface to show "+word, func() bool { return strings.Contains(u.raw(), word) })
	harness.Eventually(u.t, "the model to be asked for "+word, func() bool {
		u.press("\r")
		return len(d.Model.Prompted(word)) > 0
	})
}

func TestTakeoverAndAForkWhileTheTerminalIsOpen(t *testing.T) {
	t.Parallel()
	withEachCLI(t, func(t *testing.T, agent string) {
		d := harness.Start(t)
		p := d.Project()
		skipOnboarding(d, p.Path)
		s := p.Session(agent)
		d.Do("POST", s.Route("/takeover"), nil).Refused("no_native_conversation")
		s.Turn("@say pelican")
		d.Run("takeover", s.ID).Exits(2, "needs a terminal")
		equal(t, "the status after a refusal", s.Info().Status, wire.SessionIdle)

		tui := onTerminal(t, d, p, "takeover", s.ID)
		harness.Eventually(t, "the interface to show the conversation", func() bool { return strings.Contains(tui.raw(), "pelican") })
		equal(t, "the status", s.Info().Status, wire.SessionDormant)
		tui.say(d, "walrus")
		s.AwaitEntry(providers.TurnEnd, "")
		d.Do("POST", s.Route("/takeover"), nil).Refused("conversation_in_use")

		s.CatchUp()
		before := s.Info().NativeID
		remembers(t, s, "walrus")
		only(t, "note of the fork", s.Entries().With("still open in a terminal"))
		tui.say(d, "heron")
		left := sessionWith(d, "heron", s.ID)
		equal(t, "the terminal's conversation", left.Info().NativeID, before)
		equal(t, "what was said there", dialogue(left), []string{"@say pelican", "pelican", "please @say walrus", "walrus", "please @say heron", "heron"})
		equal(t, "what was said here", dialogue(s), []string{"@say pelican", "pelican", "please @say walrus", "walrus", "@recall walrus", "recall:yes"})
		equal(t, "sessions", len(sessionIDs(d, "")), 2)
		oneTurn := s.Entries().Of(providers.TurnEnd)[0].Usage.Tokens()
		equal(t, "tokens", []int64{tokensInAll(d), left.Info().Usage.Tokens()}, []int64{4 * oneTurn, oneTurn})
	})
}

func TestWhatATerminalSaidDuringAnOutageIsKept(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	p := d.Project()
	s := p.Session("claude")
	s.Turn("@stream 3000 0") // enough output for the next daemon to reserve more space, which touches the file
	s.Send("@hold never")
	s.AwaitEntry(providers.Assistant, "before")
	nativeID := s.Info().NativeID
	d.PowerOff()
	outside(d, "claude", p.Path, nativeID, "@say walrus")
	d.Start()
	s.AwaitEntry(providers.Assistant, "walrus")
}

func TestAgentdsOwnConversationsAreNotMirrored(t *testing.T) {
	t.Parallel()
	withEachCLI(t, func(t *testing.T, agent string) {
		d := harness.Start(t)
		p := d.Project()
		fields := harness.Fields{}
		if agent == "codex" {
			fields["model"] = "gpt-6.1-sol"
		}
		s, deleted := p.Session(agent, fields), p.Session(agent)
		s.Turn("@agent say hi")
		s.Await(wire.SessionIdle)
		deleted.Turn("@say gone")
		d.Do("DELETE", deleted.Route(""), nil).OK()
		s.Stop()
		entries, tokens := s.Info().EntryCount, tokensInAll(d)

		d.Stop()
		outside(d, agent, p.Path, "", "@say marker") // read after agentd's own, which go first
		d.Start()
		marker := sessionWith(d, "marker")
		equal(t, "sessions", sessionIDs(d, ""), []string{marker.ID, s.ID})
		equal(t, "the marker's project", marker.Info().ProjectID, p.ID)
		equal(t, "entries", s.Info().EntryCount, entries)
		equal(t, "tokens", tokensInAll(d), tokens+marker.Info().Usage.Tokens())
		equal(t, "mirrored", harness.Get[wire.Mirror](d, "/mirror").Sessions, 1)
	})
}

func TestATerminalsRewindAndItsWordsDuringATurnAreMirrored(t *testing.T) {
	t.Parallel()
	harness.Need(t, "claude")
	d := harness.Start(t)
	p := d.Project()
	outside(d, "claude", p.Path, "", "@say kept")
	s := sessionWith(d, "kept")
	id := s.Info().NativeID
	kept := harness.Get[wire.EntryOrigin](d, s.Route(fmt.Sprint("/entries/", s.Entries().Of(providers.Assistant).Last().Index, "/origin")))
	outside(d, "claude", p.Path, id, "@say dropped")
	sessionWith(d, "dropped")
	rewind := d.ProgramCommand("claude", "-p", "--resume", id, "--resume-session-at", kept.ID, "@say instead")
	rewind.Dir = p.Path
	d.Wait(rewind).OK()
	sessionWith(d, "instead")
	undone := s.Entries().Of(providers.User, providers.Assistant).Where(func(e harness.Entry) bool { return e.Undone })
	equal(t, "what was taken back", undone.Contents(), []string{"@say dropped", "dropped"})

	s.CatchUp()
	s.Send("@hold go")
	s.AwaitEntry(providers.Assistant, "before")
	line := fmt.Sprintf(`{"type":"user","uuid":"typed","entrypoint":"cli","timestamp":%q,"message":{"content":"meanwhile"}}`, time.Now().Format(time.RFC3339Nano))
	d.Exec("bash", "-c", `echo "$1" >> .claude/projects/*/"$2".jsonl`, "-", line, id).OK()
	d.Model.Release("go")
	s.Finish()
	s.AwaitEntry(providers.User, "meanwhile")
	equal(t, "copies of agentd's own reply", len(s.Entries().With("before after")), 1)
}
