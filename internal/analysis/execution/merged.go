package execution

import (
	"github.com/ptxlint/ptxlint/internal/analysis/reuse"
	"github.com/ptxlint/ptxlint/internal/analysis/ssa"
	"github.com/ptxlint/ptxlint/internal/analysis/uniformity"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
)

// nvcc makes one access of those in an if and its else, and gives it the line of either. All threads then run the
// instruction, but not the line.

// mayBeMerged reports whether the source line of an access may lie in a branch that only some threads take.
func (k *kernel) mayBeMerged(op int) bool {
	r := uniformity.Of(k.f)
	inst, found := k.instAt(op)
	return r == nil || !found || r.Insts[inst].Loc != k.search.program.Ops[op].Place.Loc || followsChoice(r, inst) || precedesItsCondition(r, inst)
}

// followsChoice reports whether an operand of an instruction is computed from a choice on which threads may differ.
func followsChoice(r *uniformity.Result, inst int) bool {
	seen := make([]bool, r.NumValues())
	var pending reuse.Stack[ssa.Value]
	pushReads := func(reader int) {
		for _, read := range r.Reads(reader) {
			pending.Push(read.Value)
		}
	}
	pushReads(inst)
	for !pending.Empty() {
		v := pending.Pop()
		if v < ssa.FirstWrite || seen[v] {
			continue
		}
		seen[v] = true
		if r.IsPhi(v) && isDivergentJoin(r, r.Home(v)) || r.IsWrite(v) && isDivergentChoice(r, r.InstOf(v)) {
			return true
		}
		pending.PushAll(r.Inputs(v))
		if r.IsWrite(v) {
			pushReads(r.InstOf(v))
		}
	}
	return false
}

// precedesItsCondition reports whether an instruction runs before such a choice that stands above it in the source.
func precedesItsCondition(r *uniformity.Result, inst int) bool {
	for later := inst + 1; later <= r.Last(r.BlockOf(inst)); later++ {
		own, other := sema.Fork(r.Insts[inst].Loc, r.Insts[later].Loc)
		if other.Line != 0 && other.Line < own.Line && isDivergentChoice(r, later) {
			return true
		}
	}
	return false
}

// isDivergentChoice reports whether an instruction has a guard, or is a selp, on which threads may differ.
func isDivergentChoice(r *uniformity.Result, inst int) bool {
	in := &r.Insts[inst]
	if in.Guard != nil && r.Fact(inst, in.Guard).Kind != uniformity.Uniform {
		return true
	}
	return r.Opcode(inst) == ssa.Selp && r.Fact(inst, &in.Args[len(in.Args)-1]).Kind != uniformity.Uniform
}

// isDivergentJoin reports whether threads may enter a block by different edges.
func isDivergentJoin(r *uniformity.Result, join ssa.Block) bool {
	for _, backEdges := range []bool{false, true} {
		for _, b := range r.Deciders(join, backEdges) {
			if r.BranchFact(b).Kind != uniformity.Uniform {
				return true
			}
		}
	}
	return r.BranchFact(r.Dom().Parent(join)).Kind != uniformity.Uniform
}
