package rules

import (
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/isa"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/names"
	"github.com/ptxlint/ptxlint/internal/sema"
)

const doublePromotionName = "double-promotion"

var doublePromotion = &lint.Rule{
	Name:     doublePromotionName,
	Severity: lint.Warning,
	Summary:  "a float widened to double for arithmetic with a literal",
	Doc: "In `x * 0.3` the literal is a double, so a float `x` is widened, multiplied in FP64 and narrowed again. " +
		"Writing `0.3f` keeps it all in FP32.\n\n" +
		"The rule needs a widened float that meets a literal. It stays silent where doubles seem to be meant: if the " +
		"calculation reads a double from memory or a parameter, stores or passes one on, or carries one round a loop. " +
		"That code is left to `double-precision`.",
	Bad:       "ld.param.f32 %f1, [data];\ncvt.f64.f32 %fd1, %f1;\nmul.f64 %fd2, %fd1, 0d3FD3333333333333;\ncvt.rn.f32.f64 %f2, %fd2;",
	Good:      "ld.param.f32 %f1, [data];\nmul.f32 %f2, %f1, 0f3E99999A;",
	PerSymbol: true,
	Func: func(p *lint.Pass, fn *sema.Func) {
		if insts := promotedInsts(p, fn, fp64Insts(fn)); len(insts) > 0 {
			reportPromotion(p, fn.Name, fp64InPTX(fn, insts))
		}
	},
	Cubin: func(p *lint.Pass, f *cubin.File) {
		for _, fn := range f.Functions {
			if offsets := fn.FP64().Promoted; len(offsets) > 0 && !isMathHelper(fn.Name) {
				reportPromotion(p, fn.Name, fp64InSASS(fn, offsets))
			}
		}
	},
}

func reportPromotion(p *lint.Pass, function string, use fp64Use) {
	use.report(p, function, names.Demangle(function)+" widens a float to double for arithmetic with a literal").
		Help("write 0.5f for 0.5, and cast constants such as M_PI to float")
}

// A doubleReg is what is known of one 64-bit register. Registers that exchange doubles form a web,
// which is one calculation.
type doubleReg struct {
	web int32 // the way to the root of the web

	widened, fromInt, literal bool // how it gets its value
	reads                     int
	def                       int // 1 + the index of an instruction that writes it

	// These count for the whole web, and are gathered at its root.
	meant   bool // a double enters, leaves or goes round a loop
	library bool // its bits are taken apart, as the inlined math library does
	floats  bool
	mixes   bool // a widened number meets a literal
}

type doubleWebs []doubleReg

func (w doubleWebs) root(id int32) *doubleReg {
	for w[id].web != id {
		w[id].web = w[w[id].web].web
		id = w[id].web
	}
	return &w[id]
}

// promotedInsts returns those of a function's FP64 instructions that are there only because of a literal.
func promotedInsts(p *lint.Pass, fn *sema.Func, fp64 []int) (promoted []int) {
	if len(fp64) == 0 || !slices.ContainsFunc(fn.Insts, func(in sema.Inst) bool { return widensFloat(in.Op) }) {
		return nil
	}
	w := make(doubleWebs, len(fn.Regs))
	for id := range w {
		w[id].web = int32(id)
	}
	usesLibrary := slices.ContainsFunc(fn.Summary.Calls, func(c sema.Call) bool { return isMathHelper(c.Name) })
	for i := range fn.Insts {
		w.visit(p, fn, i, usesLibrary)
	}
	for id, reg := range w {
		root := w.root(int32(id))
		root.meant, root.library, root.floats = root.meant || reg.meant, root.library || reg.library, root.floats || reg.widened
	}
	for _, i := range fp64 {
		if root := w.webOf(&fn.Insts[i]); root != nil && w.mixes(&fn.Insts[i], root.library) {
			root.mixes = true
		}
	}
	for _, i := range fp64 {
		if root := w.webOf(&fn.Insts[i]); root != nil && root.mixes && root.floats && !root.meant {
			promoted = append(promoted, i)
		}
	}
	return promoted
}

func widensFloat(op *isa.Op) bool {
	return op.Class == isa.Convert && op.TypeAt(0) == isa.F64 && op.TypeAt(1) == isa.F32
}

// holds64 goes by width, because newer LLVM keeps doubles in .b64 registers.
func holds64(arg *isa.Operand) bool { return arg.Kind == isa.Register && arg.Type.Bits() == 64 }

func (w doubleWebs) webOf(in *sema.Inst) *doubleReg {
	for i := range in.Args {
		if holds64(&in.Args[i]) {
			return w.root(in.Args[i].ID)
		}
	}
	return nil
}

func (w doubleWebs) visit(p *lint.Pass, fn *sema.Func, index int, usesLibrary bool) {
	in := &fn.Insts[index]
	op := in.Op
	splits := op.Class == isa.Move && slices.ContainsFunc(in.Args, func(arg isa.Operand) bool { return arg.Kind == isa.Vector })
	computes := op.Class != isa.Atomic && op.Class != isa.Matrix && computesFP64(in)
	joins := computes || op.Class == isa.Move || op.Class == isa.Select
	converts := op.Class == isa.Convert && op.HasType(isa.F64)
	var web *doubleReg
	for i := range in.Args {
		arg := &in.Args[i]
		if arg.Kind == isa.Vector {
			for _, elem := range arg.Elems {
				if holds64(&elem) && !(usesLibrary && isLibraryTraffic(fn, in)) {
					w[elem.ID].meant = true
				}
			}
		}
		if !holds64(arg) {
			continue
		}
		reg := &w[arg.ID]
		if arg.Flags&isa.Written != 0 {
			w.define(p, fn, reg, index)
		} else {
			reg.reads++
		}
		reg.library = reg.library || splits
		switch {
		case joins && web == nil:
			web = w.root(arg.ID)
		case joins:
			w.root(arg.ID).web = web.web
		case !converts && !(usesLibrary && isLibraryTraffic(fn, in)):
			reg.meant = true
		}
	}
}

func (w doubleWebs) define(p *lint.Pass, fn *sema.Func, reg *doubleReg, index int) {
	in := &fn.Insts[index]
	if reg.def > 0 && (reg.literal || reg.widened || in.Op.HasType(isa.F64)) {
		// A value that is set outside a loop and again inside it is an accumulator.
		first, inFirst := p.Flow().Loop(reg.def - 1)
		second, inSecond := p.Flow().Loop(index)
		reg.meant = reg.meant || first != second || inFirst != inSecond
	}
	reg.def = index + 1
	reg.widened = reg.widened || widensFloat(in.Op)
	reg.fromInt = reg.fromInt || in.Op.Class == isa.Convert && in.Op.TypeAt(0) == isa.F64 && in.Op.TypeAt(1).IsInteger()
	reg.literal = reg.literal || in.Op.Class == isa.Move && len(in.Args) == 2 && isNonzeroLiteral(&in.Args[1])
}

// isLibraryTraffic knows how inlined functions such as sin and pow move doubles: as the arguments and
// results of their helpers, and from their read-only tables.
func isLibraryTraffic(fn *sema.Func, in *sema.Inst) bool {
	if in.Op.Space != isa.Param {
		return in.Op.Class == isa.Load && (in.Op.Has(".nc") || in.Op.Space == isa.Const) &&
			slices.ContainsFunc(fn.Summary.Uses, func(use sema.Use) bool { return strings.HasPrefix(use.Var.Name, "__cudart_") })
	}
	return slices.ContainsFunc(in.Args, func(arg isa.Operand) bool {
		return arg.Kind == isa.Address && arg.Elems[0].Kind == isa.Variable && fn.Var(&arg.Elems[0]).Role == sema.Ordinary
	})
}

// isNonzeroLiteral leaves out zero, which is how a sum in double precision starts.
func isNonzeroLiteral(arg *isa.Operand) bool {
	return (arg.Kind == isa.Float64 || arg.Kind == isa.Float32 || arg.Kind == isa.Int) && arg.Value != 0
}

// mixes reports whether an instruction applies a literal to a widened number. The math library does that
// too, to an argument that it reads several times; exp((double)x) is meant, and exp(0.5 * x) is not.
func (w doubleWebs) mixes(in *sema.Inst, library bool) bool {
	if len(in.Args) < 2 {
		return false
	}
	sources := in.Args[1:]
	// The compiler turns 1.0 / x into rcp, and 2.0 * x into x + x.
	literal, reads := in.Op.Mnemonic == "rcp", 1
	if in.Op.Mnemonic == "add" && len(sources) == 2 && holds64(&sources[0]) && holds64(&sources[1]) && sources[0].ID == sources[1].ID {
		literal, reads = true, 2
	}
	widened := false
	for i := range sources {
		arg := &sources[i]
		if !holds64(arg) {
			literal = literal || isNonzeroLiteral(arg)
			continue
		}
		reg := &w[arg.ID]
		literal = literal || reg.literal && !reg.widened
		widened = widened || reg.widened && (!library || reg.reads == reads) || reg.fromInt && !library
	}
	return literal && widened
}
