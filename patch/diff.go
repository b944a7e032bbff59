package patch

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Change adds the operations that turn the value at path from old into now. They are never much longer than now itself.
func (o *Ops) Change(path string, old, now []byte) {
	start := len(o.frame)
	switch {
	case bytes.Equal(old, now):
		return
	case old[0] == '{' && now[0] == '{':
		o.changeObject(path, old, now)
	case old[0] == '[' && now[0] == '[':
		o.changeList(path, elements(old), elements(now))
	}
	if added := len(o.frame) - start; added == 0 || added > len(now)+2*len(path)+64 {
		o.frame = o.frame[:start]
		o.set("replace", path, now)
	}
}

func (o *Ops) changeObject(path string, old, now []byte) {
	var had, has map[string]json.RawMessage
	_, _ = json.Unmarshal(old, &had), json.Unmarshal(now, &has) // both were just encoded
	for _, key := range slices.Sorted(maps.Keys(had)) {
		if has[key] == nil {
			o.Remove(path + token(key))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(has)) {
		if had[key] == nil {
			o.Add(path+token(key), has[key])
		} else {
			o.Change(path+token(key), had[key], has[key])
		}
	}
}

func (o *Ops) changeList(path string, old, now []string) {
	for _, d := range lcs.DiffLines(old, now) { // in order, so what lies before one is already as in now
		gone, come := old[d.Start:d.End], now[d.ReplStart:d.ReplEnd]
		at := func(i int) string { return path + "/" + strconv.Itoa(d.ReplStart+i) }
		for i, element := range come {
			if i < len(gone) {
				o.Change(at(i), []byte(gone[i]), []byte(element))
			} else {
				o.Add(at(i), []byte(element))
			}
		}
		for range len(gone) - len(come) {
			o.Remove(at(len(come)))
		}
	}
}

func elements(list []byte) (texts []string) {
	var raw []json.RawMessage
	_ = json.Unmarshal(list, &raw) // it was just encoded
	for _, element := range raw {
		texts = append(texts, string(element))
	}
	return texts
}
