package compat

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/hardware"
)

// A Machine is where a module is loaded.
type Machine struct {
	GPU      hardware.GPU
	Driver   hardware.Driver // the zero Driver stands for the newest that supports the GPU
	ForceJIT bool            // as with CUDA_FORCE_PTX_JIT=1
}

// installed returns the driver to judge with. It is zero for "the newest" while new drivers support the GPU.
func (on Machine) installed() hardware.Driver {
	if last, dropped := on.GPU.LastDriver(); dropped && on.Driver.IsZero() {
		return last
	}
	return on.Driver
}

// Machines pairs each GPU with the oldest driver that a project supports. "sm_80 and sm_120, from driver 535"
// is a sensible promise, so a GPU that is newer than the driver gets its own first one, and a Jetson that is
// older gets its last JetPack. If the driver suits none of the GPUs, they get it all the same, and fail.
func Machines(gpus []hardware.GPU, oldest hardware.Driver) []Machine {
	machines := make([]Machine, len(gpus))
	sensible := slices.ContainsFunc(gpus, func(g hardware.GPU) bool { return !oldest.Less(g.FirstDriver()) })
	for i, g := range gpus {
		machines[i] = Machine{GPU: g, Driver: oldest}
		if last, dropped := g.LastDriver(); dropped && g.Tegra() && last.Less(oldest) {
			machines[i].Driver = last
		} else if sensible && !oldest.IsZero() && oldest.Less(g.FirstDriver()) {
			machines[i].Driver = g.FirstDriver()
		}
	}
	return machines
}

// BuiltFor returns the GPUs that the module's images name, for judging a driver when no GPU is given.
// PTX for a GPU that the driver has dropped stands for the oldest one that the driver supports.
func (m *Module) BuiltFor(driver hardware.Driver) []hardware.GPU {
	supported := func(g hardware.GPU) bool {
		last, dropped := g.LastDriver()
		return (g.Known() || g.SM > 100) && (!dropped || !last.Less(driver))
	}
	var gpus []hardware.GPU
	for i := range m.Images {
		img := &m.Images[i]
		if own := hardware.ForSM(img.Target.SM); img.Suits(own) && supported(own) {
			gpus = hardware.Merge(gpus, own)
		} else if img.Kind == PTX {
			all := hardware.GPUs()
			if at := slices.IndexFunc(all, func(g hardware.GPU) bool { return !g.Tegra() && supported(g) && img.Suits(g) }); at >= 0 {
				gpus = hardware.Merge(gpus, all[at])
			}
		}
	}
	return gpus
}
