package catalog

import (
	"sort"

	"github.com/ptxlint/ptxlint/internal/ptx/launch"
)

// Limits are the resources of one multiprocessor, which its resident blocks share. Sizes are bytes.
type Limits struct {
	Threads, Blocks int
	Registers       int // 32-bit registers
	BlockRegisters  int // the most that one block may have
	Shared          int
	BlockShared     int // the most that one block may have, static and dynamic, if the host opts in
	ReservedShared  int // what the driver adds to each block
	SharedUnit      int // a block's shared memory is rounded up to this
	Partitions      int // the register file is split evenly, and a warp lives in one part
}

// A Resource is what bounds the number of resident blocks.
type Resource string

// The resources.
const (
	ByThreads   Resource = "threads"
	ByBlocks    Resource = "blocks"
	ByRegisters Resource = "registers"
	ByShared    Resource = "shared memory"
)

// Occupancy is how many blocks of a kernel one multiprocessor holds at a time.
type Occupancy struct {
	Blocks  int // zero if the kernel cannot be launched
	Percent int // of the warps that the multiprocessor can hold
	Limit   Resource
}

const (
	warpSize     = launch.WarpSize
	registerUnit = 256 // a warp's registers are rounded up to this
)

// Occupancy follows the arithmetic of cuda_occupancy.h for a block of threads, each with so many
// registers, and the block's bytes of shared memory. It assumes the largest shared-memory carve-out.
func (l Limits) Occupancy(threads, registers, shared int) Occupancy {
	if threads < 1 || threads > launch.MaxThreads {
		return Occupancy{Limit: ByThreads}
	}
	warps := roundUp(threads, warpSize) / warpSize
	o := Occupancy{Blocks: l.Threads / warpSize / warps, Limit: ByThreads}
	bound := func(blocks int, by Resource) {
		if blocks < o.Blocks {
			o.Blocks, o.Limit = blocks, by
		}
	}
	bound(l.Blocks, ByBlocks)
	if perWarp := roundUp(registers*warpSize, registerUnit); perWarp*roundUp(warps, l.Partitions) > l.BlockRegisters {
		bound(0, ByRegisters)
	} else if perWarp > 0 {
		bound(l.Registers/l.Partitions/perWarp*l.Partitions/warps, ByRegisters)
	}
	if shared > l.BlockShared {
		bound(0, ByShared)
	} else if perBlock := roundUp(shared+l.ReservedShared, l.SharedUnit); perBlock > 0 {
		bound(l.Shared/perBlock, ByShared)
	}
	o.Percent = 100 * o.Blocks * warps * warpSize / l.Threads
	return o
}

// LargestBlock returns the most threads that a block can have if each takes so many registers.
func (l Limits) LargestBlock(registers int) int {
	oneMoreFails := func(warps int) bool { return l.Occupancy((warps+1)*warpSize, registers, 0).Blocks == 0 }
	return warpSize * sort.Search(launch.MaxThreads/warpSize, oneMoreFails)
}

// MostRegisters returns the most registers that each thread of a block can have.
func (l Limits) MostRegisters(threads int) int {
	registers := launch.MaxRegisters
	for registers > 0 && l.Occupancy(threads, registers, 0).Blocks == 0 {
		registers--
	}
	return registers
}

// ClusterLimits returns the blocks of the largest cluster that is known to launch if the host opts in to sizes that
// are not portable, and the size above which a launch is known to fail. Both are 0 if nothing is known.
//
// NVIDIA's tuning guides promise 8 everywhere and 16 on H100 and B200. Thor was found by its makers to stop at 8.
// For sm_120 and sm_121 libraries keep to 8, but no document says that more fails.
func (g GPU) ClusterLimits() (usual, most int) {
	switch g.SM {
	case 90, 100, 103:
		return 16, 16
	case 110:
		return 8, 8
	case 120, 121:
		return 8, 16
	}
	return 0, 0
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
