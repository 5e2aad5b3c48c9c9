package sema

import (
	"cmp"
	"slices"

	"github.com/ptxlint/ptxlint/internal/term"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// maxFoldedNotes is how many further places one problem points at.
const maxFoldedNotes = 1000

// AllProblems returns the problems of a finished module and its bodies, in source order.
// Those with one cause are folded into the first, as its notes.
func (m *Module) AllProblems() []Problem {
	all := slices.Clone(m.Problems)
	for _, fn := range m.Funcs {
		all = append(all, fn.Summary.Problems...)
	}
	slices.SortStableFunc(all, func(a, b Problem) int { return cmp.Compare(a.Lo, b.Lo) })
	var firsts []Problem
	causes := map[string][]*Problem{}
	for i := range all {
		p := &all[i]
		if p.cause == "" || causes[p.cause] == nil {
			firsts = append(firsts, *p)
		}
		if p.cause != "" {
			causes[p.cause] = append(causes[p.cause], p)
		}
	}
	for i := range firsts {
		if same := causes[firsts[i].cause]; len(same) > 1 {
			firsts[i].fold(same[1:])
		}
	}
	return firsts
}

// fold adds a note for each of the others: first those that say something new, then the repeats.
func (p *Problem) fold(others []*Problem) {
	var news, repeats []Note
	said := map[string]bool{p.Msg: true}
	for _, other := range others {
		if said[other.Msg] {
			repeats = append(repeats, Note{other.Span, "also here"})
		} else {
			said[other.Msg], news = true, append(news, Note{other.Span, other.Msg})
		}
	}
	p.Notes = slices.Concat(p.Notes, news, repeats)
	p.capNotes()
}

func (p *Problem) capNotes() {
	if extra := len(p.Notes) - maxFoldedNotes; extra > 0 {
		p.Notes = slices.Clone(p.Notes[:maxFoldedNotes])
		p.note(ast.Span{}, "and in %s", term.Count(extra, "more place"))
	}
}
