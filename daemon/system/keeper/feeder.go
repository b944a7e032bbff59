package keeper

import (
	"bytes"
	"io"
	"os"
)

// freeEvery is how many bytes of input are fed before their space is given back.
const freeEvery = 64 << 10

// feeder copies the input file to the agent's stdin. It holds back an unfinished
// line, which would kill either CLI if the daemon never completed it.
type feeder struct {
	input   *os.File
	agent   io.Writer
	pending chan struct{}
	buffer  []byte

	// Offsets in the input, in ascending order.
	freed, fed, scanned int64
}

func newFeeder(input *os.File, agent io.Writer) *feeder {
	return &feeder{input: input, agent: agent, pending: make(chan struct{}, 1), buffer: make([]byte, 16<<10)}
}

// wake says that the input may have grown. It never waits for the agent.
func (f *feeder) wake() {
	select {
	case f.pending <- struct{}{}:
	default:
	}
}

// run feeds the agent until that closes its stdin.
func (f *feeder) run() {
	for range f.pending {
		if f.feed() != nil {
			return
		}
		if f.fed-f.freed >= freeEvery && free(f.input.Name(), f.fed) == nil {
			f.freed = f.fed
		}
	}
}

// feed passes on every whole line that is new, whatever its size, through one small buffer.
func (f *feeder) feed() error {
	for end := f.scan(); f.fed < end; {
		piece := f.buffer[:min(int64(len(f.buffer)), end-f.fed)]
		if _, err := f.input.ReadAt(piece, f.fed); err != nil {
			return err
		}
		if _, err := f.agent.Write(piece); err != nil {
			return err
		}
		f.fed += int64(len(piece))
	}
	return nil
}

// scan returns the end of the last whole line.
func (f *feeder) scan() int64 {
	end := f.fed
	for {
		n, err := f.input.ReadAt(f.buffer, f.scanned)
		if newline := bytes.LastIndexByte(f.buffer[:n], '\n'); newline >= 0 {
			end = f.scanned + int64(newline) + 1
		}
		f.scanned += int64(n)
		if err != nil {
			return end
		}
	}
}
