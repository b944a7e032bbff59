package compat

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"agentd/daemon/e2e/harness"
	"agentd/daemon/wire"
	"agentd/providers"
)

// observer turns JSON that no schema describes into facts.
type observer struct {
	*surface
	t *testing.T
	// named holds the API's types. Their optional fields come and go with timing, and api.txt has them.
	named map[string]*schema
}

func (o observer) read(subject, at string, text []byte) {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		o.t.Fatalf("%s gave no JSON: %v\n%s", subject, err, text)
	}
	o.observe(subject, at, value)
}

func (o observer) observe(subject, at string, value any) {
	kind := ""
	switch v := value.(type) {
	case nil:
		o.state(subject, at+" is there")
		return
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		kind = "string"
	case []any:
		kind = "array"
		for _, item := range v {
			o.observe(subject, at+"[]", item)
		}
	case harness.Fields:
		kind = "object"
		for name, field := range v {
			if !o.optional(v, name) {
				o.observe(subject, at+"."+name, field)
			}
		}
	}
	o.state(subject, at+" is "+kind, at+" is there")
}

// optional reports whether object is of one of the API's types, and need not have the field.
func (o observer) optional(object harness.Fields, field string) bool {
	const telling = 3 // fewer required fields would fit many objects
	lacks := func(name string) bool { _, has := object[name]; return !has }
	for _, s := range o.named {
		if len(s.Required) >= telling && !slices.ContainsFunc(s.Required, lacks) && s.Properties[field] != nil && !slices.Contains(s.Required, field) {
			return true
		}
	}
	return false
}

func describeStreams(t *testing.T, s *surface) {
	o := observer{s, t, readOpenAPI(t).Components.Schemas}
	d := harness.Start(t)
	p := d.Project()
	p.Commit(".agentd.toml", `check = "echo fine"`)
	p.Trust()
	fillBoard(d, p)
	d.Do("POST", p.Route("/claims"), harness.Fields{"paths": []string{"docs"}}).OK()
	p.Session("demo", harness.Fields{"branch": "rival"}).Turn("@write notes.txt theirs")
	talk := p.Session("demo", harness.Fields{"branch": "work"})

	frames := d.Dial(talk.Route("/stream"))
	talk.Send("@think hm @then @write notes.txt ours @then @bash git tag v1 @then @hold gate")
	talk.Answer(talk.Approval(), providers.Allow)
	talk.Send("@exit 0")
	growing := talk.Stream()
	growing.Until("a reply to grow", func(doc harness.Document) bool { return len(doc.Conversation().Last().Chunks) > 0 })
	o.document("the document of a session", growing.JSON(), "messages", "entries")
	for _, entry := range harness.List[harness.Fields](d, talk.Route("/entries")) {
		// Which fields an entry has goes by its type, which the API's schema cannot say.
		observer{surface: s}.observe("an entry", entry["type"].(string), withoutFields(entry, "input"))
	}
	talk.Dir().Write("gate", "")
	o.frames("a frame of a session", "finished", frames)
	talk.Await(wire.SessionDormant, wire.SessionErrored)
	ended := harness.List[harness.Fields](d, talk.Route("/entries"))
	turnEnd := ended[slices.IndexFunc(ended, func(e harness.Fields) bool { return e["type"] == "turn_end" })]
	observer{surface: s}.observe("an entry", "turn_end", turnEnd)

	shell := harness.Post[struct{ ID string }](d, talk.Route("/terminals"), nil)
	keys := d.Dial(talk.Route("/terminals/" + shell.ID + "/stream"))
	harness.Must(t, keys.WriteJSON(harness.Fields{"resize": harness.Fields{"cols": 99, "rows": 9}}))
	harness.Must(t, keys.WriteMessage(websocket.BinaryMessage, []byte("exit\n")))
	o.frames("a frame of a terminal", "exit", keys)

	p.Run("worktree", "check", "work").OK()
	worktree := harness.Get[struct{ ID string }](d, talk.Route("/worktree"))
	o.document("the document of a command", d.Stream("/worktrees/"+worktree.ID+"/commands/check/stream").JSON())

	overview := d.Stream("/stream")
	overview.Until("the conflict", func(doc harness.Document) bool { return len(doc.Conflicts) > 0 })
	var collections harness.Fields
	harness.Must(t, json.Unmarshal(overview.JSON(), &collections))
	o.document("the overview", overview.JSON(), slices.Collect(maps.Keys(collections))...)
}

func withoutFields(object harness.Fields, names ...string) harness.Fields {
	object = maps.Clone(object)
	for _, name := range names {
		delete(object, name)
	}
	return object
}

// document observes a stream's document, whose collections are keyed by id or index.
func (o observer) document(subject string, text []byte, collections ...string) {
	var doc harness.Fields
	harness.Must(o.t, json.Unmarshal(text, &doc))
	o.observe(subject, "", withoutFields(doc, collections...))
	for _, name := range collections {
		members, isObject := doc[name].(harness.Fields)
		if isObject {
			o.observe(subject, "."+name, harness.Fields{})
		}
		for _, member := range members {
			o.observe(subject, "."+name+".*", member)
		}
	}
}

// frames observes a socket's text frames, up to the first that has the field last.
func (o observer) frames(subject, last string, conn *websocket.Conn) {
	harness.Must(o.t, conn.SetReadDeadline(time.Now().Add(harness.Patience())))
	for frame := (harness.Fields{}); frame[last] == nil; {
		kind, text, err := conn.ReadMessage()
		if err != nil {
			o.t.Fatalf("waiting for %s with %q: %v", subject, last, err)
		} else if kind != websocket.TextMessage {
			continue
		}
		clear(frame)
		harness.Must(o.t, json.Unmarshal(text, &frame))
		operations, _ := frame["JsonPatch"].([]any)
		for _, op := range operations {
			delete(op.(harness.Fields), "value") // part of the document
		}
		o.observe(subject, "", frame)
	}
}
