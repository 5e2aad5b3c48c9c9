package numeric

import (
	"github.com/ptxlint/ptxlint/internal/analysis/ssa"
	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

// A refinement holds the bounds that the path conditions of one instruction put on values.
type refinement struct {
	bounds []bound
	steps  int  // how many more definitions may be evaluated again
	empty  bool // some value has no number left, so the conditions never hold together
}

type bound struct {
	value ssa.Value
	Interval
}

// maxSteps bounds the definitions that one question evaluates again. An address is a few steps from its index.
const maxSteps = 24

// Under is Operand for the times when inst runs, as far as those of its path conditions tell that counts picks.
// It reports false if they contradict each other.
//
// The operand is evaluated again from its definitions, with the compared values narrowed. In SSA form that is right
// even if it was computed before the test.
func (r *Result) Under(inst int, op *isa.Operand, counts func(ssa.Condition) bool) (n Number, possible bool) {
	e := r.Assume(inst, counts).evaluator
	for _, b := range e.refinement.bounds {
		e.refinement.steps = maxSteps
		e.refined(b.value)
	}
	return e.narrowed(inst, op), !e.refinement.empty
}

// An Assumption is a cheaper Under that does not look for contradictions, and serves many operands.
type Assumption struct{ evaluator evaluator }

// Assume takes those path conditions of an instruction to hold that counts picks.
func (r *Result) Assume(inst int, counts func(ssa.Condition) bool) Assumption {
	e := evaluator{Result: r, refinement: &refinement{}}
	for c := range r.Conditions(inst) {
		e.assume(c, counts, maxSteps)
	}
	return Assumption{e}
}

// Operand returns what is then known of an operand that inst reads.
func (a Assumption) Operand(inst int, op *isa.Operand) Number { return a.evaluator.narrowed(inst, op) }

func (e *evaluator) narrowed(inst int, op *isa.Operand) Number {
	if len(e.refinement.bounds) == 0 {
		return e.Operand(inst, op)
	}
	e.refinement.steps = maxSteps
	return e.operand(inst, op)
}

// assume adds the bounds that follow from a condition. It takes "a && b" apart, and asks counts about each comparison.
func (e *evaluator) assume(c ssa.Condition, counts func(ssa.Condition) bool, steps int) {
	if setp, ok := e.Comparison(c.Predicate); ok {
		if !counts(c) {
			return
		}
		rel := ssa.RelationOf(&e.Insts[setp])
		if !c.Holds {
			rel = rel.Negated()
		}
		e.assumeRelation(setp, 1, rel, 2)
		e.assumeRelation(setp, 2, rel.Swapped(), 1)
		return
	}
	def, ok := e.Writer(c.Predicate)
	if !ok || steps == 0 {
		return
	}
	switch o := e.Opcode(def); {
	case o == ssa.Not:
		c.Holds = !c.Holds
	case o == ssa.Mov, o == ssa.And && c.Holds, o == ssa.Or && !c.Holds:
	default:
		return
	}
	args := e.Insts[def].Args
	for i := 1; i < len(args); i++ {
		if args[i].IsPlainRegister() {
			c.Predicate = e.ValueOf(def, &args[i])
			e.assume(c, counts, steps/2)
		}
	}
}

// assumeRelation bounds one operand of a setp by its relation to the other.
func (e *evaluator) assumeRelation(setp, arg int, rel ssa.Relation, otherArg int) {
	in := &e.Insts[setp]
	t := in.Op.SourceType()
	if !t.IsIntegral() || !in.Args[arg].IsPlainRegister() {
		return
	}
	v := e.ValueOf(setp, &in.Args[arg])
	plain := evaluator{Result: e.Result}
	own, other := e.Value(v), plain.source(setp, otherArg)
	if v < ssa.FirstWrite || own.Var != nil || other.Var != nil {
		return
	}
	allowed := satisfying(rel, other.Interval, own.Interval)
	if rel.IsOrder() && !t.IsSigned() {
		// Intervals are signed, and without its sign a negative number is a very large one.
		isUpperBound := rel == ssa.Less || rel == ssa.LessOrEqual
		if other.Lo < 0 || own.Lo < 0 && !isUpperBound {
			return
		}
		allowed.Lo = max(allowed.Lo, 0)
	}
	if allowed != unbounded {
		e.refinement.bounds = append(e.refinement.bounds, bound{v, allowed})
	}
}

// satisfying returns the numbers that stand in a relation to some number of other. own is what they are known to be.
func satisfying(rel ssa.Relation, other, own Interval) Interval {
	atMost, atLeast := Interval{unbounded.Lo, other.Hi}, Interval{other.Lo, unbounded.Hi}
	switch {
	case rel == ssa.Less, rel == ssa.NotEqual && other.Exact() && other.Hi == own.Hi:
		return atMost.add(Interval{-1, -1})
	case rel == ssa.Greater, rel == ssa.NotEqual && other.Exact() && other.Lo == own.Lo:
		return atLeast.add(Interval{1, 1})
	case rel == ssa.LessOrEqual:
		return atMost
	case rel == ssa.GreaterOrEqual:
		return atLeast
	case rel == ssa.Equal:
		return other
	}
	return unbounded
}

// refined returns the number of a value within the bounds.
func (e *evaluator) refined(v ssa.Value) Number {
	n, r := e.Value(v), e.refinement
	narrowed := n.Interval
	if def, ok := e.Writer(v); ok && r.steps > 0 && !n.Exact() {
		r.steps--
		if again := e.evaluate(def); again.Var == n.Var {
			narrowed = narrowed.intersect(again.Interval)
		}
	}
	for _, b := range r.bounds {
		if b.value == v {
			narrowed = narrowed.intersect(b.Interval)
		}
	}
	if narrowed.empty() {
		r.empty = true
	} else {
		n.Interval = narrowed
	}
	return n
}
