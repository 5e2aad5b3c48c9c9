// Package fix applies the safe fixes of findings to the files that they are in.
package fix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/edit"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/ptxtext"
	"github.com/ptxlint/ptxlint/ptx/parser"
)

// Available reports whether a finding has a fix that can be written: it must be in a file of its own
// on disk, not in a fatbin, an archive or a stream.
func Available(d *lint.Diagnostic) bool {
	if d.Fix == nil || d.File() == artifact.Stdin {
		return false
	}
	if d.Fix.Decoded {
		return d.Node.Parent == nil
	}
	return d.Node.SourceFile() == d.Node.Root()
}

// A Change is the new content of one file.
type Change struct {
	Path     string
	Old, New []byte
	Titles   []string // of the fixes that were made
}

// Plan works out the changes for findings, which are in the order of their files. A file whose fixes
// cannot be made gives an error, and does not stop the others.
func Plan(findings []*lint.Diagnostic) (changes []*Change, errs []error) {
	findings = slices.DeleteFunc(slices.Clone(findings), func(d *lint.Diagnostic) bool { return !Available(d) })
	for len(findings) > 0 {
		n := 1
		for n < len(findings) && findings[n].Node.Root() == findings[0].Node.Root() {
			n++
		}
		change, err := plan(findings[:n])
		if err != nil {
			errs = append(errs, fmt.Errorf("%s is not fixed: %w", findings[0].File(), err))
		} else if change != nil {
			changes = append(changes, change)
		}
		findings = findings[n:]
	}
	return changes, errs
}

func plan(findings []*lint.Diagnostic) (*Change, error) {
	root := findings[0].Node.Root()
	if info, err := os.Stat(root.Name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() != root.Size {
		return nil, errors.New("it is not a regular file, or has changed since it was checked")
	}
	old, err := os.ReadFile(root.Name)
	if err != nil {
		return nil, err
	}
	c := &Change{Path: root.Name, Old: old}
	var fixes []*lint.Fix
	for _, d := range findings {
		if !slices.Contains(fixes, d.Fix) {
			fixes = append(fixes, d.Fix)
		}
	}
	if !fixes[0].Decoded {
		c.New, err = edit.Apply(old, c.choose(fixes))
		return c, err
	}
	text, faults := ptxtext.Decode(old)
	if len(faults) > 0 {
		// Writing the decoded text changes the encoding, so that must be among the fixes, and it goes first.
		i := slices.IndexFunc(fixes, func(f *lint.Fix) bool { return f.Recodes })
		if i < 0 {
			return nil, nil
		}
		fixes[0], fixes[i] = fixes[i], fixes[0]
	}
	if c.New, err = edit.Apply(text, c.choose(fixes)); err != nil {
		return nil, err
	}
	if len(parser.Parse(string(c.New)).Errors) > len(parser.Parse(text).Errors) {
		return nil, errors.New("the result would not parse")
	}
	return c, nil
}

// choose returns the edits of the fixes, less any fix that overlaps an earlier one. The next run makes that.
func (c *Change) choose(fixes []*lint.Fix) (edits []edit.Edit) {
	for _, f := range fixes {
		merged := slices.SortedStableFunc(slices.Values(slices.Concat(edits, f.Edits)), func(a, b edit.Edit) int {
			return cmp.Compare(a.Span.Lo, b.Span.Lo)
		})
		overlaps := false
		for i := 1; i < len(merged); i++ {
			overlaps = overlaps || edit.Overlap(merged[i-1], merged[i])
		}
		if !overlaps {
			edits, c.Titles = merged, append(c.Titles, f.Title)
		}
	}
	return edits
}

// Write replaces the file, atomically.
func (c *Change) Write() error { return edit.WriteFile(c.Path, c.New, 0o666) }

// Diff returns the change as a unified diff. A change of encoding alone shows in no line, so the titles head it.
func (c *Change) Diff() string {
	old := ptxtext.UTF8(c.Old)
	head := fmt.Sprintf("# %s: %s\n", c.Path, strings.Join(slices.Compact(c.Titles), "; "))
	if bytes.Equal(old, c.New) {
		return head
	}
	return head + udiff.Unified(c.Path, c.Path, string(old), string(bytes.TrimPrefix(c.New, []byte("\ufeff"))))
}
