package rules

import (
	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/analysis/memory"
	"github.com/ptxlint/ptxlint/internal/analysis/undefined"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/lint"
)

var uninitializedRegister = &lint.Rule{
	Name:     "uninitialized-register",
	Severity: diag.Warning,
	Summary:  "a register that is read before anything writes it",
	Doc: `A register starts with whatever the hardware left in it, and ptxas may fold code that reads it to anything.
This is reported when no path writes the register before the read first runs, and the value then reaches a
store, an address, a branch or a guard. That includes a sum or a counter that a loop updates and nothing sets.

A register that only some paths write, or that is written under a guard, is not reported. Nor is a read after an access
beyond local memory: in a loop that is unrolled past the end of an array, the elements that do not exist become such registers.`,
	Bad: `ld.param.u64 %rd1, [data];
add.s32 %r1, %r1, 1;
st.global.u32 [%rd1], %r1;`,
	Good: `ld.param.u64 %rd1, [data];
mov.u32 %r1, 0;
add.s32 %r1, %r1, 1;
st.global.u32 [%rd1], %r1;`,
	Func: func(p *lint.Pass, fn *analysis.Func) {
		effects := [...]string{
			undefined.Stored: "is stored", undefined.Address: "is used as an address",
			undefined.Branch: "decides a branch", undefined.Guard: "guards an instruction",
		}
		reads := undefined.Reads(fn)
		if len(reads) == 0 || memory.Of(fn) == nil {
			return
		}
		isPastArray := memory.Of(fn).AfterLocalOverrun()
		for _, r := range reads {
			if isPastArray(r.Inst) {
				continue
			}
			name := fn.Regs[r.Operand.ID].Name
			d := p.Reportf(r.Operand.Syntax.Span, "%s reads %s before any write, and the value %s", nameOf(fn), name, effects[r.Sink]).
				From(fn.Insts[r.Inst].Loc.Source()).
				Help("give %s a value first; in CUDA C++, initialize the variable where it is declared", name)
			if r.SinkInst != r.Inst {
				d.Note(fn.Insts[r.SinkInst].Span, "the value %s here", effects[r.Sink])
			}
		}
	},
}
