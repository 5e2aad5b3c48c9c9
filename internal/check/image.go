package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/ptx/ptxtext"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// An imageJob is the work on one image.
type imageJob struct {
	*image.Image
	job   *job
	unit  *lint.Unit
	index int          // in the unit
	names *image.Names // of the input

	reports  []*report
	comments []*comment
	// compiledLines are those of job.ownSource that gave code. They are known only if it has comments to judge.
	compiledLines map[int]bool

	mu        sync.Mutex
	functions diag.Coverage // what was and was not checked in its functions
}

// minShared is the least PTX that is worth waking a second worker for.
const minShared = 64 << 10

// maxBodies bounds the text of the functions that are checked at once, however many processors there are. A function
// takes some 50 times the memory of its text.
const maxBodies = 8 << 20

func (r *run) checkImage(w *worker, img *imageJob) {
	p := &lint.Pass{Options: img.unit.Options, Node: img.Node, Unit: img.unit}
	var err error
	switch img.Node.Kind {
	case artifact.PTX:
		err = r.checkPTX(w, p, img)
	case artifact.TileIR:
		err = outlineTileIR(w, img)
	default:
		err = checkCubin(w, p, img)
		r.traceCubin(img)
	}
	if damage, ok := errors.AsType[*artifact.Damage](err); ok {
		img.reports = r.reportDamage(p.Options, damage)
	} else if err != nil {
		r.fail(err)
	}
	detachSymbols(img.reports)
}

// outlineTileIR finds the kernels. No rule reads the code, so the image does not count as read.
func outlineTileIR(w *worker, img *imageJob) error {
	summary, err := w.images.Read(img.Node, image.Symbols)
	if err != nil {
		return err
	}
	img.Symbols = summary.Symbols
	img.unit.Compat.SawSummary(img.index, summary)
	return nil
}

func checkCubin(w *worker, p *lint.Pass, img *imageJob) error {
	f, err := w.images.Cubin(img.Node)
	if err != nil {
		return err
	}
	img.Summary = image.OfCubin(f, img.unit.Details())
	img.names.Share(&img.Summary)
	img.unit.Compat.SawCubin(img.index, img.Summary, f)
	img.reports = accept(p.Run(p.Rules, func(rule *lint.Rule) {
		if rule.Cubin != nil {
			rule.Cubin(p, f)
		}
	}))
	return nil
}

func (r *run) checkPTX(w *worker, p *lint.Pass, img *imageJob) error {
	data, err := img.Node.Bytes()
	if err != nil {
		return err
	}
	src, faults := ptxtext.Decode(data)
	text := &image.Text{Node: img.Node, Src: src}
	m, suppressions, err := r.readModule(w, p, text)
	if err != nil {
		return err
	}
	p.Module, p.Faults = analysis.NewModule(m), faults

	reports := r.checkFuncs(w, p, img)
	if err := r.walk.Ctx.Err(); err != nil {
		return err
	}
	m.Finish()
	img.Summary = image.OfPTX(m, img.unit.Details()|img.unit.Compat.PTXDetail())
	img.names.Share(&img.Summary)
	img.unit.Compat.SawPTX(img.index, img.Summary)
	reports = append(reports, accept(p.Run(p.Rules, func(rule *lint.Rule) {
		if rule.Module != nil {
			rule.Module(p, p.Module)
		}
	}))...)

	for _, report := range reports {
		text.Place(report.Finding)
		if report.Span.Hi > 0 {
			report.ptxLine = text.LineAt(report.Span.Lo)
		}
	}
	img.reports = reports
	if suppressions > 0 {
		img.comments = findComments(text, m.File)
	}
	r.tracePTX(img, m)
	return nil
}

// readModule checks all but the bodies, and counts the suppression comments. Idle workers take the passes over the text.
func (r *run) readModule(w *worker, p *lint.Pass, text *image.Text) (m *sema.Module, suppressions int, err error) {
	var file *ast.File
	options := sema.Options{Relocatable: p.Unit.LinkedLater(), Linked: p.Link, Profile: p.Profile}
	steps := []func(){
		func() { file, err = image.ParseSyntax(text.Node, text.Src) },
		func() { options.NoIntrinsics = p.Profile == sema.Auto && !sema.MentionsIntrinsic(text.Src) },
		func() { suppressions = strings.Count(text.Src, suppressionMark) },
	}
	r.shareIfLarge(w, text.Src, len(steps), func(_ *worker, i int) { steps[i]() })
	switch {
	case err != nil:
		return nil, 0, err
	case r.walk.Ctx.Err() != nil:
		return nil, 0, r.walk.Ctx.Err()
	case suppressions > maxSuppressions:
		return nil, 0, fmt.Errorf("%s: it is past the limit of %d suppression comments", text.Node.Path(), maxSuppressions)
	}
	return sema.NewModule(file, options), suppressions, nil
}

// checkFuncs checks the bodies one at a time, and shares those of a large module with idle workers.
func (r *run) checkFuncs(w *worker, p *lint.Pass, img *imageJob) []*report {
	funcs := p.Module.Funcs
	reports := make([][]*report, len(funcs))
	order := largestFirst(funcs)
	step := func(w *worker, turn int) {
		i := order[turn]
		size := int64(min(funcs[i].Decl.Len(), maxBodies))
		if !funcs[i].HasBody() || r.bodies.Acquire(r.walk.Ctx, size) != nil {
			return
		}
		r.guard(img.Node, func() { reports[i] = checkFunc(w, *p, img, funcs[i]) })
		if size > r.keptBody {
			w.analyses = analysis.Worker{}
		}
		r.bodies.Release(size)
	}
	r.shareIfLarge(w, p.Module.File.Src, len(funcs), step)
	return slices.Concat(reports...)
}

// largestFirst returns the indices of functions in the order in which a worker's memory has to grow only once, and no
// worker is left alone with a large function at the end.
func largestFirst(funcs []*sema.Function) []int {
	order := make([]int, len(funcs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(funcs[b].Decl.Len(), funcs[a].Decl.Len()) })
	return order
}

// shareIfLarge calls step for each index below count, with the help of idle workers if the module is large enough for that to pay.
func (r *run) shareIfLarge(w *worker, src string, count int, step func(*worker, int)) {
	if len(src) >= minShared {
		r.pool.Share(w, count, step)
		return
	}
	for i := range count {
		step(w, i)
	}
}

// checkFunc takes a copy of the pass, because several run at once.
func checkFunc(w *worker, p lint.Pass, img *imageJob, fn *sema.Function) []*report {
	body := w.analyses.Check(p.Module, fn)
	p.Symbol = fn.Name
	if fn.Entry {
		p.Launch = p.LaunchOf(fn.Name)
	}
	found := p.Run(p.Rules, func(rule *lint.Rule) {
		if rule.Func != nil {
			rule.Func(&p, body)
		}
	})
	if body.Damaged {
		body.Coverage.Gaps[diag.HasErrors]++
	} else if body.GaveUp() {
		body.Coverage.AddGap(diag.TooComplex, fn.Name)
	}
	img.mu.Lock()
	img.functions.Add(body.Coverage)
	img.mu.Unlock()
	return accept(found)
}
