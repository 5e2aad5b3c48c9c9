package sema

import (
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/isa"
	"github.com/ptxlint/ptxlint/internal/names"
	"github.com/ptxlint/ptxlint/internal/term"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// A need is the first place where a function without a body is called or has its address taken.
type need struct {
	Place
	user  string
	calls int
	taken bool
}

func (d *declarer) link() {
	m := d.m
	needs, declared := m.needs()
	for _, fn := range declared {
		if !fn.HasBody() && fn.Aliasee == nil && !fn.vague && !m.doubtful[fn.Name] {
			d.unresolved(fn, needs[fn.Name])
		}
	}
	if !m.Options.Relocatable && !m.Profile.IsOptiX() {
		d.externVariables()
	}
	if !m.Profile.IsOptiX() { // OptiX inlines with a compiler of its own
		d.conventions()
	}
}

// needs returns the uses of functions without a body, and every declared function.
func (m *Module) needs() (map[string]*need, []*Function) {
	needs, declared := map[string]*need{}, slices.Clip(m.Funcs)
	add := func(fn *Function, user string, at Place, taken bool) {
		if fn == nil || fn.HasBody() {
			return
		}
		n := needs[fn.Name]
		if n == nil || taken && !n.taken && SuppliedByDriver(fn.Name) {
			n = &need{Place: at, user: user, taken: taken}
			needs[fn.Name] = n
		}
		if !taken {
			n.calls++
		}
	}
	addRefs := func(vars []*Variable) {
		for _, v := range vars {
			for _, ref := range v.Refs {
				add(ref.Func, v.Name, Place{Span: ref.Span}, true)
			}
		}
	}
	inner := map[string]bool{}
	for _, fn := range m.Funcs {
		s := &fn.Summary
		for _, call := range s.Calls {
			add(call.Callee, fn.Name, Place{call.Span, call.Loc}, false)
		}
		for i, taken := range s.Taken {
			add(taken, fn.Name, Place{Span: s.taken[i]}, true)
		}
		addRefs(s.Vars)
		for _, fn := range s.declared {
			if !inner[fn.Name] && m.globals[fn.Name] == nil {
				inner[fn.Name], declared = true, append(declared, fn)
			}
		}
	}
	addRefs(m.Vars)
	return needs, declared
}

func (d *declarer) unresolved(fn *Function, n *need) {
	m, name := d.m, shown(fn.Name)
	d.symbol, d.loc = fn.Name, nil
	switch supplied := SuppliedByDriver(fn.Name); {
	case fn.Name == "cudaDeviceSynchronize" && n != nil && m.Target.SM >= 90:
		d.report(UnresolvedExtern, n.Span, "%s calls cudaDeviceSynchronize, which device code cannot do on sm_90 and higher", shown(n.user)).
			help("launch the work that must wait into cudaStreamTailLaunch")
	case m.Profile.IsOptiX() && (n == nil || supplied || isIntrinsic(fn.Name)):
	case supplied && (n == nil || !n.taken || m.Options.Relocatable):
	case fn.Linkage != Extern && len(m.File.Errors) > 0: // its body may be in the text that did not parse
	case fn.Linkage != Extern && (n == nil || m.Options.Relocatable):
		d.report(UnresolvedExtern, fn.Decl.Name.Span, "%s is declared, but never defined", name).
			help("define it, remove the declaration, or declare it .extern if another module defines it")
	case n == nil || m.Options.Relocatable:
	case supplied:
		d.report(UnresolvedExtern, n.Span, "the driver supplies %s, so its address cannot be taken", name).help("wrap it in a function of the module")
	default:
		verb := "calls"
		if d.loc = n.Loc; n.taken {
			verb = "takes the address of"
		}
		p := d.report(UnresolvedExtern, n.Span, "%s %s %s, which nothing defines", shown(n.user), verb, name).
			note(fn.Decl.Name.Span, "it is declared here")
		if p.Help = m.whereToFind(fn); n.calls > 1 {
			p.note(ast.Span{}, "the module has %s to it", term.Count(n.calls, "call"))
		}
	}
	d.symbol, d.loc = "", nil
}

// SuppliedByDriver reports whether ptxas leaves a call for the driver to resolve. The names are those
// that it accepts, of the ones in the device runtime and the toolkit's headers.
func SuppliedByDriver(name string) bool {
	switch name {
	case "vprintf", "vfprintf", "malloc", "free", "__assertfail", "__profile",
		"cudaGraphLaunch", "cudaGraphSetConditional", "cudaGraphKernelNodeSetParam", "cudaGraphKernelNodeSetEnabled",
		"cudaGraphKernelNodeSetGridDim", "cudaGraphKernelNodeUpdatesApply":
		return true
	}
	// ptxas knows each of the cnp functions by name, but their list is not published.
	rest, internal := strings.CutPrefix(name, "cnp")
	return internal && rest != "" && 'A' <= rest[0] && rest[0] <= 'Z' || strings.HasPrefix(name, "__cuda_syscall")
}

// whereToFind returns the help for a function that nothing defines.
func (m *Module) whereToFind(fn *Function) string {
	const later = "; if the module is linked later, use --relocatable"
	switch name := fn.Name; {
	case strings.HasPrefix(name, "__nv_"):
		return "it is in libdevice, which is bitcode: link nvvm/libdevice/libdevice.10.bc before making PTX (in clang, drop -nocudalib)"
	case strings.HasPrefix(name, "cuda") || strings.HasPrefix(name, "__cuda"):
		return "it is in the device runtime: compile with -rdc=true and link libcudadevrt.a" + later
	case isIntrinsic(name):
		return "only OptiX supplies this function; use --profile optix or optix-legacy"
	case name == "printf" || name == "puts":
		return "the driver supplies only vprintf, which takes a format and a buffer of arguments"
	case strings.HasPrefix(name, "llvm") || name == "__nvvm_reflect":
		return "this LLVM intrinsic was not lowered; use a newer LLVM, or run its NVVM passes"
	case slices.Contains(strings.Fields("memcpy memmove memset memcmp bcmp strlen abort calloc realloc __assert_fail"), name):
		return "the GPU has no C library: define it in the module"
	case slices.Contains(strings.Fields("sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 log log2 log10 pow sqrt fmod erf"), strings.TrimSuffix(name, "f")):
		return "the GPU has no math library: call __nv_" + name + " and link libdevice.10.bc before making PTX"
	}
	base := names.Base(fn.Name)
	for _, other := range m.Funcs[:min(len(m.Funcs), maxCandidates)] {
		if other.HasBody() && strings.Contains(other.Name, base) && names.Base(other.Name) == base {
			return "the module defines " + shown(other.Name) + `: check the parameters, the namespace and extern "C"`
		}
	}
	return "define it in this module, or compile with -rdc=true and link the module that has it" + later
}

// externVariables checks the .extern variables of a whole program. ptxas gives each one storage of its own.
func (d *declarer) externVariables() {
	used := map[*Variable]bool{}
	for _, fn := range d.m.Funcs {
		for _, use := range fn.Summary.Uses {
			used[use.Var] = true
		}
	}
	for _, v := range d.m.Vars {
		if v.Linkage != Extern || v.vague || d.m.doubtful[v.Name] || v.Space != isa.Global && v.Space != isa.Const || v.Decl.Bank.Value > 0 {
			continue
		}
		const help = "define it in this module; if the module is linked later, use --relocatable"
		if d.symbol = v.Name; v.unsized() {
			d.report(UnresolvedExtern, v.Syntax.Span, "nothing defines %s, and its size is not known", shown(v.Name)).help(help)
		} else if used[v] && !v.Type.IsOpaque() {
			d.report(Ignored, v.Syntax.Span, "nothing defines %s, so .extern is ignored and the module gets a zeroed copy of its own", shown(v.Name)).help(help)
		}
	}
	d.symbol = ""
}

// conventions reports what ptxas finds only when it makes code for a kernel and its callees.
func (d *declarer) conventions() {
	m := d.m
	if m.noABI.Len() == 0 && !slices.ContainsFunc(m.Funcs, func(fn *Function) bool { return len(fn.Summary.ifUsed) > 0 }) {
		return
	}
	roots := slices.DeleteFunc(slices.Clone(m.Funcs), func(fn *Function) bool {
		return !fn.Entry && (!m.Options.Relocatable || fn.Linkage == Internal)
	})
	reached, recursive := walkCalls(roots)
	for _, fn := range reached {
		if m.noABI.Len() == 0 {
			d.problems = append(d.problems, fn.Summary.ifUsed...)
			continue
		}
		for i := range fn.Summary.Calls {
			if call := &fn.Summary.Calls[i]; call.Name == "" {
				d.needsABI(fn, call, "an indirect call")
			} else if recursive[call] {
				d.needsABI(fn, call, "recursion")
			}
		}
	}
}

func (d *declarer) needsABI(fn *Function, call *Call, what string) {
	p := d.report(BadCall, call.Span, "%s needs the calling convention, which the module has turned off", what).
		note(d.m.noABI, "this turns it off").help("give each function at most one result, and keep .reg and .local inside functions")
	p.Symbol, p.Loc, p.cause = fn.Name, call.Loc, "no ABI"
}

// walkCalls returns the functions that roots reach by direct calls, and the calls that close a cycle.
func walkCalls(roots []*Function) (reached []*Function, recursive map[*Call]bool) {
	type frame struct {
		fn   *Function
		next int
	}
	recursive = map[*Call]bool{}
	active := map[*Function]bool{} // false once the function is done
	var stack []frame
	visit := func(fn *Function) {
		if _, seen := active[fn]; !seen {
			active[fn], reached, stack = true, append(reached, fn), append(stack, frame{fn: fn})
		}
	}
	for _, root := range roots {
		for visit(root); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if top.next == len(top.fn.Summary.Calls) {
				active[top.fn], stack = false, stack[:len(stack)-1]
				continue
			}
			call := &top.fn.Summary.Calls[top.next]
			if top.next++; call.Callee != nil {
				recursive[call] = active[call.Callee]
				visit(call.Callee)
			}
		}
	}
	return reached, recursive
}
