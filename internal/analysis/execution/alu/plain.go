package alu

import (
	"math"

	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

// A plain number is zero, or of moderate size with at most 16 binary digits. It stands for itself among the tokens, so
// that a loop up to ceil(n / 16.0f) ends where it should. The limits leave few hashes that pass for one, and a double
// holds the sum or the product of two without rounding.
const (
	plainDigits                 = 16
	smallestPlain, largestPlain = 1.0 / (1 << 10), 1 << 16

	spareOfFloat  = 1<<(24-plainDigits) - 1 // the bits that no plain number has
	spareOfDouble = 1<<(53-plainDigits) - 1
)

func isPlain(n float64) bool {
	size := math.Abs(n)
	return n == 0 || math.Float64bits(n)&spareOfDouble == 0 && smallestPlain <= size && size <= largestPlain
}

// plain returns the plain number that some bits spell in a type, or else a NaN. Only floats and doubles have any.
func plain(x uint64, t isa.Type) float64 {
	n := math.NaN()
	switch {
	case t == isa.F32 && x&spareOfFloat == 0:
		n = float64(math.Float32frombits(uint32(x)))
	case t == isa.F64 && x&spareOfDouble == 0:
		n = math.Float64frombits(x)
	default:
		return n
	}
	if !isPlain(n) {
		return math.NaN()
	}
	return n
}

// IsPlain reports whether some bits are a plain number of a type, and so no token.
func IsPlain(x uint64, t isa.Type) bool { return !math.IsNaN(plain(x, t)) }

// exactly returns the bits of a number in a type, if it is plain.
func exactly(n float64, t isa.Type) (x uint64, ok bool) {
	switch {
	case n == 0:
		return 0, true
	case !isPlain(n):
		return 0, false
	case t == isa.F32:
		return uint64(math.Float32bits(float32(n))), true
	}
	return math.Float64bits(n), t == isa.F64
}

// rounding returns how a cvt rounds to a whole number, which may be not at all.
func rounding(op *isa.Op) func(float64) float64 {
	switch {
	case op.Has(".rpi"):
		return math.Ceil
	case op.Has(".rmi"):
		return math.Floor
	case op.Has(".rzi"):
		return math.Trunc
	case op.Has(".rni"):
		return math.RoundToEven
	}
	return func(n float64) float64 { return n }
}

// ToInteger returns what a cvt from a float or a double to an integer makes of some bits, if they are a plain number that
// the integer can hold.
func ToInteger(op *isa.Op, x uint64) (result uint64, ok bool) {
	n := plain(x, op.SourceType())
	if math.IsNaN(n) {
		return 0, false
	}
	result = uint64(int64(rounding(op)(n)))
	to := integerOf(op.TypeAt(0))
	return result, to.extend(result) == result && (to.signed || n >= 0)
}
