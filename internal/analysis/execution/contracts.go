package execution

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

// This file has the votes on what a kernel may ask of its host: sizes that fit, sorted indices, and a flag for a barrier.

// allowsInAnyCopy is allows for small sizes, with which an unrolled loop runs only the copy for its last trips. A race
// that this copy lacks comes of a size that takes a warp past its own part of an array.
func (v *vote) allowsInAnyCopy(f suspect) func(machine.Launch) bool {
	return func(l machine.Launch) bool {
		if !v.allows(f)(l) {
			return false
		}
		voter := v.ask(l, f)
		isOnRegion := func(other *machine.Fault) bool { return other.Kind == machine.Race && other.Region == f.Region }
		// With both replaced, it is other code, such as that for a last tile, and may have barriers of its own.
		isOneReplaced := voter.Steps[f.At.Op].Ran != voter.Steps[f.Other.Op].Ran
		if !isOneReplaced || voter.End != machine.Finished || f.WithinWarp || slices.ContainsFunc(voter.Faults, isOnRegion) {
			return true
		}
		return !v.runsCopyOf(f.At.Op, f.run, voter) || !v.runsCopyOf(f.Other.Op, f.run, voter)
	}
}

// runsCopyOf reports whether a voter has as many warps at an access as a race takes, or at one of the same kind and
// source line that has taken the place of that in another run.
func (v *vote) runsCopyOf(access int, r, voter *machine.Run) bool {
	own, warps := &v.program.Ops[access], min(r.Steps[access].Warps(), 2)
	for pc, step := range voter.Steps {
		op := &v.program.Ops[pc]
		isCopy := !r.Steps[pc].Ran && op.Kind == own.Kind && op.Place.Loc.Source() == own.Place.Loc.Source()
		if step.Shared && step.Warps() >= warps && (pc == access || isCopy) {
			return true
		}
	}
	return false
}

// needsUnsortedIndices reports whether a race is at an address that was loaded, and shows only with data in no order.
// Sparse formats promise sorted indices.
func (v *vote) needsUnsortedIndices(f suspect) bool {
	if f.run.Launch.Data != machine.Scattered || !f.addressOrigins().Has(machine.Loaded|machine.Data) {
		return false
	}
	return otherData(f.run, f.addressOrigins(), func(l machine.Launch) bool { return !v.confirms(f)(l) })
}

// hasOptionalBarrier reports whether an input switches on a barrier that mends a race, as in
// if (wide) __syncthreads(); else __syncwarp(). The host then knows when it is needed.
func (v *vote) hasOptionalBarrier(f suspect) bool {
	for pc, step := range f.run.Steps {
		if step.Ran == step.Skipped || !step.Guard.Has(machine.Unknown) || step.Guard.Has(machine.FromThread|machine.Data) {
			continue
		}
		barrier, found := v.loneBarrierIn(v.hiddenBy(f.run, pc))
		if !found || f.run.Steps[barrier].Ran {
			continue
		}
		var voter *machine.Run
		v.different(f.run, step.Guard, func(l machine.Launch) bool {
			voter = v.ask(l, f)
			return voter != nil && !voter.Steps[barrier].Ran
		})
		if voter == nil || voter.Steps[barrier].Ran && !f.isIn(voter) && acquits(voter, f) {
			return true
		}
	}
	return false
}

// loneBarrierIn returns a barrier among some operations, unless they also have a loop or use shared memory. It would
// then be there for that work, and other accesses could not count on it.
func (s *search) loneBarrierIn(lo, hi int) (barrier int, found bool) {
	for pc := lo; pc < hi; pc++ {
		op := &s.program.Ops[pc]
		if s.isAccess(pc) || op.Loop != 0 {
			return 0, false
		}
		if op.Kind == program.Barrier {
			barrier, found = pc, true
		}
	}
	return barrier, found
}
