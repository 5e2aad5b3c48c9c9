package execution

import (
	"math/bits"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
)

// This file makes launches from that of a run. Each function stops, and returns false, when yield does.

// guessesIn returns the inputs of a run that are among some origins.
func guessesIn(r *machine.Run, origins machine.Origins) (guesses []machine.Guess) {
	for _, g := range r.Guesses {
		if origins.Has(g.Origin) {
			guesses = append(guesses, g)
		}
	}
	return guesses
}

func dividedBy(n uint64) func(uint64) uint64 {
	return func(value uint64) uint64 { return max(value/n, min(value, 1)) }
}

func setTo(n uint64) func(uint64) uint64 { return func(uint64) uint64 { return n } }

// smaller yields launches in which a loop with a bound of some origins is shorter, or an index lower.
func smaller(r *machine.Run, origins machine.Origins, yield func(machine.Launch) bool) bool {
	guesses := slices.DeleteFunc(guessesIn(r, origins), isGridSize)
	factors := []uint64{16, 64, 4, machine.RoundSize}
	if r.HasHeavyLoop {
		factors = []uint64{256, 16, machine.RoundSize}
	}
	for _, factor := range factors {
		if len(guesses) > 0 && !yield(r.Launch.Changed(guesses, dividedBy(factor))) {
			return false
		}
	}
	// The bound may be a difference or a quotient, or the step may be an input too.
	for _, factor := range []uint64{32, machine.RoundSize} {
		for i := range guesses {
			if len(guesses) > 1 && !yield(r.Launch.Changed(guesses[i:i+1], dividedBy(factor))) {
				return false
			}
		}
	}
	return otherData(r, origins, yield)
}

func isGridSize(g machine.Guess) bool { return g.Input <= machine.GridSize }

func otherData(r *machine.Run, origins machine.Origins, yield func(machine.Launch) bool) bool {
	for pattern := range machine.Patterns {
		l := r.Launch
		l.Data = pattern
		if origins.Has(machine.Loaded|machine.Data) && pattern != r.Launch.Data && !yield(l) {
			return false
		}
	}
	return true
}

// variedData is otherData without the patterns in which all values are equal, under which no write changes anything.
func variedData(r *machine.Run, origins machine.Origins, yield func(machine.Launch) bool) bool {
	return otherData(r, origins, func(l machine.Launch) bool { return l.Data == machine.Zeros || l.Data == machine.Ones || yield(l) })
}

func (s *search) otherBlocks(r *machine.Run, yield func(machine.Launch) bool) bool {
	for _, block := range s.blocks.candidates {
		if !yield(r.Launch.WithBlock(block)) {
			return false
		}
	}
	return true
}

// different yields launches in which a condition of some origins may go the other way.
func (s *search) different(r *machine.Run, origins machine.Origins, yield func(machine.Launch) bool) bool {
	guesses := guessesIn(r, origins)
	for _, g := range guesses {
		if g.Value != machine.RoundSize && g.Value != 0 && !yield(r.Launch.With(g, 3*g.Value)) {
			return false
		}
		for _, value := range g.Compared {
			if !yield(r.Launch.With(g, value)) || !yield(r.Launch.With(g, value+1)) {
				return false
			}
		}
	}
	const notRound = machine.RoundSize/16 + 3
	for _, value := range []uint64{0, 1, 32, 16 * machine.RoundSize, notRound} {
		for _, g := range guesses {
			if value != g.Value && !yield(r.Launch.With(g, value)) {
				return false
			}
		}
		if len(guesses) > 1 && !yield(r.Launch.Changed(guesses, setTo(value))) {
			return false
		}
	}
	if origins.Has(machine.FromBlock) {
		l := r.Launch
		l.Index ^= 1
		if !yield(l) {
			return false
		}
	}
	if !otherData(r, origins, yield) {
		return false
	}
	for _, block := range s.blocks.candidates {
		isLarger := block.Threads() > r.Launch.Block.Threads() || !s.blocks.isFlat
		if origins == machine.FromThread && isLarger && !s.blocks.isDeclared(r.Launch.Block) && !yield(r.Launch.WithBlock(block)) {
			return false
		}
	}
	return true
}

// largerInputs yields launches with sizes that are multiples of any tile, and no smaller than the block.
func largerInputs(f suspect, yield func(machine.Launch) bool) bool {
	r := f.run
	roundUp := func(value uint64) uint64 {
		return (value + machine.RoundSize - 1) / machine.RoundSize * machine.RoundSize
	}
	isNoSize := func(g machine.Guess) bool { return g.Input < 0 || g.Size == 1 }
	related := slices.DeleteFunc(guessesIn(r, f.origins()), isNoSize)
	sizes := slices.DeleteFunc(slices.Clone(r.Guesses), func(g machine.Guess) bool { return isNoSize(g) || g.Value < 2 })
	if !yield(r.Launch.Changed(sizes, roundUp)) || !yield(r.Launch.Changed(related, roundUp)) {
		return false
	}
	for i := range related {
		if !yield(r.Launch.Changed(related[i:i+1], roundUp)) {
			return false
		}
	}
	return yield(r.Launch.Changed(related, setTo(8*machine.RoundSize)))
}

// withoutOddSizes returns the launch of a run with each size that is no multiple of 16 rounded up to a power of two.
// Many a kernel is launched only with such sizes.
func withoutOddSizes(r *machine.Run) machine.Launch {
	const tile, few = 16, 4
	odd := slices.DeleteFunc(slices.Clone(r.Guesses), func(g machine.Guess) bool { return g.Value <= few || g.Value%tile == 0 || g.IsChoice })
	return r.Launch.Changed(odd, func(value uint64) uint64 { return 1 << bits.Len64(value-1) })
}

// lowMasks yields a launch in which each input that masks the thread's index is one less than a power of two. Hosts pass
// width-1 for a remainder, and the width itself would give every thread the same place.
func lowMasks(f suspect, yield func(machine.Launch) bool) bool {
	masks := slices.DeleteFunc(guessesIn(f.run, f.origins()), func(g machine.Guess) bool { return !g.IsMask || g.Value&(g.Value+1) == 0 })
	return len(masks) == 0 || yield(f.run.Launch.Changed(masks, func(value uint64) uint64 { return 1<<bits.Len64(value-1) - 1 }))
}

// otherLayouts yields launches with other values for the inputs that an address rests on.
func otherLayouts(f suspect, yield func(machine.Launch) bool) bool {
	values := []uint64{0, 1, 4, alu.Lanes, 256, 8 * machine.RoundSize}
	return eachSetTo(f.run, guessesIn(f.run, f.addressOrigins()), values, yield)
}

// smallSizes yields launches with sizes that fit a warp or the block. Those would end a loop before a race between its
// trips, so they are for other races.
func smallSizes(f suspect, yield func(machine.Launch) bool) bool {
	sizes := guessesIn(f.run, f.At.Control.Sizes|f.Other.Control.Sizes)
	sizes = slices.DeleteFunc(sizes, func(g machine.Guess) bool { return g.Value <= 4 || g.Input < 0 })
	return f.At.Op <= f.Other.Op || f.Other.Pending || eachSetTo(f.run, sizes, []uint64{alu.Lanes, 4}, yield)
}

// coveringGrids yields launches in which no block takes a second tile. Libraries choose their grids so, and leave races
// between tiles in the code for odd sizes. For round sizes the author has meant the loop to repeat.
func coveringGrids(f suspect, yield func(machine.Launch) bool) bool {
	if f.run.Launch.HasDefaults() {
		return true
	}
	if !slices.ContainsFunc(f.run.Guesses, isGridSize) {
		return true
	}
	grid := []machine.Guess{{Input: machine.GridSize}, {Input: machine.GridSize - 1}, {Input: machine.GridSize - 2}}
	return yield(f.run.Launch.Changed(grid, setTo(1<<15))) && yield(f.run.Launch.Changed(grid, setTo(1<<22)))
}

func eachSetTo(r *machine.Run, guesses []machine.Guess, values []uint64, yield func(machine.Launch) bool) bool {
	for _, value := range values {
		if !yield(r.Launch.Changed(guesses, setTo(value))) {
			return false
		}
		for _, g := range guesses {
			if value != g.Value && !yield(r.Launch.With(g, value)) {
				return false
			}
		}
	}
	return true
}
