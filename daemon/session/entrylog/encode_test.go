package entrylog

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"agentd/daemon/wire"
	"agentd/providers"
)

func TestEntriesHaveTheirFieldsEvenWhenEmpty(t *testing.T) {
	for kind, want := range map[providers.EntryType]string{
		providers.User:       `"content":"","images":[]`,
		providers.Assistant:  `"content":""`,
		providers.ToolResult: `"output":"","is_error":false`,
		providers.TurnEnd:    `"duration_ms":0`,
	} {
		if got := string(encodeEntry(providers.Entry{Type: kind}, false)); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
	if got := string(encodeEntry(providers.Entry{Type: providers.Assistant}, true)); strings.Contains(got, "content") {
		t.Errorf("a growing entry has content: %s", got)
	}
}

func TestCutKeepsShapesAndCharacters(t *testing.T) {
	long := strings.Repeat("語", fieldLimit)
	whole := providers.Entry{
		Output:  long,
		Input:   wire.Encode(map[string]any{"path": "a.go", "edits": []string{long, long, long}}),
		Changes: []providers.Change{{Path: "a.go", Diff: long}, {Path: "b.go", Diff: long}},
		Images:  []providers.Image{{MediaType: "image/png", Data: long}},
	}
	cut := cutEntry(whole)
	if !cut.Truncated || len(cut.Output) > fieldLimit || !utf8.ValidString(cut.Output) {
		t.Errorf("output: %d bytes, truncated %v", len(cut.Output), cut.Truncated)
	}
	var input struct {
		Path  string
		Edits []string
	}
	if err := json.Unmarshal(cut.Input, &input); err != nil || len(cut.Input) > fieldLimit || input.Path != "a.go" || len(input.Edits) != 3 {
		t.Errorf("input: %d bytes, path %q, %d edits, %v", len(cut.Input), input.Path, len(input.Edits), err)
	}
	if size := len(cut.Changes[0].Diff) + len(cut.Changes[1].Diff); size > fieldLimit || cut.Images[0].Data != "" {
		t.Errorf("diffs of %d bytes, image of %d", size, len(cut.Images[0].Data))
	}
	if whole.Changes[0].Diff != long || whole.Images[0].Data != long {
		t.Error("cutting changed the whole entry")
	}
}

func TestInputIsMadeSound(t *testing.T) {
	for given, want := range map[string]string{"": "{}", "{\"a\":\"\xff\"}": "{\"a\":\"\uFFFD\"}", "{half": `"{half"`, "[1]": "[1]"} {
		if got := validInput(providers.Entry{Type: providers.ToolUse, Input: []byte(given)}); string(got) != want {
			t.Errorf("soundInput(%q) = %q, want %q", given, got, want)
		}
	}
}
