package execution

import (
	"math/bits"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
	"github.com/ptxlint/ptxlint/internal/ptx/launch"
)

// A BlockSource says how the size of a block is known.
type BlockSource uint8

// The sources, from the least certain.
const (
	Inferred BlockSource = iota
	Bounded              // .maxntid allows no more threads
	Required             // by .reqntid
	Given
)

// blocks has the sizes that a kernel's block may have.
type blocks struct {
	source     BlockSource
	candidates []launch.Block // the likeliest first
	limit      int            // on the number of threads
	isFlat     bool           // the kernel does not tell y and z apart from x
}

// isCertain reports whether there is just one size.
func (b blocks) isCertain() bool { return b.source >= Required }

// shapeIsKnown reports whether a thread has the same indices in all sizes that the block may have.
func (b blocks) shapeIsKnown() bool { return b.isFlat || b.isCertain() }

// followers returns the machine.Options.Followers for the block. If its shape is a guess, most races between warps are
// those of a wrong one, and they would hide the races within the first warp.
func (b blocks) followers() int {
	if b.shapeIsKnown() {
		return launch.MaxThreads / alu.Lanes
	}
	return 0
}

// isDeclared reports whether the kernel or the user names a size, even if only as a bound.
func (b blocks) isDeclared(block launch.Block) bool {
	return b.isCertain() || b.source == Bounded && b.isFlat && block == b.candidates[0]
}

func blocksOf(p *program.Program, bounds launch.Bounds, given launch.Given) blocks {
	b := blocks{limit: launch.MaxThreads, isFlat: !p.Traits.Has(program.UsesY | program.UsesZ)}
	isValid := func(block launch.Block) bool {
		return slices.Min(block[:]) > 0 && slices.Max(block[:]) <= launch.MaxThreads && block.Threads() <= launch.MaxThreads
	}
	required, bound := launch.Block(bounds.RequiredThreads), launch.Block(bounds.MaxThreads)
	if isValid(bound) {
		b.source, b.limit = Bounded, bound.Threads()
	}
	// One --block may be given for a module of many kernels. It is not meant for those that could not be launched so.
	switch {
	case isValid(required):
		b.source, b.candidates = Required, []launch.Block{required}
	case given.Block != launch.Block{} && given.Block.Threads() <= b.limit:
		b.source, b.candidates = Given, []launch.Block{given.Block}
	case b.source == Bounded && bound[0] != b.limit:
		b.candidates = append(b.candidates, bound)
		fallthrough
	default:
		b.addShapes(p)
	}
	return b
}

// The sizes that people choose, the likeliest first.
var (
	commonThreads = []int{128, 256, 64, 512, 1024, 32}
	commonWidths  = []int{32, 16, 8, 64, 4, 128, 256, 2, 1}
	commonDepths  = []int{1, 2, 4, 8}
)

func (b *blocks) addShapes(p *program.Program) {
	totals := commonThreads
	if !b.isFlat {
		totals = []int{256, 128, 1024, 512, 64, 32}
	}
	if b.source == Bounded {
		totals = append([]int{b.limit}, totals...)
	}
	widths, depths := commonWidths, []int{1}
	for x := 1; x <= b.limit && b.source == Bounded; x++ {
		if b.limit%x == 0 && !slices.Contains(widths, x) {
			widths = append(slices.Clip(widths), x)
		}
	}
	if p.Traits.Has(program.UsesZ) {
		depths = commonDepths
	}
	for _, threads := range totals {
		if b.isFlat {
			b.add(launch.Block{threads, 1, 1})
			continue
		}
		for _, z := range depths {
			for _, x := range append(slices.Clip(widths), threads/z) {
				isWhole := x > 0 && threads%(x*z) == 0
				if isWhole && (threads == x*z || p.Traits.Has(program.UsesY)) {
					b.add(launch.Block{x, threads / (x * z), z})
				}
			}
		}
		if p.Traits.Has(program.UsesZ) {
			b.addDeep(threads)
		}
	}
	if len(b.candidates) == 0 {
		b.add(launch.Block{b.limit, 1, 1})
	}
}

// addDeep adds the shapes in which z counts the items of work, and a few threads share each.
func (b *blocks) addDeep(threads int) {

	for _, item := range [][2]int{{4, 1}, {4, 4}, {8, 1}, {16, 1}} {
		if size := item[0] * item[1]; threads%size == 0 && threads/size <= launch.MaxDepth {
			b.add(launch.Block{item[0], item[1], threads / size})
		}
	}
}

func (b *blocks) add(block launch.Block) {
	if block.Threads() <= b.limit && !slices.Contains(b.candidates, block) {
		b.candidates = append(b.candidates, block)
	}
}

// unusual returns further sizes: all multiples of a warp, which counted barriers may ask for, and parts of a warp,
// which masks may.
func (b blocks) unusual() (sizes []launch.Block) {
	if b.isCertain() {
		return nil
	}
	add := func(threads int) {
		if block := (launch.Block{threads, 1, 1}); !slices.Contains(b.candidates, block) {
			sizes = append(sizes, block)
		}
	}
	for threads := alu.Lanes; threads < b.limit; threads += alu.Lanes {
		add(threads)
	}
	for threads := 1; threads < alu.Lanes && b.source == Inferred; threads++ {
		add(threads)
	}
	return sizes
}

// within returns the shapes of the largest block that has no lane outside a mask. A bound of one warp may be that block
// rounded up.
func (b blocks) within(mask uint32) (shapes []launch.Block) {
	threads := bits.TrailingZeros32(^mask)
	if b.isCertain() || b.source == Bounded && b.limit > alu.Lanes {
		return nil
	}
	for x := threads; x > 0; x-- {
		for y := threads / x; y > 0; y-- {
			if threads%(x*y) == 0 && (x == threads || !b.isFlat) {
				shapes = append(shapes, launch.Block{x, y, threads / (x * y)})
			}
		}
	}
	return shapes
}
