package artifact

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/ptxlint/ptxlint/internal/artifact/unpack"
	"github.com/ptxlint/ptxlint/internal/binfile"
)

// zip lists the regular files of a zip archive.
func (l *lister) zip() {
	archive, err := zip.NewReader(l.Reader(), l.Size)
	if errors.Is(err, zip.ErrFormat) {
		err = errors.New("the directory at the end of the zip archive is missing or damaged")
	}
	if archive == nil {
		l.fail(l.classifyAt(l.Size, err))
		return
	}
	// A member that is past the limits on its own is refused on its own, below.
	var total int64
	for _, f := range archive.File {
		if size := int64(f.UncompressedSize64); unpack.Admit(int64(f.CompressedSize64), size) == nil {
			total += size
		}
	}
	if err := l.input.budget.Afford(total); err != nil {
		l.fail(l.classify(err))
		return
	}
	for _, f := range archive.File {
		if f.Mode()&(fs.ModeDir|fs.ModeSymlink) != 0 {
			continue
		}
		off, err := f.DataOffset()
		child := l.member(f.Name, off, int64(f.CompressedSize64))
		var blob *unpack.Blob
		if err == nil {
			blob, err = l.zipMember(f, child)
		}
		if err != nil && !l.fail(child.classify(err)) || err == nil && !l.emitFile(child, blob) {
			return
		}
	}
}

// zipMember returns the content of a member, or nil if that can be read where it lies.
func (l *lister) zipMember(f *zip.File, child *Node) (*unpack.Blob, error) {
	const encrypted = 1
	if f.Flags&encrypted != 0 {
		return nil, fmt.Errorf("the member is encrypted: %w", errors.ErrUnsupported)
	}
	if !binfile.InRange(uint64(child.Off), f.CompressedSize64, l.Size) {
		return nil, fmt.Errorf("the member claims %d bytes at offset %d, but the archive has %d", f.CompressedSize64, child.Off, l.Size)
	}
	if f.Method == zip.Store {
		return nil, l.input.budget.Charge(child.Len) // members may overlap
	}
	format, ok := zipFormat(f.Method)
	if !ok {
		return nil, fmt.Errorf("zip compression method %d: %w", f.Method, errors.ErrUnsupported)
	}
	child.Codec = Codec(format)
	l.input.reading.Store(child)
	l.blob.Retain()
	stored := io.NewSectionReader(l.blob, child.base, child.Len)
	return l.input.budget.Member(unpack.Member{Format: format, Stored: stored, Size: int64(f.UncompressedSize64), CRC: f.CRC32}, l.blob.Release)
}

// zipFormat gives the methods of section 4.4.5 of PKWARE's APPNOTE.TXT.
func zipFormat(method uint16) (unpack.Format, bool) {
	switch method {
	case zip.Deflate:
		return unpack.Deflate, true
	case 12:
		return unpack.Bzip2, true
	case 93:
		return unpack.Zstd, true
	case 95:
		return unpack.XZ, true
	}
	return "", false
}
