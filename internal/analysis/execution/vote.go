package execution

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

// The budgets of the votes on one kernel, in steps. A suspect whose vote is past them is acquitted.
const (
	voterBudget = 120_000
	voteBudget  = 1_000_000
)

// A vote asks other launches about the faults of a search.
type vote struct {
	*search
	kernel *kernel
	voters []*machine.Run
	spent  int
	harmed map[*machine.Run]bool
	agreed map[*machine.Run]bool // it was stopped at the fault that it was asked about
}

// isHarmed reports whether the symptoms of a voter change its output. If not, its block may well be the real one:
// pipelines load past the end of what they have written.
func (v *vote) isHarmed(voter *machine.Run) bool {
	harmed, known := v.harmed[voter]
	if !known {
		t := &trial{kernel: v.kernel, base: voter, ofVoter: true}
		for _, f := range voter.Faults {
			if isSymptom(f) {
				t.suspects = append(t.suspects, suspect{f, voter})
			}
		}
		harmed = v.spent < voteBudget && t.anyMatters()
		v.harmed[voter], v.spent = harmed, v.spent+t.spent
	}
	return harmed
}

// ask returns the run of a launch, or nil if the budget is spent. It goes about as far as the run of a suspect has.
func (v *vote) ask(l machine.Launch, f suspect) *machine.Run {
	if l.Equal(f.run.Launch) {
		return f.run
	}
	for _, r := range v.voters {
		if r.Launch.Equal(l) && (!v.agreed[r] || f.isAsGraveIn(r)) {
			return r
		}
	}
	if v.spent > voteBudget*v.scale() {
		return nil
	}
	options := machine.Options{MaxTrips: 2 * maxTrips(v.program), FreeSteps: 4 * freeSteps, Followers: v.blocks.followers()}
	hasAgreed, isClean := false, symptoms(f.run) == 0
	options.StopAt = func(fault *machine.Fault) bool {
		hasAgreed = f.isAsGrave(fault)
		return hasAgreed || isFatal(fault) || fault.Overlaps && isClean && l.Block != f.run.Launch.Block
	}
	options.Budget = max(voterBudget, 2*f.run.Cost)
	r := v.machine.Run(v.program, l, options)
	v.agreed[r] = hasAgreed
	v.voters, v.spent = append(v.voters, r), v.spent+r.Cost+len(r.Steps)
	return r
}

// allows returns a test of whether a launch fails to acquit a suspect.
func (v *vote) allows(f suspect) func(machine.Launch) bool {
	return func(l machine.Launch) bool {
		voter := v.ask(l, f)
		return voter != nil && voter.End != machine.Unmodelled && (f.isIn(voter) || !acquits(voter, f))
	}
}

// confirms returns a test of whether a launch shows a fault too.
func (v *vote) confirms(f suspect) func(machine.Launch) bool {
	return func(l machine.Launch) bool {
		voter := v.ask(l, f)
		return voter != nil && f.isIn(voter)
	}
}

// isRealistic reports whether a fault is there under inputs that the kernel is likely to get. It takes few runs, and
// acquits many suspects, so it comes first.
func (v *vote) isRealistic(f suspect) bool {
	r, confirms := f.run, v.confirms(f)
	switch f.Kind {
	case machine.Race:
		persists := func(l machine.Launch) bool {
			voter := v.ask(l, f)
			return v.allows(f)(l) && (f.isIn(voter) || !voter.Steps[f.At.Op].Ran || voter.End != machine.Finished)
		}
		return confirms(withoutOddSizes(r)) && coveringGrids(f, persists) && lowMasks(f, v.allows(f))
	case machine.Hang:
		// A pipeline may well ask for at least one trip.
		tiny := slices.DeleteFunc(slices.Clone(r.Guesses), func(g machine.Guess) bool { return g.Value > 1 || g.Size == 1 })
		return confirms(r.Launch.Changed(tiny, setTo(machine.RoundSize))) && v.allows(f)(r.Launch.WithDefaults())
	}
	// A kernel may ask for sizes that fit its arrays, and for round ones. So the fault must be there at both ends.
	sizes := guessesIn(r, f.At.Control.Sizes)
	recurs := func(l machine.Launch) bool {
		voter := v.ask(l, f)
		return voter != nil && (f.isIn(voter) || slices.ContainsFunc(voter.Faults, f.isSameOverrun))
	}
	return len(sizes) == 0 || recurs(r.Launch.WithDefaults()) && recurs(r.Launch.Changed(sizes, setTo(1)))
}

// upholds reports whether no plausible launch acquits a suspect.
func (v *vote) upholds(f suspect) bool {
	r, allows := f.run, v.allows(f)
	if f.Kind == machine.Unwritten && !v.blocks.isDeclared(r.Launch.Block) && v.mayFill(f.Region) {
		return false
	}
	if !v.blocksUphold(f) || !largerInputs(f, allows) {
		return false
	}
	switch f.Kind {
	case machine.Race:
		return otherLayouts(f, allows) && smallSizes(f, v.allowsInAnyCopy(f)) && otherData(r, f.addressOrigins(), allows) && variedData(r, f.origins(), allows) &&
			!v.needsUnsortedIndices(f) && !v.hasOptionalBarrier(f)
	case machine.Hang:
		return otherData(r, machine.Data, allows)
	}
	// What was written before may rest on any input.
	others := slices.DeleteFunc(slices.Clone(r.Guesses), func(g machine.Guess) bool { return f.origins().Has(g.Origin) })
	return otherData(r, f.origins(), v.confirms(f)) && otherData(r, machine.Data, allows) &&
		eachSetTo(r, others, []uint64{0, 1, uint64(r.Launch.Block.Threads())}, allows)
}

// mayFill reports whether a store could go to a region under any launch.
func (v *vote) mayFill(region *program.Region) bool {
	outputs := program.Compile(v.kernel.f, program.Outputs)
	return outputs == nil || outputs.MayFill(region.Variable)
}

// acquits reports whether a run of the same block, which lacks a fault, shows that the kernel can do without it.
func acquits(voter *machine.Run, f suspect) bool {
	switch {
	case symptoms(voter) == broken || f.outran(voter):
		return false
	case f.Kind == machine.Hang:
		return slices.ContainsFunc(voter.Steps, usesShared) || f.isReachedIn(voter)
	}
	if f.Kind == machine.Race && f.isReachedIn(voter) && voter.Steps[f.At.Op].IsApartFrom(voter.Steps[f.Other.Op]) {
		return true
	}
	// Two threads cannot race if one of them has nothing to do.
	isBusy := func(op int) bool { return voter.Steps[op].Warps() >= min(f.run.Steps[op].Warps(), 2) }
	return f.isReachedIn(voter) && (f.Kind != machine.Race || f.WithinWarp || isBusy(f.At.Op) && isBusy(f.Other.Op))
}

// blocksUphold reports whether no other size of the block acquits a suspect.
func (v *vote) blocksUphold(f suspect) bool {
	if v.blocks.isDeclared(f.run.Launch.Block) && symptoms(f.run) == 0 {
		return true
	}
	if f.Kind == machine.Race && v.suitsPartOfWarp(f) {
		return false
	}
	if f.MayOverlap && v.endsBefore(f) {
		return false
	}
	blocks := v.blocks.candidates
	if f.Kind == machine.OutsideMask {
		blocks = slices.Concat(v.blocks.within(f.Mask), blocks)
	}
	if isSymptom(f.Fault) || f.Kind == machine.AbsentLane {
		blocks = slices.Concat(blocks, v.blocks.unusual())
	}
	for _, block := range blocks {
		if voter := v.ask(f.run.Launch.WithBlock(block), f); voter == nil || v.blockAcquits(voter, f) {
			return false
		}
	}
	return true
}

// endsBefore reports whether a block of more than a warp, which ends before the later of two threads whose stores overlap,
// shows no sign of a wrong launch. Two arrays of 48 elements may be filled by 96 threads.
func (v *vote) endsBefore(f suspect) bool {
	threads := max(f.At.Thread, f.Other.Thread)
	if v.blocks.source != Inferred || !v.blocks.isFlat || threads <= alu.Lanes {
		return false
	}
	voter := v.ask(f.run.Launch.WithBlock([3]int{threads, 1, 1}), f)
	return voter != nil && doubts(voter) == 0 && f.isReachedIn(voter) && !f.isIn(voter)
}

// suitsPartOfWarp reports whether a kernel that orders its accesses within a warp, and never between warps, has a block
// of less than a warp that shows neither a race nor a symptom. A thread for each row of a small matrix is such a block.
func (v *vote) suitsPartOfWarp(f suspect) bool {
	traits := v.program.Traits
	if v.blocks.source != Inferred || !traits.Has(program.OrdersWarp) || traits.Has(program.SyncsBlock|program.UsesMbarrier) {
		return false
	}
	for threads := 2; threads < alu.Lanes; threads++ {
		l := f.run.Launch
		l.Block = [3]int{threads, 1, 1}
		if voter := v.ask(l, f); voter != nil && symptoms(voter) == 0 && f.isReachedIn(voter) && !f.isIn(voter) {
			return true
		}
	}
	return false
}

func (v *vote) blockAcquits(voter *machine.Run, f suspect) bool {
	own, theirs := symptoms(f.run), symptoms(voter)
	// Launch bounds may be far above the real block. A smaller one need not suit the inputs that were guessed.
	if f.Kind == machine.Overrun && f.isReachedIn(voter) && !f.isIn(voter) && hasOnlyGuessedSymptoms(voter) {
		return true
	}
	if theirs == broken {
		return voter.End == machine.Unmodelled
	}
	if theirs > own && (f.isIn(voter) || !f.isReachedIn(voter) || f.Kind.Breaks() || v.isHarmed(voter)) {
		return false
	}
	threads := voter.Launch.Block.Threads()
	if f.isIn(voter) {
		// With another shape the two threads may be in one warp. That is a lesser fault, and a suspect of its own.
		return !f.isAsGraveIn(voter) && threads > alu.Lanes && !v.blocks.isFlat
	}
	switch {
	case f.Kind == machine.OutsideMask && v.lacksLanes(voter):
		return false
	case f.Kind.Breaks():
		return v.blocks.source == Inferred || !v.blocks.isFlat || theirs == 0 && !f.outran(voter) && reachesAsMuch(voter, f.run)
	case threads <= alu.Lanes && !v.program.Traits.Has(program.SyncsBlock) && f.Kind == machine.Race:
		// A kernel with no barrier may be meant for one warp, which can take other ways through its unrolled loops.
		hasRace := slices.ContainsFunc(voter.Faults, func(other *machine.Fault) bool { return other.Kind == machine.Race })
		return f.isReachedIn(voter) || !hasRace && slices.ContainsFunc(voter.Steps, usesShared)
	case f.outran(voter) || !f.isReachedIn(voter):
		return false
	case theirs < own:
		return theirs == 0 || !isSymptom(f.Fault)
	}
	// A kernel with a barrier for the block is meant for more than one warp, unless something else speaks against that.
	isTooSmall := threads <= alu.Lanes && f.run.Launch.Block.Threads() > alu.Lanes && v.program.Traits.Has(program.SyncsBlock)
	return !isTooSmall || f.Kind != machine.Race
}

// lacksLanes reports whether a block that is small enough for a mask is too small for the kernel's shuffles: what they
// read from beyond it reaches the output. That must not rest on the shape of the block, on an input or on the data, any
// of which may tell the kernel which lanes to use.
func (v *vote) lacksLanes(voter *machine.Run) bool {
	var suspects []suspect
	for _, fault := range voter.Faults {
		if f := (suspect{fault, voter}); f.Kind == machine.AbsentLane && f.isCertain() {
			suspects = append(suspects, f)
		}
	}
	if len(suspects) == 0 {
		return false
	}
	matters := func(l machine.Launch) bool {
		base := *voter
		base.Launch = l
		t := &trial{kernel: v.kernel, base: &base, suspects: suspects, ofVoter: true}
		isUsed := t.anyMatters()
		v.spent += t.spent
		return isUsed && len(t.runs[0].Guesses) == 0 && !t.outputs.Traits.Has(program.UsesY|program.UsesZ)
	}
	return matters(voter.Launch) && otherData(voter, machine.Data, matters)
}

func usesShared(step machine.Step) bool { return step.Shared }

// reachesAsMuch reports whether a run uses shared memory wherever another does. A block that is too small for all the
// roles of a kernel's warps does not.
func reachesAsMuch(r, other *machine.Run) bool {
	missed, all := 0, 0
	for pc, step := range other.Steps {
		if !step.Shared {
			continue
		}
		all++
		if !r.Steps[pc].Shared {
			missed++
		}
	}
	return 4*missed <= all
}
