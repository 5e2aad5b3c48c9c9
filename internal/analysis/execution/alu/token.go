package alu

import (
	"hash/crc32"
	"math"

	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

// Seed returns a number that stands for an instruction's spelling.
func Seed(op *isa.Op) uint64 { return uint64(crc32.ChecksumIEEE([]byte(op.Text))) }

// Token returns a stand-in for floating-point arithmetic that keeps the laws which kernels rely on, or nil if the
// instruction has none. Sums commute, so all lanes agree after a butterfly reduction; a product with zero does not
// depend on the other factor, so padding may hold anything; and adding or subtracting zero changes nothing, so a thread
// that sits out an update by a factor of zero stores what was there. No token is a NaN, and zero has no sign.
func Token(op *isa.Op) Operation {
	seed, width := Seed(op), op.TypeAt(0).Bits()
	spare := spareBits(width) // nearly every hash has one of these, which settles at once that it is not plain
	both := func(a, b uint64) uint64 { return Hash(Hash(seed, min(a, b)), max(a, b)) }
	plus := func(a, b uint64) uint64 {
		a, b = Low(a, width), Low(b, width)
		if a == 0 || b == 0 {
			return a | b
		}
		// Welford's algorithm counts its samples in a float, and gives zeros unless the count is positive.
		if (a|b)&spare == 0 {
			if sum, ok := exactly(plain(a, width)+plain(b, width), width); ok {
				return sum
			}
		}
		return both(a, b)
	}
	negated := func(a uint64) uint64 {
		if a = Low(a, width); a == 0 {
			return 0
		}
		return Hash(seed, a)
	}
	times := func(a, b uint64) uint64 {
		a, b = Low(a, width), Low(b, width)
		if a == 0 || b == 0 {
			return 0
		}
		if (a|b)&spare == 0 {
			if product, ok := exactly(plain(a, width)*plain(b, width), width); ok {
				return product
			}
		}
		return ^both(a, b)
	}
	var f scalar
	switch op.Mnemonic {
	case "add":
		f = func(a, b, _, _ uint64) uint64 { return plus(a, b) }
	case "sub":
		f = func(a, b, _, _ uint64) uint64 { return plus(a, negated(b)) }
	case "neg":
		f = func(a, _, _, _ uint64) uint64 { return negated(a) }
	case "mul":
		f = func(a, b, _, _ uint64) uint64 { return times(a, b) }
	case "div":
		f = func(a, b, _, _ uint64) uint64 {
			a, b = Low(a, width), Low(b, width)
			if quotient, ok := exactly(plain(a, width)/plain(b, width), width); ok {
				return quotient
			}
			return Hash(Hash(seed, a), b)
		}
	case "cvt":
		f = conversion(op)
	case "fma", "mad":
		f = func(a, b, c, _ uint64) uint64 { return plus(times(a, b), c) }
	case "min", "max":
		f = func(a, b, c, _ uint64) uint64 {
			if Low(a^b, width) == 0 {
				return plus(a, c)
			}
			return plus(both(Low(a, width), Low(b, width)), c)
		}
	}
	return f.operation()
}

// conversion returns the stand-in for a cvt to a float or a double from either or from an integer, and nil for any other.
func conversion(op *isa.Op) scalar {
	isReal := func(t isa.Type) bool { return t == isa.F32 || t == isa.F64 }
	seed, to, from := Seed(op), op.TypeAt(0), op.SourceType()
	if !isReal(to) || !isReal(from) && !from.IsInteger() || op.Has(".sat") {
		return nil
	}
	round := func(n float64) float64 { return n }
	switch {
	case op.Has(".rpi"):
		round = math.Ceil
	case op.Has(".rmi"), op.Has(".rzi"):
		round = math.Floor
	case op.Has(".rni"):
		round = math.RoundToEven
	}
	source, isInteger, width := integerOf(from), from.IsInteger(), to.Bits()
	return func(a, _, _, _ uint64) uint64 {
		a = Low(a, source.bits)
		n := plain(a, source.bits)
		if isInteger {
			n = float64(source.extend(a))
		}
		if result, ok := exactly(round(n), width); ok || a == 0 {
			return result
		}
		return Hash(seed, a)
	}
}

// isPlain reports whether a number is positive, of moderate size and has at most 16 binary digits. Such numbers stand for
// themselves, so that a loop up to ceil(n / 16.0f) ends where it should. The limits leave few hashes that pass for one.
func isPlain(n float64) bool {
	const smallest, largest = 1.0 / (1 << 10), 1 << 16
	return math.Float64bits(n)&spareBits(64) == 0 && smallest <= n && n <= largest
}

// spareBits returns the bits of a float or a double that no plain number has.
func spareBits(width int) uint64 {
	const digits, ofFloat, ofDouble = 16, 24, 53
	if width == 32 {
		return 1<<(ofFloat-digits) - 1
	}
	return 1<<(ofDouble-digits) - 1
}

// plain returns the plain number that some bits spell as a float or a double, or else a NaN.
func plain(x uint64, width int) float64 {
	var n float64
	switch width {
	case 32:
		n = float64(math.Float32frombits(uint32(x)))
	case 64:
		n = math.Float64frombits(x)
	}
	if !isPlain(n) {
		return math.NaN()
	}
	return n
}

// exactly returns the bits of a number, if it is plain.
func exactly(n float64, width int) (x uint64, ok bool) {
	switch {
	case !isPlain(n):
		return 0, false
	case width == 32:
		return uint64(math.Float32bits(float32(n))), true
	}
	return math.Float64bits(n), true
}
