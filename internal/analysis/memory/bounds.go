package memory

import (
	"math"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/numeric"
	"github.com/ptxlint/ptxlint/internal/analysis/ssa"
	"github.com/ptxlint/ptxlint/internal/analysis/uniformity"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
)

// Outside reports whether an access lies outside its variable for every value of its address.
func (a *Access) Outside() bool { return a.BeforeStart() || a.pastEnd() }

// BeforeStart reports whether an access always starts before its variable does.
func (a *Access) BeforeStart() bool { return a.Address.Var != nil && !a.Partial && a.Address.Hi < 0 }

func (a *Access) pastEnd() bool {
	v := a.Address.Var
	hasEnd := v != nil && v.Size > 0 && v.Linkage != sema.Common // another module's .common may be larger
	return hasEnd && !a.Partial && a.Address.Lo > v.Size-a.Size
}

// AfterLocalOverrun returns a test of whether an instruction can run after an access that lies outside local memory.
func (r *Result) AfterLocalOverrun() func(inst int) bool {
	outside := map[int]bool{}
	for i := range r.Accesses {
		if a := &r.Accesses[i]; a.Outside() && a.Address.Var.Space == isa.Local {
			outside[a.Inst] = true
		}
	}
	return r.After(func(inst int) bool { return outside[inst] })
}

// An Overrun is an access that lies outside its variable whenever it runs. Its Address is as it is at those times.
type Overrun struct {
	Access
	// Test is the instruction whose guard confines the access to the threads that overrun, or -1 if all would.
	Test int
}

// Overruns returns the accesses that lie outside their variables, but for those that compilers make of correct code.
func (r *Result) Overruns() []Overrun {
	var found []Overrun
	unrolled := map[bool]map[*sema.Variable]bool{} // by whether addresses are confined
	latest := stretch{block: ssa.NoBlock}
	for i := range r.Accesses {
		// The high bits of a .shared::cluster address choose the block.
		if a := &r.Accesses[i]; a.Address.Var == nil || r.Insts[a.Inst].Op.Has(".shared::cluster") {
			continue
		}
		o := Overrun{Access: r.Accesses[i], Test: -1}
		var overruns bool
		if o.Outside() {
			_, overruns = r.Under(o.Inst, o.Operand, always) // unless its conditions never hold together
		} else {
			overruns = r.confine(&o, &latest)
		}
		if !overruns || r.overhangIsUnused(&o.Access) {
			continue
		}
		confined := o.Test >= 0
		if unrolled[confined] == nil {
			unrolled[confined] = r.unrolledTooFar(confined)
		}
		if !unrolled[confined][o.Address.Var] || !r.mayBeSurplus(r.Accesses[:i+1]) {
			found = append(found, o)
		}
	}
	return found
}

// A stretch is a run of accesses that have the same path conditions.
type stretch struct {
	block      ssa.Block
	guard      *isa.Operand
	conditions numeric.Assumption
	// unmoved is the latest base address that they did not raise. The accesses of an unrolled loop share one.
	unmoved ssa.Value
}

// confine narrows the address of an access by its path conditions, and reports whether that puts it outside.
//
// Only tests of the thread's own index count. They are there to pick threads, so some thread passes them. A test of a
// parameter or a counter may be one that a template or an unrolled loop has left, and that never holds.
func (r *Result) confine(o *Overrun, latest *stretch) bool {
	address, v := o.Address, o.Address.Var
	// The thread's index is bounded already, so no test of it supplies a bound that is missing.
	mayEndUpPast := v.Size > 0 && address.Hi > v.Size-o.Size && address.Lo != math.MinInt64
	mayEndUpBefore := address.Lo < 0 && address.Hi != math.MaxInt64
	if address.Exact() || !mayEndUpPast && !mayEndUpBefore {
		return false
	}
	// Most accesses are not outside even under all their conditions, which spares the analysis of threads.
	under := func(counts func(ssa.Condition) bool) bool {
		var possible bool
		o.Address, possible = r.Under(o.Inst, o.Operand, counts)
		return possible && o.Outside()
	}
	if block, guard := r.BlockOf(o.Inst), r.Insts[o.Inst].Guard; block != latest.block || guard != latest.guard {
		*latest = stretch{block: block, guard: guard, conditions: r.Assume(o.Inst, r.comparesBounded)}
	}
	if address.Anchor != ssa.NoValue && address.Anchor == latest.unmoved && !mayEndUpBefore {
		return false
	}
	o.Address = latest.conditions.Operand(o.Inst, o.Operand)
	if o.Address.Lo == address.Lo {
		latest.unmoved = address.Anchor
	}
	if !o.Outside() || !under(always) {
		return false
	}
	threads := uniformity.OfConditions(r.Body())
	isThreadTest := func(c ssa.Condition) bool {
		setp, ok := r.Comparison(c.Predicate)
		if !ok || !threads.Difference(setp).IsFixed() {
			return false
		}
		if o.Test < 0 {
			o.Test = setp
		}
		return true
	}
	return threads != nil && under(isThreadTest) && !r.noThreadPasses(o, isThreadTest)
}

// noThreadPasses reports whether the threads that pass the test of an overrun would also overrun in an access that all
// threads make. Then the block is meant to be too small to have them, as in a template that is written for any size.
func (r *Result) noThreadPasses(o *Overrun, isThreadTest func(ssa.Condition) bool) bool {
	for _, other := range r.Accesses {
		if other.Address.Var != o.Address.Var || other.Inst == o.Inst || other.Outside() || !r.Spend(1) {
			continue
		}
		if !r.Dominates(other.Inst, o.Inst) && !r.PostDominates(other.Inst, o.Inst) {
			continue
		}
		confined := other
		confined.Address = r.Assume(other.Inst, isThreadTest).Operand(other.Inst, other.Operand)
		other.Address = r.Assume(o.Inst, isThreadTest).Operand(other.Inst, other.Operand)
		if other.Outside() && !confined.Outside() {
			return true
		}
	}
	return false
}

// comparesBounded is a cheap test that every test of the thread's own index passes.
func (r *Result) comparesBounded(c ssa.Condition) bool {
	setp, ok := r.Comparison(c.Predicate)
	if !ok {
		return false
	}
	args := r.Insts[setp].Args
	return r.Operand(setp, &args[1]).IsFinite() && r.Operand(setp, &args[2]).IsFinite()
}

func always(ssa.Condition) bool { return true }

// overhangIsUnused reports whether a load is a vector that a compiler has widened, as from three floats to four.
func (r *Result) overhangIsUnused(a *Access) bool {
	lanes, v := r.Insts[a.Inst].Args[0].Elems, a.Address.Var
	if a.Writes || len(lanes) < 2 || !a.Address.Exact() || a.Address.Lo < 0 || a.Address.Lo >= v.Size {
		return false
	}
	inside := (v.Size - a.Address.Lo) * int64(len(lanes)) / a.Size
	for i := int(inside); i < len(lanes); i++ {
		if r.IsUsed(r.ResultOf(a.Inst, &lanes[i])) {
			return false
		}
	}
	return true
}

// mayBeSurplus reports whether a test at run time may skip the last of some accesses, as one round of an unrolled loop.
func (r *Result) mayBeSurplus(accesses []Access) bool {
	a := &accesses[len(accesses)-1]
	switch {
	case r.Insts[a.Inst].Guard != nil:
		return true
	case r.PostDominates(a.Inst, 0):
		return false
	case !a.Address.Exact():
		return true
	}
	// Where offsets are constant, the loop is gone and each round has a test, and so a block, of its own.
	const window = 8
	insideInSameBlock := func(b Access) bool {
		return b.Address.Var == a.Address.Var && r.SameBlock(a.Inst, b.Inst) && !b.Outside()
	}
	return a.Space != isa.Param && !slices.ContainsFunc(accesses[max(len(accesses)-window, 0):], insideInSameBlock)
}

// unrolledTooFar returns the variables for which, within one loop or outside all, the first access beyond the end is
// one of a regular series that starts inside. With confined, addresses are narrowed by their path conditions, as for
// the rounds of "if (tid > i) x += a[i][tid]".
func (r *Result) unrolledTooFar(confined bool) map[*sema.Variable]bool {
	type series struct {
		v              *sema.Variable
		loop           ssa.Block
		size           int64
		writes, before bool
	}
	isModerate := func(offset int64) bool { return -1<<40 <= offset && offset <= 1<<40 }
	offsets := map[series][]int64{} // those before the start are mirrored, so that all run off the end
	for i := range r.Accesses {
		a := r.Accesses[i]
		if a.Address.Var == nil {
			continue
		}
		if confined {
			a.Address, _ = r.Under(a.Inst, a.Operand, always)
		}
		s := series{v: a.Address.Var, loop: r.LoopAt(a.Inst), size: a.Size, writes: a.Writes}
		if isModerate(a.Address.Lo) {
			offsets[s] = append(offsets[s], a.Address.Lo)
		}
		s.before = true
		if isModerate(a.Address.Hi) {
			offsets[s] = append(offsets[s], s.v.Size-a.Size-a.Address.Hi)
		}
	}
	found := map[*sema.Variable]bool{}
	for s, list := range offsets {
		slices.Sort(list)
		list = slices.Compact(list)
		// The shortest series is left when four rounds are joined into two vectors.
		isPair := s.loop != ssa.NoBlock && slices.Equal(list, []int64{s.v.Size - s.size, s.v.Size})
		found[s.v] = found[s.v] || isPair || crossesInSeries(list, s.v.Size-s.size+1)
	}
	return found
}

func crossesInSeries(sorted []int64, end int64) bool {
	const interleaved = 4 // how many series one loop may have in one variable
	first, _ := slices.BinarySearch(sorted, end)
	if first == len(sorted) {
		return false
	}
	if first >= 2 && sorted[first] == 2*sorted[first-1] && sorted[first] == 4*sorted[first-2] {
		return true // the steps of a reduction that is written for any block size
	}
	if first >= 1 && first+2 < len(sorted) { // the compiler may have kept the last element in a register
		step := sorted[first+1] - sorted[first]
		if sorted[first]-sorted[first-1] == 2*step && sorted[first+2]-sorted[first+1] == step {
			return true
		}
	}
	for back := 1; back <= min(interleaved, first); back++ {
		step := sorted[first] - sorted[first-back]
		sameBefore := first >= 2*back && sorted[first-back]-sorted[first-2*back] == step
		sameAfter := first+back < len(sorted) && sorted[first+back]-sorted[first] == step
		if sameBefore || sameAfter {
			return true
		}
	}
	return false
}
