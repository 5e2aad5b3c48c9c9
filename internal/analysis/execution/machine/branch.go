package machine

import (
	"math"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

// A decision is a branch on something unknown, which holds until the lanes meet again.
type decision struct {
	join int32
	Control
}

// trips counts the rounds of a loop, from the cost that the run had at the end of the first.
type trips struct{ count, since int }

// A cut is a time at which a warp was stopped at a loop.
type cut struct {
	tick    int
	isHeavy bool
}

// mayPoll reports whether a branch closes a loop that may be waiting for another thread to change shared memory.
func (w *warp) mayPoll(branch *program.Op, pc int32) bool {
	return branch.Target <= w.lastStrong && w.lastStrong < pc && w.lastStrong != 0
}

// part sends some lanes of a group where its branch leads, and the rest on.
func (m *Machine) part(w *warp, g group, taken alu.Mask) {
	op := &m.program.Ops[g.pc]
	w.park(g.pc+1, g.lanes&^taken, ready)
	w.parted |= w.control.Origins
	if op.Kind == program.Branch {
		// While some lanes get out, as in a loop on a compare-and-swap, the rest go on trying, and so catch up with them.
		if taken == g.lanes && w.mayPoll(op, g.pc) && m.program.Traits.Has(program.Polls|program.Fences) {
			w.park(op.Target, taken, spins)
		} else {
			w.park(op.Target, taken, ready)
		}
		return
	}
	m.changes++
	w.alive &^= taken
	for i := range w.groups {
		if w.groups[i].state == awaitsLanes {
			w.groups[i].state = ready
		}
	}
	if w.alive == 0 {
		m.releaseBarriers()
	}
}

// decide notes a branch on something unknown, and cuts the run if that is a loop which has shown what it does.
func (m *Machine) decide(w *warp, op *program.Op, origins Origins, taken, all alu.Mask) {
	w.lastGuess = origins
	join := op.Join
	if op.Kind == program.Exit {
		join = math.MaxInt32
	}
	// The latest join comes first.
	at, found := slices.BinarySearchFunc(w.decided, join, func(d decision, join int32) int { return int(join) - int(d.join) })
	if !found {
		w.decided = slices.Insert(w.decided, at, decision{join: join})
	}
	w.decided[at].Control = w.decided[at].with(origins)

	if op.Loop == 0 || m.run.Launch.Patient && !op.LoopWaits {
		return
	}
	if like, done := m.options.CutLike, len(m.run.cuts); like != nil {
		if done < len(like.cuts) && like.cuts[done].tick <= m.run.ticks {
			m.cut(w, origins, like.cuts[done].isHeavy)
		}
		return
	}
	t := &w.trips[op.Loop]
	allLeave := taken == all && op.LeavesIfTaken || taken == 0 && !op.LeavesIfTaken
	if allLeave || t.count == 0 {
		*t = trips{since: m.run.Cost}
	}
	if !allLeave {
		t.count++
	}
	// A warp that goes round alone has cost only its own share so far.
	cost := m.run.Cost - t.since
	if m.isLastRound {
		cost *= len(m.warps)
	} else if !m.warps[len(m.warps)-1].started {
		cost *= len(m.warps) - w.index
	}
	isHeavy := t.count > 1 && m.run.Cost-t.since > m.options.Budget/4
	if isHeavy || t.count > m.options.MaxTrips && cost > m.options.FreeSteps {
		m.cut(w, origins, isHeavy)
	}
}

// cut ends the run at a loop. If the warp may be in a race with those that follow it, because it has stored to shared
// memory since the last barrier or has found some unwritten, they get their turn first.
func (m *Machine) cut(w *warp, bound Origins, isHeavy bool) {
	m.run.cuts = append(m.run.cuts, cut{m.run.ticks, isHeavy})
	if !m.isLastRound {
		m.run.Blame, m.run.HasHeavyLoop = bound, isHeavy
		m.lastWarp = min(w.index+m.options.Followers, len(m.warps)-1)
		m.isLastRound = m.lastWarp > w.index && (!m.isSettled(w.lastStore) || len(m.unwritten) > 0)
	}
	w.yields = true
	if isHeavy || !m.isLastRound {
		m.end(Cut)
	}
}

// decidedAt drops the decisions that end before an address, and returns the origins of the rest.
func (w *warp) decidedAt(pc int32) (c Control) {
	for len(w.decided) > 0 && w.decided[len(w.decided)-1].join <= pc {
		w.decided = w.decided[:len(w.decided)-1]
	}
	for _, d := range w.decided {
		c.Origins, c.Sizes = c.Origins|d.Origins, c.Sizes|d.Sizes
	}
	return c
}

// An outcome says whether a guard has held in some thread, and whether it has failed in some.
type outcome struct{ held, failed bool }

func (m *Machine) watch(w *warp, held, all alu.Mask) {
	if w.watched == len(m.outcomes) {
		m.outcomes = append(m.outcomes, outcome{})
	}
	o := &m.outcomes[w.watched]
	o.held, o.failed = o.held || held != 0, o.failed || held != all
	m.run.HasParted = m.run.HasParted || o.held && o.failed
	w.watched++
}
