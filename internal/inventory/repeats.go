package inventory

import (
	"cmp"
	"io"
	"slices"
	"sync"

	"github.com/ptxlint/ptxlint/fatbin"
	"github.com/ptxlint/ptxlint/internal/artifact"
)

const (
	// maxRepeatSize is the largest payload that is compared with earlier ones. Repeats are small: they are the
	// helpers that a header puts in every source file, 7 in 10 of the images of cuBLASLt.
	maxRepeatSize = 16 << 10
	// maxRemembered bounds the payloads that are kept.
	maxRemembered = 16 << 20
)

// A payload is all that the content of an entry depends on.
type payload struct {
	kind        fatbin.Kind
	compression fatbin.Compression
	size        int64
	stored      string
}

// repeats holds the content of the small entries that have been read, so that copies are not decoded again.
type repeats struct {
	mu    sync.Mutex
	seen  map[payload]*Image
	bytes int
}

// payloadOf reads the payload of an entry, which may be nil. It reports false if that is not worth comparing.
func (w *worker) payloadOf(e *fatbin.Entry) (payload, bool) {
	if e == nil || e.StoredSize > maxRepeatSize || w.Extract != nil {
		return payload{}, false
	}
	w.buf = slices.Grow(w.buf[:0], int(e.StoredSize))[:e.StoredSize]
	_, err := io.ReadFull(e.Payload(), w.buf) // decoding reports the error
	return payload{e.Kind, e.Compression, e.Size, string(w.buf)}, err == nil
}

// decodeOnce is decode for an image with the given payload. Damage is not remembered: its error names the image.
func (w *worker) decodeOnce(p payload, n *artifact.Node, im *Image) error {
	content := w.repeats.find(p)
	if content == nil {
		content = &Image{Path: im.Path, Size: im.Size, Parts: im.Parts}
		if err := w.decode(n, content); err != nil {
			im.takeContent(content)
			return err
		}
		w.repeats.add(p, content)
	}
	im.takeContent(content)
	return nil
}

// takeContent adds what decoding found in an image with the same bytes to what the headers say of im.
func (im *Image) takeContent(from *Image) {
	im.Decoded, im.Toolkit, im.Kernels, im.Parts, im.Hash = from.Decoded, from.Toolkit, from.Kernels, from.Parts, from.Hash
	im.ISA, im.Debug = cmp.Or(from.ISA, im.ISA), im.Debug || from.Debug
	if im.Kind == artifact.Cubin && from.Decoded {
		im.Relocatable = from.Relocatable
	}
}

func (r *repeats) find(p payload) *Image {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seen[p]
}

func (r *repeats) add(p payload, content *Image) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seen == nil || r.bytes > maxRemembered {
		r.seen, r.bytes = map[payload]*Image{}, 0
	}
	r.seen[p], r.bytes = content, r.bytes+len(p.stored)
}
