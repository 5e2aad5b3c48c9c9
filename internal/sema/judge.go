package sema

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/ptxlint/ptxlint/internal/isa"
	"github.com/ptxlint/ptxlint/internal/names"
	"github.com/ptxlint/ptxlint/internal/term"
	"github.com/ptxlint/ptxlint/ptx/arch"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// A judge collects problems. It has the checks that apply both at module level and in bodies.
type judge struct {
	m        *Module
	env      isa.Env
	symbol   string // for Problem.Symbol
	loc      *Loc
	problems []Problem
	faults   int // the errors so far, with those that were left unsaid
}

// report adds a problem. The result is valid until the next one.
func (j *judge) report(code Code, at ast.Span, format string, args ...any) *Problem {
	if code.IsError() {
		j.faults++
	}
	j.problems = append(j.problems, Problem{Code: code, Span: at, Msg: fmt.Sprintf(format, args...), Symbol: j.symbol, Loc: j.loc})
	return &j.problems[len(j.problems)-1]
}

// unknown is report for what a later ISA may well allow.
func (j *judge) unknown(code Code, at ast.Span, format string, args ...any) *Problem {
	if j.m.Future {
		j.faults++
		return new(Problem)
	}
	return j.report(code, at, format, args...)
}

func (j *judge) syntax(errors []ast.Error) {
	for _, e := range errors {
		if e.Unknown || j.m.Future && j.mayBeNewSyntax(e.Span) {
			j.unknown(Syntax, e.Span, "%s", e.Msg).Help = e.Help
		} else {
			j.report(Syntax, e.Span, "%s", e.Msg).Help = e.Help
		}
	}
}

// mayBeNewSyntax reports whether a syntax error is of the kind that a later ISA would cause: at a word
// with a dot or a sink in a new place, or among the fields of a .loc or .file.
func (j *judge) mayBeNewSyntax(at ast.Span) bool {
	src := j.m.File.Src
	number, _ := j.m.lines().Position(at.Lo)
	line := strings.TrimLeft(src[max(j.m.lines().Line(number).Lo, at.Lo-min(at.Lo, maxDebugLine)):at.Lo], " \t")
	word := at.In(src)
	return strings.HasPrefix(word, ".") || word == "_" || strings.HasPrefix(line, ".file") ||
		strings.HasPrefix(line, ".loc") && !strings.HasPrefix(line, ".local")
}

// maxDebugLine bounds the look back from each syntax error, which keeps time linear on one long line.
const maxDebugLine = 4096

// A gate is the lowest ISA version and compute capability of a feature, each times ten.
type gate struct{ isa, sm int }

func (j *judge) isaBefore(version int) bool { return !gate{isa: version}.open(&j.env) }

func (g gate) open(env *isa.Env) bool {
	version := env.Version.Major*10 + min(env.Version.Minor, 9)
	if version == 51 { // never published; ptxas gives it the features of 6.0
		version = 60
	}
	return version >= g.isa && env.Target.SM >= g.sm
}

func (g gate) explain(env *isa.Env, what string) (msg, help string) {
	return isa.MustGate(fmt.Sprintf("%d.%d sm_%d", g.isa/10, g.isa%10, max(g.sm, 10))).Explain(env, what)
}

// needs reports a feature whose gate is closed, and tells whether it is open.
func (j *judge) needs(at ast.Span, what string, g gate) bool {
	if !g.open(&j.env) {
		msg, help := g.explain(&j.env, what)
		j.unavailable(at, msg, help)
		return false
	}
	if written := j.m.written; written != nil && !g.open(written) {
		msg, _ := g.explain(written, what)
		j.alsoTooLow(at, msg)
	}
	return true
}

const lowVersion = "the .version is too low for the .target"

// alsoTooLow adds a feature to the report of a .version that is too low for its .target.
func (j *judge) alsoTooLow(at ast.Span, msg string) {
	j.report(ArchMismatch, at, "%s", msg).cause = lowVersion
}

// droppedIn reports a feature if the module's ISA version no longer has it.
func (j *judge) droppedIn(version int, at ast.Span, what, instead string) {
	if !j.isaBefore(version) {
		j.unavailable(at, fmt.Sprintf("%s was dropped in .version %d.%d, and the module has %s", what, version/10, version%10, j.env.Version), instead)
	}
}

// beyondTables reports whether the module is newer than the tables, and has a target that they cannot speak
// for: a new one, or one with a or f, whose features grow from one ISA to the next.
func (j *judge) beyondTables() bool {
	return j.m.Future && (j.m.unsure || j.env.Target.Suffix != arch.Plain)
}

// unavailable reports a closed gate, unless the header is in doubt.
func (j *judge) unavailable(at ast.Span, msg, help string) {
	if j.m.unsure || j.beyondTables() {
		return
	}
	p := j.report(Unavailable, at, "%s", msg)
	p.Help, p.cause = help, cmp.Or(help, msg) // features that one change would allow are one problem
}

// fits32 reports a number that ptxas keeps in 32 bits, if it has more.
func (j *judge) fits32(n ast.Number) bool {
	if n.Value > math.MaxUint32 {
		j.report(BadDeclaration, n.Span, "%d does not fit in 32 bits", n.Value)
	}
	return n.Value <= math.MaxUint32
}

// maxShown keeps the names of template instances from drowning a message.
const maxShown = 200

// shown returns a name as messages give it.
func shown(name string) string { return term.Clip(names.Demangle(name), maxShown) }
