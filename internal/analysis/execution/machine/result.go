package machine

import (
	"math/bits"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

// A Run is what happened under one launch.
type Run struct {
	Launch  Launch
	End     End
	Cost    int       // in steps of about one operation of a warp
	Steps   []Step    // by operation
	Traffic []Traffic // by operation, with Options.Profile
	Guesses []Guess
	Faults  []*Fault // in the order in which they happened
	// Blame has the origins of what ended the run early: a loop's bound, the way to a trap, or a faulty address.
	Blame Origins
	// Digest is a hash of all that the block has stored for others to see, and SharedDigest one of the rest.
	Digest, SharedDigest uint64
	// HasParted says that threads have differed on the guard of Options.Watch when they came to it for the same time.
	HasParted bool
	// PathDigest sums up which lanes took which branches.
	PathDigest uint64
	// InCluster says that other blocks, which do not run, may arrive at this one's barriers and write its memory.
	InCluster bool
	// IsLopsided says that the run was cut before every warp had had a turn.
	IsLopsided bool
	// HasHeavyLoop says that it was cut at a loop of which a few trips take much of the budget.
	HasHeavyLoop bool

	ticks  int    // the operations that warps have run; unlike Cost, it does not depend on values
	cuts   []cut  // at loops
	filled uint64 // see MayHaveFilled; regions share its bits
}

// MayHaveFilled reports whether the region with an index was given a value, and not just read or updated.
func (r *Run) MayHaveFilled(region int) bool { return r.filled>>(region%64)&1 != 0 }

// An End says how a run ended.
type End uint8

// The ends.
const (
	running    End = iota
	Finished       // every thread has left the kernel
	Cut            // at a limit of steps, or of a loop's trips
	Trapped        // by a trap or a failed assertion
	Hung           // the last fault says where
	Faulted        // at the first fault that Options.StopAt picks
	Diverged       // lanes of one warp are at different barriers, which has no defined outcome
	Unmodelled     // at something that the machine cannot model
)

// A Step is what became of one operation.
type Step struct {
	Ran, Skipped   bool   // its guard held in some lane; it did not in some lane
	Shared         bool   // it used shared memory
	Repeated       bool   // some warp has used shared memory with it more than once
	Incomplete     bool   // it is a barrier for the block, and was passed or stuck at without all threads at it
	MayBeOvertaken bool   // it is a test of an mbarrier that may miss its phase
	Threads        uint16 // that have used shared memory with it; a warp counts as it was the first time
	warps          uint32
	low, high      uint32  // bound the addresses of its first and last lanes in shared memory
	Guard          Origins // of its guard
	Address        Origins // of its address in shared memory
}

// Warps returns how many warps have used shared memory with the operation.
func (s Step) Warps() int { return bits.OnesCount32(s.warps) }

// IsApartFrom reports whether two loads or stores have kept to different ranges of shared memory.
func (s Step) IsApartFrom(other Step) bool {
	return s.high != 0 && other.high != 0 && (s.high <= other.low || other.high <= s.low)
}

func (s *Step) cover(first, last uint32, size int) {
	if s.high == 0 {
		s.low = first
	}
	s.low, s.high = min(s.low, first, last), max(s.high, first+uint32(size), last+uint32(size))
}

// A FaultKind tells faults apart.
type FaultKind uint8

// The kinds of fault.
const (
	Race            FaultKind = iota // At and Other use the same bytes, and nothing orders them
	Unwritten                        // At reads bytes that nothing has written
	MissingFence                     // At reads through the async proxy what Other wrote through the generic one
	AbsentLane                       // At shuffles from the thread of Other, which takes no part
	Overrun                          // At lies outside its region
	Misaligned                       // the address of At is no multiple of its size
	GenericAsShared                  // At has a generic address where a shared one is wanted
	OutsideMask                      // the thread of At is not in its own mask
	Hang                             // At waits for ever
)

// Breaks reports whether a fault of this kind leaves little meaning to the rest of a run.
func (k FaultKind) Breaks() bool { return k >= Overrun }

// A Fault is one witness of something wrong. A run has one for each kind and pair of operations.
type Fault struct {
	Kind      FaultKind
	At, Other Access // in a race, At is the one that the author most likely meant to come second
	Region    *program.Region
	Offset    int64  // in the region
	Mask      uint32 // of lanes; for a misaligned access, a bit for each remainder that its offsets have had
	// WithinWarp says that a race is between lanes of one warp. The same operations may have another between warps.
	WithinWarp bool
	// Overlaps says that a race is between stores of one burst, which no barrier was meant to part.
	// MayOverlap is Overlaps for stores whose values are not computed, and so may be equal.
	Overlaps, MayOverlap bool
	Waits                []Wait // of a hang: the likeliest cause first
	// Victims are the values that the fault makes unpredictable. They are listed only with Options.ListVictims.
	Victims []Victim
}

// An Access is one thread's run of an operation.
type Access struct {
	Op      int
	Thread  int
	After   int // the operation at which its warp last waited for others
	Size    int // of one element
	Use     Use
	Pending bool    // it is asynchronous, and the other access does not know that it has ended
	Address Origins // of the address, or of the mask or the count
	Control Control
}

// Origins returns all that an access rests on.
func (a Access) Origins() Origins { return a.Address | a.Control.Origins }

// Control is what is unknown about the branches and the guard that let a thread get somewhere.
type Control struct {
	Origins
	// Sizes leaves out the tests of a thread's index in the grid. Those only trim the last block, whereas any other test
	// of an input may be what keeps the kernel within its arrays.
	Sizes Origins
}

func (c Control) with(condition Origins) Control {
	const gridIndex = FromThread | FromBlock
	c.Origins |= condition & Unknown
	if condition.Has(FromThread | Data) { // a test that all threads make alike keeps none apart
		c.Origins |= condition & Uncomputed
	}
	if condition&gridIndex != gridIndex {
		c.Sizes |= condition & Unknown
	}
	return c
}

// A Use is what an access does.
type Use uint8

// The uses.
const (
	Reads Use = iota
	Writes
	Updates // as an atomic does
)

// A Wait says what some threads of a hung block are waiting for.
type Wait struct {
	Op, Thread        int
	Barrier           int // the number of a named barrier
	Region            *program.Region
	Offset            int64 // of an mbarrier
	Initialized       bool
	Phase             int
	Arrived, Expected int    // threads, or the arrivals of an mbarrier
	Bytes             int64  // that an mbarrier still expects; negative if it got too many
	Absent            uint32 // lanes
	LastArrival       int    // an operation, or -1
}

// A Victim is some bytes of one thread's access.
type Victim struct {
	record      record
	offset, end int32 // in the region
	// other is what a race would have left there in another schedule, if hasOther is set.
	other    [widestCell]byte
	hasOther bool
	// inAllLanes is for a write that would be lost. So would those of the other lanes that store the same there.
	inAllLanes bool
	isStale    bool // no thread has written the bytes, so all that read them find the same
}

type faultKey struct {
	kind          FaultKind
	first, second int
	withinWarp    bool
}

// The bounds on what a run records.
const (
	maxFaults  = 256
	maxVictims = 1 << 12
)

// fault returns the record for a kind of fault, and reports whether that is new and has to be filled in.
// Past the limit it returns a record that is not kept.
func (m *Machine) fault(kind FaultKind, op, otherOp int) (f *Fault, isNew bool) {
	return m.faultOf(faultKey{kind: kind, first: op, second: otherOp})
}

func (m *Machine) faultOf(key faultKey) (f *Fault, isNew bool) {
	if m.lastFault != nil && key == m.lastKey {
		return m.lastFault, false
	}
	f = m.faults[key]
	if f == nil {
		f, isNew = &Fault{Kind: key.kind, WithinWarp: key.withinWarp}, true
		// The races within the first warp must leave room for those with the next.
		if len(m.faults)-m.warpRaces < maxFaults && (!key.withinWarp || m.warpRaces < maxFaults) {
			if key.withinWarp {
				m.warpRaces++
			}
			m.faults[key] = f
			m.run.Faults = append(m.run.Faults, f)
		}
	}
	m.lastKey, m.lastFault = key, f
	return f, isNew
}

func (m *Machine) addVictim(f *Fault, r record, offset, size int, other []byte) {
	if m.options.ListVictims && len(f.Victims) < maxVictims {
		v := Victim{record: r, offset: int32(offset), end: int32(offset + size), hasOther: other != nil, isStale: f.Kind == Unwritten}
		copy(v.other[:], other)
		f.Victims = append(f.Victims, v)
	}
}

// IsCertain reports whether it is known what a victim would hold in another schedule.
func (v Victim) IsCertain() bool { return v.hasOther }

// checkStop ends the run if a new fault is one that the options stop at.
func (m *Machine) checkStop() {
	for _, f := range m.run.Faults[m.faultsSeen:] {
		if m.options.StopAt != nil && m.run.End == running && m.options.StopAt(f) {
			m.run.End, m.run.Blame = Faulted, f.At.Origins()
		}
	}
	m.faultsSeen = len(m.run.Faults)
}
