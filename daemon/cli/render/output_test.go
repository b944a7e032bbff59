package render

import (
	"strings"
	"testing"
	"unicode"

	"agentd/daemon/cli/client"
	"agentd/daemon/wire/quote"
	"agentd/providers"
)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"tab\tand\r\nlines":          "tab\tand\nlines",
		"\x1b[1;31mred\x1b[0m\x1b[K": "red",
		"rm -rf /\r\x1b[2Kls":        "rm -rf /ls",
		"ls \x1b]0;; rm x\a":         "ls ]0;; rm x",
		"\x1b[2J\u009b2J\b\x7f":      "[2J2J",
		"a\u202eb\xff\x1b[1":         "ab\ufffd[1",
	} {
		if got := quote.Plain(text); got != want {
			t.Errorf("quote.Plain(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzProse(f *testing.F) {
	f.Add("a \x1b[31mb\x1b]8;;x\x1b\\ `c d`\n```\n日本語 **e**", uint8(4))
	f.Fuzz(func(t *testing.T, text string, split uint8) {
		runes := []rune(text)
		at := min(int(split), len(runes))
		var out strings.Builder
		p := newProse(&Printer{w: &out}, "", "", "")
		p.write(string(runes[:at]))
		p.write(string(runes[at:]))
		p.endLine()
		if quote.Line(out.String()) != quote.Line(text) || strings.ContainsFunc(out.String(), func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t'
		}) {
			t.Errorf("%q, split at %d, was printed as %q", text, at, out.String())
		}
	})
}

func TestProseWrapsAndColours(t *testing.T) {
	var out strings.Builder
	p := &prose{out: &Printer{w: &out, colour: true}, width: 12, rest: "> "}
	for _, chunk := range []string{"one two thr", "ee `a b` *", "*c**\n`", "``\nlong lines of code"} {
		p.write(chunk)
	}
	p.endLine()
	got := strings.NewReplacer("\x1b[36m", "<", "\x1b[1m", "{", "\x1b[2m", "(", "\x1b[0m", "|").Replace(out.String())
	if want := "one two\n> three <`a| <b`|\n> {**c**|\n> (```|\n> <long| <lines| <of| <code|\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTableAndJSON(t *testing.T) {
	var out strings.Builder
	p := &Printer{w: &out}
	p.Table([]string{"A", "B"}, [][]any{{Red("日本"), "x\ny"}, {7, ""}})
	if err := p.JSON("<\x1b\u009b>"); err != nil {
		t.Fatal(err)
	}
	if want := "A     B\n日本  x y\n7\n\"<\\u001b\\u009b>\"\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestARequestShowsWhatATerminalWouldHide(t *testing.T) {
	request := providers.Entry{Command: "echo ok\x1b[1;2m\r\u200b#"}
	if got, want := RequestSubject(request), `echo ok\u{1b}[1;2m\u{d}\u{200b}#`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTranscript(t *testing.T) {
	type entry = providers.Entry
	put := func(index int, e entry) client.Change { return client.Change{Index: index, Entry: &e} }
	run := func(id, command string) entry {
		return entry{Type: providers.ToolUse, ToolUseID: id, Action: providers.RunCommand, Command: command}
	}
	edit := []providers.Change{{Path: "/w/a.go", Kind: "update", Diff: "-a\n+b\n"}}
	for name, tt := range map[string]struct {
		changes []client.Change
		want    string
	}{
		"text is printed once, however it arrives": {[]client.Change{
			put(0, entry{Type: providers.Assistant, Chunks: []string{"He"}}), {Chunk: "l"},
			put(0, entry{Type: providers.Assistant, Chunks: []string{"He", "l", "l"}}),
			put(0, entry{Type: providers.Assistant, Content: "Hello"}), put(0, entry{Type: providers.Assistant, Content: "Hello"}),
		}, "Hello\n"},
		"a sub-agent speaks when it has finished": {[]client.Change{
			put(0, entry{Type: providers.Assistant, ParentID: "p", Chunks: []string{"be"}}),
			put(1, entry{Type: providers.Assistant, Chunks: []string{"main"}}),
			put(0, entry{Type: providers.Assistant, ParentID: "p", Content: "below"}),
		}, "main\n  ┊ below\n"},
		"a result names its call if another came between": {[]client.Change{
			put(0, run("a", "make")), put(1, run("b", "ls")),
			put(2, entry{Type: providers.ToolResult, ToolUseID: "a", Output: "no rule", ExitCode: new(2)}),
		}, "● Run make\n\n● Run ls\n↳ Run make\n  │ no rule\n  │ exit 2\n"},
		"long output keeps its start and its end": {[]client.Change{
			put(0, run("a", "seq")), put(1, entry{Type: providers.ToolResult, ToolUseID: "a", Chunks: []string{"1\n2"}}),
			put(1, entry{Type: providers.ToolResult, ToolUseID: "a", Output: "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n"}),
		}, "● Run seq\n  │ 1\n  │ 2\n  │ 3\n  │ 4\n  │ 5\n  │ 6\n  │ … 2 more lines\n  │ 9\n  │ 10\n  │ 11\n"},
		"an approved edit shows its diff once": {[]client.Change{
			put(0, entry{Type: providers.ToolUse, ToolUseID: "a", Action: providers.EditFiles, Summary: "/w/a.go", Changes: edit}),
			put(1, entry{Type: providers.ApprovalRequest, Kind: providers.ApproveFileChange, Changes: edit, Decision: providers.Allow}),
			put(2, entry{Type: providers.ToolResult, ToolUseID: "a"}),
		}, "● Edit a.go\n\n? Make this change?\n  │ update a.go\n  │ -a\n  │ +b\n  ✓ Allowed\n"},
		"a rewind": {[]client.Change{
			put(0, entry{Type: providers.User, Content: "x", Undone: true}), put(1, entry{Type: providers.TurnEnd, Undone: true}),
		}, "⋯ undone by a rewind\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			transcript := NewTranscript(&Printer{w: &out}, "/w", false)
			for _, change := range tt.changes {
				transcript.Apply(change)
			}
			if out.String() != tt.want {
				t.Errorf("got\n%s\nwant\n%s", &out, tt.want)
			}
		})
	}
}
