package edit

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Draft is the new content of a file, kept beside it under another name until Commit.
// Until then a full disk, an error or a kill leaves the original whole.
//
//	d, err := edit.Create(path, 0o666)
//	defer d.Discard()
//	... write to d, read it back and check it ...
//	return d.Commit()
type Draft struct {
	*os.File             // open for reading and writing
	given    string      // the path as the caller spelled it
	target   string      // with symbolic links followed
	old      fs.FileInfo // nil for a new file
	finished bool
}

// Create starts to replace or create the file at path. A file that exists keeps its mode, and where
// possible its owner; a new one gets perm less the umask. A symbolic link stays, and its target is replaced.
// A device or a pipe, such as /dev/stdout, receives a copy on Commit.
func Create(path string, perm fs.FileMode) (*Draft, error) {
	d := &Draft{given: path, target: path}
	old, err := os.Stat(path)
	switch {
	case err == nil && old.IsDir():
		return nil, d.fail(errors.New("it is a directory"))
	case err == nil:
		d.old, perm = old, 0o600
	case !errors.Is(err, fs.ErrNotExist):
		return nil, d.fail(err)
	}
	dir := os.TempDir()
	if !d.special() {
		if d.target, err = follow(path); err != nil {
			return nil, d.fail(err)
		}
		dir = filepath.Dir(d.target)
	}
	name := filepath.Join(dir, ".ptxlint-"+rand.Text()[:12]+".tmp")
	if d.File, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm); err != nil {
		return nil, d.fail(err)
	}
	return d, nil
}

// special reports whether the target is a stream. Standard output is one even if the shell has pointed it at a file.
func (d *Draft) special() bool {
	return d.old != nil && (!d.old.Mode().IsRegular() || d.given == "/dev/stdout" || strings.HasPrefix(d.given, "/dev/fd/"))
}

// follow resolves symbolic links, also one whose target does not exist yet.
func follow(path string) (string, error) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		// The directory is resolved first, because ".." after a link is not the lexical parent.
		dir, base := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, base)
		if info, _ := os.Lstat(path); info == nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", errors.New("too many levels of symbolic links")
}

// Commit puts the draft in the file's place, durably. It refuses if the file has changed since Create.
// On Windows the original must be closed first.
func (d *Draft) Commit() error {
	defer d.Discard()
	commit := d.rename
	if d.special() {
		commit = d.copyOut
	}
	if err := commit(); err != nil {
		return d.fail(err)
	}
	return nil
}

func (d *Draft) rename() error {
	if d.old != nil {
		keepOwner(d.File, d.old) // before the mode: a change of owner clears the set-ID bits
		if err := d.Chmod(d.old.Mode()); err != nil {
			return err
		}
	}
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	if now, err := os.Stat(d.target); err == nil && d.old != nil &&
		(now.Size() != d.old.Size() || !now.ModTime().Equal(d.old.ModTime())) {
		return errors.New("another program changed it meanwhile")
	}
	if err := os.Rename(d.Name(), d.target); err != nil {
		return err
	}
	d.finished = true
	// Not every system can sync a directory, and the file is whole under one name or the other.
	if dir, err := os.Open(filepath.Dir(d.target)); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
	return nil
}

func (d *Draft) copyOut() error {
	if _, err := d.Seek(0, io.SeekStart); err != nil {
		return err
	}
	out, err := os.OpenFile(d.target, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, d.File)
	return errors.Join(err, out.Close())
}

// Discard removes the draft. After Commit it does nothing.
func (d *Draft) Discard() {
	if !d.finished {
		d.finished = true
		d.Close()
		os.Remove(d.Name())
	}
}

// fail names the file that the user knows, not the draft.
func (d *Draft) fail(err error) error {
	var path *fs.PathError
	var link *os.LinkError
	if errors.As(err, &path) {
		err = path.Err
	} else if errors.As(err, &link) {
		err = link.Err
	}
	return fmt.Errorf("cannot write %s: %w", d.given, err)
}

// Replace has write fill a draft of path and check, if not nil, read it back from the start; then it commits.
// If either fails, the file stays as it was.
func Replace(path string, perm fs.FileMode, write, check func(*os.File) error) error {
	d, err := Create(path, perm)
	if err != nil {
		return err
	}
	defer d.Discard()
	err = write(d.File)
	if err == nil && check != nil {
		if _, err = d.Seek(0, io.SeekStart); err == nil {
			err = check(d.File)
		}
	}
	var failed *fs.PathError
	if errors.As(err, &failed) && failed.Path == d.Name() {
		return d.fail(err)
	} else if err != nil {
		return err
	}
	return d.Commit()
}

// Write is Replace for a stream. It checks that the draft reads back as written.
func Write(path string, perm fs.FileMode, write func(io.Writer) error) error {
	written, read := crc32.NewIEEE(), crc32.NewIEEE()
	return Replace(path, perm, func(f *os.File) error {
		return write(io.MultiWriter(f, written))
	}, func(f *os.File) error {
		if _, err := io.Copy(read, f); err != nil {
			return err
		}
		if read.Sum32() != written.Sum32() {
			return fmt.Errorf("cannot write %s: the new file does not read back as written", path)
		}
		return nil
	})
}

// WriteFile is Write for content in memory.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return Write(path, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
