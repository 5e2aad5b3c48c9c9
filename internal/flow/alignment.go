package flow

import (
	"math/bits"
	"slices"
)

// Remainder returns the address modulo the largest power of two, up to limit, for which that is known.
func (n Number) Remainder(limit int64) (rem, modulus int64) {
	r := n.absolute()
	if r.root != noValue {
		return 0, 1
	}
	modulus = min(limit, 1<<r.bits)
	return int64(r.rem) & (modulus - 1), modulus
}

// KeepsAlignment reports whether the address is a multiple of size provided that the pointer or variable it is made from is.
func (n Number) KeepsAlignment(size int64) bool {
	return 1<<n.bits >= size && int64(n.rem)%size == 0
}

// A Clash is a pair of accesses through one pointer that cannot both be aligned, whatever it holds.
type Clash struct {
	Access, Other *Access // Access is the one that would be wrong if the pointer itself were aligned
	Rem, Modulus  int64   // the distance from Other to Access is Rem more than a multiple of Modulus
}

// A witness is an access which shows that a value plus rem is a multiple of 1<<bits.
type witness struct {
	access    int32 // counted from 1
	rem, bits uint8
	clashed   bool
}

// Clashes returns a clash for each pointer that has one, where one of the accesses runs whenever the other does.
func (f *Func) Clashes() []Clash {
	accesses := f.Accesses()
	if len(accesses) < 2 {
		return nil
	}
	f.witnesses = zeroed(f.witnesses, len(f.ssa.values))
	var clashes []Clash
	for i := range accesses {
		a := &accesses[i]
		size, r := uint8(bits.TrailingZeros64(uint64(a.Size))), a.Address.absolute()
		if rem, _ := a.Address.Remainder(a.Size); size == 0 || a.Partial || rem != 0 {
			continue
		}
		c, ok := f.confront(a.Address.Anchor, witness{access: int32(i + 1), rem: uint8(a.Address.Delta), bits: size})
		if !ok && r.root != a.Address.Anchor {
			c, ok = f.confront(r.root, witness{access: int32(i + 1), rem: r.rem, bits: min(size, r.bits)})
		}
		if ok {
			clashes = append(clashes, c)
			f.witnesses[a.Address.Anchor].clashed, f.witnesses[r.root].clashed = true, true
		}
	}
	return f.withoutTested(clashes)
}

// confront compares what an access shows of a value with what an earlier one showed, and keeps the better witness.
func (f *Func) confront(v Value, w witness) (Clash, bool) {
	old := &f.witnesses[v]
	if v == noValue || old.clashed || w.bits == 0 {
		return Clash{}, false
	}
	if old.access == 0 {
		*old = w
		return Clash{}, false
	}
	a, b := &f.accesses[old.access-1], &f.accesses[w.access-1]
	mask := uint8(1)<<min(old.bits, w.bits) - 1
	if (w.rem-old.rem)&mask != 0 && f.bothRun(a.Inst, b.Inst) {
		if w.rem&mask == 0 {
			return Clash{a, b, int64(old.rem & mask), int64(mask) + 1}, true
		}
		return Clash{b, a, int64((w.rem - old.rem) & mask), int64(mask) + 1}, true
	}
	if w.bits > old.bits || f.fn.Insts[a.Inst].Guard != nil || !f.Dominates(a.Inst, b.Inst) {
		*old = w
	}
	return Clash{}, false
}

// bothRun reports whether one of two instructions runs whenever the other does. The first is not dominated by the second.
func (f *Func) bothRun(a, b int) bool {
	first, second := f.fn.Insts[a].Guard, f.fn.Insts[b].Guard
	if f.Dominates(a, b) && (first == nil || second != nil && f.valueOf(a, first) == f.valueOf(b, second) && first.Flags == second.Flags) {
		return true
	}
	loopA, _ := f.Loop(a)
	loopB, _ := f.Loop(b)
	return loopA == loopB && (second == nil && f.PostDominates(b, a) || first == nil && f.PostDominates(a, b))
}

// withoutTested drops the clashes through pointers whose low bits the function looks at, as it
// does to take a vector path only if that is aligned.
func (f *Func) withoutTested(clashes []Clash) []Clash {
	if len(clashes) == 0 {
		return nil
	}
	tested := map[Value]bool{}
	for i, o := range f.opcodes {
		if args := f.fn.Insts[i].Args; o == opAnd || o == opRem || o == opOr {
			x, y := f.operand(i, &args[1]), f.operand(i, &args[2])
			// Several pointers are tested at once by an or.
			if c, ok := y.Const(); o != opOr && ok && 0 < c && c <= 1<<residueBits || o == opOr && x.root != noValue && y.root != noValue {
				tested[x.root], tested[y.root] = true, true
			}
		}
	}
	return slices.DeleteFunc(clashes, func(c Clash) bool {
		root := c.Access.Address.root
		return root != noValue && tested[root]
	})
}

// A ShortStride is an access whose address moves by no multiple of its size from each thread to
// the next, so that it cannot be aligned in both, whatever the pointer.
type ShortStride struct {
	Access *Access
	Stride int64
}

// ShortStrides returns those accesses, where neighboring threads are certain to run them.
func (f *Func) ShortStrides() []ShortStride {
	if !f.fn.Entry {
		return nil // a caller may have picked the lanes
	}
	var found []ShortStride
	var afterChoice func(inst int) bool
	accesses := f.Accesses()
	for i := range accesses {
		// Nearly all addresses have enough known bits, which spares the analysis of threads.
		a := &accesses[i]
		if 1<<a.Address.bits >= a.Size || a.Partial || f.opcodes[a.Inst] == opMatrixMove || f.numbers.block.dims[0].Hi == 1 {
			continue
		}
		s := f.Spread(a.Inst, a.Operand)
		if !s.Linear || int64(s.Stride)%a.Size == 0 {
			continue
		}
		if afterChoice == nil {
			afterChoice = f.After(func(inst int) bool { return f.opcodes[inst].endsBlock() && f.picksLanes(inst) })
		}
		if !afterChoice(a.Inst) && !f.picksLanes(a.Inst) {
			found = append(found, ShortStride{a, int64(max(s.Stride, -s.Stride))})
		}
	}
	return found
}
