package flow

import (
	"math/bits"

	"github.com/ptxlint/ptxlint/internal/isa"
)

// An Access is a read or write of memory whose size is known. Its address must be a multiple of that size.
type Access struct {
	Inst    int
	Operand *isa.Operand // the address, in its brackets
	Address Number
	Size    int64
	Space   isa.Space
	Writes  bool
	Partial bool // a copy that may read fewer bytes than Size, or none
}

// Accesses returns the accesses that can run, with each after all those that dominate it.
func (f *Func) Accesses() []Access {
	if !f.need(stageAccesses) {
		return nil
	}
	return f.accesses
}

func (f *Func) findAccesses() {
	f.accesses = f.accesses[:0]
	for _, b := range f.dom.preorder {
		for i, end := f.insts(b); i < end; i++ {
			if o := f.opcodes[i]; opLoad <= o && o <= opMatrixMove && f.CanRun(i) {
				f.addAccesses(i)
			}
		}
	}
}

// matrixRow is the number of bytes that each address of ldmatrix and stmatrix stands for.
const matrixRow = 16

func (f *Func) addAccesses(inst int) {
	in := &f.fn.Insts[inst]
	add := func(arg int, a Access) {
		if op := &in.Args[arg]; op.Kind == isa.Address && a.Size > 0 && a.Size&(a.Size-1) == 0 {
			a.Inst, a.Operand, a.Address = inst, op, f.Number(inst, op)
			f.accesses = append(f.accesses, a)
		}
	}
	switch o := f.opcodes[inst]; {
	case len(in.Args) < 2:
	case o == opCopy:
		if len(in.Args) > 2 && in.Args[2].Kind == isa.Int {
			add(0, Access{Size: in.Args[2].Value, Space: isa.Shared, Writes: true})
			add(1, Access{Size: in.Args[2].Value, Space: isa.Global, Partial: len(in.Args) > 3})
		}
	default:
		a := Access{Size: int64(in.Op.Width()), Space: in.Op.Space}
		if o == opMatrixMove {
			a.Size = matrixRow
		}
		if in.Args[0].Kind == isa.Address {
			a.Writes = true
			add(0, a)
		} else {
			a.Writes = o == opAtomic
			add(1, a)
		}
	}
}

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
	return clashes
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
