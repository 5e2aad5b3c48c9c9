package program

import (
	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/ssa"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
)

// emitInst emits the operations for one instruction of the slice.
func (c *compiler) emitInst() {
	in, f := &c.body.Insts[c.inst], c.forms[c.inst]
	switch {
	case f.Kind == Branch || f.Kind == noEffect:
	case c.body.Opcode(c.inst) == ssa.Trap:
		c.emitOp(trapForm, nil, nil).Assertion = c.assertionAt(c.inst)
		c.traits |= Ends
	case hasRegisterSubscript(in):
		c.emitUnmodelled()
	case f.Kind == call:
		c.emitCall(in)
	case in.Op.Mnemonic == "mov" && f.Kind == Compute:
		c.emitMove(in)
	case in.Op.Mnemonic == "cvta":
		c.emitTranslation(in)
	case f.Kind == Compare:
		c.emitComparison(in, f)
	case f.Kind == Compute:
		c.emitComputation(in, f)
	case f.Kind == Token || f.Kind == GroupMultiply:
		c.emitToken(in, f)
	default:
		c.emitAsWritten(in, f)
	}
}

func hasRegisterSubscript(in *sema.Inst) bool {
	for i := range in.Args {
		if in.Args[i].Flags&isa.Indexed != 0 && len(in.Args[i].Elems) > 1 {
			return true
		}
	}
	return false
}

func (c *compiler) place() sema.Place {
	in := &c.body.Insts[c.inst]
	place := sema.Place{Span: in.Span, Loc: in.Loc}
	// nvcc makes one store of those in an if and its else, and may give it line 0. The code before it is of one of them.
	const near = 16
	if in.Loc != nil && in.Loc.Source().Line == 0 && c.forms[c.inst].Kind == Store {
		for i := c.inst - 1; i >= max(c.inst-near, 0) && place.Loc.Source().Line == 0; i-- {
			place.Loc = c.body.Insts[i].Loc
		}
	}
	return place
}

func (c *compiler) isMerged() bool {
	first, end := c.body.Results(c.inst)
	for v := first; v < end; v++ {
		if c.body.Kept(v) != ssa.NoValue || len(c.body.Mergers(v)) > 0 {
			return true
		}
	}
	return false
}

func (c *compiler) guard() (guard Operand, inverted bool) {
	if g := c.body.Insts[c.inst].Guard; g != nil {
		return c.register(g, 0), g.Flags&isa.Inverted != 0
	}
	return Operand{}, false
}

// emitOp emits an operation under the guard of the instruction. It copies in and out.
func (c *compiler) emitOp(f *Form, in []Operand, out []int32) *Op {
	op := Op{Form: f, Place: c.place(), IsMerged: c.isMerged()}
	op.Guard, op.Inverted = c.guard()
	c.operands, c.outputs = append(c.operands, in...), append(c.outputs, out...)
	op.In, op.Out = c.operands[len(c.operands)-len(in):], c.outputs[len(c.outputs)-len(out):]
	c.ops = append(c.ops, op)
	return &c.ops[len(c.ops)-1]
}

// emit emits an operation with one result, unless that is not needed.
func (c *compiler) emit(f *Form, to Operand, in ...Operand) {
	if to.Register != Discard {
		c.emitOp(f, in, []int32{to.Register})
	}
}

// compute emits an operation in all lanes, and returns the new register that has its result.
func (c *compiler) compute(f *Form, bits int, in ...Operand) Operand {
	result := c.temporary(bits)
	op := c.emitOp(f, in, []int32{result.Register})
	op.Guard, op.IsMerged = Operand{}, false
	return result
}

func (c *compiler) emitUnmodelled() { c.emitOp(unmodelledForm, nil, nil) }

// flatten returns the operands of the instruction, with those that the slice does not compute as opaque.
func (c *compiler) flatten(in *sema.Inst) (sources []Operand, results []int32) {
	for i := range in.Args {
		arg := &in.Args[i]
		first := len(sources)
		if c.slice.needOf(c.inst, i) != unneeded {
			sources = c.appendSources(sources, arg)
		} else {
			eachElement(arg, isa.Read, func(*isa.Operand, int) { sources = append(sources, Operand{Kind: Opaque, Bits: 64}) })
		}
		// ptxas converts the name of a variable in a generic access.
		if arg.Kind == isa.Address && in.Op.Space == isa.Generic && arg.Elems[0].Kind == isa.Variable {
			sources[first].Value += windowOf(arg.Elems[0].Space)
		}
		eachElement(arg, isa.Written, func(op *isa.Operand, lane int) { results = append(results, c.result(op, lane).Register) })
	}
	return sources, results
}

func (c *compiler) emitAsWritten(in *sema.Inst, f *Form) {
	sources, results := c.flatten(in)
	if f.Kind == FragmentStore {
		// The stride comes second, as it does in a load.
		values := sources[1:]
		stride := Operand{}
		if len(in.Args) > 2 {
			values, stride = values[:len(values)-1], values[len(values)-1]
		}
		sources = append([]Operand{sources[0], stride}, values...)
	}
	if f.Kind == Load && len(results) != in.Op.Vector || (f.Kind == Store || f.Kind == Atomic) && len(sources) <= in.Op.Vector {
		c.emitUnmodelled() // a form that only ptxas's leniency allows
		return
	}
	op := c.emitOp(f, sources, results)
	op.MayGiveUp = f.Kind == MbarrierWait && c.mayGiveUp(c.inst)
}

func (c *compiler) emitComputation(in *sema.Inst, f *Form) {
	sources, results := c.flatten(in)
	if len(results) != 1 || len(sources) > 4 {
		c.emitUnmodelled()
		return
	}
	if alu.ReadsCarry(in.Op) {
		sources = append(sources, c.carry)
	}
	if !alu.WritesCarry(in.Op) {
		c.emit(f, Operand{Register: results[0]}, sources...)
		return
	}
	carry := c.compute(&Form{Do: alu.CarryOut(in.Op)}, 1, sources...)
	c.emit(f, Operand{Register: results[0]}, sources...)
	c.emit(copyForm, c.carry, carry)
}

func (c *compiler) emitToken(in *sema.Inst, f *Form) {
	if f.Kind == GroupMultiply {
		var descriptors []Operand
		for i := range in.Args {
			if isDescriptor(in, i) {
				descriptors = append(descriptors, c.source(&in.Args[i]))
			}
		}
		c.emitOp(f, descriptors, nil)
		f = &Form{Kind: Token, Spelling: in.Op, Seed: f.Seed}
	}
	if f.IsCollective() && (len(c.ops) == 0 || c.ops[len(c.ops)-1].Form != convergeForm) {
		c.emitOp(convergeForm, nil, nil)
	}
	if c.slice.data[c.inst] == unneeded {
		return
	}
	sources, results := c.flatten(in)
	if c.slice.data[c.inst] == integers {
		sources = []Operand{{Kind: Opaque, Bits: 64}}
	}
	c.emitOp(f, sources, results)
}

func (c *compiler) emitComparison(in *sema.Inst, f *Form) {
	sources, results := c.flatten(in)
	if len(sources) == 2 && len(results) == 1 && in.Op.Mnemonic == "setp" {
		c.emit(f, Operand{Register: results[0]}, sources...)
		return
	}
	holds := c.compute(f, 1, sources[0], sources[1])
	outcomes := []Operand{holds, c.compute(notForm, 1, holds)}
	if combine := alu.Combination(in.Op); combine != nil {
		for i := range outcomes {
			outcomes[i] = c.compute(&Form{Do: combine}, 1, outcomes[i], sources[2])
		}
	}
	if in.Op.Mnemonic == "set" {
		const floatOne = 0x3f800000
		ifTrue := constant(^uint64(0))
		if !in.Op.TypeAt(0).IsIntegral() {
			ifTrue = constant(floatOne)
		}
		outcomes[0] = c.compute(selectForm, 32, ifTrue, constant(0), outcomes[0])
	}
	guard, _ := c.guard()
	for _, writesGuard := range []bool{false, true} {
		for i, result := range results {
			if writesGuard == (guard.Kind == Register && guard.Register == result) {
				c.emit(copyForm, Operand{Register: result}, outcomes[i])
			}
		}
	}
}

func (c *compiler) emitMove(in *sema.Inst) {
	sources, results := c.flatten(in)
	width := in.Op.TypeAt(0).Bits()
	switch {
	case len(sources) == len(results):
		for i := 1; i < len(sources); i++ {
			sources[i] = c.compute(copyForm, int(sources[i].Bits), sources[i]) // an earlier result may overwrite it
		}
		for i := range results {
			c.emit(copyForm, Operand{Register: results[i]}, sources[i])
		}
	case len(results) == 1:
		c.emit(&Form{Do: alu.Pack(width / len(sources))}, Operand{Register: results[0]}, sources...)
	case len(sources) == 1 && in.Op.Vector == 1:
		for i := range results {
			c.emit(unpackForm, Operand{Register: results[i]}, sources[0], constant(uint64(i*width/len(results))))
		}
	default:
		c.emitUnmodelled()
	}
}

func (c *compiler) emitTranslation(cvta *sema.Inst) {
	direction := addForm
	if cvta.Op.Has(".to") {
		direction = subtractForm
	}
	c.emit(direction, c.result(&cvta.Args[0], 0), c.source(&cvta.Args[1]), constant(windowOf(cvta.Op.Space)))
}

func windowOf(space isa.Space) uint64 {
	switch space {
	case isa.Shared:
		return SharedWindow
	case isa.Local:
		return LocalWindow
	}
	return 0
}
