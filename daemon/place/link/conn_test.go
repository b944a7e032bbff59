package link_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"testing"

	"agentd/daemon/place/link"
	"agentd/daemon/system/git/exchange"
)

// recording is a connection that reads what was written to it.
type recording struct {
	net.Conn
	*bytes.Buffer
}

func (r recording) Read(data []byte) (int, error)  { return r.Buffer.Read(data) }
func (r recording) Write(data []byte) (int, error) { return r.Buffer.Write(data) }

func TestAFarEndCannotSendALargeFrame(t *testing.T) {
	wire := recording{Buffer: new(bytes.Buffer)}
	if err := link.Far(wire).Send(link.Output, make([]byte, link.Piece+1)); err != nil {
		t.Fatal(err)
	}
	if _, _, err := link.Near(wire).Receive(); !errors.As(err, new(link.Failure)) {
		t.Errorf("got %v", err)
	}
}

func TestAStreamThatIsCutShortHasNotEnded(t *testing.T) {
	wire, sent := recording{Buffer: new(bytes.Buffer)}, bytes.Repeat([]byte("pack"), link.Piece)
	_, _ = link.Far(wire).Writer(link.Output).Write(sent)
	if got, err := io.ReadAll(link.Near(wire).Reader(link.Output)); !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.Equal(got, sent) {
		t.Errorf("got %d bytes of %d, and %v", len(got), len(sent), err)
	}
}

// FuzzFrames gives the daemon's end whatever a place might send.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("o\x00\x00\x00\x02hid\x00\x00\x00\x00"))
	f.Add([]byte("v\x00\x00\x00\x13{\"head\":\"--upload\"}"))
	f.Add([]byte("!\x00\x00\x00\x02\xff\xfe"))
	f.Add([]byte("o\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		if got, _ := io.ReadAll(link.Near(recording{Buffer: bytes.NewBuffer(sent)}).Reader(link.Output)); len(got) > len(sent) {
			t.Errorf("%d bytes became %d", len(sent), len(got))
		}
		var state exchange.State
		if link.Near(recording{Buffer: bytes.NewBuffer(sent)}).Expect(&state) == nil && state.Check() == nil {
			if words := state.Head + state.Staged + state.Merging; bytes.ContainsAny([]byte(words), "-/.^:\x00") {
				t.Errorf("%+v would reach git's command line", state)
			}
		}
	})
}
