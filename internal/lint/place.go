package lint

import (
	"strings"
	"unicode/utf8"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/buildpath"
	"github.com/ptxlint/ptxlint/internal/sema"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// A placer turns the spans of findings into lines, while the PTX is still in memory.
type placer struct {
	node   *artifact.Node
	module *sema.Module
	lines  *ast.Lines // built on first use: most modules have no finding
}

func (t *placer) index() *ast.Lines {
	if t.lines == nil {
		t.lines = ast.NewLines(t.module.File.Src)
	}
	return t.lines
}

// position returns the place that the user would open: in the PTX, or in the source code around it.
func (t *placer) position(off uint32) (line, column int) {
	if line, column, ok := t.node.SourceLine(int(off)); ok {
		return line, column
	}
	return t.index().Position(off)
}

func (t *placer) place(d *Diagnostic) {
	if d.span.Hi > 0 {
		d.Line, d.Column = t.position(d.span.Lo)
		d.ptxLine, _ = t.index().Position(d.span.Lo)
		d.Excerpt = excerpt(t.module.File.Src, t.index().Line(d.ptxLine), d.span)
	}
	for i, note := range d.Notes {
		if note.span.Hi > 0 {
			d.Notes[i].Line, _ = t.position(note.span.Lo)
		}
	}
	if d.loc != nil {
		d.Source, d.loc = SourceOf(t.module, d.loc), nil
	}
}

// Place gives a finding that was made outside a rule its line, excerpt and source line in a module.
func (d *Diagnostic) Place(m *sema.Module, at ast.Span) {
	d.span = at
	(&placer{node: d.Node, module: m}).place(d)
}

// excerpt cuts the part of a line around a span. Real PTX has lines of half a megabyte.
func excerpt(src string, line, at ast.Span) *Excerpt {
	const width, context = 120, 40
	lo, hi := int(line.Lo), int(line.Hi)
	var before, after string
	if hi-lo > width && int(at.Lo)-lo > 2*context {
		lo, before = int(at.Lo)-context, "..."
	}
	if hi-lo > width {
		hi, after = lo+width, "..."
	}
	for hi < int(line.Hi) && !utf8.RuneStart(src[hi]) && hi-lo < width+utf8.UTFMax {
		hi++
	}
	text := strings.TrimRight(src[lo:hi], "\r")
	offset := func(off uint32) int { return len(before) + min(int(off)-lo, len(text)) }
	return &Excerpt{Text: strings.Clone(before + text + after), Lo: offset(at.Lo), Hi: offset(at.Hi)}
}

// SourceOf returns the line of the user's own code for a .loc, which may be nil.
func SourceOf(m *sema.Module, loc *sema.Loc) Source {
	var frames []Source
	for ; loc != nil; loc = loc.InlinedAt {
		frames = append(frames, Source{File: m.SourcePath(loc.File), Line: int(loc.Line)})
	}
	return OwnSource(frames)
}

// OwnSource picks from a chain of inlined calls, innermost first, the line that the user can change: the
// innermost one in the outermost file that is not a system header.
func OwnSource(frames []Source) Source {
	var own Source
	for i := len(frames) - 1; i >= 0; i-- {
		switch frame := frames[i]; {
		case frame.File == "" || frame.Line == 0:
		case own.File == "" || buildpath.IsSystem(own.File) && !buildpath.IsSystem(frame.File):
			own = frame
		case frame.File == own.File && !buildpath.IsSystem(own.File):
			own = frame
		}
	}
	own.File = strings.Clone(own.File)
	return own
}
