package demo

import (
	"bufio"
	"encoding/json"
	"io"
	"sync"
)

type object = map[string]any

// output writes whole lines from any goroutine. It ignores errors: if the reader is gone, stdin ends too.
type output struct {
	mu      sync.Mutex
	buffer  *bufio.Writer
	encoder *json.Encoder
	held    bool
}

func newOutput(w io.Writer) *output {
	buffer := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	return &output{buffer: buffer, encoder: encoder}
}

func (o *output) send(line object) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_ = o.encoder.Encode(line)
	if !o.held {
		_ = o.buffer.Flush()
	}
}

func (o *output) raw(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.buffer.WriteString(text)
	_ = o.buffer.Flush()
}

// hold lets lines gather in the buffer, or ends that.
func (o *output) hold(held bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = held
	_ = o.buffer.Flush()
}
