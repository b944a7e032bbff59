// Package tail follows files that other processes append lines to.
//
// A Reader hands out whole lines only, each once, from any byte offset that an
// earlier Reader reported. Its memory does not depend on the file: a line that
// outgrows its buffer is read once it is complete, and is not kept. A Watcher
// says when to read again, so nothing polls.
package tail

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

const bufferSize = 32 << 10

// Line is one line of a file.
type Line struct {
	// Data is the line without its newline. It is valid until the next call of Next.
	Data []byte
	// Skipped is the length of a line that was over the limit, and so has no Data.
	Skipped int64
}

// Reader reads the lines of a growing file. It is for one goroutine at a time.
type Reader struct {
	file    *os.File
	maxLine int64
	offset  int64 // where the next line starts
	scanned int64 // how far the file has been read
	buffer  []byte
	unread  []byte // the part of buffer that ends at scanned and was not handed out
}

// Open starts reading path at offset. Lines longer than maxLine bytes are skipped.
func Open(path string, offset int64, maxLine int) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return From(file, offset, maxLine)
}

// From is Open for a file that is open already, and that the Reader then owns.
func From(file *os.File, offset int64, maxLine int) (*Reader, error) {
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Reader{
		file:    file,
		maxLine: int64(maxLine),
		offset:  offset,
		scanned: offset,
		buffer:  make([]byte, bufferSize),
	}, nil
}

// Next returns the next line, or false if no whole line is there yet.
func (r *Reader) Next() (Line, bool, error) {
	for {
		if newline := bytes.IndexByte(r.unread, '\n'); newline >= 0 {
			return r.take(newline)
		}
		if more, err := r.fill(); !more {
			return Line{}, false, err
		}
	}
}

// take hands out the line that ends at r.unread[newline].
func (r *Reader) take(newline int) (Line, bool, error) {
	size := r.scanned - int64(len(r.unread)-newline) - r.offset
	var line Line
	switch {
	case size > r.maxLine:
		line.Skipped = size
	case size == int64(newline):
		line.Data = r.unread[:newline:newline]
	default: // its start has left the buffer
		line.Data = make([]byte, size)
		if _, err := r.file.ReadAt(line.Data, r.offset); err != nil {
			return Line{}, false, fmt.Errorf("read %s at byte %d: %w", r.file.Name(), r.offset, err)
		}
	}
	r.offset += size + 1
	r.unread = r.unread[newline+1:]
	return line, true, nil
}

// fill reads on, keeping the unfinished line for as long as all of it fits in the buffer.
func (r *Reader) fill() (more bool, err error) {
	kept := 0
	if r.scanned-r.offset < int64(len(r.buffer)) {
		kept = copy(r.buffer, r.unread)
	}
	n, err := r.file.Read(r.buffer[kept:])
	r.scanned += int64(n)
	r.unread = r.buffer[:kept+n]
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n > 0, err
}

// Offset is the position just after the last line that Next returned.
func (r *Reader) Offset() int64 { return r.offset }

// Rest returns the unfinished last line, cut at the limit. It is for when the
// writer is gone and Next has returned false.
func (r *Reader) Rest() []byte {
	rest := make([]byte, min(r.scanned-r.offset, r.maxLine))
	n, _ := r.file.ReadAt(rest, r.offset) // what can be read is all there is to show
	return rest[:n]
}

// Preceding returns up to n bytes from just before an offset, or fewer if the file is shorter than that.
func (r *Reader) Preceding(offset, n int64) []byte {
	data := make([]byte, min(n, offset))
	read, _ := r.file.ReadAt(data, offset-int64(len(data))) // what is missing shows as a difference
	return data[:read]
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }
