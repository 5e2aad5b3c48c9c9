package lint

import (
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/internal/ptx/launch"
	"github.com/ptxlint/ptxlint/internal/ptx/ptxtext"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// A Pass is what a hook sees beside its argument, and where it reports.
type Pass struct {
	*Options
	Node   *artifact.Node   // where findings go: the image, unit or input of the hook
	Unit   *Unit            // nil in File, Run and Damage hooks
	Module *analysis.Module // set in the hooks for PTX
	Faults []ptxtext.Fault  // in the encoding of the PTX
	Symbol string           // what findings are about unless they say otherwise: in a Func hook, the function
	Launch launch.Given     // in a Func hook, what the user says about a kernel

	rule    *Rule
	inPart  bool
	reports *[]*Report
}

// A Report is a finding, with its rule and its place in the input.
type Report struct {
	*diag.Finding
	By    *Rule
	Group string // that of the rule, or the one that the rule is partly in
	Node  *artifact.Node
	Unit  *Unit // nil if it is in none
}

// Reportf adds a finding. The span is empty for a cubin or a container, and for PTX as a whole.
func (p *Pass) Reportf(at ast.Span, format string, args ...any) *diag.Finding {
	return p.add(diag.New(p.rule.Name, p.rule.Severity, at, format, args...).About(p.Symbol))
}

// Adopt reports those of an analysis's findings that have the name of the rule.
func (p *Pass) Adopt(findings []diag.Finding) {
	for i := range findings {
		if findings[i].Rule == p.rule.Name {
			own := findings[i]
			own.Notes = slices.Clone(own.Notes)
			p.add(&own)
		}
	}
}

func (p *Pass) add(f *diag.Finding) *diag.Finding {
	r := &Report{Finding: f, By: p.rule, Group: p.rule.Group, Node: p.Node, Unit: p.Unit}
	if p.inPart {
		r.Group = p.rule.PartlyIn
	}
	*p.reports = append(*p.reports, r)
	return f
}

// LeaveToSibling says that a function of PTX is a case for the rule's Sibling alone, whether or not that one runs.
func (p *Pass) LeaveToSibling() {
	if len(p.Unit.Images) > 1 {
		p.Unit.leftToSibling.Store(verdict{p.rule, strings.Clone(p.Symbol)}, true) // or it would keep the module's text
	}
}

// Part returns a pass whose findings belong to the group that the rule is partly in, or nil if that is ignored.
func (p *Pass) Part() *Pass {
	if p.Ignores(p.rule.PartlyIn, p.Symbol) {
		return nil
	}
	part := *p
	part.inPart = true
	return &part
}

// In returns a pass whose findings go to a unit, or to one of its images if img is not nil. It is for the hooks that
// run after an image is gone, so the place in PTX can be a line but no span.
func (p *Pass) In(u *Unit, img *image.Image) *Pass {
	moved := p.At(u.Node)
	moved.Unit = u
	if img != nil {
		moved.Node = img.Node
	}
	return moved
}

// At returns a pass whose findings go to a node.
func (p *Pass) At(n *artifact.Node) *Pass {
	moved := *p
	moved.Node = n
	return &moved
}

// Selected reports whether a rule, or some rule of a group, runs too.
func (p *Pass) Selected(name string) bool {
	return slices.ContainsFunc(p.Rules, func(r *Rule) bool { return r.Matches(name) })
}

// Run is for the engine: it has call invoke a hook of each rule, and returns what they report.
func (p *Pass) Run(rules []*Rule, call func(*Rule)) (reports []*Report) {
	p.reports = &reports
	for _, p.rule = range rules {
		call(p.rule)
	}
	return reports
}
