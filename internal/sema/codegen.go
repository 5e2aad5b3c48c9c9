package sema

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/isa"
	"github.com/ptxlint/ptxlint/ptx/ast"
)

// codeGeneration reports what ptxas finds only when it makes code. It makes it for the kernels and what
// they reach, or with -c, for every function.
func (d *declarer) codeGeneration(compileOnly bool) {
	m := d.m
	if compileOnly {
		d.compileOnly()
	}
	d.ctaGroups(compileOnly)
	if m.noABI.Len() == 0 && !slices.ContainsFunc(m.Funcs, (*Function).mayFailInCodeGeneration) {
		return
	}
	roots := slices.DeleteFunc(slices.Clone(m.Funcs), func(fn *Function) bool {
		return !fn.HasBody() || !compileOnly && !fn.Entry && (!m.Options.Relocatable || fn.Linkage == Internal)
	})
	if m.noABI.Len() > 0 {
		d.withoutABI(roots)
		return
	}
	generated := reach(roots)
	for _, fn := range generated {
		d.problems = append(d.problems, fn.Summary.ifUsed...)
	}
	d.smallSignatures(generated)
}

func (fn *Function) mayFailInCodeGeneration() bool {
	return len(fn.Summary.ifUsed) > 0 || smallValue(fn) != nil
}

// ifUsed holds back the problem that was just reported, until it is known whether the function gets code.
func (c *Checker) ifUsed(p *Problem) {
	c.summary.ifUsed = append(c.summary.ifUsed, *p)
	c.problems, c.faults = c.problems[:len(c.problems)-1], c.faults-1
}

// compileOnly reports what ptxas -c refuses.
func (d *declarer) compileOnly() {
	const what = "a module that is linked with others"
	m := d.m
	d.needs(m.VersionAt, what, gate{isa: 31})
	if m.noABI.Len() > 0 {
		d.report(BadDeclaration, m.noABI, "this turns off the calling convention, which %s needs", what).help(keepABI).cause = noABICause
	}
	for _, fn := range m.Funcs {
		if at := fn.Summary.spills; at.Len() > 0 {
			d.report(BadDirective, at, "the pragma %s is not allowed in %s", spillPragma, what).help("remove it").Symbol = fn.Name
		}
	}
}

// eachReached visits the functions that fn calls or may call. It also passes nil and kernels.
func (fn *Function) eachReached(visit func(*Function)) {
	s := &fn.Summary
	visit(fn.Aliasee)
	for _, call := range s.Calls {
		visit(call.Callee)
	}
	for _, taken := range s.Taken {
		visit(taken)
	}
	for _, use := range s.Uses {
		for _, ref := range use.Var.Refs {
			visit(ref.Func)
		}
	}
}

// reach returns roots and the device functions that they reach.
func reach(roots []*Function) []*Function {
	all, seen := slices.Clone(roots), map[*Function]bool{}
	for _, fn := range roots {
		seen[fn] = true
	}
	for i := 0; i < len(all); i++ {
		all[i].eachReached(func(fn *Function) {
			if fn != nil && !fn.Entry && !seen[fn] {
				seen[fn], all = true, append(all, fn)
			}
		})
	}
	return all
}

// smallValue returns a parameter or result that the calling convention cannot pass, or nil.
func smallValue(fn *Function) *Variable {
	if fn.Entry || fn.vague {
		return nil
	}
	for _, list := range [][]*Variable{fn.Results, fn.Params} {
		for _, v := range list {
			if small := v.Type == isa.Pred || v.Type.IsInteger() && v.Type.Bits() < 32; small && !v.IsArray() && v.Lanes == 0 {
				return v
			}
		}
	}
	return nil
}

func (j *judge) passesSmallValue(at ast.Span, name string, v *Variable) *Problem {
	p := j.report(BadCall, at, "%s passes a %s, which the calling convention does not allow", name, v.Type).help("widen it to .b32")
	if p.cause = v.cause(); at != v.Decl.Span {
		p.note(v.Decl.Span, "it is declared here")
	}
	return p
}

// smallSignatures reports the functions with small values that get code although no call names them.
func (d *declarer) smallSignatures(generated []*Function) {
	reported := map[string]bool{}
	for i := range d.problems {
		reported[d.problems[i].cause] = true
	}
	for _, fn := range generated {
		if v := smallValue(fn); v != nil && !reported[v.cause()] {
			d.passesSmallValue(v.Decl.Span, shown(fn.Name), v).Symbol = fn.Name
		}
	}
}

// noteResults records that a call sets the .param variables in its list of results.
func (c *Checker) noteResults(list *isa.Operand) {
	if list == nil {
		return
	}
	for i := range list.Elems {
		if o := &list.Elems[i]; o.Kind == isa.Variable && c.f.Var(o).Owner == c.f.Function {
			c.f.Var(o).received = true
		}
	}
}

// An earlyLoad reads a .param variable that no call so far has as its result.
type earlyLoad struct {
	Place
	v *Variable
}

// reportEarlyLoads reports the loads that no later call explains either. ptxas crashes on them, even in dead code.
func (c *Checker) reportEarlyLoads() {
	for _, load := range c.earlyLoads {
		if c.loc = load.Loc; !load.v.received {
			p := c.report(BadCall, load.Span, "%s is read, but it is not the result of any call", load.v.Name).
				note(load.v.Syntax.Span, "it is declared here").
				help("name it as the result, as in call (%s), f, (...); ptxas crashes on this", load.v.Name)
			p.cause = load.v.cause()
			c.ifUsed(p)
		}
	}
}
