package isa

// A hook checks what the language of the table cannot say. It runs after the operands have matched,
// and must not allocate unless it finds a problem.
type hook func(op *Op, env *Env, args []Operand) *Problem

// hookNamed returns the function for a clause "check name".
func hookNamed(name string) hook {
	switch name {
	case "uniformVector":
		return uniformVector
	case "sourceSize":
		return sourceSize
	case "videoSigns":
		return videoSigns
	case "textureOperands":
		return textureOperands
	case "samplerQuery":
		return samplerQuery
	}
	panic(tableError("check", name))
}

// uniformVector refuses a vector in which an integer is next to a floating-point value.
func uniformVector(op *Op, _ *Env, args []Operand) *Problem {
	for i := range args {
		if args[i].Kind != Vector {
			continue
		}
		elems := args[i].Elems
		for j := 1; j < len(elems); j++ {
			a, b := &elems[j-1], &elems[j]
			if isIntegral(a) && isFloating(b) || isFloating(a) && isIntegral(b) {
				return operandProblem(b, "put them in registers of one type, or of a .b type",
					"operand %d of %s mixes %s and %s", i+1, op.Text, describe(a), describe(b))
			}
		}
	}
	return nil
}

func isIntegral(o *Operand) bool {
	return o.Kind == Int || o.Kind == Register && o.Type.IsInteger()
}

func isFloating(o *Operand) bool {
	return o.Kind == Float32 || o.Kind == Float64 || o.Kind == Register && o.Type.IsFloat() && o.Type != F16x2
}

// sourceSize refuses a cp.async that reads more than it writes.
func sourceSize(op *Op, _ *Env, args []Operand) *Problem {
	if len(args) < 4 || len(args) == 4 && op.Has(".L2::cache_hint") {
		return nil
	}
	if size, read := &args[2], &args[3]; size.Kind == Int && read.Kind == Int && read.Value > size.Value {
		return operandProblem(read, "read at most the size of the copy; the rest is filled with zeros",
			"%s reads %d bytes for a copy of %d", op.Text, read.Value, size.Value)
	}
	return nil
}

// videoSigns checks the signs in vmad, which can negate the product, negate the addend or add one,
// but only one of these. Two negated factors cancel.
func videoSigns(op *Op, _ *Env, args []Operand) *Problem {
	product, addend := (args[1].Flags^args[2].Flags)&Negated != 0, args[3].Flags&Negated != 0
	switch {
	case op.Has(".po") && (product || addend):
		return operandProblem(nil, "remove .po or the minus sign", "%s adds one, so it cannot also negate", op.Text)
	case product && addend:
		return operandProblem(&args[3], "negate the result with neg instead", "%s cannot negate both the product and operand 4", op.Text)
	}
	return nil
}
