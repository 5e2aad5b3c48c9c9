package flow

import (
	"github.com/ptxlint/ptxlint/internal/isa"
)

// A Variation says whether the threads of a block hold the same value.
type Variation uint8

// The variations.
const (
	Undecided Variation = iota
	Uniform
	Varying // made from the thread's index or by an atomic, in a way that does not cancel
)

// A Spread says how a value differs between threads.
type Spread struct {
	Variation
	// If Linear is set, the value grows by Stride from each lane of a warp to the next. This
	// takes a warp to lie along x, as it does when %ntid.x is a multiple of 32.
	Linear bool
	Stride int32
	// Period, if not zero, is the step of a loop counter: the value is a multiple of it, plus Start,
	// plus Stride times %tid.x. Exact says the same of a value outside loops, where Period is zero.
	Exact         bool
	Start, Period int32
}

var (
	uniform  = Spread{Variation: Uniform, Linear: true}
	varying  = Spread{Variation: Varying}
	warpwise = Spread{Variation: Varying, Linear: true}
)

// maxStride keeps the arithmetic of a Spread within 32 bits.
const maxStride = 1 << 24

// PerWarp reports whether all lanes of a warp hold the same value.
func (s Spread) PerWarp() bool { return s.Linear && s.Stride == 0 }

// mix returns the spread of some function of two values.
func (s Spread) mix(t Spread) Spread {
	result := Spread{Variation: min(s.Variation, t.Variation), Linear: s.PerWarp() && t.PerWarp()}
	if s.Variation == Varying || t.Variation == Varying {
		result.Variation = Varying
	}
	return result
}

func (s Spread) add(t Spread) Spread {
	sum := s.mix(t)
	if !s.Linear || !t.Linear {
		return sum
	}
	if s.Stride == -t.Stride && s.Stride != 0 {
		sum.Variation = Undecided
	}
	sum.Linear, sum.Stride = true, s.Stride+t.Stride
	if s.Exact && t.Exact {
		sum.Exact, sum.Start, sum.Period = true, s.Start+t.Start, gcd(s.Period, t.Period)
	}
	return sum.scale(1)
}

func (s Spread) scale(by int64) Spread {
	large := func(n int32) bool { return int64(n)*by > maxStride || int64(n)*by < -maxStride }
	if by > maxStride || by < -maxStride || large(s.Stride) || large(s.Start) || large(s.Period) {
		return s.mix(uniform)
	}
	s.Stride, s.Start, s.Period = s.Stride*int32(by), s.Start*int32(by), gcd(s.Period*int32(by), 0)
	return s
}

// either returns the spread of a value that is s or t, where all threads make the same choice.
func (s Spread) either(t Spread) Spread {
	result := s.mix(t)
	if s.Linear && t.Linear && s.Stride == t.Stride {
		result.Linear, result.Stride = true, s.Stride
		if s.Exact && t.Exact {
			result.Exact, result.Start, result.Period = true, s.Start, gcd(gcd(s.Period, t.Period), s.Start-t.Start)
		}
	}
	return result
}

func gcd(a, b int32) int32 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func constantSpread(n int64) Spread {
	return Spread{Variation: Uniform, Linear: true, Exact: true, Start: 1}.scale(n)
}

// Spread returns how an operand that inst reads differs between threads. For an address, that includes its offset.
func (f *Func) Spread(inst int, op *isa.Operand) Spread {
	if !f.need(stageSpreads) {
		return Spread{}
	}
	return f.spread(inst, op)
}

func (f *Func) spread(inst int, op *isa.Operand) Spread {
	switch op.Kind {
	case isa.Register:
		if op.Value != 0 {
			return f.spreads[f.valueOf(inst, op)].add(constantSpread(op.Value))
		}
		return f.spreads[f.valueOf(inst, op)]
	case isa.Int:
		return constantSpread(op.Value)
	case isa.Special:
		return specialSpread(f.fn.Special(op), op.Selector)
	case isa.Address:
		if len(op.Elems) == 1 {
			return f.spread(inst, &op.Elems[0])
		}
	}
	return f.mixAll(inst, op.Elems)
}

func (f *Func) mixAll(inst int, ops []isa.Operand) Spread {
	s := uniform
	if len(ops) > maxCycle {
		return Spread{}
	}
	for i := range ops {
		s = s.mix(f.spread(inst, &ops[i]))
	}
	return s
}

func specialSpread(name, selector string) Spread {
	switch name {
	case "%tid":
		if axis(selector) == 0 {
			return Spread{Variation: Varying, Linear: true, Stride: 1, Exact: true}
		} else if axis(selector) != none {
			return warpwise
		}
	case "%laneid":
		return Spread{Variation: Varying, Linear: true, Stride: 1}
	case "%warpid":
		return warpwise
	case "%lanemask_eq", "%lanemask_le", "%lanemask_lt", "%lanemask_ge", "%lanemask_gt":
		return varying
	case "%ntid", "%ctaid", "%nctaid", "%clusterid", "%nclusterid", "%cluster_ctaid", "%cluster_nctaid",
		"%cluster_ctarank", "%cluster_nctarank", "%gridid", "%dynamic_smem_size", "%total_smem_size":
		return uniform
	}
	return Spread{}
}
