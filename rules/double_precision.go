package rules

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/analysis/fp64"
	"github.com/ptxlint/ptxlint/internal/demangle"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/lint"
)

var doublePrecision = &lint.Rule{
	Name:     doublePrecisionName,
	Severity: diag.Note,
	Summary:  "FP64 arithmetic",
	Doc: "Most GPUs outside data centers run FP64 at 1/32 or 1/64 of the speed of FP32. This is a note, because much " +
		"code means to use doubles. It is a warning if a `--gpu` has slow FP64, and under OptiX, which warns with no location.\n\n" +
		"There is one finding for each function or template. Those with `double` in their signature or template " +
		"arguments mean it, and share one finding for the library, except under OptiX. For a `--gpu` with slow FP64 that one is a " +
		"warning too; `--ignore double-precision` accepts it. Moves, loads, stores and conversions do not count, nor does the " +
		"slow path of `sinf` and its kin. In PTX, a call to a function such as `sin` counts as one instruction of the caller. " +
		"Cubins are checked from sm_70 on. Build with `-lineinfo` to get source lines; `--ignore packaging` accepts the paths that this adds.",
	Bad:       "ld.param.f64 %fd1, [data];\nmul.f64 %fd2, %fd1, %fd1;",
	Good:      "ld.param.f32 %f1, [data];\nmul.f32 %f2, %f1, %f1;",
	PerSymbol: true,
	Sibling:   doublePromotionName,
	SumUp: func(folded *diag.Finding, all []*diag.Finding) {
		functions := map[string]bool{} // several fatbins may have a copy of one
		for _, d := range all {
			functions[d.Symbol] = true
		}
		if folded.Cause == meansDoubles && len(functions) > 1 {
			folded.Message = fmt.Sprintf("%d functions with double in their signatures compute in double precision, such as %s", len(functions), demangle.Readable(folded.Symbol))
		}
	},
	Func: func(p *lint.Pass, fn *analysis.Func) {
		insts := fp64.Insts(fn.Func)
		if len(insts) == 0 {
			return
		}
		if p.Selected(doublePromotionName) {
			insts = without(insts, fp64.Promoted(fn))
		}
		if len(insts) == 0 {
			p.LeaveToSibling()
			return
		}
		reportDoubles(p, fn.Name, fp64InPTX(fn, insts), fn.Module.Profile.IsOptiX())
	},
	Cubin: func(p *lint.Pass, f *cubin.File) {
		for _, fn := range f.Functions {
			found := fn.FP64()
			if p.Selected(doublePromotionName) {
				found.Arithmetic = without(found.Arithmetic, found.Promoted)
			}
			if len(found.Arithmetic) > 0 && !fp64.IsMathHelper(fn.Name) {
				reportDoubles(p, fn.Name, fp64InSASS(fn, found.Arithmetic), false)
			}
		}
	},
}

func reportDoubles(p *lint.Pass, function string, use fp64Use, underOptiX bool) {
	d := use.report(p, function, demangle.Readable(function)+" computes in double precision").
		Help("use float where its precision is enough, or ignore double-precision if doubles are intended")
	if underOptiX || slices.ContainsFunc(p.GPUs, catalog.GPU.SlowFP64) {
		d.As(diag.Warning)
	}
	if !underOptiX && namesDouble().MatchString(demangle.Signature(function)) {
		d.Because(meansDoubles)
	}
}

const meansDoubles = "double in the signature"

// namesDouble also knows CUDA's vectors, Rust's f64, and names such as sum_f64 that generated code has instead of types.
var namesDouble = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\b|_)(double[1-4]?|fp?64)(\b|_)`) })
