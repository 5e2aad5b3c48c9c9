package execution

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
	"github.com/ptxlint/ptxlint/internal/analysis/reuse"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

// The budgets of a search, in steps. It goes on for longer while it has reached little.
const (
	runBudget     = 60_000
	searchBudget  = 20_000
	patientBudget = 100_000
	// freeSteps is what a run may cost before its loops are cut.
	freeSteps = 2_000
	maxRuns   = 200
)

// A search looks for launches that reach a kernel's accesses to shared memory. It is a depth-first search in the manner
// of a fuzzer: each run proposes changes to its launch, and those that lead somewhere new propose more.
type search struct {
	machine  *machine.Machine
	program  *program.Program
	blocks   blocks
	profiles bool // its runs record traffic

	runs       []*machine.Run
	waiting    reuse.Stack[*machine.Run] // that have gone a new way, but reached no new access
	spent      int
	unmodelled bool
	isLonely   bool // the guesses that reach most accesses leave them to one thread

	// These sum up the runs, by operation.
	seen     []machine.Step
	checked  []bool                // it has run under a launch that does not trap
	repaired map[int]bool          // a fault there has been blamed on the launch once already
	replaced map[*machine.Run]bool // stores overlap in it, and do not with another block

	causes *causes // see causesOf
}

func newSearch(m *machine.Machine, p *program.Program, b blocks) *search {
	return &search{
		machine: m, program: p, blocks: b, seen: make([]machine.Step, len(p.Ops)), checked: make([]bool, len(p.Ops)),
		repaired: map[int]bool{}, replaced: map[*machine.Run]bool{},
	}
}

// maxTrips returns how often a loop must go round to show what it does. A pipeline has to use each stage twice.
func maxTrips(p *program.Program) int {
	switch {
	case p.Traits.Has(program.UsesMbarrier):
		return 18
	case p.Traits.Has(program.CopiesAsync):
		return 6
	}
	return 2
}

func (s *search) isOver() bool {
	budget := patientBudget
	if s.hasReachedHalf() && (s.scale() == 1 || s.hasFinished()) {
		budget = searchBudget
	}
	budget *= s.scale()
	return s.unmodelled || s.spent > budget || len(s.runs) >= maxRuns
}

// try runs a launch, or returns nil if that has been tried.
func (s *search) try(l machine.Launch) *machine.Run { return s.tryWith(l, s.options()) }

func (s *search) options() machine.Options {
	return machine.Options{
		Budget: runBudget * s.scale(), MaxTrips: maxTrips(s.program), FreeSteps: freeSteps, StopAt: isFatal, Profile: s.profiles,
		Followers: min(s.blocks.followers(), 1), // two warps show most races, and a search has many runs
	}
}

// scale multiplies the budgets. Pipelines on mbarriers are few, and take long to show what they do.
func (s *search) scale() int {
	if s.program.Traits.Has(program.UsesMbarrier) {
		return 4
	}
	return 1
}

func (s *search) tryWith(l machine.Launch, options machine.Options) *machine.Run {
	if slices.ContainsFunc(s.runs, func(r *machine.Run) bool { return r.Launch.Equal(l) }) {
		return nil
	}
	r := s.machine.Run(s.program, l, options)
	const opsPerStep = 16 // what setting a run up costs
	s.runs, s.spent = append(s.runs, r), s.spent+r.Cost+len(r.Steps)/opsPerStep
	s.unmodelled = s.unmodelled || r.End == machine.Unmodelled
	return r
}

func (s *search) explore(start machine.Launch) {
	r := s.repair(s.try(start))
	s.absorb(r)
	s.waiting.Push(r)
	for !s.waiting.Empty() && !s.isOver() {
		s.expand(s.waiting.Pop())
	}
	s.tryWider()
	s.tryPatiently()
	s.trySecondBlock()
	s.tryLateWaits()
}

// tryWider is for accesses that were reached by making several inputs small at once, which leaves work for only one warp.
// It gives each input its default again, if more threads then take part.
func (s *search) tryWider() {
	best := slices.MaxFunc(s.runs, func(a, b *machine.Run) int { return useOf(a).accesses - useOf(b).accesses })
	if s.unmodelled || useOf(best).warps != 1 || best.Launch.Block.Threads() <= alu.Lanes {
		return
	}
	const maxInputs = 8
	changed := slices.DeleteFunc(slices.Clone(best.Guesses), machine.Guess.IsDefault)
	if len(changed) < 2 || len(changed) > maxInputs {
		return
	}
	for _, g := range changed {
		r := s.try(best.Launch.With(g, g.Default()))
		if r == nil {
			continue
		}
		s.absorb(r)
		if now, before := useOf(r), useOf(best); doubts(r) <= doubts(best) && now.accesses >= before.accesses && now.threads > before.threads {
			best = r
		}
	}
	s.isLonely = useOf(best).threads == 1
}

// A use sums up what a run has done with shared memory.
type use struct {
	accesses       int
	warps, threads int // the most that have run one access
}

func useOf(r *machine.Run) (u use) {
	for _, step := range r.Steps {
		if step.Shared {
			u = use{u.accesses + 1, max(u.warps, step.Warps()), max(u.threads, int(step.Threads))}
		}
	}
	return u
}

// tryPatiently is for a loop around a barrier that has never gone round, because the sizes that would take it round
// make a loop within it long.
func (s *search) tryPatiently() {
	hasRepeated := func(pc int) bool {
		if s.program.Ops[pc].LeavesIfTaken {
			return s.seen[pc].Skipped
		}
		return s.seen[pc].Ran
	}
	i := slices.IndexFunc(s.runs, func(r *machine.Run) bool { return r.End == machine.Cut && doubts(r) == 0 && !r.HasHeavyLoop })
	for pc := range s.program.Ops {
		if i < 0 || s.spent > patientBudget || s.unmodelled {
			return
		}
		if !s.program.Ops[pc].LoopWaits || hasRepeated(pc) || !s.seen[pc].Ran && !s.seen[pc].Skipped {
			continue
		}
		options := s.options()
		options.Budget *= 2
		for _, size := range []uint64{machine.RoundSize, 8 * machine.RoundSize} {
			l := s.runs[i].Launch.Changed(slices.DeleteFunc(guessesIn(s.runs[i], s.runs[i].Blame), isGridSize), setTo(size))
			l.Patient = true
			r := s.tryWith(l, options)
			if r == nil {
				break
			}
			s.absorb(r)
			if r.End != machine.Finished || hasRepeated(pc) || !r.Steps[pc].Guard.Has(s.runs[i].Blame) {
				break
			}
		}
		return
	}
}

// trySecondBlock is for an index into shared memory that has the block's index in it, which is right in the first block.
func (s *search) trySecondBlock() {
	usesBlockIndex := func(step machine.Step) bool { return step.Address.Has(machine.FromBlock) }
	i := slices.IndexFunc(s.runs, func(r *machine.Run) bool { return slices.ContainsFunc(r.Steps, usesBlockIndex) })
	if i >= 0 && s.blocks.isDeclared(s.runs[i].Launch.Block) {
		second := s.runs[i].Launch
		second.Index = 1
		s.try(second)
	}
}

// tryLateWaits tries the schedules in which a wait on an mbarrier misses its phase.
func (s *search) tryLateWaits() {
	const maxLate = 3
	tried := map[int]bool{}
	for _, r := range s.runs {
		for pc, step := range r.Steps {
			if step.MayBeOvertaken && symptoms(r) != broken && !tried[pc] && len(tried) < maxLate {
				tried[pc] = true
				late := r.Launch
				late.Late = s.program.Ops[pc].Place.Lo
				s.try(late)
			}
		}
	}
}

func (s *search) expand(from *machine.Run) {
	for l := range s.proposals(from) {
		if s.isOver() {
			return
		}
		r := s.try(l)
		if r == nil {
			continue
		}
		r = s.repair(r)
		before := s.reached()
		if !s.absorb(r) {
			continue
		}
		if s.reached() > before || before == 0 {
			s.expand(r)
		} else {
			s.waiting.Push(r)
		}
	}
}

// absorb reports whether a run has gone a way that no other has.
func (s *search) absorb(r *machine.Run) (isNew bool) {
	for pc, step := range r.Steps {
		seen := &s.seen[pc]
		isNew = isNew || step.Ran && !seen.Ran
		seen.Ran, seen.Skipped, seen.Shared = seen.Ran || step.Ran, seen.Skipped || step.Skipped, seen.Shared || step.Shared
		s.checked[pc] = s.checked[pc] || step.Ran && r.End != machine.Trapped
	}
	return isNew
}

// isAccess reports whether an operation is known to use shared memory.
func (s *search) isAccess(pc int) bool {
	op := &s.program.Ops[pc]
	return s.seen[pc].Shared || op.AccessesMemory() && op.Space == isa.Shared || op.Kind == program.AsyncCopy
}

// isGoal reports whether an operation is worth reaching, and has not been reached.
func (s *search) isGoal(pc int) bool {
	op := &s.program.Ops[pc]
	if op.Loop != 0 {
		// A race between one trip and the next needs two. The loop that an unrolled one leaves over often gets fewer.
		return s.seen[pc].Ran != s.seen[pc].Skipped && s.seen[pc].Ran == op.LeavesIfTaken && (op.LoopStores || op.LoopWaits)
	}
	mayBeShared := op.AccessesMemory() && op.Space == isa.Generic && s.program.Traits.Has(program.UsesShared)
	return !s.seen[pc].Ran && (s.isAccess(pc) || mayBeShared || op.Kind.MayWait())
}

// reached returns how many accesses to shared memory have been reached.
func (s *search) reached() (count int) {
	for pc := range s.seen {
		if s.isAccess(pc) && s.seen[pc].Ran {
			count++
		}
	}
	return count
}

func (s *search) hasFinished() bool {
	return slices.ContainsFunc(s.runs, func(r *machine.Run) bool { return r.End == machine.Finished })
}

// hasReachedHalf does not count the runs that trap, since their faults are dropped.
func (s *search) hasReachedHalf() bool {
	checked, all := 0, 0
	for pc := range s.seen {
		if s.isAccess(pc) {
			all++
			if s.checked[pc] {
				checked++
			}
		}
	}
	return 2*checked >= all && slices.Contains(s.checked, true)
}
