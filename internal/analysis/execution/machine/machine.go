// Package machine runs one block of a kernel on the CPU, and records what goes wrong between its threads.
//
// A warp runs one operation for all its lanes at once. Lanes that part at a branch form groups, of which the one at the
// lowest address runs first, so they meet again (warp.go). A warp runs until it has to wait, and then the next does.
// One such schedule is enough, because races are found by what orders two accesses and not by when they happened: each
// thread has a vector clock (clock.go), and each cell of shared memory remembers its last accesses (shadow.go).
//
// Parameters and global memory are guessed, and each value carries the set of guesses that it rests on (launch.go).
// Nothing here judges a fault: package execution does, by comparing runs.
package machine

import (
	"math"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
	"github.com/ptxlint/ptxlint/internal/analysis/reuse"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

// Options say how far a run goes, and what it records.
type Options struct {
	Budget int // of steps; no more than MaxBudget
	// MaxTrips cuts the run when a loop with a guessed bound goes round more often, and has cost FreeSteps.
	MaxTrips, FreeSteps int
	// Followers is how many more warps get a turn when one is cut at a loop, if they may race with it.
	Followers int
	// StopAt, if it is set, says which faults end the run.
	StopAt      func(*Fault) bool
	ListVictims bool
	Profile     bool
	// Watch is the offset in the source of an instruction with a guard, or 0. See Run.HasParted.
	Watch uint32
	// Disturb has values that are replaced: by what they could have been, or else by zeros or noise.
	// If the run's digest changes, they matter.
	Disturb []Victim
	ToZeros bool
	// CutLike, if it is set, is a run that was cut, and this one is cut at the same places. Other values have other
	// costs, and two runs that end at different places cannot be compared.
	CutLike *Run
	// TrustsData lets a run go on, whatever rests on the data that has failed an assertion.
	TrustsData bool
}

// MaxBudget keeps the times of a run within a record.
const MaxBudget = 1 << 20

// A Machine runs programs, and keeps its memory from one run to the next. The zero Machine is ready.
type Machine struct {
	program *program.Program
	options Options
	run     *Run

	warps     []warp
	registers []register // of all warps
	regions   []region
	ordering
	assumptions
	barriers    [barrierCount]barrier
	mbarriers   []*mbarrier
	counters    map[uint64]uint64 // the words of global memory that atomics have changed
	changes     int               // counts what could end another thread's polling
	isLastRound bool              // see cut
	lastWarp    int               // to get a turn in that round
	lastTick    int               // at which the run is cut; see Options.CutLike

	outcomes   []outcome // of the guard that is watched, by how often a warp has come to it
	guessIndex map[Input]int
	faults     map[faultKey]*Fault
	faultsSeen int // how many faults StopAt has seen
	warpRaces  int // how many are races within a warp
	lastKey    faultKey
	lastFault  *Fault
	unwritten  []unwrittenRead
	raced      map[place]bool // see excuseUnwritten
	disturbed  map[record][]Victim

	// These hold the operands and results of the operation that is running.
	constants [16]register
	zero      register
	results   []register
}

// A register is one register of all lanes of a warp. Its origins are those of any lane.
type register struct {
	origins Origins
	alu.Vector
}

// Run runs a block.
func (m *Machine) Run(p *program.Program, launch Launch, options Options) *Run {
	m.reset(p, launch, options)
	m.schedule()
	m.run.IsLopsided = !m.warps[len(m.warps)-1].started
	if m.run.End == Finished {
		m.reportUnwritten()
	}
	if m.run.End == Cut && options.ListVictims {
		m.digestRegisters()
	}
	return m.run
}

// digestRegisters is for a run that was cut, whose results so far may be sums in registers. The latest victims are
// dropped, since their values would be found there whether they are used or not.
func (m *Machine) digestRegisters() {
	for i := range m.warps {
		w := &m.warps[i]
		if !w.started {
			continue
		}
		for k := range w.registers {
			for lane := range w.alive.All {
				m.run.SharedDigest = alu.Hash(m.run.SharedDigest, w.registers[k].At(lane))
			}
		}
	}
	for _, f := range m.run.Faults {
		f.Victims = slices.DeleteFunc(f.Victims, func(v Victim) bool { return v.record.time() > m.now()/2 })
	}
}

func (m *Machine) reset(p *program.Program, launch Launch, options Options) {
	options.Budget = min(options.Budget, MaxBudget)
	m.lastTick = math.MaxInt
	if options.CutLike != nil {
		options.Budget, m.lastTick = MaxBudget, options.CutLike.ticks
	}
	m.program, m.options = p, options
	m.run = &Run{Launch: launch, Steps: make([]Step, len(p.Ops))}
	m.guessIndex, m.faults, m.lastFault = map[Input]int{}, map[faultKey]*Fault{}, nil
	m.barriers, m.mbarriers, m.counters, m.unwritten = [barrierCount]barrier{}, m.mbarriers[:0], nil, m.unwritten[:0]
	m.faultsSeen, m.outcomes, m.assumptions = 0, m.outcomes[:0], assumptions{}
	m.isLastRound, m.warpRaces = false, 0
	clear(m.results) // what idle lanes hold there bears on the cost of a run
	if options.Profile {
		m.run.Traffic = make([]Traffic, len(p.Ops))
	}
	m.raced = map[place]bool{}
	m.ordering.reset()
	m.resetRegions()
	m.resetWarps()
	m.disturbed = nil
	if len(options.Disturb) > 0 {
		m.disturbed = map[record][]Victim{}
		for _, v := range options.Disturb {
			first, last := v.record, v.record
			if v.inAllLanes {
				first, last = v.record&^laneBits, v.record|laneBits
			}
			for r := first; r <= last; r++ {
				m.disturbed[r] = append(m.disturbed[r], v)
			}
		}
	}
}

func (m *Machine) resetWarps() {
	p, threads := m.program, m.run.Launch.Block.Threads()
	count := (threads + alu.Lanes - 1) / alu.Lanes
	perWarp := p.Registers + (p.Private+wordSize-1)/wordSize
	if len(m.registers) < count*perWarp {
		m.registers = make([]register, count*perWarp)
	}
	if m.warps == nil {
		m.warps = make([]warp, maxWarps)
	}
	m.warps = m.warps[:count]
	for i := range m.warps {
		w := &m.warps[i]
		own := m.registers[i*perWarp:][:perWarp]
		lanes := alu.AllLanes >> max((i+1)*alu.Lanes-threads, 0)
		*w = warp{
			index: i, alive: lanes, registers: own[:p.Registers], private: own[p.Registers:],
			groups: append(w.groups[:0], group{lanes: lanes}), decided: w.decided[:0], trips: reuse.Zeroed(w.trips, p.Loops+1),
		}
	}
}

// start clears a warp's registers. It is put off until the warp runs, since many runs end before all have.
func (m *Machine) start(w *warp) {
	w.started = true
	for _, file := range [][]register{w.registers, w.private} {
		for i := range file {
			file[i].origins = 0
			file[i].Fill(0)
		}
		m.run.Cost += len(file) / 8
	}
}

func (m *Machine) schedule() {
	// A wait on an mbarrier may time out, and code can act on that. It is a hang when that has changed nothing this often.
	const patience = 32
	fruitless, changes := 0, m.changes
	for m.run.End == running {
		if m.runRound() || m.deliverTensor() || m.endLag() {
			continue
		}
		if m.changes != changes {
			fruitless, changes = 0, m.changes
		}
		fruitless++
		if fruitless > patience || !m.timeOut() {
			m.finish()
		}
	}
}

// runRound gives each warp a turn, and reports whether any could use it.
func (m *Machine) runRound() (ran bool) {
	for i := range m.warps {
		if m.run.End == running && m.runWarp(&m.warps[i]) {
			ran = true
		}
		if m.isLastRound && i == m.lastWarp {
			m.end(Cut)
		}
	}
	return ran
}

// read returns the value of an operand. A constant is valid until the next read with the same place.
func (m *Machine) read(w *warp, o *program.Operand, place int) *register {
	if o.Kind == program.Register {
		return &w.registers[o.Register]
	}
	r := &m.constants[place%len(m.constants)]
	r.Fill(o.Value)
	r.origins = 0
	if o.Kind == program.Opaque {
		r.origins = opaque | Data
	}
	return r
}

// scalar returns the value of an operand in one lane, without the bits above its register.
func (m *Machine) scalar(w *warp, o *program.Operand, lane int) (uint64, Origins) {
	r := m.read(w, o, 3)
	return alu.Low(r.At(lane), int(o.Bits)), r.origins
}

// write gives some lanes a result of an operation.
func (w *warp) write(op *program.Op, result int, lanes alu.Mask, value *register) {
	if result >= len(op.Out) || op.Out[result] == program.Discard {
		return
	}
	to := &w.registers[op.Out[result]]
	if lanes == w.alive || op.Fresh>>result&1 != 0 {
		to.Set(&value.Vector)
		to.origins = value.origins | w.choice(op)
		return
	}
	to.Merge(&value.Vector, lanes)
	to.origins |= value.origins | w.choice(op) | FromThread
}

// choice returns the origin that a result has from being written under a branch on data.
func (w *warp) choice(op *program.Op) Origins {
	if op.IsMerged || op.Kind == program.Store && op.Space != isa.Param {
		return w.control.Origins & Data
	}
	return 0
}

// scratch returns registers to gather results in.
func (m *Machine) scratch(count int) []register {
	if len(m.results) < count {
		m.results = make([]register, count)
	}
	return m.results[:count]
}

// writeAll gives some lanes the same result.
func (m *Machine) writeAll(w *warp, op *program.Op, result int, lanes alu.Mask, value uint64, origins Origins) {
	r := &m.constants[3]
	r.Fill(value)
	r.origins = origins
	w.write(op, result, lanes, r)
}

func (m *Machine) end(how End) {
	if m.run.End == running {
		m.run.End = how
	}
}
