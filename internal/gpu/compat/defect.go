package compat

import (
	"slices"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/internal/ptx/launch"
)

// A DefectKind is a way in which a kernel cannot work although its module loads.
type DefectKind string

// The kinds, named as their rules are.
const (
	Stub          DefectKind = "stub-kernel"
	MissingKernel DefectKind = "missing-kernel"
	LaunchLimit   DefectKind = "launch-limit"
)

// A Defect is a kernel that cannot work in the image that a GPU picks.
type Defect struct {
	Kind DefectKind
	// Severity is Error if a launch that was declared or given is refused, and Note for a stub that is likely to be meant.
	Severity diag.Severity
	Kernel   string
	Line     int    // of the kernel in PTX, or 0
	Cause    string // what defects of a kind share if one change mends them
	Problem  string // follows the name of the kernel: "only traps"
	Error    Error  // that a launch or a look-up gives, if it is known
	Help     string

	mayBeMeant bool // a stub that correct code may have on every target
}

// IsFatal reports whether the defect fails a verdict: a launch is refused, or a module has nothing but stubs that are
// unlikely to be meant. A program may well know to leave any other kernel alone.
func (d Defect) IsFatal() bool {
	return d.Severity == diag.Error || d.Kind == Stub && d.Severity == diag.Warning
}

// kernelFacts is what is kept of an image's kernels to find defects. A library has too many to keep all of each.
type kernelFacts struct {
	activities []image.Activity // in the order of KernelNames; nil if they were not read
	suspects   []image.Kernel   // those that are idle, or whose launch is declared or given
	missing    *[]Defect        // once it has been asked for
}

// seeksDefects reports whether the module's kernels are judged.
func (l *Loadable) seeksDefects() bool { return l.options.LaunchOf != nil }

// PTXDetail returns what SawPTX needs of a summary.
func (l *Loadable) PTXDetail() image.Detail {
	if l.seeksDefects() {
		return image.Resources | image.Activities
	}
	return image.Resources
}

func (l *Loadable) cubinFacts(f *cubin.File, names []string) kernelFacts {
	if !l.seeksDefects() {
		return kernelFacts{}
	}
	return l.factsOf(image.CubinKernels(f, names, image.Activities))
}

func (l *Loadable) factsOf(kernels []image.Kernel) (facts kernelFacts) {
	if !l.seeksDefects() {
		return facts
	}
	facts.activities = make([]image.Activity, len(kernels))
	for i := range kernels {
		k := &kernels[i]
		facts.activities[i] = k.Activity
		isDeclared := k.RequiredThreads != [3]int{} || k.Cluster != [3]int{}
		if k.Activity.IsIdle() || isDeclared || l.options.LaunchOf(k.Name) != (launch.Given{}) {
			facts.suspects = append(facts.suspects, *k)
		}
	}
	return facts
}

// judged returns the content of an image if its kernels can be judged, and otherwise nil.
func (l *Loadable) judged(index int) *Content {
	if index < 0 {
		return nil
	}
	c := l.Images[index].Content
	if c == nil || c.activities == nil || c.Incomplete || c.ForOptiX() || c.Fault != nil && c.Fault.Damaged {
		return nil
	}
	return c
}

// siblings returns the other images that can be judged.
func (l *Loadable) siblings(index int) (others []*Content) {
	for i := range l.Images {
		if c := l.judged(i); c != nil && i != index {
			others = append(others, c)
		}
	}
	return append(others, l.skimmed...)
}

// findDefects adds the defects to the results of one library's modules.
func (f File) findDefects(kind DefectKind, on Machine, results []Result) {
	for i := range f {
		m, r := &f[i], &results[i]
		switch c := m.judged(r.Entry); {
		case c == nil || r.Verdict == Fail || r.Aside != "" && !m.isRelinked(on):
		case kind == LaunchLimit:
			r.Defects = append(r.Defects, m.launchDefects(c, on.GPU)...)
		case kind == Stub:
			r.Defects = append(r.Defects, m.Stubs(r.Entry, on.GPU)...)
		case kind == MissingKernel:
			r.Defects = append(r.Defects, m.missingKernels(r.Entry, on)...)
		}
	}
	switch kind {
	case Stub:
		f.rankStubs(on.GPU, results)
	case MissingKernel:
		f.findUnmatchedNames(results)
	}
}

// IsAllStubs reports whether a module loads, but has nothing in it that works.
func (r *Result) IsAllStubs() bool { return r.allStubs }

// CannotWork reports whether a module loads, but has a defect that is fatal.
func (r *Result) CannotWork() bool { return slices.ContainsFunc(r.Defects, Defect.IsFatal) }

// Judge is Outcome, with the defects of some kinds in the modules that load.
func (f File) Judge(on Machine, kinds ...DefectKind) Outcome {
	o := f.Outcome(on)
	rest := o.Results
	for _, host := range f.Hosts() {
		for _, kind := range kinds {
			host.findDefects(kind, on, rest[:len(host)])
		}
		rest = rest[len(host):]
	}
	return o
}

// JudgeFatal is Judge, with the kinds of defect that can keep an outcome from passing.
func (f File) JudgeFatal(on Machine) Outcome { return f.Judge(on, LaunchLimit, Stub) }

// Passes reports whether every module with a say loads, and can work.
func (o *Outcome) Passes() bool { return o.Failed+o.Defective() == 0 }

// Defective counts the modules that load and cannot work.
func (o *Outcome) Defective() (modules int) {
	for i := range o.Results {
		if o.Results[i].CannotWork() {
			modules++
		}
	}
	return modules
}
