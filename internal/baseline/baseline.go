// Package baseline records the findings that a project has today, so that only new ones are reported.
//
// A finding is known by its rule, file and symbol, never by its line, so it survives edits around it and
// new wording in later releases. The file holds how many there are of each.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/edit"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/savedtext"
)

const (
	// formatVersion is the version that is written. Every earlier one must stay readable.
	formatVersion = 1
	maxFileSize   = 256 << 20
)

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

type wording struct {
	identity
	Message string `json:"message"`
}

type entry struct {
	wording
	Count int `json:"count"`
}

// A Baseline is the content of one baseline file.
type Baseline struct {
	path    string
	dir     string
	entries []entry
}

// New returns an empty baseline that would be saved at path.
func New(path string) (*Baseline, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	return &Baseline{path: path, dir: dir}, err
}

// Load reads the baseline at path.
func Load(path string) (*Baseline, error) {
	data, err := savedtext.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	var doc document
	err = json.Unmarshal(data, &doc)
	switch {
	case doc.Version > formatVersion:
		return nil, fmt.Errorf("%s is format version %d, and this ptxlint reads up to %d; upgrade it", path, doc.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is not a baseline: %w", path, err)
	case doc.Version < 1 || slices.ContainsFunc(doc.Findings, func(e entry) bool { return e.Count < 1 || e.Rule == "" }):
		return nil, fmt.Errorf("%s is not a baseline: it needs a version, and a rule and count for each finding", path)
	}
	for i := range doc.Findings {
		doc.Findings[i].identity = doc.Findings[i].stable()
	}
	b, err := New(path)
	b.entries = doc.Findings
	return b, err
}

func (b *Baseline) relative(file string) string {
	if absolute, err := filepath.Abs(file); err == nil && file != artifact.Stdin {
		if relative, err := filepath.Rel(b.dir, absolute); err == nil {
			file = relative
		}
	}
	return filepath.ToSlash(file)
}

func (b *Baseline) wordingOf(d *lint.Diagnostic) wording {
	// Steps such as fatbin[2] are left out, because they shift when a library gains a source file.
	member := strings.TrimPrefix(d.Node.File().Path()[len(d.File()):], "!")
	return wording{identity{d.Rule.Name, b.relative(d.File()), member, d.Symbol}.stable(), validUTF8(d.Message)}
}

// Known tells which findings the baseline covers. If there are more of a kind than it has, the ones with
// a recorded message are the known ones.
func (b *Baseline) Known(findings []*lint.Diagnostic) map[*lint.Diagnostic]bool {
	left, leftWorded := map[identity]int{}, map[wording]int{}
	for _, e := range b.entries {
		left[e.identity] += e.Count
		leftWorded[e.wording] += e.Count
	}
	known := map[*lint.Diagnostic]bool{}
	for _, sameMessage := range []bool{true, false} {
		for _, d := range findings {
			if w := b.wordingOf(d); !known[d] && left[w.identity] > 0 && (!sameMessage || leftWorded[w] > 0) {
				known[d] = true
				left[w.identity]--
				leftWorded[w]--
			}
		}
	}
	return known
}

// Update replaces what the baseline says about the files that were checked, with the rules that ran on
// each, and saves it. The rest is kept, since a hook sees only some files.
func (b *Baseline) Update(checked map[string][]*lint.Rule, findings []*lint.Diagnostic) error {
	ran := map[identity]bool{}
	for file, rules := range checked {
		file = b.relative(file)
		for _, rule := range rules {
			ran[identity{Rule: rule.Name, File: file}.stable()] = true
		}
	}
	entries := slices.DeleteFunc(b.entries, func(e entry) bool { return ran[identity{Rule: e.Rule, File: e.File}] })
	counts := map[wording]int{}
	for _, d := range findings {
		counts[b.wordingOf(d)]++
	}
	for w, count := range counts {
		entries = append(entries, entry{w, count})
	}
	slices.SortFunc(entries, func(x, y entry) int {
		return cmp.Or(strings.Compare(x.File, y.File), strings.Compare(x.Member, y.Member), strings.Compare(x.Rule, y.Rule),
			strings.Compare(x.Symbol, y.Symbol), strings.Compare(x.Message, y.Message))
	})
	b.entries = append([]entry{}, entries...)

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document{formatVersion, b.entries}); err != nil {
		return err
	}
	return edit.WriteFile(b.path, out.Bytes(), 0o666)
}
