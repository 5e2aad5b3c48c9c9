package artifact

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Stdin is the path that stands for standard input, and the name of its root.
const Stdin = "-"

// Inputs opens the files at paths, and those in the directories among them. The caller closes each input. An error
// comes with a nil input, and does not stop the others.
//
// A directory is read in order of name. Left out are the folders of version control, links to directories, pipes
// and devices, and second names for one file, such as libx.so beside libx.so.1. So is whatever skip, which may be
// nil, reports true for; it is not asked about the paths themselves.
func Inputs(ctx context.Context, paths []string, stdin io.Reader, skip func(path string, isDir bool) bool) iter.Seq2[*Input, error] {
	return func(yield func(*Input, error) bool) {
		readStdin := false
		for _, path := range paths {
			var more bool
			if info, err := os.Stat(path); path == Stdin {
				more = readStdin || yield(fromStream(ctx, path, stdin))
				readStdin = true
			} else if err == nil && info.IsDir() {
				w := &treeWalk{ctx: ctx, skip: skip, yield: yield, linked: map[string]bool{}}
				w.root, _ = realPath(path) // without it, links are only followed more often
				more = w.dir(path)
			} else {
				more = yield(Open(ctx, path))
			}
			if !more || ctx.Err() != nil {
				return
			}
		}
	}
}

// A treeWalk goes through one directory that was named.
type treeWalk struct {
	ctx    context.Context
	skip   func(path string, isDir bool) bool
	yield  func(*Input, error) bool
	root   string          // with links resolved
	linked map[string]bool // the files outside root that links have led to
}

func (w *treeWalk) dir(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil && !w.yield(nil, fmt.Errorf("%s: %w", dir, withoutPath(err))) {
		return false
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		more := true
		switch {
		case e.Name() == ".git" || e.Name() == ".hg" || e.Name() == ".svn":
		case w.skip != nil && w.skip(path, e.IsDir()):
		case e.IsDir():
			more = w.dir(path)
		case e.Type().IsRegular(), e.Type()&fs.ModeSymlink != 0 && w.follows(path):
			more = w.file(path)
		}
		if !more || w.ctx.Err() != nil {
			return false
		}
	}
	return true
}

func (w *treeWalk) file(path string) bool {
	in, err := Open(w.ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return true // a build that is running has removed it
	}
	if in != nil {
		in.Named = false
	}
	return w.yield(in, err)
}

// follows reports whether a link leads to a regular file that the walk does not come to in another way. Build
// systems such as Bazel fill their output folders with links to files elsewhere.
func (w *treeWalk) follows(link string) bool {
	target, err := realPath(link)
	if err != nil || w.linked[target] || strings.HasPrefix(target, w.root+string(filepath.Separator)) {
		return false
	}
	w.linked[target] = true
	info, err := os.Stat(target)
	return err == nil && info.Mode().IsRegular()
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
