package binfile

import (
	"errors"
	"fmt"
	"io"
)

// A FormatError describes damage in an ELF, PE or COFF file.
type FormatError struct {
	Off int64
	Msg string
}

func (e *FormatError) Error() string { return fmt.Sprintf("%s (at offset %d)", e.Msg, e.Off) }

func damaged(off int64, format string, args ...any) error {
	return &FormatError{Off: off, Msg: fmt.Sprintf(format, args...)}
}

var errTablesOverlap = errors.New("tables overlap far beyond the size of the file")

// A view is the file as the standard readers see it while they open it: part of its header is replaced,
// and they may not read much more than there is. Afterwards it shows the file as it is.
type view struct {
	r        io.ReaderAt
	size     int64
	patch    []byte
	patchOff int64
	opened   bool
	budget   int64
	failure  error // the first error of r itself, which is no damage
}

func (v *view) ReadAt(p []byte, off int64) (int, error) {
	if off < 0 || off >= v.size {
		return 0, io.EOF
	}
	want := len(p)
	n, err := v.r.ReadAt(p[:min(int64(want), v.size-off)], off)
	if err == nil && n < want {
		err = io.EOF
	}
	if v.opened {
		return n, err
	}
	if err != nil && err != io.EOF && v.failure == nil {
		v.failure = err
	}
	if v.budget -= int64(n); v.budget < 0 {
		return 0, errTablesOverlap
	}
	if lo := max(off, v.patchOff); lo < min(off+int64(n), v.patchOff+int64(len(v.patch))) {
		copy(p[lo-off:n], v.patch[lo-v.patchOff:])
	}
	return n, err
}

// open runs one of the standard readers, which may panic on bad input.
func open[File any](format string, v *view, newFile func(io.ReaderAt) (*File, error)) (f *File, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			f, err = nil, damaged(0, "bad %s file: %v", format, cause)
		}
	}()
	v.budget = 4*v.size + 1<<20
	f, err = newFile(v)
	v.opened = true
	switch {
	case err == nil:
		return f, nil
	case v.failure != nil:
		return nil, v.failure
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, damaged(v.size, "%s file is cut short", format)
	}
	return nil, damaged(0, "bad %s file: %v", format, err)
}

// readPart is ReadRange for a named part of a file, whose absence is damage.
func readPart(r io.ReaderAt, size int64, name string, off, length uint64) ([]byte, error) {
	data, err := ReadRange(r, size, off, length)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, damaged(int64(min(off, uint64(size))), "file is cut short: %s needs %d bytes at offset %d, but the file has %d", name, length, off, size)
	}
	return data, err
}
