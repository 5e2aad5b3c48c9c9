package inventory

import (
	"debug/elf"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/artifact"
)

// sectionHeaderSize is what each section of a cubin costs beside its content.
const sectionHeaderSize = 64

func readCubin(n *artifact.Node, im *Image, data []byte, detail Detail) error {
	f, err := cubin.Parse(data)
	if bad, ok := errors.AsType[*cubin.FormatError](err); ok {
		return &artifact.Damage{Node: n, Path: im.Path, Off: bad.Off, Msg: bad.Msg}
	} else if err != nil {
		return fmt.Errorf("%s: %w", im.Path, err)
	}
	im.Decoded, im.Toolkit, im.Relocatable = true, f.Toolkit, f.Relocatable
	var sizes map[*cubin.Function]int64
	if detail >= Sizes {
		im.Parts, sizes = cubinParts(f, im.Size)
	}
	if detail == Headers {
		return nil
	}
	kernels := f.Kernels()
	im.Kernels = make([]Kernel, 0, len(kernels))
	for _, fn := range kernels {
		k := Kernel{
			Name: fn.Name, ParamSize: fn.ParamSize, CodeSize: fn.CodeSize, Size: sizes[fn],
			Registers: fn.Registers, Stack: fn.Stack, StackUnknown: fn.StackUnknown, Shared: fn.Shared, SharedKnown: true,
			MaxThreads: fn.MaxThreads, RequiredThreads: fn.RequiredThreads, Cluster: fn.Cluster, MaxRegisters: fn.MaxRegisters,
			Params: make([]int, len(fn.Params)),
		}
		for i, p := range fn.Params {
			k.Params[i] = p.Size
		}
		if k.Static = fn.Binding == elf.STB_LOCAL; k.Static && detail >= Sizes {
			k.CodeHash = crc32.ChecksumIEEE(fn.Code())
		}
		spills, known := fn.Spills()
		k.SpillStores, k.SpillLoads, k.SpillsKnown = spills.StoreBytes, spills.LoadBytes, known
		if detail >= Instructions && f.KnowsSASS() {
			k.FP64, k.FP64Known = len(fn.FP64().Arithmetic), true
		}
		im.Kernels = append(im.Kernels, k)
	}
	return nil
}

// cubinParts divides the bytes of a cubin by purpose, and charges each function with its sections.
func cubinParts(f *cubin.File, size int64) (Parts, map[*cubin.Function]int64) {
	partOf := [...]Part{
		cubin.Metadata: PartMetadata, cubin.Code: PartSASS, cubin.Data: PartData, cubin.Debug: PartDebug, cubin.Mercury: PartMercury,
	}
	var parts Parts
	sizes := make(map[*cubin.Function]int64, len(f.Functions))
	for _, s := range f.Sections() {
		parts[partOf[s.Class]] += s.Size
		size -= s.Size
		if s.Function != nil {
			sizes[s.Function] += s.Size + sectionHeaderSize
		}
	}
	parts[PartMetadata] += size // headers and padding
	return parts, sizes
}
