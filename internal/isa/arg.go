package isa

// An arg describes the operands that one place of one spelling takes.
type arg struct {
	shape     shape
	traits    traits
	use       Flags   // Read, Written or both
	regs      typeSet // the types of register that suit
	consts    constSet
	typ       Type  // the first type that the table gives, for messages
	space     Space // of an address
	count     int   // of a vector's elements
	elems     []arg // one for each element, or one for all; for a choice, the alternatives
	ranges    []span
	step      int64
	selectors []string
	gate      Gate
}

type shape uint8

const (
	scalar shape = iota
	vector
	address  // [base+offset]
	brackets // [elems...]
	label
	targets
	anything
	choice
)

type traits uint16

const (
	optional traits = 1 << iota
	mayBeSink
	mayPair
	mustPair
	mayNegate
	mayBeSpecial
	mayBeSymbol
	mustSelect
	mayBeUnified
	mayOmitBraces
	anySpace
	mayBeWider
)

// A span is a range of constants, with both ends.
type span struct{ low, high int64 }

// A typeSet is a set of the types that a register or variable can have.
type typeSet uint32

func setOf(types ...Type) typeSet {
	var s typeSet
	for _, t := range types {
		s |= 1 << t
	}
	return s
}

func (s typeSet) has(t Type) bool { return s&(1<<t) != 0 }

// A constSet is a set of the kinds of constant.
type constSet uint8

const (
	intConst constSet = 1 << iota
	f32Const
	f64Const
)

func constOf(k Kind) constSet {
	switch k {
	case Int:
		return intConst
	case Float32:
		return f32Const
	case Float64:
		return f64Const
	}
	return 0
}

// suiting returns the types of register that ptxas takes where an instruction has type t.
func suiting(t Type, wider bool) typeSet {
	if t == Pred || t.IsOpaque() {
		return setOf(t)
	}
	s := setOf()
	for r := B8; r <= F64; r++ {
		if r.Bits() != max(t.Bits(), 8) && (!wider || r.Bits() < t.Bits()) {
			continue
		}
		// ptxas takes an .f16x2 register for an integer, and none but bits for the newer formats.
		packed := t == U16x2 || t == S16x2 || t == U8x4 || t == S8x4
		if r == t || r.IsBits() || t.IsBits() || t.IsInteger() && r.IsInteger() || r == F16x2 && (t.IsInteger() || packed) {
			s |= setOf(r)
		}
	}
	return s
}

// constantsFor returns the constants that ptxas takes where an instruction has type t.
func constantsFor(t Type) constSet {
	switch {
	case t == B32:
		return intConst | f32Const
	case t == B64:
		return intConst | f64Const
	case t == F32 || t == F64:
		return f32Const | f64Const
	case t == Pred || t.IsBits() || t.IsInteger():
		return intConst
	}
	return 0
}

// doubled returns the integer type of twice the width.
func doubled(t Type) Type {
	if t.IsInteger() && t.Bits() < 64 {
		return t + 1
	}
	return t
}

// elem returns the description of the ith element of a vector.
func (a *arg) elem(i int) *arg { return &a.elems[min(i, len(a.elems)-1)] }
