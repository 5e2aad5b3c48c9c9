package ast

import (
	"slices"
	"strings"
)

// A Span is a range of byte offsets in the source: Lo is the first byte and Hi is one past the last.
type Span struct{ Lo, Hi uint32 }

// Pos returns s. Every node embeds a Span, and so has this method.
func (s Span) Pos() Span { return s }

// Len returns the number of bytes in s.
func (s Span) Len() int { return int(s.Hi - s.Lo) }

// In returns the text of s in src.
func (s Span) In(src string) string { return src[s.Lo:s.Hi] }

// Lines turns byte offsets into lines and columns. It is safe for concurrent use.
type Lines struct {
	starts []uint32
	size   uint32
}

// NewLines indexes src. As in ptxas, only a line feed ends a line.
func NewLines(src string) *Lines {
	starts := make([]uint32, 1, strings.Count(src, "\n")+1)
	for off := 0; ; {
		i := strings.IndexByte(src[off:], '\n')
		if i < 0 {
			return &Lines{starts: starts, size: uint32(len(src))}
		}
		off += i + 1
		starts = append(starts, uint32(off))
	}
}

// Position returns the line and the byte column of an offset. Both count from 1.
func (l *Lines) Position(off uint32) (line, column int) {
	i, atStart := slices.BinarySearch(l.starts, off)
	if !atStart {
		i--
	}
	return i + 1, int(off-l.starts[i]) + 1
}

// Line returns the span of a line without its line feed, or an empty span if there is no such line.
func (l *Lines) Line(line int) Span {
	switch {
	case line < 1 || line > len(l.starts):
		return Span{}
	case line == len(l.starts):
		return Span{l.starts[line-1], l.size}
	}
	return Span{l.starts[line-1], l.starts[line] - 1}
}
