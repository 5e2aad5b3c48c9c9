package cubin

// FP64 lists the double-precision instructions of a function and its subroutines, by their offsets in its code.
// Moves, loads and stores are not among them.
type FP64 struct {
	// Arithmetic has DADD, DMUL, DFMA, DSETP, DMMA and FRND.F64, less those in Library.
	Arithmetic []int64
	// Promoted is the part of Arithmetic that works only on widened floats and literals, and whose result is
	// narrowed to a float again: the mark of a literal with no f. It misses what crosses a call or the stack.
	Promoted []int64
	// Library has the multiplication of a 64-bit integer by a constant, narrowed to a float, with which the
	// slow path of sinf, cosf and tanf ends.
	Library []int64
	// Widened and Narrowed have the conversions from float to double, and back. printf widens its arguments.
	Widened, Narrowed []int64
}

// FP64 finds the double-precision instructions of fn. See [Header.KnowsSASS].
func (fn *Function) FP64() FP64 {
	if !fn.hasFP64() {
		return FP64{}
	}
	var t tracer
	for off, in := range fn.insts() {
		t.step(int64(off), in)
	}
	for i := len(t.ops) - 1; i >= 0; i-- { // an operation comes after its inputs
		if op := t.ops[i]; op.narrowed {
			for _, input := range op.inputs {
				t.markNarrowed(input)
			}
		}
	}
	for _, op := range t.ops {
		if op.narrowed && op.origin == fromInteger {
			t.found.Library = append(t.found.Library, op.off)
			continue
		}
		t.found.Arithmetic = append(t.found.Arithmetic, op.off)
		if op.narrowed && op.origin == fromFloat {
			t.found.Promoted = append(t.found.Promoted, op.off)
		}
	}
	return t.found
}

func (fn *Function) hasFP64() bool {
	for _, in := range fn.insts() {
		switch in.opcode() {
		case opDMUL, opDADD, opDSETP, opDFMA, opDMMA, opFRND, opF2F64:
			return true
		}
	}
	return false
}

// An origin says where the value in a register came from.
type origin uint8

const (
	fromUnknown origin = iota
	fromLiteral
	fromFloat   // widened floats, and perhaps literals
	fromInteger // a 64-bit integer, perhaps times a constant
)

type value struct {
	origin origin
	op     int32 // 1 + the index of the operation that computed it, or 0
}

type operation struct {
	off      int64
	origin   origin
	inputs   [3]value
	narrowed bool
}

// A tracer follows values through the registers in the order of the code, and ignores branches.
// A double is known by the lower register of its pair. What the tracer does not understand becomes unknown.
type tracer struct {
	regs, uniform [256]value
	ops           []operation
	found         FP64
}

const zeroRegister = 255

// The forms of an instruction: what its second or third operand is, if not a register.
const (
	formRegisters  = 1
	formImmediateC = 2
	formConstantC  = 3
	formImmediateB = 4
	formConstantB  = 5
	formUniformB   = 6
	formUniformC   = 7
)

func (t *tracer) step(off int64, in inst) {
	var result value
	switch op := in.opcode(); op {
	case opDMUL, opDADD, opDFMA, opDSETP, opDMMA, opFRND:
		if result = t.compute(off, in); op == opDSETP {
			return // it writes a predicate
		}
	case opF2F64:
		if in.converts(width32, width64) {
			t.found.Widened, result.origin = append(t.found.Widened, off), fromFloat
		} else if in.converts(width64, width32) {
			t.found.Narrowed = append(t.found.Narrowed, off)
			t.markNarrowed(t.operand(in))
		}
	case opI2F64:
		if in.converts(width64, width64) {
			result.origin = fromInteger
		}
	case opMOV:
		result = t.operand(in)
	case opIMAD: // IMAD.MOV is 0 * 0 + c
		if in.a() == zeroRegister && in.form() == formRegisters {
			result = t.regs[in.c()]
		} else if in.a() == zeroRegister && in.c() == zeroRegister {
			result = t.operand(in)
		}
	case opUMOV:
		t.uniform[in.dest()] = value{}
		if in.form() == formImmediateB || in.form() == formImmediateC { // the second is UMOV.64
			t.uniform[in.dest()].origin = fromLiteral
		}
		return
	default:
		if t.other(in) {
			return
		}
	}
	t.regs[in.dest()] = result
	t.regs[zeroRegister] = value{}
}

// other handles an instruction that is not traced, and reports whether it left the ordinary registers alone.
func (t *tracer) other(in inst) bool {
	const (
		opHFMA2, opHFMA2MMA      = 0x031, 0x035
		opLDC, opR2UR, opS2UR    = 0x182, 0x1c2, 0x1c3
		firstUniform, firstAfter = 0x080, 0x0d0
		firstMemory              = 0x160
	)
	switch op, dest := in.opcode(), in.dest(); {
	case op >= firstUniform && op < firstAfter || op == opLDCU || op == opR2UR || op == opS2UR:
		t.uniform[dest], t.uniform[dest|2] = value{}, value{}
		return true
	case (op == opHFMA2 || op == opHFMA2MMA) && in.form() == formImmediateC && in.a() == zeroRegister:
		t.regs[dest].origin, t.regs[dest].op = fromLiteral, 0 // another way to load a literal
		return true
	case op >= firstMemory && op != opLDC && dest%4 == 0:
		t.regs[dest+2] = value{} // a load may fill four registers
	}
	return false
}

// operand returns the value in the field that holds a register, a literal, a constant or a uniform register.
func (t *tracer) operand(in inst) value {
	const literalBank = 2 // bank 0 has the parameters, and bank 3 the __constant__ variables
	switch in.form() {
	case formRegisters:
		return t.regs[in.b()]
	case formUniformB, formUniformC:
		return t.uniform[in.b()]
	case formConstantB, formConstantC:
		if in.bank() != literalBank {
			return value{}
		}
	}
	return value{origin: fromLiteral}
}

func (t *tracer) compute(off int64, in inst) value {
	op := operation{off: off, inputs: [3]value{t.regs[in.a()], t.operand(in), {origin: fromLiteral}}}
	switch in.opcode() {
	case opDFMA:
		op.inputs[2] = t.regs[in.c()]
	case opDADD:
		if in.form() == formRegisters { // it is a * 1 + c
			op.inputs[1] = t.regs[in.c()]
		}
	case opFRND:
		op.inputs[0] = value{origin: fromLiteral}
	case opDMMA:
		op.inputs = [3]value{}
	}
	var seen [fromInteger + 1]int
	for _, input := range op.inputs {
		seen[input.origin]++
	}
	switch {
	case seen[fromFloat] > 0 && seen[fromFloat]+seen[fromLiteral] == len(op.inputs):
		op.origin = fromFloat
	case in.opcode() == opDMUL && op.inputs[0] == value{origin: fromInteger} && op.inputs[1].origin != fromFloat && op.inputs[1].op == 0:
		// The factor is a literal, but may have been loaded where the tracer cannot follow.
		op.origin = fromInteger
	}
	t.ops = append(t.ops, op)
	return value{op.origin, int32(len(t.ops))}
}

func (t *tracer) markNarrowed(v value) {
	if v.op > 0 && v.origin != fromUnknown {
		t.ops[v.op-1].narrowed = true
	}
}
