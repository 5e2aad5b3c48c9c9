package numeric

import (
	"math"
	"math/bits"
)

// An Interval holds the least and the greatest that an integer can be, read as signed.
//
// A bound that is the least or greatest int64 stands for no bound. Loop counters and block indices
// have none above, and are taken not to wrap around.
type Interval struct{ Lo, Hi int64 }

var unbounded = Interval{math.MinInt64, math.MaxInt64}

// maxScale is the largest factor that is taken for a stride. Larger ones belong to hashes, which do wrap.
const maxScale = 1 << 16

func infinite(bound int64) bool { return bound == math.MinInt64 || bound == math.MaxInt64 }

// Exact reports whether r holds a single number.
func (r Interval) Exact() bool { return r.Lo == r.Hi && !infinite(r.Lo) }

// IsFinite reports whether both bounds are known.
func (r Interval) IsFinite() bool { return !infinite(r.Lo) && !infinite(r.Hi) }

func (r Interval) union(s Interval) Interval { return Interval{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

func (r Interval) intersect(s Interval) Interval { return Interval{max(r.Lo, s.Lo), min(r.Hi, s.Hi)} }

func (r Interval) empty() bool { return r.Lo > r.Hi }

func (r Interval) add(s Interval) Interval {
	overflows := func(a, b int64) bool { return (a+b < a) != (b < 0) }
	sum := unbounded
	if r.Lo != math.MinInt64 && s.Lo != math.MinInt64 {
		if overflows(r.Lo, s.Lo) {
			return unbounded
		}
		sum.Lo = r.Lo + s.Lo
	}
	if r.Hi != math.MaxInt64 && s.Hi != math.MaxInt64 {
		if overflows(r.Hi, s.Hi) {
			return unbounded
		}
		sum.Hi = r.Hi + s.Hi
	}
	return sum
}

// widen returns r without each bound that next passes. A counter that moves in small steps keeps the bound that it
// moves away from; one that jumps may wrap around, and keeps none. Zero is tried as a lower bound first, since a step
// that is halved stays above it.
func (r Interval) widen(next Interval) Interval {
	jumps := func(from, to int64) bool { return !infinite(to) && uint64(max(from, to)-min(from, to)) > maxScale }
	wide := r
	if next.Lo < r.Lo {
		wide.Lo = unbounded.Lo
		if next.Lo >= 0 {
			wide.Lo = 0
		}
	}
	if next.Hi > r.Hi {
		wide.Hi = unbounded.Hi
	}
	if next.Lo < r.Lo && jumps(r.Lo, next.Lo) || next.Hi > r.Hi && jumps(r.Hi, next.Hi) {
		return unbounded
	}
	return wide
}

func (r Interval) neg() Interval {
	n := unbounded
	if !infinite(r.Hi) {
		n.Lo = -r.Hi
	}
	if !infinite(r.Lo) {
		n.Hi = -r.Lo
	}
	return n
}

func (r Interval) mul(s Interval) Interval {
	if r.Lo < 0 && r.Hi <= 0 {
		return r.neg().mulSigned(s).neg()
	}
	return r.mulSigned(s)
}

func (r Interval) mulSigned(s Interval) Interval {
	if s.Lo < 0 && s.Hi <= 0 {
		return r.mulNatural(s.neg()).neg()
	}
	return r.mulNatural(s)
}

func (r Interval) mulNatural(s Interval) Interval {
	product := func(a, b int64) (int64, bool) {
		hi, lo := bits.Mul64(uint64(a), uint64(b))
		return int64(lo), hi == 0 && lo < math.MaxInt64
	}
	lo, fits := product(r.Lo, s.Lo)
	if r.Lo < 0 || s.Lo < 0 || !fits {
		return unbounded
	}
	if infinite(r.Hi) || infinite(s.Hi) {
		if min(r.Hi, s.Hi) > maxScale {
			return unbounded
		}
		return Interval{lo, math.MaxInt64}
	}
	if hi, fits := product(r.Hi, s.Hi); fits {
		return Interval{lo, hi}
	}
	return unbounded
}

// shift divides by a power of two, rounding down.
func (r Interval) shift(by int64) Interval {
	if !infinite(r.Lo) {
		r.Lo >>= by
	}
	if !infinite(r.Hi) {
		r.Hi >>= by
	}
	return r
}

// wrap returns what r becomes in a register of some width.
func (r Interval) wrap(width int) Interval {
	if width >= 64 {
		return r
	}
	if r.Exact() {
		n := r.Lo << (64 - width) >> (64 - width)
		return Interval{n, n}
	}
	limit := int64(1) << (width - 1)
	// An index of 32 bits is taken not to overflow where no bound is known. A narrower number easily does.
	mayOverflow := width < 32
	outside := func(bound int64) bool {
		if infinite(bound) {
			return mayOverflow
		}
		return bound < -limit || bound >= limit
	}
	if outside(r.Lo) || outside(r.Hi) {
		return unbounded
	}
	return r
}

// unsigned returns r with its bits read as an unsigned number of some width.
func (r Interval) unsigned(width int) Interval {
	switch {
	case r.Lo >= 0:
		return r
	case width >= 64:
		return unbounded
	case r.IsFinite() && r.Hi < 0:
		return Interval{r.Lo + 1<<width, r.Hi + 1<<width}
	}
	return Interval{0, 1<<width - 1}
}

// less reports whether every number of r is below every number of s, or else none is. A missing bound decides nothing.
func (r Interval) less(s Interval) (result, known bool) {
	if !r.IsFinite() || !s.IsFinite() {
		return false, false
	}
	return r.Hi < s.Lo, r.Hi < s.Lo || r.Lo >= s.Hi
}
