package e2e

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

func TestSnapshotIsAWindowWithWhatIsUnsettled(t *testing.T) {
	t.Parallel()
	d, s := fake(t, `prompt
		echo '{"type":"control_request","request_id":"q","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":"make"}}}'
		for i in $(seq 1010); do say $i; done; linger`)
	s.Send("go")
	request, last := s.Approval().Index, s.AwaitEntry(providers.Assistant, "1010").Index

	window := slices.Sorted(maps.Keys(d.Stream(s.Route("/stream?tail=2")).Document().Entries))
	equal(t, "the entries with tail=2", window, []int{request, last - 1, last})
	equal(t, "the number of entries by default", len(s.Stream().Document().Entries), 200+1)

	page := func(query string) (indexes []int) {
		for _, e := range harness.List[harness.Entry](d, s.Route("/entries?"+query)) {
			indexes = append(indexes, e.Index)
		}
		return indexes
	}
	equal(t, "the newest page", page("limit=2"), []int{last - 1, last})
	equal(t, "the page after 0", page("limit=2&after=0"), []int{1, 2})
	equal(t, "the page before 5", page("limit=2&before=5"), []int{3, 4})
	equal(t, "the page before 0", page("before=0"), nil)
	equal(t, "the size of a page by default", len(page("")), 200)
	equal(t, "the size of a page at most", len(page("limit=5000")), 1000)
}

func TestSinceSendsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("demo")
	s.Turn("@say early")
	stream := s.Stream()
	stream.Disconnect()
	s.Turn("@say late")

	stream.Frames = nil
	stream.Connect()
	stream.AwaitReady()
	if sent, _ := json.Marshal(stream.Frames); bytes.Contains(sent, []byte(`"content":"early"`)) {
		t.Errorf("the catch-up repeats what the client had: %s", sent)
	}
	equal(t, "the conversation", stream.Document().Conversation(), s.Entries())
	equal(t, "the conversation from a made-up cursor", d.Stream(s.Route("/stream?since=nonsense")).Document().Conversation(), s.Entries())
}

func TestOverviewFollowsSessions(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	overview := d.Stream("/stream")
	p := d.Project()
	s := p.Session("demo")
	s.Send("@escalate git tag v1")
	doc := overview.Until("the session to wait", func(doc harness.Document) bool { return doc.Sessions[s.ID].Status == wire.SessionWaiting })
	equal(t, "the project's path", doc.Projects[p.ID]["path"], any(p.Path))

	s.Stop()
	s.Set(harness.Fields{"archived": true})
	overview.Until("the archived session to go", func(doc harness.Document) bool { return len(doc.Sessions) == 0 })
}

// The other tests decode into the product's own types, and so would not notice a renamed field.
func TestWireNames(t *testing.T) {
	t.Parallel()
	d := harness.Start(t)
	s := d.Project().Session("claude")
	stream := s.Stream()
	s.Send("@think first @then @bash sh -c 'echo out; exit 1'")
	s.Answer(s.Approval(), providers.Allow)
	s.Finish()

	has := func(what string, object any, names string) {
		t.Helper()
		fields, _ := object.(harness.Fields)
		for name := range strings.FieldsSeq(names) {
			if _, ok := fields[name]; !ok {
				t.Errorf("%s lacks %q: %v", what, name, object)
			}
		}
	}
	info := harness.Get[harness.Fields](d, s.Route(""))
	has("a session", info, "id project_id branch cwd title agent model effort mode status source native_id "+
		"entry_count usage budget_usd archived pinned created_at updated_at")
	has("usage", info["usage"], "input_tokens output_tokens cache_read_tokens cache_write_tokens cost_usd")
	hint := stream.AwaitFrame("taskCompleted", func(frame harness.Frame) bool { return frame.TaskCompleted != nil })
	has("taskCompleted", hint.TaskCompleted, "duration_ms cost_usd input_tokens output_tokens")

	entries := map[any]harness.Fields{}
	for _, entry := range harness.List[harness.Fields](d, s.Route("/entries")) {
		entries[entry["type"]] = entry
	}
	for kind, names := range map[string]string{
		"user":             "id content",
		"thinking":         "content",
		"assistant":        "content",
		"tool_use":         "tool_use_id tool input",
		"tool_result":      "tool_use_id tool output is_error",
		"approval_request": "request_id kind command cwd decision",
		"turn_end":         "outcome duration_ms usage",
	} {
		has(kind, entries[kind], "index type time "+names)
	}
}
