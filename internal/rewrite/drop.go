package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ptxlint/ptxlint/fatbin"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/gpu/compat"
	"github.com/ptxlint/ptxlint/internal/image"
	"github.com/ptxlint/ptxlint/internal/inventory"
	"github.com/ptxlint/ptxlint/internal/wording"
)

// DropOptions name the images to remove.
type DropOptions struct {
	// Codes are cubins or PTX for exactly some targets.
	Codes []inventory.Code
	// Relocatable is for the relocatable cubins of a linked file that its device link has made needless.
	Relocatable bool

	// If there are GPUs, what remains is pruned for them, and none of them may lose its code.
	GPUs     []catalog.GPU
	Fallback bool
}

// Drop returns the operation that removes the images that are named.
func Drop(o DropOptions) Operation {
	return &dropper{DropOptions: o, pruner: pruner{gpus: o.GPUs, fallback: o.Fallback}}
}

type dropper struct {
	DropOptions
	pruner                // for what remains
	unused map[place]bool // the relocatable cubins that go from the present file
}

func (d *dropper) names(n *artifact.Node) bool {
	return isLoadable(n) && slices.Contains(d.Codes, inventory.Code{Target: n.Target(), Kind: n.Kind})
}

func (d *dropper) prepare(t task, file *codeFile, r *Report) error {
	if err := d.surveyLinks(file, d.names); err != nil {
		return err
	}
	d.noteNearMisses(file, r)
	d.unused = map[place]bool{}
	if !d.Relocatable && !slices.ContainsFunc(file.images(), d.names) {
		return nil
	}
	before, err := file.describe()
	if err != nil {
		return err
	}
	after := before.Without(d.names)
	if d.Relocatable {
		for _, n := range after.UnusedRelocatable() {
			d.unused[placeOf(n)] = true
		}
	}
	unlinkable := lostFunctions(before, after, d.judgedGPUs())
	for i := range before {
		change := &replacement{reader: t.reader, before: &before[i], after: &after[i], unlinkable: unlinkable, read: map[int][]image.Kernel{}}
		if err := d.compare(change, r); err != nil {
			return err
		}
	}
	return nil
}

func (d *dropper) noteNearMisses(file *codeFile, r *Report) {
	for _, n := range file.images() {
		hasNumber := func(c inventory.Code) bool { return c.Kind == n.Kind && c.Target.SM == n.Target().SM }
		if isLoadable(n) && !d.names(n) && slices.ContainsFunc(d.Codes, hasNumber) && !slices.Contains(r.NearlyNamed, n.Target()) {
			r.NearlyNamed = append(r.NearlyNamed, n.Target())
		}
	}
}

func (d *dropper) judgedGPUs() []catalog.GPU {
	return catalog.Merge(catalog.All(), d.GPUs...)
}

// lostFunctions returns the GPUs that lose a part of a device link that has no kernels. It is there for those of the
// other parts, so the runtime can no longer link them.
func lostFunctions(before, after compat.File, gpus []catalog.GPU) (lost []catalog.GPU) {
	for i := range before {
		if !before[i].NeedsLink() || len(before[i].Kernels()) > 0 {
			continue
		}
		for _, gpu := range gpus {
			if before[i].Covers(gpu) && !after[i].Covers(gpu) {
				lost = catalog.Merge(lost, gpu)
			}
		}
	}
	return lost
}

// compare reports the kernels of a module that GPUs lose, and the GPUs that now need the JIT for it.
func (d *dropper) compare(change *replacement, r *Report) error {
	before, after := change.before, change.after
	if before.Aside != "" {
		return nil
	}
	var losses []Uncovered
	for _, gpu := range d.judgedGPUs() {
		isListed := slices.ContainsFunc(d.GPUs, func(listed catalog.GPU) bool { return listed.SM == gpu.SM })
		if !isListed && (len(d.GPUs) > 0 || gpu.Tegra() && before.Platform.IsX86) {
			continue
		}
		kernels, err := change.lostOn(gpu)
		switch {
		case err != nil:
			return err
		case len(kernels) > 0 && isListed:
			return fmt.Errorf("%s: --drop would leave no code for %s, which --gpu names, in %s",
				before.Source.Node.Path(), gpu, wording.Count(len(kernels), "kernel"))
		case len(kernels) > 0:
			i := slices.IndexFunc(losses, func(u Uncovered) bool { return slices.Equal(u.Kernels, kernels) })
			if i < 0 {
				i, losses = len(losses), append(losses, Uncovered{Path: before.Source.Node.Path(), Kernels: kernels})
			}
			losses[i].GPUs = append(losses[i].GPUs, gpu)
		}
		if before.HasMachineCode(gpu) && !after.HasMachineCode(gpu) && after.Covers(gpu) {
			r.NowByJIT = catalog.Merge(r.NowByJIT, gpu)
		}
	}
	r.Lost = append(r.Lost, losses...)
	r.LostFallback = r.LostFallback || before.HasFallback() && !after.HasFallback()
	return nil
}

// A replacement is a module before and after some of its images are dropped.
type replacement struct {
	reader        *image.Reader
	before, after *compat.Member
	unlinkable    []catalog.GPU          // see lostFunctions
	read          map[int][]image.Kernel // by the position of their image
}

// lostOn returns the kernels that can no longer work on a GPU.
func (c *replacement) lostOn(gpu catalog.GPU) ([]string, error) {
	losesCallees := c.before.NeedsLink() && slices.Contains(c.unlinkable, gpu)
	if c.before.Covers(gpu) && (!c.after.Covers(gpu) || losesCallees) {
		return c.before.Kernels(), nil
	}
	on := compat.Machine{GPU: gpu}
	old, now := compat.Choose(c.before.Images, on), compat.Choose(c.after.Images, on)
	if old == now || now < 0 {
		return nil, nil
	}
	had, oldErr := c.kernels(old)
	has, nowErr := c.kernels(now)
	if err := cmp.Or(oldErr, nowErr); err != nil {
		return nil, unlessUnsupported(err)
	}
	return lostKernels(had, has), nil
}

func (c *replacement) kernels(index int) ([]image.Kernel, error) {
	if kernels, ok := c.read[index]; ok {
		return kernels, nil
	}
	n := c.before.Source.Images[index]
	if !image.IsCode(n) {
		return nil, errors.ErrUnsupported
	}
	summary, err := c.reader.Read(n, image.Resources|image.Activities)
	if err != nil {
		return nil, err
	}
	c.read[index] = summary.Kernels
	return summary.Kernels, nil
}

// lostKernels returns the kernels of an image that its substitute lacks, or has only a stub for.
func lostKernels(old, substitute []image.Kernel) (lost []string) {
	activities := make(map[string]image.Activity, len(substitute))
	for i := range substitute {
		activities[substitute[i].Name] = substitute[i].Activity
	}
	for i := range old {
		activity, isThere := activities[old[i].Name]
		if !isThere || activity.IsIdle() && old[i].Activity == image.Works {
			lost = append(lost, old[i].Name)
		}
	}
	return lost
}

func (d *dropper) entries(t task, container *artifact.Node, images []*artifact.Node, r *Report) (_ []*fatbin.Entry, err error) {
	kept := slices.DeleteFunc(slices.Clone(images), d.names)
	if len(d.GPUs) > 0 {
		if kept, err = d.keep(t.reader, container, kept, r); err != nil {
			return nil, err
		}
	}
	// These go last, or a GPU that has no use for the container would keep its PTX in their place.
	kept = slices.DeleteFunc(kept, func(n *artifact.Node) bool { return d.unused[placeOf(n)] })
	return entriesLeft(t.reader, images, kept)
}
