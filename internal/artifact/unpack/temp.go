package unpack

import (
	"fmt"
	"os"
)

// A StorageError is a failure of the temporary file that holds a large member. The input is not at fault.
type StorageError struct{ Err error }

func (e *StorageError) Error() string {
	return fmt.Sprintf("cannot hold it in a temporary file (set TMPDIR to a folder with room): %v", e.Err)
}
func (e *StorageError) Unwrap() error { return e.Err }

// A TempFile is a file that is gone once it is closed.
type TempFile struct {
	f       *os.File
	removed bool
}

// NewTempFile creates an empty file in the folder for temporary files.
func NewTempFile() (*TempFile, error) {
	f, err := os.CreateTemp("", "ptxlint-*")
	if err != nil {
		return nil, &StorageError{err}
	}
	// Unix keeps a removed file for as long as it is open, so not even a kill leaves it behind. Windows refuses.
	return &TempFile{f, os.Remove(f.Name()) == nil}, nil
}

// Write appends to the file.
func (t *TempFile) Write(p []byte) (int, error) {
	n, err := t.f.Write(p)
	if err != nil {
		return n, &StorageError{err}
	}
	return n, nil
}

// ReadAt implements io.ReaderAt.
func (t *TempFile) ReadAt(p []byte, off int64) (int, error) { return t.f.ReadAt(p, off) }

// Close removes the file.
func (t *TempFile) Close() {
	t.f.Close()
	if !t.removed {
		os.Remove(t.f.Name())
	}
}
