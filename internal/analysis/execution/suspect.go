package execution

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

// A suspect is a fault in one of the runs of a search.
type suspect struct {
	*machine.Fault
	run *machine.Run
}

func (s suspect) addressOrigins() machine.Origins { return s.At.Address | s.Other.Address }

func (s suspect) origins() machine.Origins { return s.At.Origins() | s.Other.Origins() }

// isCertain reports whether a fault would be at the same address with other inputs, and needs no particular data.
func (s suspect) isCertain() bool {
	return !s.addressOrigins().Has(machine.Unknown) && !s.origins().Has(machine.Data)
}

// isLike reports whether another run's fault is the same as this one.
func (s suspect) isLike(other *machine.Fault) bool {
	if other.Kind != s.Kind {
		return false
	}
	sameOps := s.At.Op == other.At.Op && s.Other.Op == other.Other.Op || s.At.Op == other.Other.Op && s.Other.Op == other.At.Op
	return sameOps || s.Kind == machine.Hang
}

// isSameOverrun reports whether a fault has the same thread overrun to the same place, with whatever instruction. A short
// loop runs another copy of its body than a long one, if it is unrolled.
func (s suspect) isSameOverrun(other *machine.Fault) bool {
	isSameAccess := s.At.Thread == other.At.Thread && s.At.Use == other.At.Use && s.At.Address == other.At.Address
	return s.Kind == machine.Overrun && other.Kind == s.Kind && isSameAccess && s.Region == other.Region && s.Offset == other.Offset
}

// contends reports whether another fault has threads write the place of a race with one of its two instructions.
func (s suspect) contends(other *machine.Fault) bool {
	isOwn := other.At.Op == s.At.Op || other.At.Op == s.Other.Op
	return other.MayOverlap && isOwn && other.Region == s.Region && other.Offset == s.Offset
}

// isAdmissible reports whether a fault could be blamed on the kernel, if other launches show it too.
func (s *search) isAdmissible(f suspect) bool {
	if symptoms(f.run) == broken && !f.Kind.Breaks() || s.replaced[f.run] && !s.blocks.isDeclared(f.run.Launch.Block) {
		return false
	}
	if f.run.End == machine.Trapped {
		return false
	}
	// A kernel that never asks which thread it is may be meant for just one.
	if !s.blocks.isCertain() && !s.program.Traits.Has(program.KnowsThread) && f.Kind == machine.Race {
		return false
	}
	isDeclared := s.blocks.isDeclared(f.run.Launch.Block)
	isCertain := f.isCertain()

	switch f.Kind {
	case machine.Race:
		return s.isAdmissibleRace(f, s.program)
	case machine.Unwritten:
		return isCertain && !f.run.InCluster && (isDeclared || s.seemsUnfilled(f.Region)) && !s.mayBeWritten(f.run)
	case machine.Overrun:
		// Further off, it is not known which variable was meant.
		return isDeclared && isCertain && max(f.Offset, -f.Offset) <= program.MaxShared
	case machine.Misaligned:
		// A variable with less alignment may lie so that one remainder is made up for, but not two.
		return isCertain && (f.Offset%f.Region.Variable.Align != 0 || f.Mask&(f.Mask-1) != 0)
	case machine.Hang:
		return isCertain && !f.run.InCluster
	case machine.AbsentLane, machine.OutsideMask:
		return isCertain && !s.program.InLockstep()
	}
	return isCertain
}

func (s *search) isAdmissibleRace(f suspect, p *program.Program) bool {
	// Stores also overlap when an input is larger than the kernel's arrays allow.
	mayBeTooLarge := (f.addressOrigins() | f.At.Control.Sizes | f.Other.Control.Sizes).Has(machine.Unknown)

	if f.Overlaps && mayBeTooLarge || f.At.Use == f.Other.Use && !f.run.Launch.HasDefaults() {
		return false
	}
	if isAfterEffect(f) {
		return false
	}
	// Unlike data, such a number has one true value, and that may keep the threads apart.
	if (f.addressOrigins() | f.At.Control.Origins&f.Other.Control.Origins).Has(machine.Uncomputed) {
		return false
	}
	return mustCollide(f) || !isUpToData(f) && !isFlag(f, p) && !isFirstGuess(f, p) && s.launchFits(f.run, f.Fault)
}

// isAfterEffect reports whether a race is between warps that an earlier race may have put out of step, so that each
// came from another barrier for the block.
func isAfterEffect(race suspect) bool {
	steps, faults := race.run.Steps, race.run.Faults
	if race.At.After == race.Other.After || !steps[race.At.After].Incomplete || !steps[race.Other.After].Incomplete {
		return false
	}
	return slices.ContainsFunc(faults[:max(slices.Index(faults, race.Fault), 0)], func(earlier *machine.Fault) bool {
		return earlier.Kind == machine.Race && !earlier.WithinWarp && earlier.At.After == earlier.Other.After
	})
}

// mustCollide reports whether more threads read and write back an element that data picks than there are elements, as
// in a histogram without atomics.
func mustCollide(race suspect) bool {
	at, other := race.At, race.Other
	threads := int64(min(race.run.Steps[at.Op].Threads, race.run.Steps[other.Op].Threads))
	isUpdate := at.Use != other.Use && at.Use != machine.Updates && other.Use != machine.Updates && at.After == other.After
	isFree := !(at.Control.Sizes | other.Control.Sizes).Has(machine.Data)
	elements := race.Region.Size / int64(at.Size)
	return isUpdate && isFree && (at.Address & other.Address).Has(machine.Data) && !race.WithinWarp && 0 < elements && elements < threads
}

// isFlag reports whether threads keep reading one volatile word that any of them may set, to end a search early.
func isFlag(race suspect, p *program.Program) bool {
	read, write := race.At, race.Other
	if read.Use != machine.Reads {
		read, write = write, read
	}
	return p.Ops[read.Op].Volatile && p.Ops[write.Op].Volatile && read.Use == machine.Reads && race.run.Steps[read.Op].Repeated &&
		!race.addressOrigins().Has(machine.FromThread) && write.Control.Has(machine.Data)
}

// isFirstGuess reports whether a read that races with atomics is there to start a loop on a compare-and-swap, which
// corrects it if it is stale. Compilers make such loops of atomics that the target lacks.
func isFirstGuess(race suspect, p *program.Program) bool {
	read, update := race.At, race.Other
	if read.Use != machine.Reads {
		read, update = update, read
	}
	if read.Use != machine.Reads || update.Use != machine.Updates {
		return false
	}
	later := p.Ops[read.Op+1:]
	next := slices.IndexFunc(later, func(op program.Op) bool {
		return op.Kind.MayWait() || op.AccessesMemory() && op.Space == p.Ops[read.Op].Space
	})
	return next >= 0 && later[next].Kind == program.Atomic && later[next].Spelling.Has(".cas")
}

// isUpToData reports whether data decides which threads meet in a race, so that real data may keep them apart.
func isUpToData(race suspect) bool {
	both := race.At.Origins() & race.Other.Origins()
	return both.Has(machine.Data) && (race.addressOrigins().Has(machine.Data) || race.At.Use == race.Other.Use)
}

// launchFits reports whether the run that has a race shows no sign of a wrong launch. Where all sizes of a block can be
// tried, stores that overlap are left to the vote.
func (s *search) launchFits(r *machine.Run, race *machine.Fault) bool {
	shapeIsOpen := !s.blocks.shapeIsKnown()
	return !slices.ContainsFunc(r.Faults, func(other *machine.Fault) bool {
		switch {
		case !isSymptom(other):
			return false
		case isGuessedOverrun(other):
			return true
		case other.Kind == machine.Race:
			overlap := suspect{Fault: other}
			restsOnData := other != race && overlap.origins().Has(machine.Data)
			return shapeIsOpen || restsOnData || overlap.addressOrigins().Has(machine.Guesses)
		}
		return shapeIsOpen
	})
}

// seemsUnfilled reports whether every store of the kernel has run, and none has gone to a region. With another block one
// may, if the thread's index picks the variable. The vote asks the code about that.
func (s *search) seemsUnfilled(region *program.Region) bool {
	for pc := range s.program.Ops {
		op := &s.program.Ops[pc]
		if op.Writes() && op.Space != isa.Param && op.Space != isa.Local && !s.seen[pc].Ran || op.Kind == program.Unmodelled {
			return false
		}
	}
	index := s.program.RegionAt(region.Base)
	return !slices.ContainsFunc(s.runs, func(r *machine.Run) bool { return r.MayHaveFilled(index) })
}

// needsBlock reports whether no launch that was tried is free of a fault, on which the verdict would rest on the block.
func (s *search) needsBlock() bool {
	if s.blocks.isDeclared(s.runs[0].Launch.Block) {
		return false
	}
	asked := map[pair]bool{}
	for _, r := range s.runs {
		for _, fault := range r.Faults {
			f, id := suspect{fault, r}, pairOf(s.program, fault)
			if asked[id] {
				continue
			}
			asked[id] = true
			isFree := func(other *machine.Run) bool { return !f.isIn(other) && acquits(other, f) }
			if s.restsOnBlock(f) && !slices.ContainsFunc(s.runs, isFree) {
				return true
			}
		}
	}
	return false
}

func (s *search) restsOnBlock(f suspect) bool {
	switch f.Kind {
	case machine.Race:
		return !s.blocks.shapeIsKnown() && !f.WithinWarp && f.At.Use != f.Other.Use && s.isAdmissible(f)
	case machine.Overrun:
		return f.isCertain()
	case machine.OutsideMask:
		return f.isCertain() && !s.program.InLockstep()
	case machine.Unwritten:
		return f.isCertain() && !f.run.InCluster && !s.mayBeWritten(f.run)
	}
	return false
}

// mayBeWritten reports whether other inputs could write what a run has left unwritten: by another address, or by a store
// that they lead to.
func (s *search) mayBeWritten(r *machine.Run) bool {
	isStore := func(pc int) bool {
		op := &s.program.Ops[pc]
		return op.Writes() && op.Kind != program.Atomic && (op.Space == isa.Shared || op.Space == isa.Generic)
	}
	for pc, step := range r.Steps {
		if isStore(pc) && (step.Address.Has(machine.Unknown) || s.seen[pc].Shared && !step.Ran) {
			return true
		}
		if step.Ran == step.Skipped || !step.Guard.Has(machine.Unknown) {
			continue
		}
		lo, hi := s.hiddenBy(r, pc)
		for hidden := lo; hidden < hi; hidden++ {
			if isStore(hidden) && !s.seen[hidden].Ran {
				return true
			}
		}
	}
	return false
}

func (s suspect) isIn(r *machine.Run) bool { return slices.ContainsFunc(r.Faults, s.isLike) }

func (s suspect) isAsGrave(other *machine.Fault) bool {
	return s.isLike(other) && (s.WithinWarp || !other.WithinWarp)
}

func (s suspect) isAsGraveIn(r *machine.Run) bool { return slices.ContainsFunc(r.Faults, s.isAsGrave) }

func (s suspect) isReachedIn(r *machine.Run) bool {
	if s.isBetweenTrips() && !r.Steps[s.At.Op].Repeated {
		return false
	}
	return r.Steps[s.At.Op].Ran && (s.Kind != machine.Race || r.Steps[s.Other.Op].Ran)
}

// isBetweenTrips reports whether a race is with an access of an earlier trip through a loop.
func (s suspect) isBetweenTrips() bool {
	return s.Kind == machine.Race && s.At.Op < s.Other.Op && s.run.Steps[s.At.Op].Repeated
}

// outran reports whether a suspect's run has got further than a voter that was cut short.
func (s suspect) outran(voter *machine.Run) bool {
	return voter.End == machine.Cut && (s.Kind == machine.Hang || voter.IsLopsided)
}
