// Package compat predicts which image of a module a GPU and driver use, and with what result.
//
// The rules marked "measured" were observed on an H200 (sm_90) with driver 580. The others follow
// NVIDIA's documents. docs/compat.md lists both.
package compat

import (
	"github.com/ptxlint/ptxlint/internal/hardware"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// A Kind is what an image holds, as far as a driver cares.
type Kind uint8

// The kinds.
const (
	Other Kind = iota // LTO-IR and unknown entries, which a driver passes over
	PTX
	Cubin
	OptiXIR
)

// An Image is one entry of a fatbin, or a bare PTX text or cubin.
type Image struct {
	Kind   Kind
	Target arch.Target
	ISA    arch.Version // of PTX, as the entry's header gives it
	Zstd   bool
	// Content is nil until the image has been examined. Without it, only the fields above are judged.
	Content *Content
}

// Content is what examining an image shows. It holds on to none of the image's bytes.
type Content struct {
	ISA          arch.Version // PTX: its .version, which is the one that counts
	Target       arch.Target  // as the image itself gives it
	Toolkit      arch.Version // cubin: the CUDA release that built it, if it says
	Address32    bool
	OptiX        bool   // an OptiX program, judged as OptiX would
	Shared       int64  // PTX: the most static shared memory of a kernel
	SharedKernel string // that kernel
	Kernels      []string
	Fault        *Fault // why no GPU loads the image, or nil
}

// A Fault is a reason to refuse an image.
type Fault struct {
	Error  Error
	Reason string
	Help   string
	Line   int // in PTX, or 0
}

// A Module is what a driver is asked to load: a fatbin or a bare image.
type Module struct {
	Images []Image
	Bare   bool   // one image, with no fatbin around it
	Fault  *Fault // damage to the container
	// Examine, if not nil, supplies the Content of an image when it is first needed.
	Examine func(index int) *Content
}

func (m *Module) content(index int) *Content {
	img := &m.Images[index]
	if img.Content == nil && m.Examine != nil {
		img.Content = m.Examine(index)
	}
	if img.Content == nil {
		return &Content{}
	}
	return img.Content
}

// A Machine is where a module is loaded.
type Machine struct {
	GPU hardware.GPU
	// Driver is the oldest driver to support. The zero Driver stands for the newest that knows the GPU.
	Driver   hardware.Driver
	ForceJIT bool // as with CUDA_FORCE_PTX_JIT=1
}

// Installed returns the driver that the machine is judged with. That is Driver, unless no machine has
// the two together: a GPU brings at least its first driver, and a Jetson at most its last JetPack.
// The result is zero for "the newest" while new drivers still support the GPU.
func (on Machine) Installed() hardware.Driver {
	last, dropped := on.GPU.LastDriver()
	switch first := on.GPU.FirstDriver(); {
	case dropped && (on.Driver.IsZero() || on.GPU.Tegra() && last.Less(on.Driver)):
		return last
	case !on.Driver.IsZero() && on.Driver.Less(first):
		return first
	}
	return on.Driver
}

// An Error is the name of a CUDA or OptiX error. The empty Error is success.
type Error string

// The errors that loading a module gives.
const (
	NoDevice           Error = "CUDA_ERROR_NO_DEVICE"
	InvalidImage       Error = "CUDA_ERROR_INVALID_IMAGE"
	NoBinaryForGPU     Error = "CUDA_ERROR_NO_BINARY_FOR_GPU"
	InvalidPTX         Error = "CUDA_ERROR_INVALID_PTX"
	UnsupportedVersion Error = "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"
	NotFound           Error = "CUDA_ERROR_NOT_FOUND"
)

// A Verdict says how code runs.
type Verdict string

// The verdicts. Partial is only for a group of modules.
const (
	SASS    Verdict = "sass"
	JIT     Verdict = "jit"
	Partial Verdict = "partial"
	Fail    Verdict = "fail"
)

// A Cause sorts failures by what has to change.
type Cause uint8

// The causes.
const (
	NotCovered Cause = iota + 1 // nothing in the module suits the GPU
	OldDriver                   // a newer driver would do
	Dropped                     // the driver, or any that could read the image, does not support the GPU
	Invalid                     // the image is refused on every GPU
)

// A Result is the outcome of loading one module on one machine.
type Result struct {
	Verdict Verdict
	Entry   int             // the index of the image that the driver picks, or -1
	Needs   hardware.Driver // the oldest driver that knows the GPU and reads that image
	Cause   Cause           // zero unless the verdict is Fail
	Fault                   // likewise
}
