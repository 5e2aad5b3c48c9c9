package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// A Format is a kind of compressed stream.
type Format string

// The formats. All but Deflate start with a signature.
const (
	Deflate Format = "deflate"
	Gzip    Format = "gzip"
	Zstd    Format = "zstd"
	XZ      Format = "xz"
	Bzip2   Format = "bzip2"
)

// maxWindow is twice what zstd uses at its highest level.
const maxWindow = 256 << 20

// Detect returns the format of the stream that starts with head.
func Detect(head []byte) (Format, bool) {
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return Gzip, true
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		return Zstd, true
	case bytes.HasPrefix(head, []byte("\x50\x2a\x4d\x18\x04\x00\x00\x00")): // the skippable frame that pzstd writes first
		return Zstd, true
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		return XZ, true
	case len(head) >= 10 && string(head[:3]) == "BZh" && string(head[4:10]) == "1AY&SY":
		return Bzip2, true
	}
	return "", false
}

// A Stream is the decoded form of a compressed stream. Reading past the limits gives a *LimitError.
type Stream struct {
	meter
	close func()
}

// Open starts to decode stored.
func (b *Budget) Open(format Format, stored io.Reader) (*Stream, error) {
	s := &Stream{meter: meter{budget: b, stored: &counter{r: stored}, openEnded: true}, close: func() {}}
	in := bufio.NewReaderSize(s.stored, 32<<10)
	var err error
	switch format {
	case Deflate:
		s.decoder = flate.NewReader(in)
	case Gzip:
		s.decoder, err = gzip.NewReader(in)
	case Bzip2:
		s.decoder = bzip2.NewReader(in)
	case XZ:
		s.decoder, err = xz.NewReader(in)
	case Zstd:
		var d *zstd.Decoder
		if d, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err == nil {
			s.decoder, s.close = d, d.Close
		}
	}
	if err != nil {
		return nil, err
	}
	s.decoder = &unpadded{s.decoder, in}
	return s, nil
}

// An unpadded ends a stream that only zeros follow, as gzip does. bsdtar pads what it writes to a pipe to a
// whole block, and the decoders take that for a second stream with a bad signature.
type unpadded struct {
	decoder io.Reader
	rest    *bufio.Reader
}

func (u *unpadded) Read(p []byte) (int, error) {
	n, err := u.decoder.Read(p)
	if !errors.Is(err, gzip.ErrHeader) && !errors.Is(err, zstd.ErrMagicMismatch) &&
		!errors.Is(err, bzip2.StructuralError("bad magic value in continuation file")) {
		return n, err
	}
	c, end := u.rest.ReadByte()
	for c == 0 && end == nil {
		c, end = u.rest.ReadByte()
	}
	if end != nil {
		err = end
	}
	u.decoder = failed{err}
	return n, err
}

// A failed is a reader that has come to its end.
type failed struct{ err error }

func (f failed) Read([]byte) (int, error) { return 0, f.err }

func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.meter.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = Limitf("the zstd stream needs a window above the limit of %d bytes", maxWindow)
	}
	return n, err
}

// Offset returns about how many stored bytes have been decoded.
func (s *Stream) Offset() int64 { return s.stored.n }

// Close frees the decoder.
func (s *Stream) Close() { s.close() }
