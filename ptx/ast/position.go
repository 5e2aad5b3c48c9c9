package ast

import (
	"sort"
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
	src   string
	marks []lineMark // for each multiple of markDistance
}

// A lineMark is the line that holds some offset.
type lineMark struct{ number, start uint32 }

// markDistance bounds the bytes that a question reads. To count line feeds is several times faster than to list them.
const markDistance = 512

// NewLines indexes src. As in ptxas, only a line feed ends a line.
func NewLines(src string) *Lines {
	l := &Lines{src: src, marks: make([]lineMark, len(src)/markDistance+1)}
	l.marks[0].number = 1
	for i := 1; i < len(l.marks); i++ {
		l.marks[i] = l.advance(i-1, i*markDistance)
	}
	return l
}

// advance returns the line that holds an offset, by reading on from a mark.
func (l *Lines) advance(mark, off int) lineMark {
	line, from := l.marks[mark], mark*markDistance
	if feeds := strings.Count(l.src[from:off], "\n"); feeds > 0 {
		line.number += uint32(feeds)
		line.start = uint32(strings.LastIndexByte(l.src[:off], '\n') + 1)
	}
	return line
}

// Position returns the line and the byte column of an offset. Both count from 1.
func (l *Lines) Position(off uint32) (line, column int) {
	within := int(min(off, uint32(len(l.src))))
	found := l.advance(within/markDistance, within)
	return int(found.number), int(off-found.start) + 1
}

// Line returns the span of a line without its line feed, or an empty span if there is no such line.
func (l *Lines) Line(line int) Span {
	lo, exists := l.start(line)
	if !exists {
		return Span{}
	}
	if next, exists := l.start(line + 1); exists {
		return Span{lo, next - 1}
	}
	return Span{lo, uint32(len(l.src))}
}

func (l *Lines) start(line int) (off uint32, exists bool) {
	mark := sort.Search(len(l.marks), func(i int) bool { return int(l.marks[i].number) >= line }) - 1
	if mark < 0 {
		return 0, line == 1
	}
	from := mark * markDistance
	rest := l.src[from:min(from+markDistance, len(l.src))]
	for range line - int(l.marks[mark].number) {
		feed := strings.IndexByte(rest, '\n')
		if feed < 0 {
			return 0, false
		}
		from, rest = from+feed+1, rest[feed+1:]
	}
	return uint32(from), true
}
