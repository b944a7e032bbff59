package terminal

import (
	"fmt"
	"strings"
	"testing"
)

func text(v *view) string {
	output, _ := v.next()
	return string(output)
}

func TestAStalledViewerSkipsAheadToTheStartOfALine(t *testing.T) {
	var s scrollback
	quick, stalled := s.view(), s.view()
	text(stalled)
	var all, seen strings.Builder
	for i := range 100_000 {
		line := fmt.Sprintf("line é %d\r\n", i)
		s.append([]byte(line))
		all.WriteString(line)
		if i%1000 == 999 {
			seen.WriteString(text(quick))
		}
	}
	if seen.String() != all.String() {
		t.Errorf("a viewer that kept up got %d bytes of %d", seen.Len(), all.Len())
	}
	recent := text(s.view())
	if len(recent) < ScrollbackBytes || len(recent) > 2*ScrollbackBytes || !strings.HasSuffix(all.String(), "\n"+recent) {
		t.Errorf("a new viewer got %d bytes, from %.20q", len(recent), recent)
	}
	if got := text(stalled); got != skipNotice+recent {
		t.Errorf("the stalled viewer got %d bytes, from %.40q", len(got), got)
	}
}

func TestAQueryIsPutToATerminalOnlyOnce(t *testing.T) {
	const asked = "a\x1b[6n\x1b[c\x1b[>0c\x1b]11;?\x07\x1b[?2004$p\x1bP$qm\x1b\\\x1b[31mb"
	var s scrollback
	s.append([]byte(asked))
	if got := text(s.view()); got != asked {
		t.Errorf("the first viewer got %q", got)
	}
	s.append([]byte("\x1b[6n"))
	if got, want := text(s.view()), "a\x1b[31mb\x1b[6n"; got != want {
		t.Errorf("the second viewer got %q, want %q", got, want)
	}
}
