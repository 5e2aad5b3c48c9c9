package isa

func (a *arg) matchVector(env *Env, o *Operand) fault {
	switch {
	case o.Kind == Vector:
		if len(o.Elems) != a.count {
			return fault{wrongCount, o, a}
		}
		return a.matchElements(env, o)
	case o.Kind == Sink && a.traits&mayBeSink != 0:
		return fault{}
	case (o.Kind == Register || o.Kind == Special) && o.Lanes != 0:
		return fault{a.matchVectorRegister(o), o, a}
	case a.traits&mayOmitBraces != 0 && o.Kind != Sink:
		return a.elems[0].match(env, o)
	}
	return fault{wrongKind, o, a}
}

func (a *arg) matchVectorRegister(o *Operand) reason {
	if int(o.Lanes) != a.count {
		return wrongCount
	}
	lane := *o
	lane.Lanes = 0
	return a.elems[0].matchRegister(&lane)
}

// matchElements checks {a, b}. ptxas gives the whole vector one type: that of its registers if they
// agree, or else bits of their common width. So {%r1, %f1} passes for .u32 where {%f1, %f2} does not.
func (a *arg) matchElements(env *Env, o *Operand) fault {
	merged, f := a.mergedType(o)
	if f.reason != fine {
		return f
	}
	sinks := 0
	for i := range o.Elems {
		e, want := &o.Elems[i], a.elem(i)
		if e.Kind == Sink {
			sinks++
		}
		if want.takesPlainly(e) {
			continue
		}
		f := want.match(env, e)
		switch {
		case f.reason == fine:
		case f.reason == wrongType && merged.IsBits() && want.regs.has(merged):
		case (f.reason == specialRegister || f.reason == bareVariable) && want.regs.has(e.Type):
		default:
			return f
		}
	}
	if sinks == len(o.Elems) {
		return fault{allSinks, o, a}
	}
	return fault{}
}

// mergedType returns the type of a vector whose elements all have one description, or NoType.
func (a *arg) mergedType(o *Operand) (Type, fault) {
	merged := NoType
	if len(a.elems) > 1 {
		return merged, fault{}
	}
	for i := range o.Elems {
		switch e := &o.Elems[i]; {
		case e.Kind != Register && e.Kind != Special || e.Type == merged:
		case merged == NoType:
			merged = e.Type
		case merged.Bits() == e.Type.Bits():
			merged = bitsOf(merged.Bits())
		case a.elems[0].regs.has(merged) && a.elems[0].regs.has(e.Type):
			return NoType, fault{mixedTypes, o, a}
		default:
			return NoType, fault{} // an element is wrong by itself, which makes the better message
		}
	}
	return merged, fault{}
}

// bitsOf returns the type .bN.
func bitsOf(width int) Type {
	for t := B8; t <= B128; t++ {
		if t.Bits() == width {
			return t
		}
	}
	return NoType
}
