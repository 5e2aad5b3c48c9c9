package machine

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
	"github.com/ptxlint/ptxlint/internal/ptx/launch"
)

// A Launch is all that a run takes from outside the kernel.
type Launch struct {
	Block         launch.Block
	DynamicShared int64  // in bytes, or UnknownSize
	Cluster       int    // how many blocks a cluster is declared to have, or 0
	Index         uint64 // of the block in the grid, on each axis
	Data          Pattern
	// Late is the offset in the source of a test of an mbarrier that is put off until no other thread can run, or 0.
	Late uint32
	// Patient lets the loops that have no barrier go round as often as they like.
	Patient bool
	values  map[Input]uint64 // where they are not the defaults
}

// UnknownSize is the size of dynamic shared memory that has no end.
const UnknownSize = -1

// An Input is a number that a run has to guess: the offset of a parameter or of a field in one, or one of these.
type Input int64

// The inputs that are no parameters. Those for y and z lie below GridSize.
const (
	DynamicSize Input = -1
	GridSize    Input = -2
)

// With returns the launch with another value for an input.
func (l Launch) With(g Guess, value uint64) Launch {
	return l.Changed([]Guess{g}, func(uint64) uint64 { return value })
}

// Changed returns the launch with the values of some inputs changed. A grid is never empty.
func (l Launch) Changed(guesses []Guess, change func(uint64) uint64) Launch {
	values := map[Input]uint64{}
	maps.Copy(values, l.values)
	for _, g := range guesses {
		value := change(g.Value)
		if g.Input <= GridSize {
			value = max(value, l.Index+1)
		}
		values[g.Input] = value
		if value == defaultOf(g.Input, g.Size) {
			delete(values, g.Input)
		}
	}
	l.values = values
	return l
}

// WithDefaults returns the launch with all inputs at their defaults.
func (l Launch) WithDefaults() Launch {
	l.values = nil
	return l
}

// HasDefaults reports whether all inputs are at their defaults.
func (l Launch) HasDefaults() bool { return len(l.values) == 0 }

// WithBlock returns the launch with another size of the block.
func (l Launch) WithBlock(block launch.Block) Launch {
	l.Block = block
	return l
}

// Equal reports whether two launches are the same.
func (l Launch) Equal(other Launch) bool {
	sameSchedule := l.Late == other.Late && l.Patient == other.Patient
	sameInputs := l.Data == other.Data && maps.Equal(l.values, other.values)
	return l.Block == other.Block && l.Index == other.Index && sameSchedule && sameInputs
}

// RoundSize is the default of an input. It is a multiple of every likely tile, and as large as the largest block.
const RoundSize = 1024

func defaultOf(in Input, size int) uint64 {
	const smallGrid, ampleShared = 2, 32 << 10
	switch {
	case in == DynamicSize:
		return ampleShared
	case in <= GridSize:
		return smallGrid
	case size == 1:
		return 0
	}
	return RoundSize
}

// A Guess is an input that a run has read.
type Guess struct {
	Input    Input
	Origin   Origins
	Size     int
	Value    uint64
	Compared []uint64 // with these numbers
	IsChoice bool     // it was found equal to a constant, so it is more likely a mode than a size
	IsMask   bool     // it selects bits of the thread's index
}

// Default returns the value that the input has in the first launch.
func (g Guess) Default() uint64 { return defaultOf(g.Input, g.Size) }

// IsDefault reports whether the input has that value.
func (g Guess) IsDefault() bool { return g.Value == g.Default() }

// Origins is the set of what a value was computed from, beside constants and the size of the block.
type Origins uint64

// The origins. Each higher bit stands for some of a run's Guesses.
const (
	FromThread Origins = 1 << iota // the thread's index
	FromBlock                      // the block's index
	Loaded                         // something unknown that is the same for all threads
	Data                           // something unknown that differs between threads
	Uncomputed                     // a token for a number that no input bears on, such as pow(2, i); it comes with Loaded or Data
	opaque                         // something that the program does not compute, so equal values mean nothing
	stale                          // shared memory that no thread has written yet

	firstGuess = iota
	guessBits  = 64 - firstGuess
	// Guesses has the bits of all guessed inputs.
	Guesses Origins = (1<<guessBits - 1) << firstGuess
	// Unknown has the origins that make a value one of many that it could have had.
	Unknown = Guesses | Loaded | Data
)

// Has reports whether any of some origins is in the set.
func (o Origins) Has(some Origins) bool { return o&some != 0 }

// originOf returns the origin for an index into Run.Guesses.
func originOf(i int) Origins { return 1 << (firstGuess + i%guessBits) }

// unknown returns the origins of something unknown that depends on a value of these origins.
func (o Origins) unknown() Origins {
	if o.Has(FromThread | Data) {
		return o&opaque | Data
	}
	return Loaded
}

// ofFloats returns the origins of a result of floating-point operands with these. One that is exact and the same in all
// threads is as good as an integer.
func (o Origins) ofFloats(isExact bool) Origins {
	switch {
	case o.Has(Unknown):
	case !isExact:
		o |= Uncomputed
	case !o.Has(FromThread):
		return o
	}
	return o.unknown() | o&(Guesses|Uncomputed)
}

// pointerSpacing is the address that the first pointer among the parameters has, and the distance to the next.
const pointerSpacing = 1 << 32

// input returns the value of an input.
func (m *Machine) input(in Input, size int) (uint64, Origins) {
	if i, isPointer := slices.BinarySearch(m.program.Pointers, int64(in)); isPointer && size == 8 {
		return uint64(i+1) * pointerSpacing, 0
	}
	i, known := m.guessIndex[in]
	if !known {
		value, isSet := m.run.Launch.values[in]
		if !isSet {
			value = defaultOf(in, size)
		}
		i = len(m.run.Guesses)
		m.guessIndex[in] = i
		m.run.Guesses = append(m.run.Guesses, Guess{Input: in, Origin: originOf(i), Size: size, Value: value})
	}
	return m.run.Guesses[i].Value, originOf(i)
}

// noteComparison remembers what an input is compared with, since a value near that takes the other way.
func (m *Machine) noteComparison(op *program.Op, a, b *register, lane int) {
	const maxCompared = 6
	guessed := a.origins & Guesses
	if guessed&(guessed-1) != 0 || guessed == 0 || b.origins.Has(Unknown) {
		return
	}
	g := &m.run.Guesses[bits.TrailingZeros64(uint64(guessed))-firstGuess]
	other := alu.Low(b.At(lane), 8*min(g.Size, 8))
	if uint32(a.At(lane)) == uint32(g.Value) && len(g.Compared) < maxCompared && !slices.Contains(g.Compared, other) {
		g.Compared = append(g.Compared, other)
		g.IsChoice = g.IsChoice || other == g.Value && b.origins == 0 && alu.IsEquality(op.Spelling)
	}
}

// noteMask remembers that an input, as it is, masks something made from the thread's index.
func (m *Machine) noteMask(mask, index *register) {
	guessed := mask.origins
	if !guessed.Has(Guesses) || guessed&(guessed-1) != 0 || !index.origins.Has(FromThread) {
		return
	}
	g := &m.run.Guesses[bits.TrailingZeros64(uint64(guessed))-firstGuess]
	g.IsMask = g.IsMask || uint32(mask.At(0)) == uint32(g.Value)
}

// A Pattern is a guess at the content of global memory.
type Pattern uint8

// The patterns. Rising numbers are sorted and distinct, which is what most kernels ask of offsets and indices.
const (
	Rising    Pattern = iota
	Scattered         // small numbers, of which a quarter are 0
	RisingFast
	Zeros
	Ones
	Patterns // how many there are
)

// at returns the element of some size at an address. What a run stores there is forgotten.
func (p Pattern) at(address uint64, size int) uint64 {
	index, array := uint64(uint32(address))>>bits.TrailingZeros(uint(size)), address>>32%61
	switch p {
	case Rising:
		return 3*index + array + 1
	case RisingFast:
		return 64 * (index + array + 1)
	case Ones:
		return 1
	case Scattered:
		return max(alu.Hash(address, 0)%24, 5) - 5
	}
	return 0
}

// Coordinates returns the index in x, y and z of the thread with a number.
func (l Launch) Coordinates(thread int) [3]int {
	x, y := uint32(l.Block[0]), uint32(l.Block[1])
	row := uint32(thread) / x
	return [3]int{thread - int(row*x), int(row % y), int(row / y)}
}
