package tail

import "testing"

func TestAWholeLineIsFoundAfterATearAnywhere(t *testing.T) {
	const line = `{"type":"x","message":{"list":[{"text":"a \"}{\" in C:\\"},{}]}}`
	for cut := 1; cut <= len(line); cut++ {
		torn, whole, ok := SplitTorn([]byte(line[:cut] + line))
		if !ok || string(torn) != line[:cut] || string(whole) != line {
			t.Errorf("torn after %d bytes: got %q, %q, %v", cut, torn, whole, ok)
		}
	}
	for _, other := range []string{line, "", "}", "{}", `warning: {"type":"x"}`, `{"a":{not json}`, `{"a":"b`} {
		if torn, whole, ok := SplitTorn([]byte(other)); ok {
			t.Errorf("%q was split into %q and %q", other, torn, whole)
		}
	}
}
