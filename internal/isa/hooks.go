package isa

// A hook checks what the language of the table cannot say. It runs after the operands have matched,
// and must not allocate unless it finds a problem.
type hook func(op *Op, env *Env, args []Operand) *Problem

// hookNamed returns the function for a clause "check name".
func hookNamed(name string) hook {
	switch name {
	case "uniformVector":
		return uniformVector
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
