package alu

import "github.com/ptxlint/ptxlint/internal/ptx/isa"

// An outcome is a set of the ways in which two values can compare.
type outcome uint64

const (
	less outcome = 1 << iota
	equal
	greater
)

// outcomeOf ignores the unordered cases, since no token is a NaN.
func outcomeOf(op *isa.Op) outcome {
	for _, modifier := range op.Modifiers {
		switch modifier {
		case ".lt", ".lo", ".ltu":
			return less
		case ".le", ".ls", ".leu":
			return less | equal
		case ".gt", ".hi", ".gtu":
			return greater
		case ".ge", ".hs", ".geu":
			return greater | equal
		case ".eq", ".equ":
			return equal
		case ".ne", ".neu":
			return less | greater
		case ".num":
			return less | equal | greater
		}
	}
	return 0
}

func (o outcome) holds(x, y uint64) uint64 { return uint64(o) >> (Truth(x >= y) + Truth(x > y)) & 1 }

// Comparison returns the predicate that setp or set finds for its first two sources, before that is combined with a third.
// Floating-point tokens have an order that is consistent, and otherwise arbitrary.
func Comparison(op *isa.Op) Operation {
	source := op.SourceType()
	wanted, t := outcomeOf(op), integerOf(source)
	if !source.IsIntegral() {
		return scalar(func(a, b, _, _ uint64) uint64 { return wanted.holds(tokenRank(a, source), tokenRank(b, source)) }).operation()
	}
	return func(out []uint64, a, b, _, _ *Vector) {
		for i := range out {
			out[i] = wanted.holds(t.rank(a.At(i)), t.rank(b.At(i)))
		}
	}
}

// tokenRank puts zero in the middle, plain numbers in their order, and the infinities, which code starts a maximum from,
// at the ends.
func tokenRank(x uint64, t isa.Type) uint64 {
	const infinity32, infinity64, sign32, sign64 = 0x7f800000, 0x7ff << 52, 1 << 31, 1 << 63
	width := t.Bits()
	x = Low(x, width)
	switch x {
	case 0:
		return 1 << 63
	case infinity32, infinity32 - 1, infinity64, infinity64 - 1:
		return ^uint64(0) - x&1
	case sign32 | infinity32, sign32 | (infinity32 - 1), sign64 | infinity64, sign64 | (infinity64 - 1):
		return x & 1
	}
	switch n := plain(x, t); {
	case n > 0:
		return x<<(64-width) | 1<<63
	case n < 0:
		return ^(x << (64 - width))
	}
	return Hash(x, 0)
}

// IsEquality reports whether a comparison only tells equal from unequal.
func IsEquality(op *isa.Op) bool {
	o := outcomeOf(op)
	return o == equal || o == less|greater
}

// Combination returns the operation that joins a comparison with a further predicate, or nil if there is none.
func Combination(op *isa.Op) Operation {
	switch {
	case op.Has(".and"):
		return And
	case op.Has(".or"):
		return Or
	case op.Has(".xor"):
		return Xor
	}
	return nil
}

// EqualWords tells whether two 32-bit integers are equal.
func EqualWords(out []uint64, a, b, _, _ *Vector) {
	for i := range out {
		out[i] = Truth(uint32(a.At(i)) == uint32(b.At(i)))
	}
}
