package image

import (
	"fmt"
	"math"
	"strings"

	"github.com/ptxlint/ptxlint/internal/analysis/fp64"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
	"github.com/ptxlint/ptxlint/internal/ptx/ptxtext"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// ParsePTX reads the declarations of a node's text. The only error is that the module is past a limit.
func ParsePTX(n *artifact.Node, src string, o sema.Options) (*sema.Module, error) {
	file, err := ParseSyntax(n, src)
	if err != nil {
		return nil, err
	}
	return sema.NewModule(file, o), nil
}

// ParseSyntax is the first half of ParsePTX, for a caller that works out the options meanwhile.
func ParseSyntax(n *artifact.Node, src string) (*ast.File, error) {
	file, err := sema.Parse(src)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n.Path(), err)
	}
	return file, nil
}

// OfPTX sums up a module, which must be finished if its resources are wanted. It leaves out the sizes and the counts
// of FP64, which Reader.Summarize adds.
func OfPTX(m *sema.Module, want Detail) Summary {
	s := Summary{
		Read:        true,
		Target:      m.Target,
		Profile:     m.Profile,
		ISA:         m.Version,
		VersionLine: LineOf(m.File.Src, m.VersionAt),
		TargetLine:  LineOf(m.File.Src, m.TargetAt),
		Debug:       m.Debug,
		Address32:   m.Narrow,
		Incomplete:  len(m.File.Errors) > 0,
	}
	lines := lineCounter{src: m.File.Src}
	for _, fn := range m.Kernels() {
		name := strings.Clone(fn.Name)
		s.KernelNames = append(s.KernelNames, name)
		if want&Resources != 0 {
			k := ptxKernel(name, fn)
			if want&Activities != 0 {
				k.readPTXActivity(m, fn)
				k.Line = lines.lineAt(fn.Decl.Name.Lo)
			}
			s.Kernels = append(s.Kernels, k)
		}
	}
	if want&Symbols != 0 {
		s.Symbols = ptxSymbols(m)
	}
	if want&Linking != 0 {
		s.Linkable = ptxLinkSymbols(m)
	}
	return s
}

func ptxKernel(name string, fn *sema.Function) Kernel {
	k := Kernel{
		Name:       name,
		Params:     make([]int, len(fn.Params)),
		ParamTypes: make([]isa.Type, len(fn.Params)),
		ParamSize:  sema.LayOut(fn.Params),
		CodeSize:   int64(fn.Decl.Len()),
		Size:       int64(fn.Decl.Len()),
		Shared:     fn.Shared,
		Bounds:     fn.LaunchBounds(),
		Static:     fn.Linkage == sema.Internal,
	}
	for _, v := range fn.Summary.Vars {
		if v.Space == isa.Shared && !v.Used() {
			k.SharedUnused = min(k.SharedUnused+v.Size+v.Align, k.Shared)
		}
	}
	for i, p := range fn.Params {
		k.Params[i] = int(min(p.Size, math.MaxInt32))
		if !p.IsArray() && p.Lanes == 0 {
			k.ParamTypes[i] = p.Type
		}
	}
	return k
}

func ptxSymbols(m *sema.Module) (symbols []Symbol) {
	add := func(name string, kind SymbolKind, size int64, linkage sema.Linkage) {
		isLocal := linkage == sema.Internal
		symbols = append(symbols, Symbol{Name: strings.Clone(name), Kind: kind, Size: size, Local: isLocal})
	}
	for _, fn := range m.Funcs {
		if fn.HasBody() || fn.Aliasee != nil {
			add(fn.Name, functionKind(fn.Entry), int64(fn.Decl.Len()), fn.Linkage)
		}
	}
	for _, v := range m.Vars {
		if v.Linkage != sema.Extern {
			add(v.Name, VariableSymbol, v.Size, v.Linkage)
		}
	}
	return symbols
}

// summarizePTX reads only the bodies that bear on what is wanted. They are most of the text.
func (r *Reader) summarizePTX(n *artifact.Node, data []byte, want Detail) (Summary, error) {
	src, _ := ptxtext.Decode(data)
	m, err := ParsePTX(n, src, sema.Options{Relocatable: true})
	if err != nil {
		return Summary{}, err
	}
	var counts map[*sema.Function]int
	if want&Resources != 0 {
		counts = r.readBodies(m, want)
	}
	s := OfPTX(m, want)
	if want&FP64 != 0 {
		for i, fn := range m.Kernels() {
			s.Kernels[i].FP64, s.Kernels[i].FP64Known = counts[fn], true
		}
	}
	if want&Sizes != 0 {
		s.Parts, s.Outside = r.ptxParts(m.File, n.Size)
		for _, fn := range m.Funcs {
			if fn.HasBody() && !fn.Entry {
				s.Functions = append(s.Functions, Function{strings.Clone(fn.Name), int64(fn.Decl.Len())})
			}
		}
	}
	return s, syntaxDamage(n, m.File)
}

// readBodies finishes a module, and returns the number of FP64 instructions in each kernel if that is wanted.
func (r *Reader) readBodies(m *sema.Module, want Detail) map[*sema.Function]int {
	counts := map[*sema.Function]int{}
	needsAll := hasSharedOutsideKernels(m)
	for _, fn := range m.Funcs {
		countsFP64 := want&FP64 != 0 && fn.Entry && fp64.MayHave(m, fn)
		switch {
		case !fn.HasBody():
		case countsFP64:
			counts[fn] = len(fp64.Insts(r.checker.Func(m, fn)))
		case needsAll:
			r.checker.Func(m, fn)
		case fn.Entry:
			r.readOwnShared(m, fn)
		}
	}
	m.Finish()
	return counts
}

// syntaxDamage reports the first syntax error outside bodies, since kernels may be missing after it. An unknown
// directive does not count: it may only be newer than the parser.
func syntaxDamage(n *artifact.Node, file *ast.File) error {
	for _, e := range file.Errors {
		if e.Unknown {
			continue
		}
		line := 1 + strings.Count(file.Src[:e.Lo], "\n")
		message := fmt.Sprintf("syntax error on line %d: %s", line, e.Msg)
		return &artifact.Damage{Node: n, Path: n.Path(), Off: int64(e.Lo), Msg: message}
	}
	return nil
}
