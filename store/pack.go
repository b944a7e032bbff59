package store

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// zstdMagic begins every zstd frame. No S2 block does: it would begin with a copy, of nothing.
const zstdMagic = "\x28\xb5\x2f\xfd"

// Pools let an idle daemon give their memory back. The constructors fail only for a wrong option.
var (
	packers = sync.Pool{New: func() any {
		packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(512<<10))
		return packer
	}}
	unpackers = sync.Pool{New: func() any {
		unpacker, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		return unpacker
	}}
)

// Packed is compressed bytes. Pack them before a write, which holds up all others.
type Packed []byte

// Pack compresses data.
func Pack(data []byte) Packed {
	packer, _ := packers.Get().(*zstd.Encoder)
	defer packers.Put(packer)
	return packer.EncodeAll(data, nil)
}

// Unpack returns what was packed, also by the first release, which used S2.
func (p Packed) Unpack() ([]byte, error) {
	if !bytes.HasPrefix(p, []byte(zstdMagic)) {
		return s2.Decode(nil, p)
	}
	unpacker, _ := unpackers.Get().(*zstd.Decoder)
	defer unpackers.Put(unpacker)
	return unpacker.DecodeAll(p, nil)
}
