package ast

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLinesAgreeWithTheTextThatTheyIndex(t *testing.T) {
	length := rapid.OneOf(rapid.IntRange(0, 3), rapid.IntRange(markDistance-2, markDistance+1), rapid.IntRange(0, 3*markDistance))
	rapid.Check(t, func(t *rapid.T) {
		var texts []string
		for _, n := range rapid.SliceOfN(length, 1, 12).Draw(t, "lengths") {
			texts = append(texts, strings.Repeat("x", n))
		}
		lines, start := NewLines(strings.Join(texts, "\n")), 0
		for i, text := range texts {
			require.Equal(t, Span{uint32(start), uint32(start + len(text))}, lines.Line(i+1))
			for _, column := range []int{0, len(text) / 2, len(text)} {
				gotLine, gotColumn := lines.Position(uint32(start + column))
				require.Equal(t, []int{i + 1, column + 1}, []int{gotLine, gotColumn})
			}
			start += len(text) + len("\n")
		}
		require.Zero(t, lines.Line(0))
		require.Zero(t, lines.Line(len(texts)+1))
		pastEnd, _ := lines.Position(uint32(start + markDistance))
		require.Equal(t, len(texts), pastEnd)
	})
}
