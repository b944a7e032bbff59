package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/system/git/gittest"
	"agentd/daemon/wire"
	"agentd/providers"
)

func awaitImport(d *harness.Daemon) {
	d.T.Helper()
	harness.Eventually(d.T, "the import to end", func() bool { return harness.Get[wire.Mirror](d, "/mirror").Import == nil })
}

func TestEachLineIsMirroredOnceHoweverItArrives(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	f := claudeTranscript(d, "/work") // neither its folder nor the one above exists yet
	one, two := f.turn("one"), f.turn("二")
	inCharacter := strings.Index(two, "二") + 1
	f.add(one, two[:inCharacter])
	s := sessionWith(d, "one")
	d.Restart()
	f.add(two[inCharacter:])
	sessionWith(d, "二")

	three := f.turn("three")
	f.replace("\uFEFF", strings.ReplaceAll(one+two+three, "\n", "\r\n"))
	sessionWith(d, "three")
	harness.Must(t, os.Truncate(f.path, 0))
	settle(d)
	f.add(one)
	settle(d)
	f.add(two, strings.TrimSpace(f.turn("unended")))
	sessionWith(d, "unended")
	f.add("\n", f.prompt("torn")[:40], f.prompt("after?"), "null\n", f.reply("after"))
	sessionWith(d, "after")

	equal(t, "what was said", dialogue(s), []string{"one?", "one", "二?", "二", "three?", "three", "unended?", "unended", "after?", "after"})
	contains(t, "the damage", only(t, "error", s.Entries().Of(providers.Error)).Content, f.path)
	equal(t, "tokens", []int64{tokensInAll(d), s.Info().Usage.Tokens()}, []int64{50, 50})

	harness.Must(t, os.Remove(f.path))
	first, _, _ := strings.Cut(one, "\n")
	origin := harness.Get[wire.EntryOrigin](d, s.Route("/entries/0/origin"))
	equal(t, "the first entry's origin", origin, wire.EntryOrigin{NativeID: f.id, ID: s.Entries()[0].ID, Line: first})
	d.Run("mirror", "line", s.ID, "4").OK(`"text":"二"`)
}

func TestAResponseCountsOnceAcrossLinesAndFiles(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	f := claudeTranscript(d, "/work")
	text := func(s string) harness.Fields { return harness.Fields{"type": "text", "text": s} }
	start := f.prompt("go") + f.call("c1", "Bash", harness.Fields{"command": "ls"}) + f.result("c1", "a") +
		f.block("msg_1", 1, "", text("a")) + f.block("msg_1", 1, "end_turn", text("b"))
	f.add(start)
	s := sessionWith(d, "b")
	last := f.block("msg_1", 300, "end_turn", text("c"))
	f.add(last)
	s.AwaitEntry(providers.Assistant, "c")
	for _, u := range []providers.Usage{s.Info().Usage, *only(t, "turn", s.Entries().Of(providers.TurnEnd)).Usage} {
		equal(t, "tokens in and out", []int64{u.InputTokens, u.OutputTokens}, []int64{2 + 2, 8 + 300})
	}

	fork := claudeTranscript(d, "/work")
	fork.add(start, last, fork.turn("forked"))
	equal(t, "the fork's tokens", sessionWith(d, "forked").Info().Usage.Tokens(), 10)
	equal(t, "tokens", tokensInAll(d), 322)
	equal(t, "tool calls", harness.List[wire.ToolUsage](d, "/usage/tools")[0].Calls, 1)
}

func TestAConversationKeepsItsFolderAndFindsItsProject(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t).At("my_app.v2")
	repo.At("..").Git("clone", ".", repo.Path)
	d := harness.Start(t)
	f := claudeTranscript(d, repo.Path)
	f.add(f.turn("one"))
	f.cwd += "/api"
	f.add(f.turn("two"))
	s := sessionWith(d, "two")
	equal(t, "the folder and title", []string{s.Info().Cwd, s.Info().Title}, []string{repo.Path, "one?"})

	p := d.AddProject(repo)
	equal(t, "the hit in the project", awaitFound(d, "two", "project_id="+p.ID)[0].SessionID, s.ID)
	linked := gittest.TempDir(t)
	repo.Git("worktree", "add", "--detach", linked)
	g := claudeTranscript(d, linked+"/gone")
	g.add(g.turn("linked"))
	info := sessionWith(d, "linked").Info()
	equal(t, "a worktree's project and top", []string{info.ProjectID, info.Worktree}, []string{p.ID, linked})
	equal(t, "sessions on the home page", len(d.Stream("/stream").Document().Sessions), 0)

	f.add(f.line(harness.Fields{"type": "ai-title", "aiTitle": "The agent's"}))
	harness.Eventually(t, "the agent's title", func() bool { return s.Info().Title == "The agent's" })
	s.Set(harness.Fields{"title": "Mine"})
	f.add(f.line(harness.Fields{"type": "ai-title", "aiTitle": "Another"}), f.turn("three"))
	equal(t, "the user's title", sessionWith(d, "three").Info().Title, "Mine")
}

func TestSubAgentsAndHugeLinesAreMirroredInOrder(t *testing.T) {
	t.Parallel()
	d := harness.New(t)
	f := claudeTranscript(d, "/work")
	subAgent := func(name, sidecar string, lines int) {
		sub := *f
		sub.path, sub.also = strings.TrimSuffix(f.path, ".jsonl")+"/subagents/agent-"+name+".jsonl", harness.Fields{"isSidechain": true}
		sub.add(sub.prompt("do it"))
		d.Root.Write(strings.TrimSuffix(sub.path, "jsonl")+"meta.json", sidecar)
		for range lines {
			sub.add(sub.reply(strings.Repeat(name, 200<<10))) // more than one commit holds
		}
		f.now = sub.now
	}
	f.add(f.prompt("go"), f.call("c1", "Agent", harness.Fields{"prompt": "do it"}))
	subAgent("a", `{"toolUseId":"c1"}`, 4)
	f.add(f.result("c1", strings.Repeat("x", 20<<20)), f.call("c2", "Agent", harness.Fields{"prompt": "do it"}))
	subAgent("b", "", 1) // an older CLI tells only in the result whose it is
	f.also = harness.Fields{"toolUseResult": harness.Fields{"agentId": "b"}}
	f.add(f.result("c2", "ok"), f.reply("done"))
	d.Start()

	s := sessionWith(d, "done")
	var shape []string
	for _, e := range s.Entries() {
		shape = append(shape, string(e.Type)+e.ParentID)
	}
	equal(t, "the entries", strings.Join(shape, " "),
		"user tool_use assistantc1 assistantc1 assistantc1 assistantc1 tool_result tool_use tool_result assistantc2 assistant turn_end")
	equal(t, "the turn's tokens", s.Entries().Last().Usage.Tokens(), 80)
	equal(t, "the huge result", len(harness.Get[harness.Entry](d, s.Route("/entries/6")).Output), 20<<20)
	equal(t, "a side chain", harness.Get[wire.EntryOrigin](d, s.Route("/entries/2/origin")).Sidechain, true)
}

func TestRolloutsAreForkedRevertedCompressedAndArchived(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	parent := codexTranscript(d, "/work", "P")
	start, rest := parent.codexHeader(nil, 0)+parent.codexTurn("one"), parent.codexTurn("two")
	parent.add(start, rest)
	s := sessionWith(d, "two")

	archived := d.User.At(".codex/archived_sessions/" + filepath.Base(parent.path) + ".zst").Path
	packer, err := zstd.NewWriter(nil)
	harness.Must(t, err)
	harness.Must(t, os.Remove(parent.path))
	d.Root.Write(archived, string(packer.EncodeAll([]byte(start+rest+parent.codexTurn("three")), nil)))
	sessionWith(d, "three")

	fork := codexTranscript(d, "/work", "F")
	fork.add(fork.codexHeader(parent, len(start+rest)), fork.codexTurn("forked"))
	equal(t, "the fork", dialogue(sessionWith(d, "forked")), []string{"one?", "one", "two?", "two", "forked?", "forked"})

	revert := codexTranscript(d, "/work", "P_R")
	revert.add(revert.codexHeader(parent, len(start)), revert.codexTurn("instead"))
	equal(t, "the reverted session", sessionWith(d, "instead").ID, s.ID)
	kept := s.Entries().Of(providers.Assistant).Where(func(e harness.Entry) bool { return !e.Undone })
	equal(t, "the replies that count", kept.Contents(), []string{"one", "instead"})
	equal(t, "replies", len(s.Entries().Of(providers.Assistant)), 4)
	equal(t, "tokens", tokensInAll(d), 5*50)
}

func TestTheMirrorFollowsItsConfiguration(t *testing.T) {
	t.Parallel()
	d := harness.New(t, `mirror = false`)
	d.Configure(fmt.Sprintf("[agents.work]\nprotocol = 'claude'\nenv = { CLAUDE_CONFIG_DIR = %q }", d.Root.At("work").Path))
	write := func(cwd, word string) *transcript {
		f := claudeTranscript(d, cwd)
		if word == "work" {
			f.path = d.Root.At("work/projects/p/" + f.id + ".jsonl").Path
		}
		f.add(f.turn(word))
		return f
	}
	write(d.User.Path+"/private/deep", "private")
	write("/srv/acme/secret", "secret")
	write(d.User.Path+"/privateer", "open")
	write("/job", "work")
	d.Start()
	d.Run("mirror", "status").OK("is off")

	d.Configure("mirror = true\nmirror_exclude = ['~/private', '/srv/*/secret']")
	d.Restart()
	awaitImport(d)
	late := claudeTranscript(d, "/srv/acme/secret")
	late.add(late.line(harness.Fields{"type": "queue-operation"})) // does not say where it is yet
	settle(d)
	late.add(late.turn("late"))
	settle(d)
	equal(t, "sessions", len(sessionIDs(d, "")), 2)
	equal(t, "the agents", []string{sessionWith(d, "open").Info().Agent, sessionWith(d, "work").Info().Agent}, []string{"claude", "work"})
	d.Run("mirror", "status").OK("work/projects", "not there yet", "Excluded: ~/private", "2 conversations")

	d.Configure("mirror_exclude = []")
	d.Restart()
	sessionWith(d, "private")
}

func TestTheFirstImportGoesNewestFirstAndSurvivesCrashes(t *testing.T) {
	t.Parallel()
	const files, turns = 6, 100
	d := harness.New(t)
	for i := range files {
		f := claudeTranscript(d, "/work")
		f.now = f.now.AddDate(0, 0, -i-1)
		for turn := range turns {
			f.add(f.turn(fmt.Sprint(i, " ", turn, strings.Repeat(" word", 600))))
		}
		harness.Must(t, os.Chtimes(f.path, f.now, f.now))
	}
	d.Start()
	feed := d.Stream("/stream")
	for seen := 0; seen < files/2; d.Restart() {
		harness.Eventually(t, "another session", func() bool { return len(sessionIDs(d, "")) > seen })
		all := harness.List[harness.Info](d, "/sessions")
		// Two are read at a time, so one that is newer may still be missing.
		seen = len(all)
		if rank, _, _ := strings.Cut(all[seen-1].Title, " "); rank != fmt.Sprint(seen-1) && rank != fmt.Sprint(seen) {
			t.Fatalf("the oldest of %d sessions is %q", seen, all[seen-1].Title)
		}
		if feed != nil && seen < files-1 { // else it may have been over before the stream began
			var doc struct {
				Imports map[string]wire.ImportProgress
			}
			harness.Must(t, json.Unmarshal(feed.JSON(), &doc))
			equal(t, "the stream tells of the first import", doc.Imports["mirror"].First, true)
		}
		feed = nil
	}
	harness.Eventually(t, "every turn", func() bool { return tokensInAll(d) >= files*turns*10 })
	awaitImport(d)
	all := harness.List[harness.Info](d, "/sessions")
	equal(t, "sessions and tokens", []int{len(all), int(tokensInAll(d))}, []int{files, files * turns * 10})
	if i := slices.IndexFunc(all, func(s harness.Info) bool { return s.EntryCount != 3*turns || time.Since(s.UpdatedAt) < 24*time.Hour }); i >= 0 {
		t.Errorf("a session has %d entries, and was last active at %v", all[i].EntryCount, all[i].UpdatedAt)
	}
}

func TestLinesThatACompactionRepeatsAreShownOnce(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	f := claudeTranscript(d, "/work")
	one, two := f.turn("one"), f.turn("two")
	f.add(one, two)
	s := sessionWith(d, "two")
	f.add(f.line(harness.Fields{"type": "system", "subtype": "compact_boundary", "uuid": "boundary"}), one)
	s.AwaitEntry(providers.System, "")
	d.Restart()
	later := regexp.MustCompile(`"timestamp":"[^"]*"`).ReplaceAllString(two, `"timestamp":"`+time.Now().UTC().Format(time.RFC3339)+`"`)
	f.also = harness.Fields{"parentUuid": "boundary"}
	prompt := f.prompt("three?")
	f.also = nil
	f.add(later, prompt, f.reply("three"))
	sessionWith(d, "three")
	f.add(one, f.turn("four"))
	sessionWith(d, "four")
	equal(t, "what was said", dialogue(s), []string{"one?", "one", "two?", "two", "three?", "three", "four?", "four"})
	equal(t, "entries that were taken back", len(s.Entries().Where(func(e harness.Entry) bool { return e.Undone })), 0)
	equal(t, "turns and tokens", []int64{int64(len(s.Entries().Of(providers.TurnEnd))), tokensInAll(d)}, []int64{4, 40})
}

func TestCodexsIndexNamesAConversation(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	f := codexTranscript(d, "/work", "P")
	index := &transcript{t: t, path: d.User.At(".codex/session_index.jsonl").Path}
	name := func(title string) string { return index.line(harness.Fields{"id": "P", "thread_name": title}) }
	index.add("\uFEFF", name("First"), "damage\n", name("Second"), index.line(harness.Fields{"id": "other", "thread_name": "Other"}))
	f.add(f.codexHeader(nil, 0), f.codexTurn("one"))
	s := sessionWith(d, "one")
	titled := func(want string) {
		harness.Eventually(t, "the title "+want, func() bool { return s.Info().Title == want })
	}
	titled("Second")
	index.add(name("Third"))
	titled("Third")
	d.Stop()
	index.replace(name("Fourth"))
	d.Start()
	titled("Fourth")

	s.Set(harness.Fields{"title": "Mine"})
	index.add(name("Fifth"))
	f.add(f.codexTurn("two"))
	equal(t, "the user's own title", sessionWith(d, "two").Info().Title, "Mine")
}

func TestAPriceThatIsAddedLaterPricesWhatWasUnknown(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	talk := func(name string) *harness.Session {
		f := codexTranscript(d, "/work", name)
		use := func(tier string) string {
			return f.codex("event_msg", harness.Fields{"type": "thread_settings_applied", "thread_settings": harness.Fields{"model": "house", "service_tier": tier}})
		}
		f.add(f.codexHeader(nil, 0), use("default"), f.codexTurn("slow"), use("priority"), f.codexTurn(name))
		return sessionWith(d, name)
	}
	s := talk("kept")
	d.Do("DELETE", talk("deleted").Route(""), nil).OK()
	costs := func() []int {
		turns := s.Entries().Of(providers.TurnEnd)
		return []int{microdollars(turns[0].Usage.CostUSD), microdollars(turns[1].Usage.CostUSD), microdollars(s.Info().Usage.CostUSD)}
	}
	restartWith := func(price string, priced int) {
		d.Configure("[prices.house]\n" + price)
		d.Restart()
		harness.Eventually(t, "the new price to apply", func() bool {
			return microdollars(new(harness.Get[wire.UsageReport](d, "/usage").Total.PricedUSD)) == priced
		})
	}
	equal(t, "costs without a price", costs(), []int{-1, -1, -1})
	restartWith("input = 2", 200)
	equal(t, "costs without a fast price", costs(), []int{100, -1, -1})
	restartWith("input = 4\nfast_factor = 3", 1400)
	equal(t, "costs", costs(), []int{100, 600, 700})
}

func TestACompressedRolloutIsReadUpToItsDamage(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	rollout := codexTranscript(d, "/work", "P")
	packer, err := zstd.NewWriter(nil)
	harness.Must(t, err)
	text := rollout.codexHeader(nil, 0) + rollout.codexTurn("one") + strings.Repeat("a", 65<<20) + "\n" + rollout.codexTurn("two")
	d.Root.Write(rollout.path+".zst", string(packer.EncodeAll([]byte(text), nil))+"not a frame")
	var shown string
	harness.Eventually(t, "the damage to be shown", func() bool {
		for _, id := range sessionIDs(d, "") {
			shown = strings.Join(d.Session(id).Entries().Contents(), "\n")
		}
		return strings.Contains(shown, "cannot be unpacked")
	})
	contains(t, "the conversation", shown, "a line of 65 MiB", "two?")
}
