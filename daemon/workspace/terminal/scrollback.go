package terminal

import (
	"bytes"
	"slices"
	"sync"

	"agentd/lazy"
)

// ScrollbackBytes is how much output a terminal keeps at least. It keeps up to twice as much.
const ScrollbackBytes = 256 << 10

// skipNotice stands where a slow viewer missed output. It starts by cancelling
// any escape sequence that was cut, and by resetting colours.
const skipNotice = "\x18\x1b[0m\r\n[output skipped]\r\n"

// scrollback is the end of a shell's output. Positions count from the shell's first byte.
type scrollback struct {
	mu    sync.Mutex
	data  []byte // only ever appended to or replaced, so viewers may hold parts of it
	start int64  // the position of data[0]
	shown int64  // the furthest that any viewer has come
	grown chan struct{}
}

func (s *scrollback) append(output []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.data)+len(output) > 2*ScrollbackBytes {
		// A cut after a line's end splits neither a character nor an escape sequence.
		cut := max(0, len(s.data)-ScrollbackBytes)
		nearby := max(0, cut-4096)
		if newline := bytes.LastIndexByte(s.data[nearby:cut], '\n'); newline >= 0 {
			cut = nearby + newline + 1
		}
		s.start += int64(cut)
		s.data = append(make([]byte, 0, 2*ScrollbackBytes), s.data[cut:]...)
	}
	s.data = append(s.data, output...)
	if s.grown != nil {
		close(s.grown)
		s.grown = nil
	}
}

// view is one viewer's place in a scrollback.
type view struct {
	of       *scrollback
	position int64
	begun    bool
}

func (s *scrollback) view() *view { return &view{of: s} }

// next returns the output that the viewer has not had, and a channel that is closed when there is more.
func (v *view) next() (output []byte, grown <-chan struct{}) {
	s := v.of
	s.mu.Lock()
	from := max(v.position, s.start)
	skipped := from > v.position
	output = s.data[from-s.start:]
	replayed := max(0, s.shown-from)
	v.position = from + int64(len(output))
	s.shown = v.position
	if s.grown == nil {
		s.grown = make(chan struct{})
	}
	grown = s.grown
	s.mu.Unlock()

	switch {
	case !v.begun:
		v.begun = true
		output = slices.Concat(queries().ReplaceAll(output[:replayed], nil), output[replayed:])
	case skipped:
		output = slices.Concat([]byte(skipNotice), output)
	}
	return output, grown
}

// queries matches the escape sequences that a terminal answers: for its identity,
// cursor, modes, settings and colours. Answered again on a replay, they would be
// typed at the prompt.
var queries = lazy.Regexp(`\x1b(\[[>=]?0?c|\[\??[56]n|\[>0?q|\[\??\d+\$p|P[$+]q[ -~]*\x1b\\|\](4;\d+|1[0-2]);\?(\x07|\x1b\\))`)
