package rules

import (
	"github.com/ptxlint/ptxlint/fatbin"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/sema"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

var archMismatch = &lint.Rule{
	Name:     "arch-mismatch",
	Severity: lint.Error,
	Summary:  "a .version too low for the .target, or a fatbin entry labeled for another target",
	Doc: "Each target is allowed from one ISA version on. A generator that fixes its `.version` and takes its " +
		"`.target` from the GPU breaks on each new GPU, with `CUDA_ERROR_INVALID_PTX`.\n\nThe driver chooses among " +
		"the entries of a fatbin by their labels alone, and has no second choice. An entry whose label is not the " +
		"target of its PTX or cubin is chosen for GPUs that cannot run it, or passed over for those that can.",
	Bad: `.version 7.5
.target sm_89
.address_size 64
.entry k() { ret; }`,
	Good: `.version 7.8
.target sm_89
.address_size 64
.entry k() { ret; }`,
	Codes: []sema.Code{sema.ArchMismatch},
	Unit: func(p *lint.Pass, u *lint.Unit) {
		for _, image := range u.Images {
			// Only the numbers are compared: how the suffixes a and f are recorded has changed between toolkits.
			if entry := image.Node.Entry; entry != nil && image.Target.SM != 0 && entry.Target.SM != 0 && entry.Target.Current().SM != image.Target.Current().SM {
				reportLabel(p, u, image, entry)
			}
		}
	},
}

func reportLabel(p *lint.Pass, u *lint.Unit, image *lint.Image, entry *fatbin.Entry) {
	label, own := entry.Target, image.Target
	kind, code, usable, failure := "cubin", "sm", own.RunsOn(label.SM), "CUDA_ERROR_NO_BINARY_FOR_GPU"
	if entry.Kind == fatbin.PTX {
		kind, code, usable, failure = "PTX", "compute", own.CompilesFor(label.SM), "CUDA_ERROR_INVALID_PTX"
	}
	d := p.Reportf(ast.Span{}, "the entry is labeled %s, but its %s is for %s", label, kind, own).In(u, image, 0).
		Help("label it %s, or build what the label promises: -gencode arch=compute_%d,code=%s_%[2]d", own, label.SM, code)
	if usable {
		d.Note(ast.Span{}, "on %s the driver passes it over, and with no other entry fails with CUDA_ERROR_NO_BINARY_FOR_GPU", own)
	} else {
		d.Note(ast.Span{}, "on %s the driver chooses it, and fails with %s", label, failure)
	}
}
