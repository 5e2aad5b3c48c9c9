package compat

import (
	"fmt"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
)

// onHost adds to a result what the host code around a module needs.
func (l *Loadable) onHost(on Machine, r Result) Result {
	if l.Platform.IsX86 && on.Arm {
		return r.failing(WrongHost, Fault{
			Reason: fmt.Sprintf("the host code is for x86, and %s comes with an Arm processor", on.GPU.Label()),
			Help:   "use a build for AArch64",
		})
	}
	if l.Platform.RuntimeName == "" {
		return r
	}
	// CUDA's compatibility guide: a runtime needs a driver of its own major release, and before CUDA 11 of its minor too.
	needs, driver := catalog.ForToolkit(l.Platform.Runtime), on.installed()
	codeNeeds := r.Needs
	r.Needs = catalog.Newer(r.Needs, needs)
	if driver.IsZero() || !driver.Less(needs) {
		return r
	}
	reason := fmt.Sprintf("linked to %s, which needs driver %s or later, not %s", l.Platform.RuntimeName, needs.Label(), driver.Label())
	// The runtime refuses the driver before it loads a module. But a failure that no driver mends is the graver one.
	switch {
	case r.Cause == NotCovered:
		r.Reason += "; it is also " + reason
		return r
	case r.Verdict == Fail && (r.Cause != OldDriver || r.Error == NoDevice):
		return r
	case needs.Less(codeNeeds):
		reason += "; its GPU code needs " + codeNeeds.Label()
	}
	cause := OldDriver
	if last, dropped := on.GPU.LastDriver(); dropped && last.Less(needs) {
		cause = Dropped
	}
	return r.failing(cause, Fault{
		Error:  InsufficientDriver,
		Reason: "it is " + reason,
		Help:   fmt.Sprintf("use a build for CUDA %s or earlier", driver.CUDA),
	})
}

func (r Result) failing(cause Cause, fault Fault) Result {
	r.Verdict, r.Cause, r.Fault = Fail, cause, fault
	return r
}
