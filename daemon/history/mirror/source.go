package mirror

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"agentd/daemon/system/tail"
	"agentd/daemon/wire"
	"agentd/providers"
	"agentd/store"
)

const (
	maxLine       = 64 << 20
	checksumBytes = 1 << 10
	damageShown   = 2000
)

// progress is how far a file has been read. It is stored as JSON, so its field names are a format.
type progress struct {
	Cursor   int64           `json:"cursor,omitempty"`
	Checksum uint32          `json:"seal,omitempty"` // of the bytes before the cursor
	Decoder  json.RawMessage `json:"decoder,omitempty"`
	Time     time.Time       `json:"time,omitzero"`   // of the last line that had one
	Latest   time.Time       `json:"latest,omitzero"` // of any line

	Parent    string `json:"parent,omitempty"`    // the call that started a sub-agent whose own file does not say
	Begun     bool   `json:"begun,omitempty"`     // a line of it was taken
	Replaced  bool   `json:"replaced,omitempty"`  // it was rewritten, so any line may have been taken before
	Damaged   bool   `json:"damaged,omitempty"`   // damage was shown in this turn
	Compacted bool   `json:"compacted,omitempty"` // the agent has said nothing new since it compacted, and may be repeating lines
}

// line is one line of a transcript, decoded.
type line struct {
	providers.Record
	raw []byte
}

// source is a transcript that is open for reading.
type source struct {
	progress
	row      store.Transcript
	facts    providers.Facts // from its first lines
	stamp    store.FileStamp // from before it was opened
	ancestor *ancestor       // set if it is another conversation's, whose start this one goes on from

	reader   lines
	decoder  providers.TranscriptDecoder
	ended    bool
	openedAt time.Time // the latest time of the lines that earlier passes read

	head       *line    // the next line that matters, which is decoded but not taken yet
	beforeHead progress // the progress to store while head is not taken
}

// open goes on from where a file was left, or from its start if it is no longer the file that it was.
func (m *Service) open(format providers.Transcripts, t providers.Transcript, from progress) (*source, error) {
	reader, err := m.folders.openLines(t, from.Cursor)
	if err == nil && checksum(reader, from.Cursor) != from.Checksum {
		from = progress{Parent: from.Parent, Begun: from.Begun, Damaged: from.Damaged, Replaced: true}
		_ = reader.Close()
		reader, err = m.folders.openLines(t, 0)
	}
	if err != nil {
		return nil, err
	}
	s := &source{progress: from, reader: reader, decoder: format.Decoder(t), openedAt: cmp.Or(from.Latest, from.Time)}
	s.Parent = cmp.Or(s.Parent, s.decoder.Facts().ToolUseID)
	if from.Decoder != nil {
		if err := json.Unmarshal(from.Decoder, s.decoder); err != nil {
			return nil, errors.Join(err, reader.Close())
		}
	}
	return s, nil
}

func checksum(reader lines, cursor int64) uint32 {
	return crc32.ChecksumIEEE(reader.Preceding(cursor, checksumBytes))
}

func (s *source) close() { _ = s.reader.Close() }

// read decodes the next whole line. Its raw bytes are valid until the next call.
func (s *source) read() (l line, more bool, err error) {
	if s.ended || s.ancestor != nil && s.Cursor >= s.ancestor.Until {
		s.ended = true
		return l, false, nil
	}
	next, whole, err := s.reader.Next()
	s.Cursor, s.ended = s.reader.Offset(), !whole
	_, packed := s.reader.(packedLines)
	switch {
	case err != nil && packed: // another try would fail at the same place
		l.Emit(providers.Damaged{Text: fmt.Sprintf("(the rest cannot be unpacked: %v)", err)})
		return l, true, nil
	case err != nil:
		return l, false, err
	case next.Skipped > 0:
		l.Emit(providers.Damaged{Text: fmt.Sprintf("(a line of %d MiB; the limit is %d MiB)", next.Skipped>>20, maxLine>>20)})
		return l, true, nil
	case !whole: // an object that lacks only its newline can be nothing else
		next.Data = s.reader.Rest()
		if !bytes.HasSuffix(bytes.TrimSpace(next.Data), []byte("}")) || !json.Valid(next.Data) {
			return l, false, nil
		}
		s.Cursor += int64(len(next.Data))
	}
	return s.decode(trimLine(next.Data)), true, nil
}

func trimLine(data []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\uFEFF"))) }

// mayRepeat reports whether the next line could be a copy of one that an earlier pass took.
func (s *source) mayRepeat() bool {
	return s.head.ID != "" && (s.Compacted || !s.head.Time.After(s.openedAt))
}

func (s *source) decode(raw []byte) line {
	l := line{s.decodeSafely(raw), raw}
	if slices.ContainsFunc(l.Events, is[providers.Damaged]) {
		if torn, whole, ok := tail.SplitTorn(raw); ok { // its writer died, and the next one went on in the same line
			l = line{s.decodeSafely(whole), whole}
			l.Events = slices.Insert(l.Events, 0, damage(torn))
		}
	}
	if plausible(l.Time) {
		s.Time = l.Time
		if l.Time.After(s.Latest) {
			s.Latest = l.Time
		}
	}
	return l
}

// decodeSafely keeps a bug in a decoder to the line that shows it, which every start would read again.
func (s *source) decodeSafely(raw []byte) (record providers.Record) {
	defer func() {
		if recover() != nil {
			record.Emit(damage(raw))
		}
	}()
	return s.decoder.Decode(raw)
}

func damage(raw []byte) providers.Event {
	return providers.Damaged{Text: string(bytes.ToValidUTF8(raw[:min(len(raw), damageShown)], []byte("\uFFFD")))}
}

// plausible keeps a broken clock from pinning a session to the top of every list.
func plausible(t time.Time) bool {
	return t.Unix() > 0 && time.Until(t) < 24*time.Hour
}

// timeOf gives a time to what has none, or none that can be right.
func (s *source) timeOf(t time.Time) time.Time {
	for _, candidate := range []time.Time{t, s.Time, time.Unix(0, s.stamp.Modified)} {
		if plausible(candidate) {
			return candidate.UTC()
		}
	}
	return time.Now().UTC()
}

// peek finds the next line that matters. With keep, it saves the progress before that line, so a commit can leave it out.
func (s *source) peek(keep bool) error {
	if s.head != nil || s.ended {
		return nil
	}
	if keep {
		s.beforeHead = s.snapshot()
	}
	for {
		l, more, err := s.read()
		if !more {
			return err
		}
		if len(l.Events)+len(l.Spawned) > 0 {
			l.Time = s.timeOf(l.Time)
			s.head = &l
			return nil
		}
	}
}

func (s *source) snapshot() progress {
	p := s.progress
	p.Decoder, p.Checksum = wire.Encode(s.decoder), checksum(s.reader, s.Cursor)
	return p
}

// taken is the progress through the lines that were taken.
func (s *source) taken() progress {
	p := s.beforeHead
	if s.head == nil {
		p = s.snapshot()
	}
	p.Parent, p.Compacted = s.Parent, s.Compacted
	return p
}

func (s *source) exhausted() bool { return s.ended && s.head == nil }
