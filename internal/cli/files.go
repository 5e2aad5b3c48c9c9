package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/ptxlint/ptxlint/internal/edit"
)

// stdoutName stands for standard output after -o.
const stdoutName = "-"

// outputName gives standard output one name, so that a report never goes into the same stream as the code.
func outputName(path string) string {
	if path == "/dev/stdout" || path == "/dev/fd/1" {
		return stdoutName
	}
	return path
}

// writeOutput replaces the file at path, or for "" and "-" writes to standard output.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == stdoutName {
		return write(a.out)
	}
	return edit.Write(path, 0o666, write)
}

// readWhole reads a file, or for "-" standard input, of at most limit bytes.
func (a *app) readWhole(path string, limit int64) ([]byte, error) {
	r, size := a.stdio.In, int64(0)
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil {
			size = info.Size()
		}
		r = f
	}
	var data bytes.Buffer
	if size <= limit {
		data.Grow(int(size) + bytes.MinRead)
		var err error
		if size, err = data.ReadFrom(io.LimitReader(r, limit+1)); err != nil {
			return nil, err
		}
	}
	if size > limit {
		return nil, fmt.Errorf("%s is over the limit of %d bytes", path, limit)
	}
	return data.Bytes(), nil
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}
