package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/demangle"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

const declareEverywhere = "declare and instantiate it for every architecture, and test __CUDA_ARCH__ only inside its body"

// comparesKernels reports whether the module's images are expected to have the same kernels. A library that picks
// modules itself picks kernels too, and a relocatable fatbin that is a file of its own may be linked with anything.
func (l *Loadable) comparesKernels() bool {
	node := l.Source.Node
	return l.seeksDefects() && node.Found != artifact.Scan && (!l.Source.Relocatable || LinkedLater(l.Source)) && !l.inKnownChooser()
}

// missingKernels returns the kernels that other images have and one image lacks.
func (m *Member) missingKernels(index int, on Machine) []Defect {
	if !m.comparesKernels() {
		return nil
	}
	c := m.judged(index)
	if c.missing == nil {
		c.missing = new(m.compareKernels(index))
	}
	parts := slices.Concat(m.LinkedFrom, m.parts)
	if len(parts) == 0 || len(*c.missing) == 0 {
		return *c.missing
	}
	// Of -rdc code, only a kernel that no part has for the GPU is missing. Another part may have the instance of a
	// template, and the linker drops what is never launched. A part that it left out is Missed's to report.
	supplied := map[string]bool{}
	for _, part := range parts {
		picked := part.judged(Choose(part.Images, on))
		if picked == nil {
			return nil
		}
		for _, name := range picked.KernelNames {
			supplied[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(*c.missing), func(d Defect) bool { return supplied[d.Kernel] })
}

func (m *Member) compareKernels(index int) (missing []Defect) {
	own := m.judged(index).KernelNames
	var names []string
	having := map[string][]arch.Target{}
	for _, other := range m.siblings(index) {
		if slices.Equal(own, other.KernelNames) {
			continue
		}
		for _, name := range m.lacking(own, other.KernelNames) {
			if having[name] == nil {
				names = append(names, name)
			}
			having[name] = append(having[name], other.Target)
		}
	}
	for _, name := range names {
		missing = append(missing, missingKernel(name, fmt.Sprintf("the code for %s has it; %s", ListTargets(having[name]), declareEverywhere)))
	}
	return missing
}

func missingKernel(name, help string) Defect {
	return Defect{Kind: MissingKernel, Severity: diag.Warning, Kernel: name, Problem: "is missing", Error: NotFound, Help: help}
}

// lacking returns the kernels of another image that the host may ask for and that are not among an image's own.
func (l *Loadable) lacking(own, others []string) []string {
	absent := without(others, own, func(name string) string { return name })
	// -rdc gives static kernels names that nobody looks up, and that are not among the host's mangled names.
	absent = slices.DeleteFunc(absent, func(name string) bool { return strings.HasPrefix(name, "__nv_static_") })
	if len(absent) == 0 {
		return nil
	}
	// The runtime asks for the very names that it was given, and for no others.
	if registered := l.hostNames; registered != nil {
		return slices.DeleteFunc(absent, func(name string) bool { return strings.HasPrefix(name, "_Z") && !registered.Has(name) })
	}
	// Whoever looks names up can ask each image for its own. Only an image that has no others in their place lacks any.
	if len(without(own, others, demangle.Stable)) > 0 {
		return nil
	}
	isMeant := func(name string) bool {
		_, sm := cutArchs(demangle.Signature(name))
		return sm != 0 || demangle.UsesCCCL(name)
	}
	return slices.DeleteFunc(without(absent, own, demangle.Stable), isMeant)
}

// without returns the names whose identity none of some others has.
func without(names, others []string, identity func(string) string) []string {
	has := make(map[string]bool, len(others))
	for _, name := range others {
		has[identity(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return has[identity(name)] })
}

// findUnmatchedNames adds the kernels that the host registers and that no image which was read has.
func (f File) findUnmatchedNames(results []Result) {
	for start, end := 0, 0; start < len(f); start = end {
		for end < len(f) && f[end].Source.Node.File() == f[start].Source.Node.File() {
			end++
		}
		if f[start].unmatched == nil {
			f[start].unmatched = new(f[start:end].unmatchedNames())
		}
		for _, u := range *f[start].unmatched {
			if r := &results[start+u.module]; r.Aside == "" && r.Verdict != Fail {
				r.Defects = append(r.Defects, missingKernel(u.name, "the host code registers it; "+declareEverywhere))
			}
		}
	}
}

// An unmatchedName is a kernel that the host registers for a module.
type unmatchedName struct {
	name   string
	module int
}

// unmatchedNames judges the modules of one host file. Start-up code is not decoded: a name counts as registered if it
// is that of a function, and lies in one run of strings with the name of a kernel, whose module it is taken to be for.
func (f File) unmatchedNames() (unmatched []unmatchedName) {
	owners := map[string]int{}
	for i, m := range f {
		switch {
		case m.Aside == Scanned:
			continue
		case m.Source.Relocatable || m.hostNames == nil || m.damaged() || !m.hasReadImages(): // any name may be one of its kernels
			return nil
		}
		var last []string
		for _, names := range m.kernelLists() {
			if !slices.Equal(names, last) {
				for _, name := range names {
					owners[name] = i
				}
			}
			last = names
		}
	}
	isKernel := func(name string) bool {
		_, has := owners[name]
		return has
	}
	if len(owners) == 0 || f[0].hostNames == nil {
		return nil
	}
	for _, run := range f[0].hostNames.Runs {
		first := slices.IndexFunc(run, isKernel)
		if first < 0 {
			continue
		}
		module := owners[run[first]]
		for i, name := range run {
			if isKernel(name) {
				module = owners[name]
				continue
			}
			if next := run[min(i+1, len(run)-1)]; isKernel(next) && demangle.Plain(next) == demangle.Plain(name) {
				module = owners[next] // it is the first name of the next module
			}
			if strings.HasSuffix(demangle.Signature(name), ")") {
				unmatched = append(unmatched, unmatchedName{name, module})
			}
		}
	}
	return unmatched
}

// hasReadImages reports whether the kernels of some image are known, and none is of a kind that hides its kernels.
func (l *Loadable) hasReadImages() bool {
	isOpaque := func(n *artifact.Node) bool { return !image.IsCode(n) }
	return (l.knowsKernels || len(l.siblings(-1)) > 0) && !slices.ContainsFunc(l.Source.Images, isOpaque)
}

func (l *Loadable) kernelLists() [][]string {
	lists := [][]string{l.kernels}
	for _, c := range l.siblings(-1) {
		lists = append(lists, c.KernelNames)
	}
	return lists
}
