package isa

// textureOperands checks the brackets of tex, tld4 and the surface instructions: a sampler where
// the texturing mode wants one, and an integer to pick the layer of an array.
func textureOperands(op *Op, env *Env, args []Operand) *Problem {
	for i := range args {
		if args[i].Kind != Address {
			continue
		}
		parts := args[i].Elems
		if p := checkSampler(op, env, &args[i]); p != nil {
			return p
		}
		coordinates := &parts[len(parts)-1]
		if coordinates.Kind != Vector || !op.Has(".a1d") && !op.Has(".a2d") && !op.Has(".acube") && !op.Has(".a2dms") {
			continue
		}
		if layer := &coordinates.Elems[0]; numberKind(layer) < 0 {
			return operandProblem(layer, "use a .u32 register",
				"the first coordinate of %s picks a layer, so it is an integer, but it is %s", op.Text, describe(layer))
		}
	}
	return nil
}

func checkSampler(op *Op, env *Env, brackets *Operand) *Problem {
	if op.Mnemonic != "tex" && op.Mnemonic != "tld4" {
		return nil
	}
	if len(brackets.Elems) == 3 {
		return samplerOfMode(op, env, &brackets.Elems[1])
	}
	if !env.Independent {
		return nil
	}
	return operandProblem(brackets, "write [texture, sampler, coordinates]",
		"%s needs a sampler, because .target has texmode_independent", op.Text)
}

// samplerQuery checks the operand of a txq that asks about sampling.
func samplerQuery(op *Op, env *Env, args []Operand) *Problem {
	if args[1].Kind != Address {
		return nil
	}
	return samplerOfMode(op, env, &args[1].Elems[0])
}

// samplerOfMode refuses a texture as a sampler, which it is only in the unified mode.
func samplerOfMode(op *Op, env *Env, o *Operand) *Problem {
	if !env.Independent || o.Type != TexRef {
		return nil
	}
	return operandProblem(o, "use a .samplerref",
		"%s wants a sampler, and with texmode_independent the texture %s is none", op.Text, nameOf(o))
}
