package flow

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/isa"
)

// A Sink is a use of a value that has an effect beyond the registers.
type Sink uint8

// The sinks.
const (
	noSink Sink = iota
	Stored
	Address
	Branch
	Guard
)

// An UndefinedRead is a read of a register that no path has written by the time it first runs.
type UndefinedRead struct {
	Inst     int
	Operand  *isa.Operand
	SinkInst int // where the value, or one computed from it, has an effect
	Sink     Sink
}

// undefinedSearch holds the memory of UndefinedReads. All slices but the last are by value.
type undefinedSearch struct {
	read    []bool // some instruction reads it, perhaps through phis
	suspect []bool // it may come from an unwritten register
	garbage []bool // it does so on every path
	raw     []bool // it is garbage, and may be the unwritten register itself
	traced  [2][]bool
	list    []Value // the suspects
}

// UndefinedReads returns the reads that are certain to find garbage which then has an effect, one for each register.
//
// A value is garbage if it is computed from garbage, or merges nothing else. Taking the greatest
// solution of that catches a sum or a counter that a loop updates and nothing initializes.
func (f *Func) UndefinedReads() []UndefinedRead {
	if !f.need(stageSSA) || !f.readsUnwritten() || !f.need(stageUsers) {
		return nil
	}
	f.findGarbage()
	u := &f.undefined
	for i := range u.traced {
		u.traced[i] = zeroed(u.traced[i], len(f.ssa.values))
	}
	var found []UndefinedRead
	reported := map[int32]bool{}
	for _, b := range f.order {
		for i, end := f.insts(b); i < end; i++ {
			for _, r := range f.ssa.readsOf(i) {
				if !u.raw[r.value] || reported[r.reg] || !f.CanRun(i) || f.convertsHalf(i) {
					continue
				}
				if at, sink := f.trace(i, r.reg); sink != noSink {
					reported[r.reg] = true
					found = append(found, UndefinedRead{i, f.readOperand(i, r.reg), at, sink})
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b UndefinedRead) int { return a.Inst - b.Inst })
	return found
}

// readsUnwritten reports whether any read may find its register unwritten. In most functions none can.
func (f *Func) readsUnwritten() bool {
	u := &f.undefined
	u.read = zeroed(u.read, len(f.ssa.values))
	mark := func(v Value) {
		if !u.read[v] {
			u.read[v] = true
			f.stack = append(f.stack, int32(v))
		}
	}
	for _, r := range f.ssa.reads {
		if r.value == unwritten || r.value >= f.ssa.firstPhi {
			mark(r.value)
		}
	}
	var buffer [1]Value
	for len(f.stack) > 0 {
		for _, from := range f.merged(Value(pop(&f.stack)), &buffer) {
			mark(from)
		}
	}
	return u.read[unwritten]
}

func (f *Func) findGarbage() {
	u, count := &f.undefined, len(f.ssa.values)
	u.suspect, u.raw = zeroed(u.suspect, count), zeroed(u.raw, count)
	u.suspect[unwritten], u.list = true, append(u.list[:0], unwritten)
	for i := 0; i < len(u.list); i++ {
		f.eachDerived(u.list[i], func(v Value) {
			if !u.suspect[v] {
				u.suspect[v], u.list = true, append(u.list, v)
			}
		})
	}
	u.garbage = append(u.garbage[:0], u.suspect...)
	acquit := func(v Value) {
		if u.garbage[v] && !f.isGarbage(v) {
			u.garbage[v], f.stack = false, append(f.stack, int32(v))
		}
	}
	for _, v := range u.list[1:] {
		for acquit(v); len(f.stack) > 0; {
			f.eachDerived(Value(pop(&f.stack)), acquit)
		}
	}
	for u.raw[unwritten], f.stack = true, append(f.stack, int32(unwritten)); len(f.stack) > 0; {
		for _, item := range f.ssa.users.at(pop(&f.stack)) {
			if _, v := f.user(item); v != noValue && u.garbage[v] && !u.raw[v] {
				u.raw[v], f.stack = true, append(f.stack, int32(v))
			}
		}
	}
}

// eachDerived passes on the values that merge v or are computed from it.
func (f *Func) eachDerived(v Value, each func(Value)) {
	for _, item := range f.ssa.users.at(int32(v)) {
		if inst, merger := f.user(item); merger != noValue {
			each(merger)
		} else if f.passesOn(inst) {
			for w, end := f.ssa.writesOf(inst); w < end; w++ {
				each(w)
			}
		}
	}
}

// passesOn reports whether garbage in an instruction's operands can spoil its results.
func (f *Func) passesOn(inst int) bool {
	return f.opcodes[inst].computes() || f.opcodes[inst] == opShuffle || f.fn.Insts[inst].Op.Mnemonic == "mma" ||
		f.fn.Insts[inst].Op.Mnemonic == "wmma" && f.fn.Insts[inst].Op.Has(".mma")
}

func (f *Func) isGarbage(v Value) bool {
	garbage := f.undefined.garbage
	var buffer [1]Value
	for _, from := range f.merged(v, &buffer) {
		if from != noValue && !garbage[from] {
			return false
		}
	}
	inst := int(f.ssa.values[v].inst)
	return inst == none || f.spoils(inst, func(r read) bool { return garbage[r.value] })
}

// spoils reports whether the results of an instruction are worthless, given which of its reads are.
// Compilers fill the parts that will not be used with undefined registers, so an instruction that
// selects or packs is spoiled only if all that it can take from is.
func (f *Func) spoils(inst int, bad func(read) bool) bool {
	in, o := &f.fn.Insts[inst], f.opcodes[inst]
	isBad := func(op *isa.Operand) bool { return op.Kind == isa.Register && bad(read{op.ID, f.valueOf(inst, op)}) }
	all := func(ops []isa.Operand) bool {
		return !slices.ContainsFunc(ops, func(op isa.Operand) bool { return !isBad(&op) })
	}
	switch {
	case o == opSelp:
		return all(in.Args[1:3]) || isBad(&in.Args[3])
	case o == opSplice:
		return all(in.Args[1:3])
	case o == opMov && in.Args[1].Kind == isa.Vector:
		return all(in.Args[1].Elems)
	case o == opCvt:
		return all(in.Args[1:])
	case o == opAnd && in.Args[2].Kind == isa.Int && clearsBytes(in.Args[2].Value):
		return false
	}
	return slices.ContainsFunc(f.ssa.readsOf(inst), bad)
}

// clearsBytes reports whether a mask makes room for bytes that are then put in, as a register is filled piece by piece.
func clearsBytes(mask int64) bool {
	for rest := uint64(mask); rest != 0; rest >>= 8 {
		if b := uint8(rest); b != 0 && b != 0xff {
			return false
		}
	}
	return mask != 0xff && mask != 0xffff && mask != 0xffffffff
}

// trace follows what an instruction reads from a register, up to the first sink.
//
// A mere copy is followed only while it is certain to be garbage, because that is how compilers say
// that a variable has no value yet on some path. Once arithmetic has been done on it, any path counts.
func (f *Func) trace(start int, reg int32) (at int, sink Sink) {
	type item struct {
		value    Value
		computed bool
	}
	u := &f.undefined
	var todo []item
	add := func(v Value, computed bool) {
		seen := u.traced[0]
		if computed {
			seen = u.traced[1]
		}
		if !seen[v] && (computed || u.garbage[v]) {
			seen[v], todo = true, append(todo, item{v, computed})
		}
	}
	visit := func(inst int, reg int32, computed bool) Sink {
		if sink := f.sinkOf(inst, reg, computed); sink != noSink && f.CanRun(inst) {
			return sink
		}
		if f.passesOn(inst) {
			for v, end := f.ssa.writesOf(inst); v < end; v++ {
				add(v, computed || !f.copies(inst) && u.garbage[v])
			}
		}
		return noSink
	}
	if sink := visit(start, reg, false); sink != noSink {
		return start, sink
	}
	for i := 0; i < len(todo); i++ {
		it := todo[i]
		for _, user := range f.ssa.users.at(int32(it.value)) {
			if inst, merger := f.user(user); merger != noValue {
				add(merger, it.computed)
			} else if sink := visit(inst, f.ssa.values[it.value].reg, it.computed); sink != noSink {
				return inst, sink
			}
		}
	}
	return none, noSink
}

// copies reports whether an instruction only moves bits around.
func (f *Func) copies(inst int) bool {
	o := f.opcodes[inst]
	return o == opMov || o == opSplice || o == opCvt && !slices.ContainsFunc(f.fn.Insts[inst].Op.Types, func(t isa.Type) bool { return !isIntegral(t) })
}

// sinkOf says what effect an instruction gives to a register that it reads.
func (f *Func) sinkOf(inst int, reg int32, computed bool) Sink {
	in, o := &f.fn.Insts[inst], f.opcodes[inst]
	guards := in.Guard != nil && in.Guard.ID == reg
	switch {
	case o == opBranch || guards && o.endsBlock():
		return Branch
	case guards:
		return Guard
	case o == opCopy:
		return Address // or the number of bytes to read there
	}
	for i := range in.Args {
		if op := &in.Args[i]; op.Kind == isa.Address && findRead(op.Elems, reg) != nil {
			return Address
		}
	}
	switch mnemonic := in.Op.Mnemonic; {
	case o == opStore && !computed && f.mayBePadding(inst):
	case o == opStore, o == opAtomic, mnemonic == "stmatrix", mnemonic == "sust", mnemonic == "wmma" && in.Op.Has(".store"):
		return Stored
	}
	return noSink
}

// mayBePadding reports whether a store of an undefined register is one that compilers make of correct
// code: for an argument that is not used, an empty struct on the stack, or a field that was never set beside one that was.
func (f *Func) mayBePadding(inst int) bool {
	in := &f.fn.Insts[inst]
	if v := f.Number(inst, &in.Args[0]).Var; in.Op.Space == isa.Param || in.Op.Width() == 1 && v != nil && v.Space == isa.Local {
		return true
	}
	return slices.ContainsFunc(in.Args[1].Elems, func(lane isa.Operand) bool { return !f.undefined.garbage[f.valueOf(inst, &lane)] })
}

// convertsHalf reports whether an instruction widens a half, and only on some paths. CUDA's headers do that in inline
// assembly, so the compiler cannot drop it from the dead branches of a template as it drops other work on undefined values.
func (f *Func) convertsHalf(inst int) bool {
	t := operandType(&f.fn.Insts[inst])
	return f.opcodes[inst] == opCvt && (t == isa.F16 || t == isa.BF16) && !f.PostDominates(inst, 0)
}

func (f *Func) readOperand(inst int, reg int32) *isa.Operand {
	in := &f.fn.Insts[inst]
	if op := findRead(in.Args, reg); op != nil {
		return op
	}
	return in.Guard
}

func findRead(ops []isa.Operand, reg int32) *isa.Operand {
	for i := range ops {
		op := &ops[i]
		if op.Kind == isa.Register && op.ID == reg && op.Flags&isa.Read != 0 {
			return op
		}
		if inner := findRead(op.Elems, reg); inner != nil {
			return inner
		}
	}
	return nil
}
