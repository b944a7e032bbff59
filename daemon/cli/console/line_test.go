package console

import (
	"slices"
	"testing"
)

func TestLine(t *testing.T) {
	for name, tt := range map[string]struct {
		keys    string
		entered []string
		eof     bool
	}{
		"two lines":               {"a\nb\r", []string{"a", "b"}, false},
		"arrows and backspace":    {"añc\x1b[D\x7fb\x1b[C\x1b[Cd\n", []string{"abcd"}, false},
		"home, delete and end":    {"xab\x01\x7f\x1b[3~\x05\x1b[3~c\n", []string{"abc"}, false},
		"erasing words and lines": {"junk\x15one two \x17three!\x02\x0b\n", []string{"one three"}, false},
		"a paste is not entered":  {"\x1b[200~y\nrm\x1b[201~\n", []string{"y\nrm"}, false},
		"Alt-Enter":               {"a\x1b\nb\n", []string{"a\nb"}, false},
		"unknown keys":            {"\x1b[1;5Aa\x1bb\x00\n", []string{"ab"}, false},
		"Ctrl-D with text":        {"a\x04", nil, false},
		"Ctrl-D without":          {"\x04", nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			var line Line
			var entered []string
			eof := false
			for _, b := range []byte(tt.keys) { // every key is split, as a slow link may split it
				more, ended := line.feed([]byte{b})
				entered, eof = append(entered, more...), eof || ended
			}
			if !slices.Equal(entered, tt.entered) || eof != tt.eof {
				t.Errorf("got %q, %v; want %q, %v", entered, eof, tt.entered, tt.eof)
			}
		})
	}
}

func TestViewKeepsTheCursorInSight(t *testing.T) {
	var line Line
	line.feed([]byte("abc日本語d\x02"))
	if before, after := line.view(5); before != "本語" || after != "d" {
		t.Errorf("got %q, %q", before, after)
	}
	line.Hidden = true
	if before, after := line.view(3); before+after != "•••" {
		t.Errorf("a secret is shown as %q", before+after)
	}
}
