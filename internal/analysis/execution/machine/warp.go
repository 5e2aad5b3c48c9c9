package machine

import (
	"math"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

const maxWarps = 32

type warp struct {
	index     int
	started   bool
	alive     alu.Mask
	groups    []group
	registers []register
	private   []register // a word of local memory in each
	yields    bool       // it lets the other warps have a turn before it goes on

	decided       []decision
	control       Control // of the decisions in force, and of the guard of the operation that is running
	parted        Origins // of the branches at which its lanes have parted since they were last together
	lastGuess     Origins // of the last branch that rested on a guess
	trips         []trips // by Op.Loop
	lastStrong    int32   // its last atomic access to shared memory
	lastStore     record  // its last plain store to shared memory
	watched       int     // how often it has come to the guard of Options.Watch
	lastWait      int32   // the last barrier that it was at
	failedAt      []int32 // the tests of mbarriers that have failed since the last that passed
	polled, polls uint64  // see countPoll
	knowledge
	queues [program.Queues]queue
}

// thread returns the number of a lane's thread in the block.
func (w *warp) thread(lane int) int { return w.index*alu.Lanes + lane }

// A group is the lanes of a warp that are at the same operation.
type group struct {
	pc        int32
	lanes     alu.Mask
	state     state
	timedOut  bool // its wait on an mbarrier is to fail
	hasLagged bool
}

type state uint8

const (
	ready state = iota
	awaitsLanes
	reachedBarrier // but the rest of its warp has not
	awaitsBarrier
	awaitsMbarrier
	spins // until its warp's next turn
	lags  // see Launch.Late
)

// runWarp runs a warp until it has to wait, and reports whether it did anything.
func (m *Machine) runWarp(w *warp) (ran bool) {
	if !w.started {
		m.start(w)
	}
	w.yields = false
	for i := range w.groups {
		if w.groups[i].state == spins {
			w.groups[i].state = ready
		}
	}
	for m.run.End == running && !w.yields {
		g, limit := w.takeNext()
		if g.lanes == 0 {
			if m.settle(w) {
				continue
			}
			break
		}
		m.runGroup(w, g, limit)
		ran = true
	}
	return ran
}

// takeNext removes and returns the lanes that are ready at the lowest address, and the address of the next that are.
func (w *warp) takeNext() (next group, limit int32) {
	next.pc, limit = math.MaxInt32, math.MaxInt32
	for _, g := range w.groups {
		if g.state == ready {
			next.pc = min(next.pc, g.pc)
		}
	}
	kept := w.groups[:0]
	for _, g := range w.groups {
		if g.pc == next.pc && (g.state == ready || g.state == awaitsLanes) {
			next.lanes |= g.lanes
			next.timedOut, next.hasLagged = next.timedOut || g.timedOut, next.hasLagged || g.hasLagged
			continue
		}
		kept = append(kept, g)
		if g.state == ready {
			limit = min(limit, g.pc)
		}
	}
	w.groups = kept
	return next, limit
}

func (w *warp) park(pc int32, lanes alu.Mask, s state) {
	if lanes != 0 {
		w.groups = append(w.groups, group{pc: pc, lanes: lanes, state: s})
	}
}

// runGroup runs some lanes until they part or wait, or reach an address where others are ready.
func (m *Machine) runGroup(w *warp, g group, limit int32) {
	run, ops := m.run, m.program.Ops
	decided := w.decidedAt(g.pc)
	if g.lanes == w.alive {
		w.parted = 0
	}
	for g.pc < limit && run.End == running && !w.yields {
		if len(run.Faults) > m.faultsSeen {
			m.checkStop()
			continue
		}
		op, step := &ops[g.pc], &run.Steps[g.pc]
		if run.Cost++; run.Cost > m.options.Budget || run.ticks == m.lastTick {
			m.cutAtBudget()
			break
		}
		run.ticks++
		if len(w.decided) > 0 && g.pc >= w.decided[len(w.decided)-1].join {
			decided = w.decidedAt(g.pc)
		}
		lanes, guardOrigins := g.lanes, Origins(0)
		if op.Guard.Kind == program.Register {
			lanes, guardOrigins = m.guard(w, op, lanes)
			step.Guard |= guardOrigins
			step.Skipped = step.Skipped || lanes != g.lanes
			if op.Place.Lo == m.options.Watch && m.options.Watch != 0 {
				m.watch(w, lanes, g.lanes)
			}
		}
		step.Ran = step.Ran || lanes != 0
		w.control = decided.with(guardOrigins)

		switch {
		case op.Kind == program.Branch || op.Kind == program.Exit:
			if m.options.ListVictims {
				run.PathDigest += alu.Hash(uint64(g.pc), uint64(lanes))
			}
			if guardOrigins.Has(Unknown) {
				m.decide(w, op, guardOrigins, lanes, g.lanes)
				decided = w.decidedAt(g.pc)
			}
			if lanes == 0 {
				break
			}
			if op.Kind == program.Exit || lanes != g.lanes || w.mayPoll(op, g.pc) {
				m.part(w, g, lanes)
				return
			}
			g.pc = op.Target
			continue
		case lanes == 0:
		case op.Kind <= program.Compare:
			m.compute(w, op, lanes)
		case op.Kind.MayWait():
			w.park(g.pc+1, g.lanes&^lanes, ready)
			g.lanes = lanes
			m.runWaiting(w, op, g)
			return
		default:
			m.runAtOnce(w, g.pc, lanes)
		}
		g.pc++
	}
	w.park(g.pc, g.lanes, ready)
}

// cutAtBudget blames all that any branch has rested on. The loop that is too long may end on a flag that others set.
func (m *Machine) cutAtBudget() {
	m.run.End = Cut
	if m.isLastRound {
		return
	}
	m.run.HasHeavyLoop = true
	for pc := range m.run.Steps {
		if m.program.Ops[pc].Kind == program.Branch {
			m.run.Blame |= m.run.Steps[pc].Guard
		}
	}
}
