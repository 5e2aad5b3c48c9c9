package artifact

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/ptxlint/ptxlint/internal/artifact/ar"
	"github.com/ptxlint/ptxlint/internal/artifact/unpack"
)

// archive lists the members of a static library.
func (l *lister) archive() {
	opened := map[string]bool{}
	for m, err := range ar.Members(l.Reader(), l.Size) {
		if err != nil {
			l.fail(l.classify(err))
		}
		switch {
		case l.done, m == nil, m.Table:
		case !m.External:
			l.emitFile(l.member(m.Name, m.Off, m.Size), nil)
		case !opened[m.Name]:
			opened[m.Name] = true
			l.external(m)
		}
		if l.done {
			return
		}
	}
}

// external lists the file that a member of a thin archive names.
func (l *lister) external(m *ar.Member) {
	child := l.member(m.Name, m.Off, 0)
	if l.Parent != nil || l.input.dir == "" {
		l.fail(child.classify(fmt.Errorf("the members of a thin archive can be read only beside it on disk: %w", errors.ErrUnsupported)))
		return
	}
	name := filepath.FromSlash(m.Name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(l.input.dir, name)
	}
	blob, err := openRegular(name)
	if err != nil {
		l.fail(fmt.Errorf("%s: %w", child.Path(), withoutPath(err)))
		return
	}
	l.input.budget.Extend(blob.Size())
	l.emitFile(child, blob)
}

// stream lists the members of a compressed tarball, or else the one file that a compressed stream holds.
func (l *lister) stream() {
	head, err := l.head(16)
	if err != nil {
		l.fail(l.classify(err))
		return
	}
	format, _ := unpack.Detect(head)
	stream, err := l.input.budget.Open(format, l.Reader())
	if err != nil {
		l.fail(l.classify(err))
		return
	}
	defer stream.Close()
	decoded := bufio.NewReaderSize(stream, 64<<10)
	if head, _ = decoded.Peek(tarBlock); isTar(head) { // an error comes again with the next read
		l.tar(decoded, stream)
		return
	}
	name := path.Base(filepath.ToSlash(l.Name))
	child := l.member(strings.TrimSuffix(name, path.Ext(name)), 0, l.Size)
	child.Codec = Codec(format)
	if blob, err := l.input.budget.Hold(decoded, -1); err != nil {
		l.fail(l.classifyAt(stream.Offset(), err))
	} else {
		l.emitFile(child, blob)
	}
}

const tarBlock = 512

func isTar(head []byte) bool {
	const magicAt = 257
	return len(head) >= tarBlock && (string(head[magicAt:magicAt+6]) == "ustar\x00" || string(head[magicAt:magicAt+8]) == "ustar  \x00")
}

// tar lists the regular files of the tarball in r. That is the decoded form of stream, or if stream is nil an
// *io.SectionReader of the node's content, whose members are then read where they lie.
func (l *lister) tar(r io.Reader, stream *unpack.Stream) {
	offset := func() int64 {
		if stream != nil {
			return stream.Offset()
		}
		off, _ := r.(io.Seeker).Seek(0, io.SeekCurrent) // cannot fail
		return off
	}
	members := tar.NewReader(r)
	for !l.done {
		h, err := members.Next()
		if errors.Is(err, io.EOF) && stream != nil {
			_, err = io.Copy(io.Discard, r) // the checksum comes last
		}
		if h == nil {
			if err != nil && !errors.Is(err, io.EOF) {
				l.fail(l.classifyAt(offset(), err))
			}
			return
		}
		sparse := isSparse(h)
		if h.Typeflag != tar.TypeReg && !sparse {
			continue
		}
		child := l.member(h.Name, offset(), h.Size)
		if stream == nil && !sparse {
			if h.Size > l.Size-child.Off {
				l.fail(child.classify(io.ErrUnexpectedEOF))
				return
			}
			l.emitFile(child, nil)
			continue
		}
		blob, err := l.holdTarMember(members, h.Size, sparse)
		if err != nil {
			l.fail(child.classify(err)) // nothing after it can be reached
			return
		}
		l.emitFile(child, blob)
	}
}

func (l *lister) holdTarMember(r io.Reader, size int64, sparse bool) (*unpack.Blob, error) {
	check := l.input.budget.Afford
	if sparse {
		check = l.input.budget.Charge
	}
	if err := unpack.Admit(size, size); err != nil {
		return nil, err
	}
	if err := check(size); err != nil {
		return nil, err
	}
	return l.input.budget.Hold(r, size)
}

func isSparse(h *tar.Header) bool {
	return h.Typeflag == tar.TypeGNUSparse || h.PAXRecords["GNU.sparse.major"] != "" || h.PAXRecords["GNU.sparse.map"] != ""
}
