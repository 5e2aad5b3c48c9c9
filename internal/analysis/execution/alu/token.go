package alu

import (
	"hash/crc32"

	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

// Seed returns a number that stands for an instruction's spelling.
func Seed(op *isa.Op) uint64 { return uint64(crc32.ChecksumIEEE([]byte(op.Text))) }

// Token returns a stand-in for floating-point arithmetic that keeps the laws which kernels rely on, or nil if the
// instruction has none. Sums commute, so all lanes agree after a butterfly reduction; a product with zero does not
// depend on the other factor, so padding may hold anything; and adding or subtracting zero changes nothing, so a thread
// that sits out an update by a factor of zero stores what was there. No token is a NaN, and zero has no sign.
// Plain numbers are computed exactly, even by an approximate division.
func Token(op *isa.Op) Operation {
	t := tokens{seed: Seed(op), of: op.TypeAt(0), width: op.TypeAt(0).Bits()}
	if op.Has(".sat") {
		t.of = isa.NoType
	}
	var f scalar
	switch op.Mnemonic {
	case "add":
		f = func(a, b, _, _ uint64) uint64 { return t.plus(a, b) }
	case "sub":
		f = func(a, b, _, _ uint64) uint64 { return t.plus(a, t.negated(b)) }
	case "neg":
		f = func(a, _, _, _ uint64) uint64 { return t.negated(a) }
	case "mul":
		f = func(a, b, _, _ uint64) uint64 { return t.times(a, b) }
	case "div":
		f = func(a, b, _, _ uint64) uint64 { return t.quotient(a, b) }
	case "cvt":
		f = conversion(op)
	case "fma", "mad":
		f = func(a, b, c, _ uint64) uint64 { return t.plus(t.times(a, b), c) }
	case "min", "max":
		f = func(a, b, c, _ uint64) uint64 {
			if Low(a^b, t.width) == 0 {
				return t.plus(a, c)
			}
			return t.plus(t.both(Low(a, t.width), Low(b, t.width)), c)
		}
	}
	return f.operation()
}

// tokens is the arithmetic of one instruction.
type tokens struct {
	seed  uint64
	of    isa.Type // of its plain numbers
	width int
}

// both is a hash that does not depend on the order of its operands.
func (t *tokens) both(a, b uint64) uint64 { return Hash(Hash(t.seed, min(a, b)), max(a, b)) }

// mayBePlain is a quick test that nearly every hash fails.
func mayBePlain(a, b uint64) bool { return (a|b)&spareOfFloat == 0 }

func (t *tokens) plus(a, b uint64) uint64 {
	a, b = Low(a, t.width), Low(b, t.width)
	if a == 0 || b == 0 {
		return a | b
	}
	// Welford's algorithm counts its samples in a float, and gives zeros unless the count is positive.
	if mayBePlain(a, b) {
		if sum, ok := exactly(plain(a, t.of)+plain(b, t.of), t.of); ok {
			return sum
		}
	}
	return t.both(a, b)
}

func (t *tokens) negated(a uint64) uint64 {
	if a = Low(a, t.width); a == 0 {
		return 0
	}
	if negative, ok := exactly(-plain(a, t.of), t.of); ok {
		return negative
	}
	return Hash(t.seed, a)
}

func (t *tokens) times(a, b uint64) uint64 {
	a, b = Low(a, t.width), Low(b, t.width)
	if a == 0 || b == 0 {
		return 0
	}
	if mayBePlain(a, b) {
		if product, ok := exactly(plain(a, t.of)*plain(b, t.of), t.of); ok {
			return product
		}
	}
	return ^t.both(a, b)
}

func (t *tokens) quotient(a, b uint64) uint64 {
	a, b = Low(a, t.width), Low(b, t.width)
	if quotient, ok := exactly(plain(a, t.of)/plain(b, t.of), t.of); ok {
		return quotient
	}
	return Hash(Hash(t.seed, a), b)
}

// conversion returns the stand-in for a cvt to a float or a double from either or from an integer, and nil for any other.
func conversion(op *isa.Op) scalar {
	isReal := func(t isa.Type) bool { return t == isa.F32 || t == isa.F64 }
	seed, to, from := Seed(op), op.TypeAt(0), op.SourceType()
	if !isReal(to) || !isReal(from) && !from.IsInteger() || op.Has(".sat") {
		return nil
	}
	round, source, isInteger := rounding(op), integerOf(from), from.IsInteger()
	return func(a, _, _, _ uint64) uint64 {
		a = Low(a, source.bits)
		n := plain(a, from)
		if isInteger && source.signed {
			n = float64(Signed(a, source.bits))
		} else if isInteger {
			n = float64(a)
		}
		if result, ok := exactly(round(n), to); ok {
			return result
		}
		return Hash(seed, a)
	}
}
