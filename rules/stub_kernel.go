package rules

import (
	"fmt"

	"github.com/ptxlint/ptxlint/internal/demangle"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/gpu/compat"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

var stubKernel = &lint.Rule{
	Name:     "stub-kernel",
	Severity: diag.Warning,
	Summary:  "a kernel that has only a trap, a message or nothing in the image that a GPU picks",
	Doc: "`#if __CUDA_ARCH__` often leaves a trap, a `printf`, a failed `assert` or nothing for the targets that lack a " +
		"feature. Such a kernel loads and then cannot work, even on a GPU that has the feature, if that GPU compiles old PTX " +
		"or the build lacks the suffix `a`.\n\n" +
		"A kernel with no result is a stub if it works in another image of its fatbin, or always traps. Failing that, one " +
		"that prints or may trap must have parameters, and ignore them or say that it is not supported; before a trap, one " +
		"ignored pointer will do. An empty one must have more than 8 bytes of parameters and be " +
		"built for one target only. Machine code is read from sm_50 on.\n\n" +
		"Libraries keep stubs on purpose, and launch other kernels. So it is a warning only if `--entry` names the kernel, " +
		"or if a module has nothing but stubs and its library is not seen to keep them; the rest are one note for the " +
		"library. A stub that is named for another architecture, in a library with other code that works, is kept on purpose. " +
		"An empty instance of a template may be so by its arguments, and stays a note unless it works in another image or is " +
		"named for an architecture. " +
		"Without `--gpu`, only the kernels of `--entry` are judged, in every image.",
	Bad:  "// ptxlint --gpu sm_86\n.visible .entry kernel(.param .u64 data) { trap; }",
	Good: "// ptxlint --gpu sm_86\n.visible .entry probe() { ret; }",
	File: func(p *lint.Pass, units []*lint.Unit) {
		for _, d := range defectsOf(p, units, compat.Stub) {
			f := reportStub(p, d, ", which runs on "+d.onGPUs())
			switch {
			case d.isEntry():
				f.Because(d.Kernel)
			case d.Severity == diag.Warning:
				f.Note(ast.Span{}, "no kernel of the module works there")
			default:
				f.As(diag.Note).Note(ast.Span{}, "a program goes wrong only if it launches a stub")
			}
		}
		if len(p.GPUs) == 0 {
			reportStubEntries(p, units)
		}
	},
	OneFact: true,
	SumUp: func(folded *diag.Finding, all []*diag.Finding) {
		kernels := map[string]bool{}
		for _, f := range all {
			kernels[f.Symbol] = true
		}
		if len(kernels) > 1 {
			folded.Message = fmt.Sprintf("%d kernels are stubs; %s", len(kernels), folded.Message)
		}
	},
}

func reportStub(p *lint.Pass, d *kernelDefect, where string) *diag.Finding {
	return d.pass(p).Reportf(ast.Span{}, "%s %s in %s%s", demangle.Readable(d.Kernel), d.Problem, d.image(), where).
		About(d.Kernel).OnLine(d.Line).Help("%s", d.Help)
}

func reportStubEntries(p *lint.Pass, units []*lint.Unit) {
	for _, u := range units {
		for i := range u.Images {
			for _, stub := range u.Compat.Stubs(i, catalog.GPU{}) {
				if d := (&kernelDefect{Defect: stub, unit: u, entry: i}); d.isEntry() {
					reportStub(p, d, "").Because(d.Kernel)
				}
			}
		}
	}
}
