package rewrite

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/ptxlint/ptxlint/fatbin"
	"github.com/ptxlint/ptxlint/internal/artifact"
)

// A content is bytes whose number is known, and which are produced only when they are written. It can be written
// more than once. This is how a file of gigabytes is rewritten in little memory.
type content struct {
	size  int64
	write func(io.Writer) error
}

func literal(data []byte) content {
	return content{int64(len(data)), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// copyOf is size bytes of r from offset off.
func copyOf(r io.ReaderAt, off, size int64) content {
	return content{size, func(w io.Writer) error {
		_, err := io.CopyN(w, io.NewSectionReader(r, off, size), size)
		if errors.Is(err, io.EOF) {
			return errors.New("the input became shorter while it was read")
		}
		return err
	}}
}

func original(n *artifact.Node) content { return copyOf(n.Reader(), 0, n.Size) }

func zeros(size int64) content { return copyOf(zeroReader{}, 0, size) }

type zeroReader struct{}

func (zeroReader) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

func containerOf(entries []*fatbin.Entry) content {
	c := content{fatbin.HeaderSize, func(w io.Writer) error {
		_, err := fatbin.Write(w, entries)
		return err
	}}
	for _, e := range entries {
		c.size += e.Len()
	}
	return c
}

func concat(parts ...content) content {
	c := content{write: func(w io.Writer) error {
		for _, part := range parts {
			if err := part.write(w); err != nil {
				return err
			}
		}
		return nil
	}}
	for _, part := range parts {
		c.size += part.size
	}
	return c
}

// A patch replaces the bytes from off up to end.
type patch struct {
	off, end int64
	with     content
}

func overwrite(off int64, data []byte) patch {
	return patch{off, off + int64(len(data)), literal(data)}
}

// errOverlap means that two structures of a file claim the same bytes.
var errOverlap = errors.New("parts of it overlap, so it cannot be rewritten safely")

// splice returns the content of r with the patches made.
func splice(r *io.SectionReader, patches []patch) (*content, error) {
	patches = slices.SortedFunc(slices.Values(patches), func(a, b patch) int { return cmp.Compare(a.off, b.off) })
	var parts []content
	var off int64
	for _, p := range patches {
		if p.off < off || p.end > r.Size() {
			return nil, errOverlap
		}
		parts, off = append(parts, copyOf(r, off, p.off-off), p.with), p.end
	}
	c := concat(append(parts, copyOf(r, off, r.Size()-off))...)
	return &c, nil
}

// A counter counts what is written to it.
type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
