package compat

import (
	"cmp"
	"fmt"

	"github.com/ptxlint/ptxlint/internal/demangle"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// Predict says which image the machine picks and what comes of loading it, as cuModuleLoadData with
// eager loading would. It looks at the content of that image and of no other.
func (m *Module) Predict(on Machine) Result {
	j := loader{Machine: on, module: m, driver: on.installed()}
	j.result = Result{Verdict: Fail, Entry: -1, Needs: on.GPU.FirstDriver()}
	j.run()
	return j.result
}

// A loader goes through the driver's checks in the driver's order. Each check reports whether the load goes on.
type loader struct {
	Machine
	module *Module
	driver catalog.Driver // zero for the newest
	result Result
}

func (l *loader) refuse(cause Cause, fault Fault) bool {
	l.result.Cause, l.result.Fault = cause, fault
	return false
}

func (l *loader) run() {
	if !l.knowsGPU() || !l.sound(l.module.Fault) || !l.choose() {
		return
	}
	img, content := &l.module.Images[l.result.Entry], l.module.content(l.result.Entry)
	switch {
	case img.Kind == TileIR:
		if l.compilesTileIR(img, content) {
			l.result.Verdict = JIT
		}
	case !l.readsCompression(img, content):
	case img.Kind == Cubin && l.loadsCubin(img, content):
		l.result.Verdict = SASS
	case img.Kind == Cubin:
	case img.Kind != PTX:
		if l.sound(content.Fault) {
			l.result.Verdict = JIT
		}
	case content.ForOptiX() && l.compilesOptiX(img, content), !content.ForOptiX() && l.compilesPTX(img, content):
		l.result.Verdict = JIT
	}
}

func (l *loader) sound(fault *Fault) bool { return fault == nil || l.refuse(Invalid, *fault) }

func (l *loader) knowsGPU() bool {
	if last, dropped := l.GPU.LastDriver(); dropped && last.Less(l.driver) {
		return l.refuse(Dropped, Fault{
			Error:  NoDevice,
			Reason: fmt.Sprintf("driver %s no longer supports %s", l.driver, l.GPU),
			Help:   fmt.Sprintf("the last driver for %s GPUs is %s", l.GPU.Generation(), last.Label()),
		})
	}
	if first := l.GPU.FirstDriver(); !l.driver.IsZero() && l.driver.Less(first) {
		l.result.Needs = l.module.Predict(Machine{GPU: l.GPU, ForceJIT: l.ForceJIT}).Needs
		name := l.GPU.String()
		if first != catalog.ForSM(l.GPU.SM).FirstDriver() {
			name = l.GPU.Product
		}
		return l.refuse(OldDriver, Fault{
			Error:  NoDevice,
			Reason: fmt.Sprintf("%s needs driver %s or later, not %s", name, first.Label(), l.driver.Label()),
			Help:   "require driver " + l.result.Needs.Label(),
		})
	}
	return true
}

func (l *loader) choose() bool {
	m := l.module
	// Measured: a bare cubin loads even when JIT is forced.
	if m.Bare && len(m.Images) == 1 {
		l.result.Entry = 0
		return true
	}
	l.result.Entry = Choose(m.Images, l.Machine)
	if l.result.Entry >= 0 {
		return true
	}
	if l.ForceJIT && Choose(m.Images, Machine{GPU: l.GPU, Driver: l.Driver}) >= 0 {
		return l.refuse(NotCovered, Fault{
			Error:  NoBinaryForGPU,
			Reason: fmt.Sprintf("JIT is forced, and there is no PTX for %s: %s", l.GPU, m.Has()),
			Help:   "add " + GencodePTX(l.GPU.Target()),
		})
	}
	return l.noImage()
}

func (l *loader) noImage() bool {
	l.result.Entry = -1
	return l.refuse(NotCovered, Fault{
		Error:  NoBinaryForGPU,
		Reason: fmt.Sprintf("no image runs on %s: %s", l.GPU, l.module.Lacks(l.GPU)),
		Help:   l.module.Mend(l.GPU),
	})
}

// need records that the image takes a certain driver, and refuses it if the machine's is older.
// what says why; mend is the way out other than a newer driver, for the given older one.
func (l *loader) need(driver catalog.Driver, err Error, what string, mend func(catalog.Driver) string) bool {
	l.result.Needs = catalog.Newer(l.result.Needs, driver)
	if l.driver.IsZero() || !l.driver.Less(driver) {
		return true
	}
	reason := fmt.Sprintf("%s needs driver %s or later", what, driver.Label())
	if last, dropped := l.GPU.LastDriver(); dropped && last.Less(driver) {
		reason += fmt.Sprintf(", but the last driver for %s is %s", l.GPU, l.driverLabel(last))
		return l.refuse(Dropped, Fault{Error: err, Reason: reason, Help: mend(l.driver)})
	}
	return l.refuse(OldDriver, Fault{Error: err, Reason: reason + ", not " + l.driver.Label(), Help: mend(l.driver)})
}

func (l *loader) driverLabel(d catalog.Driver) string {
	if l.GPU.Tegra() {
		return "that of CUDA " + d.CUDA.String()
	}
	return d.Label()
}

func (l *loader) readsCompression(img *Candidate, content *Content) bool {
	if !img.Zstd {
		return true
	}
	what, driver, mend := "an image compressed with zstd", ZstdDriver(), l.module.mendZstd
	// Other compression is no way out for an image that needs a still newer driver.
	if needs := imageDriver(img, content); !l.driver.IsZero() && l.driver.Less(needs) && l.driver.Less(ZstdDriver()) {
		mend = func(d catalog.Driver) string {
			return fmt.Sprintf("build with CUDA %s; the image itself also needs driver %s", d.CUDA, needs.Label())
		}
		if driver.Less(needs) {
			what, driver = "a cubin from CUDA "+content.Toolkit.String(), needs
			if img.Kind != Cubin {
				what = "PTX ISA " + cmp.Or(content.ISA, img.ISA).String()
			}
			what += ", compressed with zstd,"
		}
	}
	return l.need(driver, InvalidImage, what, mend)
}

func (l *loader) loadsCubin(img *Candidate, content *Content) bool {
	if content.Fault != nil && content.Fault.early {
		return l.sound(content.Fault)
	}
	if own := (Candidate{Kind: Cubin, Target: cmp.Or(content.Target, img.Target)}); own.Target.SM != 0 && !own.suits(l.Machine) {
		if l.module.Bare {
			return l.noImage()
		}
		return l.mislabeled(NoBinaryForGPU, img.Target, own.Target)
	}
	if first, ever := l.GPU.FirstDriverForDesktopCode(); ever && img.Target.SM != l.GPU.SM {
		l.result.Needs = catalog.Newer(l.result.Needs, first)
	}
	// A cubin from a later major release is reported as "device kernel image is invalid".
	return l.need(imageDriver(img, content), InvalidImage, "a cubin from CUDA "+content.Toolkit.String(),
		func(d catalog.Driver) string {
			if d.CUDA.Major >= 11 {
				return fmt.Sprintf("build with any CUDA %d.x, or install such a build", d.CUDA.Major)
			}
			return fmt.Sprintf("build with CUDA %s or earlier", d.CUDA)
		}) && l.sound(content.Fault)
}

// compilesTileIR goes by the bytecode's version and the GPU. Measured: driver 580 passes over the entry of a fatbin.
// A bare file is then no image that it knows, as OptiX-IR is not.
func (l *loader) compilesTileIR(img *Candidate, content *Content) bool {
	if !img.suits(l.Machine) {
		return l.noImage()
	}
	err := NoBinaryForGPU
	if l.module.Bare {
		err = InvalidImage
	}
	driver, _ := l.GPU.FirstTileDriver()
	what := "Tile IR on " + l.GPU.String()
	if reads := imageDriver(img, content); driver.Less(reads) {
		driver, what = reads, "Tile IR "+reads.CUDA.String()
	}
	mend := func(catalog.Driver) string {
		return fmt.Sprintf("require driver %s, or ship machine code: tileiras --gpu-name %s", driver, l.GPU)
	}
	return l.sound(content.Fault) && l.need(driver, err, what, mend)
}

func (l *loader) mislabeled(err Error, label, target arch.Target) bool {
	return l.refuse(Invalid, Fault{
		Error:  err,
		Reason: fmt.Sprintf("the entry is labeled %s, but its image is for %s", label, target),
		Help:   "make the fatbin again, with the target that the image was built for",
	})
}

// compilesPTX has the measured order: is it ASCII text at all, the version, the target, then everything else.
func (l *loader) compilesPTX(img *Candidate, content *Content) bool {
	if content.Fault != nil && content.Fault.early {
		return l.sound(content.Fault)
	}
	if !l.readsISA(cmp.Or(content.ISA, img.ISA)) {
		l.result.Line = content.VersionLine
		return false
	}
	return l.suitsTarget(img, content, InvalidPTX) && l.sound(content.Fault) && l.fitsGPU(content)
}

// compilesOptiX leaves the version alone. Measured: OptiX takes PTX that the same driver's JIT finds too new.
func (l *loader) compilesOptiX(img *Candidate, content *Content) bool {
	return l.sound(content.Fault) && l.suitsTarget(img, content, optixInvalidInput)
}

func (l *loader) readsISA(isa arch.Version) bool {
	if isa == (arch.Version{}) {
		return true
	}
	driver := isaDriver(isa)
	mend := func(d catalog.Driver) string {
		help, machineCode := fmt.Sprintf("build with CUDA %s or earlier", d.CUDA), ", or ship machine code: "+Gencode(l.GPU)
		if l.module.Bare {
			help, machineCode = fmt.Sprintf("generate .version %s or lower, as CUDA %s does", d.ISA(), d.CUDA), ", or ship machine code"
		}
		if d.Less(catalog.ForToolkit(driver.CUDA)) { // it would refuse the cubins of that toolkit too
			return help
		}
		return help + machineCode
	}
	if driver.IsZero() {
		return l.refuse(Invalid, Fault{
			Error:  UnsupportedVersion,
			Reason: fmt.Sprintf("there is no PTX ISA %s", isa),
			Help:   "write a .version that exists",
		})
	}
	return l.need(driver, UnsupportedVersion, "PTX ISA "+isa.String(), mend)
}

func (l *loader) suitsTarget(img *Candidate, content *Content, err Error) bool {
	target := cmp.Or(content.Target, img.Target)
	if _, known := target.FirstISA(); target.CompilesFor(l.GPU.SM) || !known && content.Fault != nil {
		return true
	}
	if !l.module.Bare {
		return l.mislabeled(err, img.Target, target)
	}
	return l.refuse(NotCovered, Fault{
		Error:  err,
		Reason: fmt.Sprintf("PTX for %s cannot be compiled for %s%s", target, l.GPU, nearMiss([]Candidate{{Kind: PTX, Target: target}}, l.GPU)),
		Help:   l.module.Mend(l.GPU),
		Line:   content.TargetLine,
	})
}

func (l *loader) fitsGPU(content *Content) bool {
	if content.Address32 && l.GPU.SM >= 90 {
		return l.refuse(NotCovered, Fault{
			Error:  InvalidPTX,
			Reason: fmt.Sprintf("32-bit PTX cannot be compiled for %s", l.GPU),
			Help:   "generate 64-bit code, with .address_size 64; GPUs from sm_90 on have no 32-bit ABI",
		})
	}
	// Measured: the JIT allows all the shared memory that the GPU can give a block.
	limits, known := l.GPU.Limits()
	kernel := content.MostShared()
	if known && kernel != nil && kernel.Shared > int64(limits.BlockShared) {
		return l.refuse(NotCovered, Fault{
			Error: InvalidPTX,
			Reason: fmt.Sprintf("%s uses %d bytes of static shared memory, over the %d of %s",
				demangle.Readable(kernel.Name), kernel.Shared, limits.BlockShared, l.GPU),
			Help: "use less shared memory, as with smaller tiles for this GPU",
		})
	}
	return true
}
