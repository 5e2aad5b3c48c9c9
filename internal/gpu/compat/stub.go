package compat

import (
	"fmt"
	"slices"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/demangle"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/internal/wording"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// Stubs returns the kernels of an image that have only a trap, a message or nothing where their work should be.
// Each is a note. The GPU is for the advice, and may be zero.
func (l *Loadable) Stubs(index int, gpu catalog.GPU) (stubs []Defect) {
	c := l.judged(index)
	if c == nil {
		return nil
	}
	working := l.workingTargets(index)
	for i := range c.suspects {
		k := &c.suspects[i]
		if k.Activity.IsIdle() && (working[k.Name] != nil || l.isStubByItself(k)) {
			d := Defect{
				Kind: Stub, Severity: diag.Note, Kernel: k.Name, Line: k.Line,
				Problem: stubWords(k.Activity), Help: stubHelp(c.Target, working[k.Name], gpu),
			}
			if k.Activity == image.DoesNothing && working[k.Name] == nil {
				d.Help, d.mayBeMeant = "unless it is meant to be empty, "+d.Help, mayBeEmptyInstance(k.Name)
			}
			stubs = append(stubs, d)
		}
	}
	return stubs
}

// workingTargets returns for each idle kernel of an image the targets of the other images in which it works.
func (l *Loadable) workingTargets(index int) map[string][]arch.Target {
	c := l.judged(index)
	working := map[string][]arch.Target{}
	for i := range c.suspects {
		if k := &c.suspects[i]; k.Activity.IsIdle() && !image.IsProbe(k.Name) {
			working[k.Name] = nil
		}
	}
	if len(working) == 0 {
		return nil
	}
	for _, other := range l.siblings(index) {
		for i, name := range other.KernelNames {
			// Code for one target differs only by what the compiler was able to remove.
			if targets, isIdle := working[name]; isIdle && other.activities[i] == image.Works && other.Target != c.Target &&
				!slices.Contains(targets, other.Target) {
				working[name] = append(targets, other.Target)
			}
		}
	}
	return working
}

// isStubByItself judges an idle kernel that no other image shows to work. Kernels that greet, check an argument,
// provoke an error or measure the cost of a launch are idle on purpose; a stub still has the parameters of the work that it lost.
func (l *Loadable) isStubByItself(k *image.Kernel) bool {
	const pointer = 8
	switch k.Activity {
	case image.AlwaysTraps:
		return k.ParamSize > 0
	case image.DoesNothing: // and one that is empty for several targets is taken to be meant
		isForOther := func(img Candidate) bool { return img.Target != l.Images[0].Target }
		return k.ParamSize > pointer && !slices.ContainsFunc(l.Images, isForOther)
	}
	// A test of the bounds may be left before the trap, and unoptimized code reads every parameter.
	return len(k.Params) > 0 && (!k.ReadsParams || k.Declines || k.Activity == image.OnlyTraps && k.IgnoresPointer)
}

// mayBeEmptyInstance reports whether a kernel may be empty by its template arguments and not by its target, as the
// instance that destroys an array of integers is. One that is named for an architecture has code for that.
func mayBeEmptyInstance(kernel string) bool {
	_, sm := cutArchs(demangle.Signature(kernel))
	return sm == 0 && demangle.IsTemplate(kernel)
}

func stubWords(a image.Activity) string {
	switch a {
	case image.OnlyPrints:
		return "only prints a message"
	case image.DoesNothing:
		return "does nothing"
	}
	return "only traps"
}

func stubHelp(own arch.Target, working []arch.Target, gpu catalog.GPU) string {
	help := "build for a target that the #if __CUDA_ARCH__ in its source accepts"
	switch {
	case own.SM < gpu.SM:
		help += ", as with " + Gencode(gpu)
	case gpu.SM >= 90 && own.Suffix != arch.Specific:
		help += fmt.Sprintf(", as with -gencode arch=compute_%da,code=sm_%[1]da", gpu.SM)
	}
	if len(working) > 0 {
		help = "it works in the code for " + ListTargets(working) + "; " + help
	}
	return help + ", or launch another kernel on this GPU"
}

// ListTargets words some targets, in order and each once.
func ListTargets(targets []arch.Target) string {
	var names []string
	for _, t := range slices.Compact(slices.SortedFunc(slices.Values(targets), arch.Target.Compare)) {
		names = append(names, t.String())
	}
	return wording.List(names, 4)
}

// rankStubs makes warnings of the stubs of a module that has nothing else, unless its library is seen to keep stubs
// on purpose: it chooses kernels for each GPU, or several of its modules have stubs beside kernels that work.
// Nor is it one if they are all named for other GPUs and something else in the library works, or may all be meant.
func (f File) rankStubs(gpu catalog.GPU, results []Result) {
	const severalMixed = 3
	mixed, onlyStubs := 0, 0
	for i := range results {
		r := &results[i]
		stubs := 0
		for _, d := range r.Defects {
			if d.Kind == Stub {
				stubs++
			}
		}
		if stubs == 0 {
			continue
		}
		r.allStubs = stubs == len(slices.DeleteFunc(slices.Clone(f[i].judged(r.Entry).KernelNames), image.IsProbe))
		if r.allStubs {
			onlyStubs++
		} else {
			mixed++
		}
	}
	if onlyStubs == 0 || mixed >= severalMixed || f[0].inKnownChooser() {
		return
	}
	someWork := slices.ContainsFunc(results, func(r Result) bool { return r.Aside == "" && r.Verdict != Fail && !r.allStubs })
	mayBeLaunched := func(d Defect) bool { return d.Kind == Stub && !isForOtherGPUs(d.Kernel, gpu) }
	isUnmeant := func(d Defect) bool { return d.Kind == Stub && !d.mayBeMeant }
	for i := range results {
		r := &results[i]
		if !r.allStubs || !slices.ContainsFunc(r.Defects, isUnmeant) || someWork && !slices.ContainsFunc(r.Defects, mayBeLaunched) {
			continue
		}
		for n := range r.Defects {
			if d := &r.Defects[n]; d.Kind == Stub && f[i].Source.Node.Found != artifact.Scan {
				d.Severity = diag.Warning
			}
		}
	}
}

// isForOtherGPUs reports whether a kernel is named for an architecture whose features a GPU lacks: a later one, or
// another family from Hopper on. A kernel that is named for an earlier one than that is what later GPUs use.
func isForOtherGPUs(kernel string, gpu catalog.GPU) bool {
	const firstSpecific = 90
	_, sm := cutArchs(demangle.Signature(kernel))
	return sm > gpu.SM || sm >= firstSpecific && sm/10 != gpu.SM/10
}

// hasDoubtfulStub reports whether only another image can tell if some kernel of an image is a stub.
func (l *Loadable) hasDoubtfulStub(index int) bool {
	c := l.judged(index)
	if c == nil {
		return false
	}
	working := l.workingTargets(index)
	return slices.ContainsFunc(c.suspects, func(k image.Kernel) bool {
		return k.Activity.IsIdle() && !image.IsProbe(k.Name) && !l.isStubByItself(&k) && working[k.Name] == nil
	})
}
