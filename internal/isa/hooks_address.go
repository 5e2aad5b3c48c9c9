package isa

// One 32-bit address into global or generic memory makes ptxas 13.2 take the whole module for 32-bit
// code. Its checks only warn, and then it refuses to make machine code.

const widenHelp = "use a 64-bit register; only shared, local, constant and parameter addresses fit in 32 bits"

// fullAddress refuses a 32-bit register as the address of an access in a 64-bit module.
func fullAddress(op *Op, env *Env, args []Operand) *Problem {
	if base := addressBase(args); env.AddressSize == 64 && base != nil && base.Kind == Register && base.Type.Bits() == 32 {
		return operandProblem(base, widenHelp, "the address of %s is in %s, but the module has .address_size 64", op.Text, describe(base))
	}
	return nil
}

// fullPointer refuses a 32-bit cvta in a 64-bit module.
func fullPointer(op *Op, env *Env, _ []Operand) *Problem {
	if env.AddressSize == 64 {
		return operandProblem(nil, "use .u64, and cvt to widen or narrow the address",
			"%s works on 32-bit generic addresses, but the module has .address_size 64", op.Text)
	}
	return nil
}

// movedAddress refuses a mov of a global address or a handle into a register that is too narrow.
func movedAddress(op *Op, env *Env, args []Operand) *Problem {
	o := &args[1]
	if o.Kind == Address {
		o = &o.Elems[0]
	}
	switch {
	case o.Kind != Variable || o.Flags&HasOffset != 0:
	case o.Type.IsOpaque():
		return operandProblem(o, "use mov.u64", "%s is too narrow for a handle to the %s %s", op.Text, o.Type, nameOf(o))
	case env.AddressSize == 64 && o.Space == Global && op.Types[0].Bits() == 32:
		return operandProblem(o, "use mov.u64 for its address, or ld.global for its value",
			"%s is too narrow for the address of %s, as the module has .address_size 64", op.Text, describe(o))
	}
	return nil
}

// namedParameter refuses .param::func on an address in a register.
func namedParameter(op *Op, _ *Env, args []Operand) *Problem {
	if base := addressBase(args); base != nil && base.Kind == Register {
		return operandProblem(base, "name the parameter, or use .param", "%s cannot take its address from a register", op.Text)
	}
	return nil
}

// genericAddress refuses the name of a variable outside global memory.
func genericAddress(op *Op, _ *Env, args []Operand) *Problem {
	if base := addressBase(args); base != nil && (base.Kind == Special || base.Kind == Variable && base.Space != Global) {
		return operandProblem(base, "take a generic address with cvta first", "%s wants a generic address, not %s", op.Text, describe(base))
	}
	return nil
}

// addressBase returns the base of the first address among the operands, or nil.
func addressBase(args []Operand) *Operand {
	for i := range args {
		if args[i].Kind == Address {
			return &args[i].Elems[0]
		}
	}
	return nil
}
