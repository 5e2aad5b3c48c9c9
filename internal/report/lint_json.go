package report

import (
	"io"

	"github.com/ptxlint/ptxlint/internal/fix"
	"github.com/ptxlint/ptxlint/internal/lint"
)

type findingsJSON struct {
	Version  int       `json:"version"`
	Findings []Finding `json:"findings"`
}

// A Finding is the JSON form of a finding.
type Finding struct {
	Rule     string      `json:"rule"`
	Severity string      `json:"severity"`
	Message  string      `json:"message"`
	Help     string      `json:"help,omitempty"`
	File     string      `json:"file"`
	Path     string      `json:"path"`
	Line     int         `json:"line,omitempty"`
	Column   int         `json:"column,omitempty"`
	Symbol   string      `json:"symbol,omitempty"`
	Source   *sourceJSON `json:"source,omitempty"`
	Notes    []noteJSON  `json:"notes,omitempty"`
	Fix      string      `json:"fix,omitempty"`
}

type sourceJSON struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

type noteJSON struct {
	Message string `json:"message"`
	Line    int    `json:"line,omitempty"`
}

// FindingsJSON writes every finding as JSON.
func FindingsJSON(w io.Writer, findings []*lint.Diagnostic) error {
	return WriteJSON(w, findingsJSON{Version: JSONVersion, Findings: Findings(findings)})
}

// Findings returns findings in their form for JSON.
func Findings(findings []*lint.Diagnostic) []Finding {
	list := make([]Finding, len(findings))
	for i, d := range findings {
		f := Finding{
			Rule: d.Rule.Name, Severity: d.Severity.String(), Message: d.Message, Help: d.Advice,
			File: d.File(), Path: d.Path(), Line: d.Line, Column: d.Column, Symbol: d.Symbol,
		}
		if d.Source.File != "" {
			f.Source = (*sourceJSON)(&d.Source)
		}
		for _, note := range d.Notes {
			f.Notes = append(f.Notes, noteJSON{Message: note.Message, Line: note.Line})
		}
		if fix.Available(d) {
			f.Fix = d.Fix.Title
		}
		list[i] = f
	}
	return list
}
