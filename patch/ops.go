// Package patch carries changes to clients as JSON Patch (RFC 6902).
//
// Publishing never waits for a subscriber, and no log is kept. A Hub subscriber that
// falls behind is told so, and catches up from the store. A Feed subscriber that falls
// behind simply gets the latest value of whatever changed.
package patch

import (
	"encoding/json"
	"strings"
)

// Ready is the frame that ends a snapshot or a catch-up.
const Ready = `{"Ready":true}`

// Ops builds one frame from values that are already encoded. The zero value is empty.
type Ops struct{ frame []byte }

// Add sets the value at path, whether or not there is one.
func (o *Ops) Add(path string, value []byte) { o.set("add", path, value) }

func (o *Ops) set(op, path string, value []byte) {
	o.begin(op, path)
	o.frame = append(o.frame, `,"value":`...)
	o.frame = append(o.frame, value...)
	o.frame = append(o.frame, '}')
}

// Remove deletes the value at path, which the client must have.
func (o *Ops) Remove(path string) {
	o.begin("remove", path)
	o.frame = append(o.frame, '}')
}

func (o *Ops) begin(op, path string) {
	if o.Empty() {
		o.frame = append(o.frame, `{"JsonPatch":[`...)
	} else {
		o.frame = append(o.frame, ',')
	}
	o.frame = append(o.frame, `{"op":"`...)
	o.frame = append(o.frame, op...)
	o.frame = append(o.frame, `","path":`...)
	o.frame = AppendString(o.frame, path)
}

// Empty reports whether there is no operation yet.
func (o *Ops) Empty() bool { return len(o.frame) == 0 }

// Frame ends a frame of at least one operation.
func (o *Ops) Frame(cursor string) []byte {
	return append(AppendString(append(o.frame, `],"cursor":`...), cursor), '}')
}

// Object builds a JSON object from values that are already encoded. The zero value is empty.
type Object struct{ members []byte }

// Set adds a member.
func (o *Object) Set(key string, value []byte) {
	separator := byte(',')
	if len(o.members) == 0 {
		separator = '{'
	}
	o.members = append(AppendString(append(o.members, separator), key), ':')
	o.members = append(o.members, value...)
}

// JSON ends the object.
func (o *Object) JSON() []byte {
	if len(o.members) == 0 {
		return []byte("{}")
	}
	return append(o.members, '}')
}

// Path points to a member of a top-level collection. The key may be any text.
func Path(collection, key string) string { return "/" + collection + token(key) }

func token(key string) string {
	return "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
}

// AppendString appends text as a JSON string.
func AppendString(dst []byte, text string) []byte {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(text) // a string always encodes
		return append(dst, quoted...)
	}
	return append(append(append(dst, '"'), text...), '"')
}
