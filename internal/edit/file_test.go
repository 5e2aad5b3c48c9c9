//go:build unix

package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func original(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "k.ptx")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	return path
}

func assertOnlyFile(t *testing.T, path, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(data))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestReplacingKeepsTheModeAndTheLink(t *testing.T) {
	path := original(t)
	require.NoError(t, os.Chmod(path, 0o751))
	link := filepath.Join(t.TempDir(), "link")
	relative, err := filepath.Rel(filepath.Dir(link), path)
	require.NoError(t, err)
	require.NoError(t, os.Symlink(relative, link))
	require.NoError(t, WriteFile(link, []byte("new"), 0o666))
	assertOnlyFile(t, path, "new")
	info, err := os.Lstat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o751), info.Mode())
}

func TestDanglingLinkGetsItsTarget(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "k.ptx"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, WriteFile(link, nil, 0o666))
	assertOnlyFile(t, path, "")
}

func TestFailureLeavesTheOriginal(t *testing.T) {
	path := original(t)
	write := func(f *os.File) error { _, err := f.WriteString("new"); return err }
	refused := errors.New("refused")
	assert.ErrorIs(t, Replace(path, 0o666, write, func(*os.File) error { return refused }), refused)
	err := Replace(path, 0o666, func(f *os.File) error { return &fs.PathError{Op: "write", Path: f.Name(), Err: syscall.ENOSPC} }, nil)
	assert.EqualError(t, err, "cannot write "+path+": no space left on device")
	assertOnlyFile(t, path, "old")
}

func TestAnotherProgramsChangeIsKept(t *testing.T) {
	path := original(t)
	d, err := Create(path, 0o666)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte("theirs"), 0o600))
	assert.ErrorContains(t, d.Commit(), "changed it meanwhile")
	assertOnlyFile(t, path, "theirs")
}

func TestPipeIsWrittenNotReplaced(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	got := make(chan []byte)
	go func() { data, _ := os.ReadFile(pipe); got <- data }()
	require.NoError(t, WriteFile(pipe, []byte("new"), 0o666))
	assert.Equal(t, "new", string(<-got))
	info, err := os.Stat(pipe)
	require.NoError(t, err)
	assert.Equal(t, fs.ModeNamedPipe, info.Mode().Type())
}

func TestOpenDescriptorIsAppendedTo(t *testing.T) {
	path := original(t)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, WriteFile(fmt.Sprintf("/dev/fd/%d", f.Fd()), []byte("new"), 0o666))
	assertOnlyFile(t, path, "oldnew")
}

func TestUnwritablePaths(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, WriteFile(dir, nil, 0o666), "is a directory")
	assert.ErrorIs(t, WriteFile(filepath.Join(dir, "none", "k.ptx"), nil, 0o666), fs.ErrNotExist)
}
