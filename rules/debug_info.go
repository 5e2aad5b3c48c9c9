package rules

import (
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

var debugInfo = &lint.Rule{
	Name:     "debug-info",
	Severity: diag.Warning,
	Group:    lint.Packaging,
	OneFact:  true,
	Summary:  "debug code or debug data",
	Doc: "`nvcc -G`, or `debug` in `.target`, turns optimization off and adds DWARF data: a warning. Line tables from " +
		"`-lineinfo` cost only space: a note. A cubin with either also holds the text of its PTX. From ISA 9.4, " +
		"PTX and cubins may also hold the Tile IR that they were compiled from.\n\n" +
		"`ptxlint strip` removes the data, but only a new build optimizes the code.",
	Bad:       ".file 1 \"k.cu\"\n.entry k() { .loc 1 3 0\nret; }",
	Good:      ".entry k() { ret; }",
	PerSymbol: true,
	SumUp: func(folded *diag.Finding, _ []*diag.Finding) {
		folded.Note(ast.Span{}, "those are the bytes of one image; ptxlint size has the sum")
	},
	Module: func(p *lint.Pass, m *analysis.Module) {
		size, first := ptxDebugData(m)
		var d *diag.Finding
		switch {
		case m.Debug:
			d = reportDebugBuild(p, m.DebugAt, int64(size), int64(len(m.File.Src)))
		case size > 0:
			d = reportLineTables(p, first, int64(size), int64(len(m.File.Src)))
		}
		if i := slices.IndexFunc(m.File.Decls, isSourceSection); d != nil && i >= 0 {
			d.Note(m.File.Decls[i].Pos(), embedsSource)
		}
	},
	Cubin: func(p *lint.Pass, f *cubin.File) {
		var d *diag.Finding
		switch info := f.DebugInfo(); {
		case info.Full:
			d = reportDebugBuild(p, ast.Span{}, info.Size, p.Node.Size)
		case info.Size > 0:
			d = reportLineTables(p, ast.Span{}, info.Size, p.Node.Size)
		}
		if d != nil && f.DebugInfo().HasPTX && !slices.ContainsFunc(p.Unit.Module.Images, isPTXNode) {
			d.Note(ast.Span{}, "the debug data includes the text of the PTX")
		}
		if d != nil && f.DebugInfo().HasIR {
			d.Note(ast.Span{}, embedsSource)
		}
	},
}

const embedsSource = "the debug data includes the text of an intermediate language, such as Tile IR"

func isSourceSection(decl ast.Decl) bool {
	_, ok := decl.(*ast.SourceSection)
	return ok
}

func isPTXNode(n *artifact.Node) bool { return n.Kind == artifact.PTX }

// ptxDebugData returns the bytes of .loc, .file and debug sections, and the first of them at module level.
func ptxDebugData(m *analysis.Module) (size int, first ast.Span) {
	for _, fn := range m.Funcs {
		size += fn.Summary.LocBytes
	}
	hasTable := size > 0
	for _, decl := range m.File.Decls {
		switch decl := decl.(type) {
		case *ast.Section:
			// Compilers end every module with empty sections.
			hasTable = hasTable || strings.Contains(decl.Body.In(m.File.Src), ".b")
		case *ast.DWARF, *ast.SourceSection:
			hasTable = true
		case *ast.SourceFile:
		default:
			continue
		}
		size += decl.Pos().Len()
		if first.Hi == 0 {
			first = decl.Pos()
		}
	}
	if !hasTable {
		return 0, first
	}
	return size, first
}

func reportDebugBuild(p *lint.Pass, at ast.Span, size, total int64) *diag.Finding {
	return p.Reportf(at, "this is a debug build (-G): the code is not optimized, and debug data takes %d of %d bytes", size, total).
		Help("build releases without -G; -lineinfo keeps source lines at full speed")
}

func reportLineTables(p *lint.Pass, at ast.Span, size, total int64) *diag.Finding {
	return p.Reportf(at, "line tables take %d of %d bytes", size, total).As(diag.Note).
		Help("build without -lineinfo, or %s", stripAdvice(p))
}
