package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/memo"
	"github.com/ptxlint/ptxlint/internal/wording"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// kept returns what is to be reported for the input, in order.
func (j *job) kept() []*report {
	reports := j.reports
	for _, img := range j.images {
		reports = append(reports, img.reports...)
	}
	reports = append(j.suppress(reports), j.assembly.reports...)
	slices.SortStableFunc(reports, compareReports)
	numberSymbols(reports)
	reports = mergeTwins(preferPTX(reports))

	reports = slices.DeleteFunc(reports, func(r *report) bool { return !j.settings.Adjust(r.Report) })

	var node *artifact.Node
	var paths diag.Paths
	for _, r := range reports {
		if r.Node != node {
			node, paths = r.Node, image.PathsOf(r.Node)
		}
		r.Paths = paths
	}
	return reports
}

func compareReports(a, b *report) int {
	return cmp.Or(
		compareNodes(a.Node, b.Node),
		cmp.Compare(a.ptxLine, b.ptxLine),
		cmp.Compare(a.Span.Lo, b.Span.Lo),
		cmp.Compare(b.Severity, a.Severity),
		strings.Compare(a.Rule, b.Rule),
	)
}

// numberSymbols gives equal symbols one number, which is cheaper to compare than a long name.
func numberSymbols(reports []*report) {
	count := 0
	numbers := memo.New(func(string) int {
		count++
		return count
	})
	for _, r := range reports {
		r.symbol = numbers.Get(r.Symbol)
	}
}

// compareNodes orders the nodes of one input as a walk meets them, with a container before what it holds.
func compareNodes(a, b *artifact.Node) int {
	if a == b {
		return 0
	}
	return slices.Compare(route(a), route(b))
}

func route(n *artifact.Node) []int {
	if n.Parent == nil {
		return nil
	}
	return append(route(n.Parent), n.Index)
}

// preferPTX drops the findings in cubins that the PTX beside them overrules: see lint.Rule.Sibling.
func preferPTX(reports []*report) []*report {
	type verdict struct {
		unit   *lint.Unit
		rule   string
		symbol int
	}
	inPTX := map[verdict]bool{}
	for _, r := range reports {
		if r.By.Sibling != "" && r.Node.Kind == artifact.PTX {
			inPTX[verdict{r.Unit, r.Rule, r.symbol}] = true
		}
	}
	return slices.DeleteFunc(reports, func(r *report) bool {
		return r.By.Sibling != "" && !inPTX[verdict{r.Unit, r.Rule, r.symbol}] && r.Unit.IsLeftToSibling(r.By, r.Symbol)
	})
}

// mergeTwins keeps one of the findings that the images of a fatbin share, because they have one cause.
// It prefers the one in PTX, which has a line.
func mergeTwins(reports []*report) []*report {
	type likeness struct {
		unit    *lint.Unit
		rule    *lint.Rule
		symbol  int
		message string
		nth     int // among the equal findings of one image
	}
	type inImage struct {
		likeness
		node *artifact.Node
	}
	twins, seen := map[likeness][]*report{}, map[inImage]int{}
	for _, r := range reports {
		if r.Unit == nil || len(r.Unit.Images) < 2 || !r.Node.Kind.IsImage() {
			continue
		}
		c := likeness{unit: r.Unit, rule: r.By, symbol: r.symbol}
		if !r.By.PerSymbol {
			c.message = r.Message
		}
		key := inImage{c, r.Node}
		c.nth = seen[key]
		seen[key]++
		twins[c] = append(twins[c], r)
	}
	dropped := map[*report]bool{}
	for _, group := range twins {
		kept := slices.MaxFunc(group, func(a, b *report) int {
			return cmp.Or(cmp.Compare(a.Severity, b.Severity), min(a.ptxLine, 1)-min(b.ptxLine, 1))
		})
		var others []string
		for _, r := range group {
			if r != kept {
				dropped[r] = true
				others = append(others, r.Node.Name+" ("+r.Node.Target().String()+")")
			}
		}
		if others != nil {
			kept.Note(ast.Span{}, "also in %s", wording.List(others, 4))
		}
	}
	return slices.DeleteFunc(reports, func(r *report) bool { return dropped[r] })
}
