package execution

import (
	"iter"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

// proposals yields changes to a run's launch that may reach more.
func (s *search) proposals(r *machine.Run) iter.Seq[machine.Launch] {
	return func(yield func(machine.Launch) bool) {
		// Whether a pipeline drains shows only at its end.
		isDone := func() bool {
			return s.goalsIn(0, len(s.seen)) == 0 && s.hasReachedHalf() && (s.scale() == 1 || s.hasFinished())
		}
		while := func(l machine.Launch) bool { return !isDone() && yield(l) }
		switch r.End {
		case machine.Cut, machine.Faulted:
			if !smaller(r, r.Blame, while) {
				return
			}
		case machine.Trapped, machine.Diverged:
			if !s.different(r, r.Blame, while) || r.End == machine.Trapped && !s.otherBlocks(r, while) {
				return
			}
		}
		for _, pc := range s.frontier(r) {
			isOpen := func() bool { return s.goalsBehind(r, pc) > 0 }
			stopped := false
			s.different(r, r.Steps[pc].Guard, func(l machine.Launch) bool {
				stopped = isOpen() && !yield(l)
				return !stopped && isOpen()
			})
			if stopped {
				return
			}
		}
	}
}

// frontier returns the guards that went only one way in a run and keep it from some goal, those with most goals first.
func (s *search) frontier(r *machine.Run) []int {
	before := make([]int32, len(s.seen)+1)
	for pc := range s.seen {
		before[pc+1] = before[pc]
		if s.isGoal(pc) {
			before[pc+1]++
		}
	}
	goals := func(pc int) int {
		lo, hi := s.hiddenBy(r, pc)
		return int(before[hi] - before[lo])
	}
	var guards []int
	for pc, step := range r.Steps {
		if step.Ran != step.Skipped && step.Guard != 0 && goals(pc) > 0 {
			guards = append(guards, pc)
		}
	}
	slices.SortStableFunc(guards, func(a, b int) int { return goals(b) - goals(a) })
	return guards
}

// hiddenBy returns the operations that lie on the side of a guard that a run has not taken.
func (s *search) hiddenBy(r *machine.Run, pc int) (lo, hi int) {
	op := &s.program.Ops[pc]
	taken := r.Steps[pc].Ran
	if op.Kind != program.Branch && op.Kind != program.Exit || s.isGoal(pc) {
		return pc, pc + 1
	}
	lo, hi = int(op.Target), int(op.Join)
	if op.Kind == program.Exit {
		lo, hi = len(s.seen), len(s.seen)
	}
	if taken {
		lo = pc + 1
	}
	// What the run has reached lies on its own side, or beyond the point where the two meet.
	for lo < hi && s.jumpsForward(lo) {
		lo = int(s.program.Ops[lo].Target)
	}
	end := lo
	for end < hi && !r.Steps[end].Ran && !r.Steps[end].Skipped {
		end++
	}
	return lo, end
}

// jumpsForward reports whether an operation is a branch forward with no guard.
func (s *search) jumpsForward(pc int) bool {
	op := &s.program.Ops[pc]
	return op.Kind == program.Branch && op.Guard.Kind != program.Register && int(op.Target) > pc
}

func (s *search) goalsBehind(r *machine.Run, pc int) int { return s.goalsIn(s.hiddenBy(r, pc)) }

func (s *search) goalsIn(lo, hi int) (count int) {
	for pc := lo; pc < hi; pc++ {
		if s.isGoal(pc) {
			count++
		}
	}
	return count
}
