package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/demangle"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/object/host"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
	"github.com/ptxlint/ptxlint/internal/wording"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// This file relates the relocatable containers of a file, its parts, to the container that the device linker made of them.
// Nothing in a container says that it is such a link, so one is known by its kernels.

// A linking is what is known about the device link of a part.
type linking struct {
	// links has the containers that may be it: those with its kernels, or if there are none, all that could be a link.
	links    []*Loadable
	isLinked bool        // some container has its kernels
	parts    []*Loadable // all those of its file
	unique   []string    // the kernels that no other part has
}

// partSymbols are the names that a relocatable cubin shares with the other parts of a linked file.
type partSymbols struct{ defined, needed []string }

func symbolsOfPart(f *cubin.File) *partSymbols {
	names := new(partSymbols)
	for _, s := range f.Symbols() {
		if s.Defined {
			names.defined = append(names.defined, s.Name)
		}
	}
	for _, ref := range f.Undefined {
		if !SuppliedToLink(ref.Name) {
			names.needed = append(names.needed, ref.Name)
		}
	}
	return names
}

// SuppliedToLink reports whether a name comes from the driver, from ptxas, or from libcudadevrt.a, which nvcc adds to each link.
func SuppliedToLink(name string) bool {
	rest, isRuntime := strings.CutPrefix(name, "cuda")
	isRuntime = isRuntime && rest != "" && 'A' <= rest[0] && rest[0] <= 'Z'
	return isRuntime || sema.SuppliedByDriver(name) || strings.HasPrefix(name, "__cuda")
}

// isPart reports whether the module is an input of the device link that is in a section of its own.
func (m *Member) isPart() bool { return m.inSection() && m.Source.Relocatable }

// NeedsLink reports whether the module is relocatable code in a library or program, which must hold its device link too.
func (m *Member) NeedsLink() bool {
	return m.Platform.IsLinked && host.HoldsRelocatable(m.Source.Node.Section)
}

func (f File) findLinks() {
	var parts []*Loadable
	owners := make(map[string][]*Member) // by kernel
	for i := range f {
		if m := &f[i]; m.isPart() {
			parts = append(parts, m.Loadable)
			for _, name := range m.Kernels() {
				owners[name] = append(owners[name], m)
			}
		}
	}
	if len(parts) == 0 {
		f.findLoneLinks()
		return
	}
	var links, blanks []*Loadable
	for i := range f {
		switch m := &f[i]; {
		case !m.inSection() || m.Source.Relocatable:
		case m.claim(owners):
			links = append(links, m.Loadable)
			if !m.holds(PTX) { // with -dlto it has PTX of its own
				m.LinkedFrom = parts
			}
		case len(m.Kernels()) == 0 && !m.holds(PTX):
			blanks = append(blanks, m.Loadable)
		}
	}
	for i := range f {
		m := &f[i]
		if m.isPart() && (len(links) > 0 || m.NeedsLink() && !m.hasOwnKernels() && !m.damaged()) {
			m.Aside = Prelinked
		}
		if m.isPart() && !m.isLinked {
			m.links = slices.Concat(links, blanks)
		}
		if m.isPart() {
			m.parts = parts
			m.unique = slices.DeleteFunc(slices.Clone(m.Kernels()), func(name string) bool { return len(owners[name]) > 1 })
		}
	}
}

// findLoneLinks marks the device links of a file that has no parts. Those come with other objects, and are judged there.
func (f File) findLoneLinks() {
	for i := range f {
		m := &f[i]
		m.IsLoneLink = m.Platform.IsDeviceLink && m.inSection() && len(m.Kernels()) > 0 && !m.holds(PTX) && !m.isFromLTO()
	}
}

// isFromLTO reports whether a link was made with -dlto, from units that need have no PTX. nvcc 12.4 to 13.2 name its
// entries "lto", unless -lineinfo puts the names of the units there. The cubins of 13.2 record the flag too.
func (l *Loadable) isFromLTO() bool {
	isNamed := func(n *artifact.Node) bool { return n.Entry != nil && n.Entry.Identifier == "lto" }
	recordsFlag := func(img Candidate) bool { return img.Content != nil && img.Content.FromLTO }
	return l.skimmedLTO || slices.ContainsFunc(l.Source.Images, isNamed) || slices.ContainsFunc(l.Images, recordsFlag)
}

// hasOwnKernels reports whether a part has other kernels than those of libcudadevrt.a, which nvcc adds to a link, with
// code for every GPU. Those are named alike from CUDA 12.4 to 13.2.
func (m *Member) hasOwnKernels() bool {
	return slices.ContainsFunc(m.Kernels(), func(name string) bool {
		return !strings.Contains(name, "memcpy_3d_device") && !strings.Contains(name, "memset_3d_device")
	})
}

// isRelinked reports whether a part that is otherwise set aside runs on a machine, as the runtime links it again.
func (m *Member) isRelinked(on Machine) bool {
	return m.Aside == Prelinked && m.isLinked && !m.picksLink(on) &&
		!slices.ContainsFunc(m.parts, func(part *Loadable) bool { return Choose(part.Images, on) < 0 })
}

// claim makes the module a link of the parts whose kernels it has, and reports whether there are any. An ordinary
// unit can share the instance of a template with a part, but a link has no other kernels than its parts, unless
// they are LTO-IR.
func (m *Member) claim(owners map[string][]*Member) (isLink bool) {
	isForeign := func(name string) bool { return owners[name] == nil }
	if m.holds(PTX) && slices.ContainsFunc(m.Kernels(), isForeign) {
		return false
	}
	for _, name := range m.Kernels() {
		for _, part := range owners[name] {
			if !part.isLinked || part.links[len(part.links)-1] != m.Loadable {
				part.links = append(part.links, m.Loadable)
			}
			part.isLinked, isLink = true, true
		}
	}
	return isLink
}

// predictLinked knows the link that the runtime falls back on. nvcc's manual calls it JIT linking. Measured with the
// runtime of CUDA 13.0: it takes the parts that have code for the GPU, and a kernel of any other is then not found.
func (m *Member) predictLinked(on Machine) Result {
	result := m.Loadable.Predict(on)
	if result.Verdict == SASS && m.NeedsLink() && m.Aside == "" && !m.picksLink(on) {
		result.Verdict, result.Entry = JIT, -1
	}
	if result.Cause == NotCovered && m.mayBeRelinked(on.GPU) {
		return Result{Verdict: JIT, Entry: -1, Needs: result.Needs}
	}
	if result.Cause != NotCovered || len(m.LinkedFrom) == 0 && !m.NeedsLink() {
		return result
	}
	result.Reason += "; as it is -rdc code, the runtime gives " + NotFound.Label() + " for a launch"
	if len(m.LinkedFrom) == 0 {
		return result
	}
	linked := Result{Verdict: JIT, Entry: -1, Needs: result.Needs}
	for _, input := range m.LinkedFrom {
		part := input.Predict(on)
		if part.Cause == NotCovered {
			return result
		} else if part.Verdict == Fail {
			part.Entry, part.Reason = -1, "the runtime links it again from "+input.Source.Node.Name+", where "+part.Reason
			return part
		}
		linked.Needs = catalog.Newer(linked.Needs, part.Needs)
	}
	return linked
}

// mayBeRelinked reports whether the parts of a lone link may have PTX for a GPU. They are built with the flags of the
// link, so they have none for a GPU that is older than all its targets.
func (m *Member) mayBeRelinked(gpu catalog.GPU) bool {
	return m.IsLoneLink && slices.ContainsFunc(m.Images, func(img Candidate) bool { return img.Target.SM <= gpu.SM })
}

// Missed reports whether the device link of its file lacks the module on a machine, and with what result. That is a
// failure, unless the runtime can make up for it: then the verdict is JIT, and the Fault says what it costs.
func (m *Member) Missed(on Machine) (Result, bool) {
	result := Result{Verdict: Fail, Cause: NotLinked, Entry: -1, Needs: on.GPU.FirstDriver()}
	if m.Platform.Unlinked != "" && m.inSection() {
		result.Fault = m.NeverLinked()
		return result, true
	}
	if !m.NeedsLink() || len(m.Kernels()) == 0 || len(m.links) == 0 || m.holds(Other) { // LTO-IR links for any later target
		return Result{}, false
	}
	target, isMissed := m.missedBy(on)
	if !isMissed {
		return Result{}, false
	}
	result.Fault = Fault{
		Error:  NotFound,
		Reason: fmt.Sprintf("the device link for %s left this unit out, as it has no code for that: %s", target, m.Has()),
		Help:   "give nvcc -dlink, or the nvcc that links, the same -gencode flags as every unit; nvlink only warns that the SM Arch was not found",
	}
	if m.picksLink(on) {
		return result, true
	}
	if name := m.undefinedIn(on); name != "" {
		result.Error = InvalidSource
		result.Reason += "; the runtime cannot link it either, as nothing defines " + demangle.Readable(name)
		return result, true
	}
	result.Verdict, result.Cause, result.Error = JIT, 0, ""
	return result, true
}

// picksLink reports whether a machine takes an image from the device link, so that the runtime does not link again.
func (m *Member) picksLink(on Machine) bool {
	return slices.ContainsFunc(m.links, func(link *Loadable) bool { return Choose(link.Images, on) >= 0 })
}

// undefinedIn returns a name that the part needs and that none of its file defines for a machine. It returns "" if
// there is none, or if the names of some part are not known, as those of PTX are not.
func (m *Member) undefinedIn(on Machine) string {
	needed := m.content(Choose(m.Images, on)).symbols
	if needed == nil {
		return ""
	}
	missing := slices.Clone(needed.needed)
	for _, part := range m.parts {
		picked := Choose(part.Images, on)
		if picked < 0 && !part.holds(Other) {
			continue
		}
		if picked < 0 || part.content(picked).symbols == nil {
			return ""
		}
		defined := part.content(picked).symbols.defined
		missing = slices.DeleteFunc(missing, func(name string) bool { return slices.Contains(defined, name) })
	}
	if len(missing) == 0 {
		return ""
	}
	return missing[0]
}

// NeverLinked words the fault of a library whose Platform has an Unlinked symbol.
func (m *Member) NeverLinked() Fault {
	return Fault{
		Reason: "its -rdc code was never device-linked, so loading it fails with undefined symbol: " + wording.Clip(m.Platform.Unlinked, 200),
		Help: "run nvcc -dlink on all the -rdc objects, with their -gencode flags, and link its output too; " +
			"in CMake, set CUDA_RESOLVE_DEVICE_SYMBOLS",
	}
}

// missedBy reports whether the link that a machine uses lacks the part, and returns its target. That the part's kernels
// are not there does not show it, as nvlink also drops those that are never launched. Nor does it that the part has no
// code for the target, as prune may have removed that: one kernel that can only be the part's shows that it was taken.
func (m *Member) missedBy(on Machine) (target arch.Target, isMissed bool) {
	takesPart := func(img Candidate) bool { return Choose(m.Images, Machine{GPU: catalog.ForSM(img.Target.SM)}) >= 0 }
	for _, link := range m.links {
		picked := Choose(link.Images, on)
		switch {
		case picked >= 0:
			img := link.Images[picked]
			isAbsent := func(name string) bool { return !slices.Contains(img.Content.KernelNames, name) }
			isPresent := func(name string) bool { return !isAbsent(name) }
			if img.Content == nil || takesPart(img) || !slices.ContainsFunc(m.Kernels(), isAbsent) || slices.ContainsFunc(m.unique, isPresent) {
				return target, false
			}
			target = img.Target
		// A link for a virtual target has no image, and leaves all the work to the runtime.
		case len(link.Images) == 0 || m.isLinked || slices.ContainsFunc(link.Images, takesPart) || Choose(m.Images, on) < 0:
			return target, false
		default:
			target = link.Images[0].Target
		}
	}
	return target, true
}
