package compat

import (
	"cmp"
	"fmt"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
)

// This file has the advice for someone who installed the code. Fault.Help is for someone who builds it.

// Remedy returns what a user can do about a failure, or "" if that is no different. needs is the driver that all the
// code around the module needs, so that one update is enough.
func (r *Result) Remedy(on Machine, needs catalog.Driver) string {
	needs = catalog.Newer(r.Needs, needs)
	switch {
	case r.Error == NoDevice && r.Cause == Dropped:
		last, _ := on.GPU.LastDriver()
		return fmt.Sprintf("install driver %s, the last for %s GPUs", last.Label(), on.GPU.Generation())
	case r.Error == NoDevice:
		return updateDriver(on.GPU, needs)
	case r.Cause == Dropped:
		return fmt.Sprintf("install a build for CUDA %s or earlier", on.installed().CUDA)
	case r.Cause == OldDriver:
		return fmt.Sprintf("%s, or install a build for CUDA %s or earlier", updateDriver(on.GPU, needs), on.installed().CUDA)
	case r.Error == NoBinaryForGPU && r.Cause == NotCovered && !on.ForceJIT:
		return OtherBuild(on.GPU)
	}
	return ""
}

// OtherBuild tells a user to find a build for a GPU.
func OtherBuild(gpu catalog.GPU) string {
	if toolkits := toolkitsFor(gpu); toolkits != "" {
		return fmt.Sprintf("install a build that supports %s, made with CUDA %s", gpu, toolkits)
	}
	return fmt.Sprintf("install a build that supports %s", gpu)
}

func updateDriver(gpu catalog.GPU, to catalog.Driver) string {
	if gpu.Tegra() {
		return fmt.Sprintf("update JetPack to CUDA %s or later", to.CUDA)
	}
	last, isDropped := gpu.LastDriver()
	switch {
	case !isDropped:
		return fmt.Sprintf("update the driver to %s or later", to.Label())
	case to.Less(last):
		return fmt.Sprintf("update the driver to %s or later, up to %s", to.Label(), last)
	}
	return "update the driver to " + last.Label()
}

func (r *Result) isFailure() bool { return r.Verdict == Fail && r.Aside == "" }

// CompareGravity orders failures by how much it takes to mend them. One that no driver mends is the gravest, and
// then the one that needs the newest driver.
func (r *Result) CompareGravity(other *Result) int {
	isBeyondDrivers := func(r *Result) int {
		if r.Cause == OldDriver {
			return 0
		}
		return 1
	}
	if r.Cause != OldDriver || other.Cause != OldDriver {
		return cmp.Compare(isBeyondDrivers(r), isBeyondDrivers(other))
	}
	return r.Needs.Compare(other.Needs)
}

// Gravest returns the first of the gravest failures that have a say, or nil.
func (o *Outcome) Gravest() (gravest *Result) {
	for i := range o.Results {
		if r := &o.Results[i]; r.isFailure() && (gravest == nil || r.CompareGravity(gravest) > 0) {
			gravest = r
		}
	}
	return gravest
}
