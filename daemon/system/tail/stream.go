package tail

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
)

// remembered is how many bytes before its offset a Stream can still give.
const remembered = 1 << 10

// Stream is a Reader for what can be read only once, such as an upload or a file that is being unpacked.
// Its time is linear, and it never holds more of a line than the limit.
type Stream struct {
	source  *bufio.Reader
	maxLine int64
	offset  int64
	recent  []byte // what came just before offset
	rest    []byte
}

// NewStream starts reading source at offset, or at its end if it is shorter. Lines longer than maxLine bytes are skipped.
func NewStream(source io.Reader, offset int64, maxLine int) (*Stream, error) {
	s := &Stream{source: bufio.NewReaderSize(source, bufferSize), maxLine: int64(maxLine), offset: offset}
	_, err := io.CopyN(io.Discard, s.source, max(0, offset-remembered))
	if err == nil {
		s.recent, err = io.ReadAll(io.LimitReader(s.source, min(offset, remembered)))
	}
	if err == nil {
		_, err = s.source.Peek(1)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return s, err
}

// Next returns the next line, or false at the end. It is not to be called again after that.
func (s *Stream) Next() (Line, bool, error) {
	var pieces [][]byte
	var size int64
	recent := s.recent
	for {
		piece, err := s.source.ReadSlice('\n')
		if size <= s.maxLine {
			pieces = append(pieces, bytes.Clone(piece))
		}
		size += int64(len(piece))
		recent = last(slices.Concat(recent, last(piece, remembered)), remembered)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF):
			s.rest = slices.Concat(pieces...)[:min(size, s.maxLine)]
			return Line{}, false, nil
		case err != nil:
			return Line{}, false, err
		}
		s.offset, s.recent = s.offset+size, recent
		if size-1 > s.maxLine {
			return Line{Skipped: size - 1}, true, nil
		}
		return Line{Data: slices.Concat(pieces...)[:size-1]}, true, nil
	}
}

// All yields the lines, the last even without its newline. One that is over the limit ends them with an error.
func (s *Stream) All() iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for {
			line, more, err := s.Next()
			if !more {
				line.Data = s.rest
			}
			if line.Skipped > 0 || int64(len(s.rest)) == s.maxLine {
				err = fmt.Errorf("it is longer than %d MiB", s.maxLine>>20)
			}
			if !more && err == nil && len(s.rest) == 0 || !yield(line.Data, err) || !more || err != nil {
				return
			}
		}
	}
}

func last(data []byte, n int64) []byte { return data[max(0, int64(len(data))-n):] }

// Offset is the position just after the last line that Next returned.
func (s *Stream) Offset() int64 { return s.offset }

// Rest returns the last line if it has no newline, cut at the limit.
func (s *Stream) Rest() []byte { return s.rest }

// Preceding returns up to n bytes, and at most 1 KiB, from just before an offset: the stream's own, or one in its rest.
func (s *Stream) Preceding(offset, n int64) []byte {
	return last(slices.Concat(s.recent, last(s.rest[:offset-s.offset], n)), n)
}
