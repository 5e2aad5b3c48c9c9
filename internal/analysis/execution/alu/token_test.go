package alu

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

func apply(do Operation, operands ...uint64) uint64 {
	var in [4]Vector
	for i := range in {
		in[i].Fill(0)
		if i < len(operands) {
			in[i].Fill(operands[i])
		}
	}
	out := make([]uint64, 1)
	do(out, &in[0], &in[1], &in[2], &in[3])
	return out[0]
}

// Eighths below 16 are few enough that their sums and products are plain too.
func TestPlainNumbersAreComputedAsGoDoes(t *testing.T) {
	spellings := map[string]func(float64) uint64{
		".f32": func(n float64) uint64 { return uint64(math.Float32bits(float32(n))) },
		".f64": math.Float64bits,
	}
	rapid.Check(t, func(t *rapid.T) {
		eighths := rapid.Map(rapid.IntRange(-127, 127), func(n int) float64 { return float64(n) / 8 })
		a, b, whole := eighths.Draw(t, "a"), eighths.Draw(t, "b"), rapid.IntRange(-1000, 1000).Draw(t, "whole")
		for typ, spell := range spellings {
			bits := func(n float64) uint64 {
				if n == 0 { // it has no sign
					return 0
				}
				return spell(n)
			}
			for text, want := range map[string]float64{
				"add": a + b, "sub": a - b, "mul": a * b, "neg": -a,
				"cvt.rpi" + typ: math.Ceil(a), "cvt.rmi" + typ: math.Floor(a), "cvt.rzi" + typ: math.Trunc(a), "cvt.rni" + typ: math.RoundToEven(a),
			} {
				require.Equal(t, bits(want), apply(Token(isa.LookupText(text+typ)), bits(a), bits(b)), text+typ)
			}
			require.Equal(t, bits(a/4), apply(Token(isa.LookupText("div.rn"+typ)), bits(a), bits(4)))
			require.Equal(t, bits(float64(whole)), apply(Token(isa.LookupText("cvt.rn"+typ+".s32")), uint64(whole)))
			require.Equal(t, Truth(a < b), apply(Comparison(isa.LookupText("setp.lt"+typ)), bits(a), bits(b)))
			n, isExact := ToInteger(isa.LookupText("cvt.rzi.s32"+typ), bits(a))
			require.True(t, isExact)
			require.Equal(t, int64(a), int64(n))
		}
	})
}

func TestAConversionThatWouldSaturateIsNotExact(t *testing.T) {
	for text, n := range map[string]float32{"cvt.rzi.u32.f32": -2, "cvt.rzi.u64.f32": -2, "cvt.rzi.s8.f32": 200, "cvt.rzi.s32.f32": 0.1} {
		_, isExact := ToInteger(isa.LookupText(text), uint64(math.Float32bits(n)))
		assert.False(t, isExact, text)
	}
}
