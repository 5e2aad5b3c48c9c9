package rewrite

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/fatbin"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/artifact/host"
	"github.com/ptxlint/ptxlint/internal/compat"
	"github.com/ptxlint/ptxlint/internal/hardware"
	"github.com/ptxlint/ptxlint/internal/ptxtext"
	"github.com/ptxlint/ptxlint/ptx/ast"
	"github.com/ptxlint/ptxlint/ptx/parser"
)

// Prune returns the operation that keeps, in each fatbin, the image that each of the GPUs would use, and with
// fallback the PTX that a future GPU would compile. LTO-IR and unknown entries stay: they are not for the driver.
func Prune(gpus []hardware.GPU, fallback bool) Operation {
	return &pruner{gpus: gpus, fallback: fallback}
}

type pruner struct {
	gpus     []hardware.GPU
	fallback bool
	buffers  sync.Pool // of *[]byte
}

// image leaves a bare image alone: whoever loads it by name would miss it.
func (*pruner) image(*artifact.Node, *Report) ([]byte, error) { return nil, nil }

func (p *pruner) entries(container *artifact.Node, images []*artifact.Node, r *Report) ([]*fatbin.Entry, error) {
	described := make([]compat.Image, len(images))
	for i, image := range images {
		described[i] = compat.ImageOf(image)
	}
	chosen := map[int]bool{}
	var without []hardware.GPU
	for _, gpu := range p.gpus {
		i := compat.Choose(described, compat.Machine{GPU: gpu})
		if chosen[i] = true; i < 0 {
			without = append(without, gpu)
		}
	}
	if p.fallback {
		chosen[compat.Fallback(described)] = true
	}
	var kept []*fatbin.Entry
	for i, image := range images {
		if chosen[i] || !isLoadable(image) {
			kept = append(kept, image.Entry)
		}
	}
	relocatable := host.HoldsRelocatable(container.Section)
	if len(without) == 0 && !relocatable {
		return kept, nil
	}
	kernels, err := p.kernels(images)
	if relocatable {
		r.linkable = kernels
	}
	if len(without) > 0 && len(kernels) > 0 { // the fatbin that nvcc's link step adds has none
		r.Uncovered = append(r.Uncovered, Uncovered{container.Path(), without, kernels})
	}
	return kept, err
}

func isLoadable(image *artifact.Node) bool {
	return (image.Kind == artifact.PTX || image.Kind == artifact.Cubin) && image.Entry.Flags&fatbin.Obfuscated == 0
}

// kernels returns the kernels of a fatbin. Its images come from one source, so the smallest speaks for all.
func (p *pruner) kernels(images []*artifact.Node) ([]string, error) {
	images = slices.DeleteFunc(slices.Clone(images), func(image *artifact.Node) bool { return !isLoadable(image) })
	if len(images) == 0 {
		return nil, nil
	}
	image := slices.MinFunc(images, func(a, b *artifact.Node) int { return cmp.Compare(a.Size, b.Size) })
	buf, ok := p.buffers.Get().(*[]byte)
	if !ok {
		buf = new([]byte)
	}
	defer p.buffers.Put(buf)
	data, err := image.Decode(*buf)
	if err != nil {
		return nil, err
	}
	*buf = data
	if image.Kind == artifact.PTX {
		return ptxKernels(data), nil
	}
	f, err := cubin.Parse(data)
	if err != nil {
		return nil, inFile(image, err)
	}
	var names []string
	for _, kernel := range f.Kernels() {
		names = append(names, kernel.Name)
	}
	return names, nil
}

func ptxKernels(data []byte) []string {
	src, _ := ptxtext.Decode(data)
	var names []string
	for _, decl := range parser.Parse(src).Decls {
		if fn, ok := decl.(*ast.Func); ok && fn.Entry && fn.Body.Lo < fn.Body.Hi {
			names = append(names, strings.Clone(fn.Name.Name))
		}
	}
	return names
}
