package fp64

import (
	"math"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/analysis/dataflow"
	"github.com/ptxlint/ptxlint/internal/analysis/reuse"
	"github.com/ptxlint/ptxlint/internal/analysis/ssa"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
)

// This file tells doubles that a literal brought about from doubles that are meant. Registers that exchange doubles
// form a web, which is one calculation. A web is a promotion if floats enter it, one of them meets a literal, and no
// double enters or leaves. The patterns are those of nvcc 12.9 and 13.2; TestPromotionInCompilerOutput keeps them true.

// A register is what is known of one 64-bit register. The webs are a union-find forest of them.
type register struct {
	parent int32
	reads  int
	// examined says that its sign or bits are looked at, which is how the inlined math library begins.
	// The literals that meet such a value are the library's: exp((double)x) is meant, and exp(0.5 * x) is not.
	examined bool
	loop     ssa.Block // around its latest write
	written  bool
	web      // of this register alone, until it is gathered at the root
}

type web struct {
	meant   bool // a double enters, leaves or goes round a loop
	library bool // some register is examined
	floats  bool // some register is widened
	mixes   bool // a widened number meets a literal
}

type webs struct {
	*ssa.Func
	origins   dataflow.Solution[origin]
	registers []register

	callsHelper, readsTable, shuffles bool

	promoted []int
}

var promotions = &analysis.PerFunc[webs]{Run: findPromoted}

// Promoted returns those of a function's Insts that are there only because of a literal.
func Promoted(f *analysis.Func) []int {
	if w := promotions.Of(f); w != nil {
		return w.promoted
	}
	return nil
}

func findPromoted(f *analysis.Func, w *webs) {
	w.promoted = w.promoted[:0]
	if !slices.ContainsFunc(f.Insts, func(in sema.Inst) bool { return widensFloat(in.Op) }) {
		return
	}
	insts := Insts(f.Func)
	w.Func = ssa.Of(f)
	if len(insts) == 0 || w.Func == nil {
		return
	}
	w.origins.Solve(w.Func, dataflow.Forward[origin]{Transfer: w.transfer, Join: joinOrigins})
	w.build()
	for _, inst := range insts {
		if root := w.webOf(inst); root != nil && w.mixes(inst, root.library) {
			root.mixes = true
		}
	}
	for _, inst := range insts {
		if root := w.webOf(inst); root != nil && root.mixes && root.floats && !root.meant {
			w.promoted = append(w.promoted, inst)
		}
	}
}

func (w *webs) build() {
	w.callsHelper = slices.ContainsFunc(w.Summary.Calls, func(c sema.Call) bool { return IsMathHelper(c.Name) })
	w.readsTable = slices.ContainsFunc(w.Summary.Uses, func(u sema.Use) bool { return strings.HasPrefix(u.Var.Name, "__cudart_") })
	w.shuffles = w.Has(ssa.Shuffle)
	w.registers = reuse.Zeroed(w.registers, len(w.Regs))
	for id := range w.registers {
		w.registers[id].parent = int32(id)
	}
	for inst := range w.Insts {
		w.visit(inst)
	}
	w.shareExamined()
	for id, reg := range w.registers {
		root := w.root(int32(id))
		root.meant = root.meant || reg.meant
		root.library = root.library || reg.examined
		root.floats = root.floats || reg.floats
	}
}

func (w *webs) root(id int32) *register {
	for w.registers[id].parent != id {
		grandparent := w.registers[w.registers[id].parent].parent
		w.registers[id].parent = grandparent
		id = grandparent
	}
	return &w.registers[id]
}

func (w *webs) webOf(inst int) *register {
	args := w.Insts[inst].Args
	for i := range args {
		if holds64(&args[i]) {
			return w.root(args[i].ID)
		}
	}
	return nil
}

func (w *webs) visit(inst int) {
	in := &w.Insts[inst]
	op := in.Op
	splits := op.Class == isa.Move && slices.ContainsFunc(in.Args, func(arg isa.Operand) bool { return arg.Kind == isa.Vector })
	joins := op.Class == isa.Move || op.Class == isa.Select || op.Class != isa.Atomic && op.Class != isa.Matrix && computes(in)
	library := w.isLibraryTraffic(in)
	stays := joins || library || op.Class == isa.Logic || op.Class == isa.Convert && op.HasType(isa.F64)
	escapes := !stays || splits && w.shuffles // a double is also split to be sent to another thread
	examines := splits || library || op.Mnemonic == "abs" || op.Mnemonic == "copysign"

	var first *register
	add := func(arg *isa.Operand) {
		if !holds64(arg) {
			return
		}
		reg := &w.registers[arg.ID]
		if arg.Flags&isa.Written != 0 {
			w.noteWrite(reg, inst)
		} else {
			reg.reads++
		}
		reg.meant = reg.meant || escapes
		reg.examined = reg.examined || examines
		switch {
		case !joins:
		case first == nil:
			first = w.root(arg.ID)
		default:
			w.root(arg.ID).parent = first.parent
		}
	}
	for i := range in.Args {
		if in.Args[i].Kind != isa.Address {
			isa.EachLeaf(in.Args[i:i+1], add)
		}
	}
}

func (w *webs) noteWrite(reg *register, inst int) {
	// A value that is set outside a loop and again inside it is an accumulator.
	loop := w.LoopAt(inst)
	reg.meant = reg.meant || reg.written && reg.loop != loop
	reg.written, reg.loop = true, loop
	reg.floats = reg.floats || widensFloat(w.Insts[inst].Op)
}

// shareExamined treats all widenings of one float alike, since the compiler repeats one to free a register.
func (w *webs) shareExamined() {
	var widenings [][]isa.Operand
	examined := map[int32]bool{} // by the float
	for i := range w.Insts {
		in := &w.Insts[i]
		if !widensFloat(in.Op) || len(in.Args) != 2 || !holds64(&in.Args[0]) || in.Args[1].Kind != isa.Register {
			continue
		}
		widenings = append(widenings, in.Args)
		if w.registers[in.Args[0].ID].examined {
			examined[in.Args[1].ID] = true
		}
	}
	for _, args := range widenings {
		w.registers[args[0].ID].examined = examined[args[1].ID]
	}
}

// isLibraryTraffic knows how inlined functions such as sin and pow move doubles: as the arguments and results of their
// helpers, and from their read-only tables.
func (w *webs) isLibraryTraffic(in *sema.Inst) bool {
	if in.Op.Space != isa.Param {
		return w.readsTable && in.Op.Class == isa.Load && (in.Op.Has(".nc") || in.Op.Space == isa.Const)
	}
	return w.callsHelper && slices.ContainsFunc(in.Args, func(arg isa.Operand) bool {
		return arg.Kind == isa.Address && arg.Elems[0].Kind == isa.Variable && w.Var(&arg.Elems[0]).Role == sema.Ordinary
	})
}

// mixes reports whether an instruction applies a literal to a widened number.
func (w *webs) mixes(inst int, inLibraryWeb bool) bool {
	in := &w.Insts[inst]
	if len(in.Args) < 2 {
		return false
	}
	sources := in.Args[1:]
	literal, widened := impliedLiteral(in) != 0, false
	for i := range sources {
		if !holds64(&sources[i]) {
			literal = literal || mayLackSuffix(&sources[i])
			continue
		}
		reg, from := &w.registers[sources[i].ID], w.originOf(inst, &sources[i])
		literal = literal || from.literal && !from.widened
		cameFromLibrary := from.narrowed != 0 && w.root(from.narrowed-1).library
		isOfLibrary := reg.examined || inLibraryWeb && reg.reads != 1 || cameFromLibrary
		widened = widened || from.widened && !isOfLibrary || from.fromInt && !inLibraryWeb && !w.scalesPastFloat(inst)
	}
	return literal && widened
}

// scalesPastFloat reports whether an instruction divides by more than a float counts exactly. An integer that is scaled
// so, as to a random fraction, has more bits than a float holds.
func (w *webs) scalesPastFloat(inst int) bool {
	const floatRange = 1 << 24
	return slices.ContainsFunc(literalBits(w.Func, inst), func(bits int64) bool {
		factor := math.Abs(math.Float64frombits(uint64(bits)))
		if w.Insts[inst].Op.Mnemonic == "div" {
			return factor > floatRange
		}
		return 0 < factor && factor < 1.0/floatRange
	})
}
