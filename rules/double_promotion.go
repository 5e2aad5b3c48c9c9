package rules

import (
	"fmt"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/analysis/fp64"
	"github.com/ptxlint/ptxlint/internal/demangle"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/wording"
)

var doublePromotion = &lint.Rule{
	Name:     doublePromotionName,
	Severity: diag.Warning,
	Summary:  "a float widened to double for arithmetic with a literal",
	Doc: "In `x * 0.3` the literal is a double, so a float `x` is widened, multiplied in FP64 and narrowed again. " +
		"Writing `0.3f` keeps it all in FP32.\n\n" +
		"The rule needs a widened float that meets a literal. It stays silent where doubles seem to be meant: if the " +
		"calculation reads a double from memory or a parameter, stores or passes one on, or carries one round a loop. " +
		"So it does for an integer that is scaled by more than the 24 bits of a float, as for a random fraction. " +
		"That code is left to `double-precision`. Floats that are passed to parameters declared double look like any others once " +
		"the function is inlined.\n\n" +
		"For PTX, the help gives the values of the literals on the line of the finding. Arithmetic that the compiler has " +
		"hoisted has lost its line, and is reported where its result is used.",
	Bad:       "ld.param.f32 %f1, [data];\ncvt.f64.f32 %fd1, %f1;\nmul.f64 %fd2, %fd1, 0d3FD3333333333333;\ncvt.rn.f32.f64 %f2, %fd2;",
	Good:      "ld.param.f32 %f1, [data];\nmul.f32 %f2, %f1, 0f3E99999A;",
	PerSymbol: true,
	Sibling:   doublePrecisionName,
	Func: func(p *lint.Pass, fn *analysis.Func) {
		if insts := fp64.Promoted(fn); len(insts) > 0 {
			use := fp64InPTX(fn, insts)
			d := reportPromotion(p, fn.Name, use, fp64.Literals(fn, use.leading, maxLiterals))
			// One constant, such as pi, may have been typed twice. Several are a formula.
			if coefficients := fp64.Coefficients(fn, insts); len(coefficients) > 1 {
				d.Inlined = fmt.Sprint(coefficients)
			}
		} else if len(p.Unit.Images) > 1 && len(fp64.Insts(fn.Func)) > 0 {
			p.LeaveToSibling()
		}
	},
	Cubin: func(p *lint.Pass, f *cubin.File) {
		for _, fn := range f.Functions {
			if offsets := fn.FP64().Promoted; len(offsets) > 0 && !fp64.IsMathHelper(fn.Name) {
				reportPromotion(p, fn.Name, fp64InSASS(fn, offsets), nil)
			}
		}
	},
}

// maxLiterals bounds those that the help quotes.
const maxLiterals = 3

func reportPromotion(p *lint.Pass, function string, use fp64Use, literals []string) *diag.Finding {
	d := use.report(p, function, demangle.Readable(function)+" widens a float to double for arithmetic with a literal")
	if len(literals) == 0 {
		return d.Help("give each literal the suffix f, and cast constants such as M_PI to float")
	}
	mended := make([]string, len(literals))
	for i, literal := range literals {
		mended[i] = literal + "f for " + literal
	}
	// The compiler has folded 1.0 / 16 and M_PI, so the source may not have the very digits.
	return d.Help("write %s; if a macro, an expression or a variable declared double gives the value, make that a float", wording.List(mended, maxLiterals))
}
