// Package report writes results as text, JSON and the other output formats.
package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/wording"
)

// TextOptions say how findings are written as text.
type TextOptions struct {
	Color bool
	All   bool // fold and clip nothing
}

const (
	maxNotes   = 5
	maxMessage = 400 // a demangled template can run to pages
)

// A flood is the findings of one rule and severity.
type flood struct {
	rule     string
	severity diag.Severity
}

// shown returns how many of n findings to write. Errors must all be mended, so more of them are shown.
func (f flood) shown(n int) int {
	switch {
	case f.severity == diag.Error && n > 50:
		return 20
	case f.severity == diag.Warning && n > 10:
		return 3
	case f.severity == diag.Note && n > 5:
		return 2
	}
	return n
}

// FindingsText writes findings for people, and then a line of totals. It writes nothing if there are none.
func FindingsText(w io.Writer, findings []*diag.Finding, options TextOptions) error {
	t := textWriter{Writer: bufio.NewWriter(w), options: options}
	total, written := map[flood]int{}, map[flood]int{}
	for _, d := range findings {
		total[flood{d.Rule, d.Severity}]++
	}
	var folded []flood
	for _, d := range findings {
		f := flood{d.Rule, d.Severity}
		written[f]++
		switch {
		case options.All || written[f] <= f.shown(total[f]):
			t.finding(d)
		case written[f] == f.shown(total[f])+1:
			folded = append(folded, f)
		}
	}
	for _, f := range folded {
		fmt.Fprintf(t, "%s: %d more not shown; --all lists them\n", t.label(f), total[f]-f.shown(total[f]))
	}
	t.totals(findings)
	return t.Flush()
}

type textWriter struct {
	*bufio.Writer // which keeps the first error
	options       TextOptions
}

func (t *textWriter) paint(text string, attributes ...color.Attribute) string {
	if !t.options.Color {
		return text
	}
	c := color.New(attributes...)
	c.EnableColor()
	return c.Sprint(text)
}

var severityColors = [...]color.Attribute{diag.Note: color.FgCyan, diag.Warning: color.FgYellow, diag.Error: color.FgRed}

func (t *textWriter) label(f flood) string {
	return t.paint(f.severity.String()+"["+f.rule+"]", color.Bold, severityColors[f.severity])
}

func (t *textWriter) prose(text string) string {
	if !t.options.All {
		text = wording.ClipMiddle(text, maxMessage)
	}
	return wording.Escape(text)
}

func (t *textWriter) headline(d *diag.Finding) {
	fmt.Fprintf(t, "%s: %s: %s\n", t.paint(wording.Escape(leadName(d)), color.Bold), t.label(flood{d.Rule, d.Severity}), t.prose(d.Message))
}

func (t *textWriter) finding(d *diag.Finding) {
	t.headline(d)
	if leadsWithSource(d) {
		t.sourceFirst(d)
	} else {
		t.inputFirst(d)
	}
	notes := distinctNotes(d.Notes)
	for i, note := range notes {
		if i == maxNotes && len(notes) > maxNotes+1 && !t.options.All {
			t.detail("note", fmt.Sprintf("%d more; --all lists them", len(notes)-maxNotes))
			break
		}
		if note.Source.Text == "" {
			t.detail("note", noteText(d, note))
			continue
		}
		t.detail("note", sourceName(note.Source)+": "+note.Message)
		if note.Source != d.Source {
			t.sourceLine(note.Source)
		}
	}
	if d.Advice != "" {
		t.detail("help", d.Advice)
	}
	fmt.Fprintln(t)
}

// distinctNotes leaves out the notes that would read like an earlier one, as those on the copies of an unrolled line do.
func distinctNotes(notes []diag.Remark) (distinct []diag.Remark) {
	type words struct {
		source  diag.Source
		message string
	}
	seen := map[words]bool{}
	for _, note := range notes {
		if w := (words{note.Source, note.Message}); note.Source.Text == "" || !seen[w] {
			seen[w], distinct = true, append(distinct, note)
		}
	}
	return distinct
}

// sourceFirst shows the source line, and then the PTX in brief.
func (t *textWriter) sourceFirst(d *diag.Finding) {
	t.sourceLine(d.Source)
	in := inputName(d)
	if d.Excerpt != nil {
		in += ": " + strings.Join(strings.Fields(d.Excerpt.Text), " ")
	}
	t.detail("in", in)
	if len(d.Callers) > 0 {
		t.detail("note", callersText(d.Callers))
		t.sourceLine(d.Callers[len(d.Callers)-1])
	}
}

// inputFirst shows the PTX, and names the source line.
func (t *textWriter) inputFirst(d *diag.Finding) {
	if d.Excerpt != nil {
		t.excerpt(d)
	}
	if d.Source.File == "" {
		return
	}
	from := sourceName(d.Source)
	if len(d.Callers) > 0 {
		from += ", " + callersText(d.Callers)
	}
	if d.Source.Stale {
		from += " (the file on disk is newer, or is another)"
	}
	t.detail("from", from)
}

func (t *textWriter) sourceLine(s diag.Source) {
	if s.Text != "" {
		fmt.Fprintf(t, "%5d | %s\n", s.Line, wording.Escape(strings.ReplaceAll(s.Text, "\t", "    ")))
	}
}

// noteText words a note whose source line is not shown.
func noteText(d *diag.Finding, note diag.Remark) string {
	text := note.Message
	switch {
	case note.Line > 0 && (d.Compiled || leadsWithSource(d)):
		text = fmt.Sprintf("line %d of the PTX: %s", note.Line, text)
	case note.Line > 0:
		text = fmt.Sprintf("line %d: %s", note.Line, text)
	}
	if note.Source.File != "" {
		text += ", from " + sourceName(note.Source)
	}
	return text
}

func (t *textWriter) detail(kind, text string) {
	fmt.Fprintf(t, "   %s %s\n", t.paint(kind+":", color.Bold), t.prose(text))
}

func (t *textWriter) excerpt(d *diag.Finding) {
	show := func(text string) string { return wording.Escape(strings.ReplaceAll(text, "\t", " ")) }
	e := d.Excerpt
	indent, width := utf8.RuneCountInString(show(e.Text[:e.Lo])), utf8.RuneCountInString(show(e.Text[e.Lo:e.Hi]))
	gutter := fmt.Sprintf("%5d", d.Start.Line)
	fmt.Fprintf(t, "%s | %s\n%*s | %*s%s\n", gutter, show(e.Text), len(gutter), "", indent, "",
		t.paint(strings.Repeat("^", max(1, width)), color.Bold, severityColors[d.Severity]))
}

func (t *textWriter) totals(findings []*diag.Finding) {
	var counts [diag.Error + 1]int
	for _, d := range findings {
		counts[d.Severity]++
	}
	var parts []string
	for severity := diag.Error; severity >= diag.Note; severity-- {
		if counts[severity] > 0 {
			parts = append(parts, wording.Count(counts[severity], severity.String()))
		}
	}
	parts = append(parts, fixTotals(findings)...)
	if parts != nil {
		fmt.Fprintln(t, strings.Join(parts, ", "))
	}
}

// fixTotals words how many findings each kind of fixing would mend.
func fixTotals(findings []*diag.Finding) (parts []string) {
	safe, unsafe := 0, 0
	for _, d := range findings {
		if d.Fix.IsSafe() {
			safe++
		} else if d.Fix != nil {
			unsafe++
		}
	}
	if safe > 0 {
		parts = append(parts, fmt.Sprintf("%d fixable with --fix", safe))
	}
	if unsafe > 0 {
		parts = append(parts, fmt.Sprintf("%d fixable with --fix --unsafe-fixes", unsafe))
	}
	return parts
}
