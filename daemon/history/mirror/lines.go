package mirror

import (
	"errors"
	"os"

	"github.com/klauspost/compress/zstd"

	"agentd/daemon/system/tail"
	"agentd/providers"
)

// maxWindow is the most memory that a compressed transcript may ask for, as with zstd's own program.
const maxWindow = 128 << 20

// lines reads a transcript, plain or compressed.
type lines interface {
	Next() (tail.Line, bool, error)
	Offset() int64
	Rest() []byte
	Preceding(offset, n int64) []byte
	Close() error
}

// packedLines unpacks as it reads, since a small file can stand for more than the disk holds.
type packedLines struct {
	*tail.Stream
	file  *os.File
	plain *zstd.Decoder
}

func (p packedLines) Close() error {
	p.plain.Close()
	return p.file.Close()
}

func (f *folders) openLines(t providers.Transcript, offset int64) (lines, error) {
	dir, name := f.confine(t.Path)
	file, err := dir.File(name)
	if err != nil {
		return nil, err
	} else if !t.Compressed {
		return tail.From(file, offset, maxLine)
	}
	p := packedLines{file: file}
	if p.plain, err = zstd.NewReader(p.file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow)); err != nil {
		return nil, errors.Join(err, p.file.Close())
	}
	if p.Stream, err = tail.NewStream(p.plain, offset, maxLine); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}
