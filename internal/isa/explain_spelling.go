package isa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/names"
)

// maxListed keeps a list of choices to a line or two.
const maxListed = 16

// explainSpelling says why no form of the table has a spelling.
func explainSpelling(op *Op) *Problem {
	forms := formsOf(op.Mnemonic)
	if forms == nil {
		return explainMnemonic(op)
	}
	for _, f := range forms {
		if f.fits(op.Modifiers) {
			return f.broken(op).explain(op, f.name)
		}
	}
	return explainMisses(op, forms, nearestMisses(op, forms))
}

func modifierProblem(help, format string, args ...any) *Problem {
	return &Problem{Kind: BadModifier, Msg: fmt.Sprintf(format, args...), Help: help}
}

func explainMnemonic(op *Op) *Problem {
	p := &Problem{Kind: UnknownInstruction, Msg: "unknown instruction " + op.Mnemonic}
	// Of the near mnemonics, prefer one that takes these modifiers.
	near := names.Nearest(op.Mnemonic, sortedMnemonics(), 8)
	for _, m := range near {
		if valid(m, op.Modifiers) {
			p.Help = "did you mean " + m + "?"
			return p
		}
	}
	for i := 2; i < min(len(op.Mnemonic), 24); i++ {
		mnemonic, lost := op.Mnemonic[:i], "."+strings.TrimPrefix(op.Mnemonic[i:], "_")
		if valid(mnemonic, slices.Concat([]string{lost}, op.Modifiers)) {
			p.Help = "did you mean " + mnemonic + lost + "?"
			return p
		}
	}
	if len(near) > 0 {
		p.Help = "did you mean " + near[0] + "?"
	}
	return p
}

// valid reports whether the table has a spelling.
func valid(mnemonic string, modifiers []string) bool {
	return slices.ContainsFunc(formsOf(mnemonic), func(f *form) bool {
		return f.fits(modifiers) && f.broken(newOp("", mnemonic, modifiers)) == nil
	})
}

// explain words a clause with the action illegal or wants that a spelling breaks.
func (c *clause) explain(op *Op, name string) *Problem {
	present := c.when.witnesses(op)
	subject := name
	if len(present) > 0 {
		subject += " with " + strings.Join(present, " and ")
	}
	for _, t := range c.wanted {
		switch {
		case t.holds(op):
		case t.negated:
			return modifierProblem(c.helpOr("remove "+t.witness(op)), "%s does not take %s", subject, t.witness(op))
		default:
			return modifierProblem(c.helpOr(oneOf("use", t.choices)), "%s needs %s", subject, nounFor(t.choices))
		}
	}
	for _, t := range c.when {
		if t.negated && t.subject != 'n' {
			return modifierProblem(c.helpOr(oneOf("use", t.choices)), "%s needs %s", subject, nounFor(t.choices))
		}
	}
	if len(present) < 2 {
		return modifierProblem(c.help, "%s does not take %s", name, strings.Join(present, ""))
	}
	return modifierProblem(c.helpOr("remove one of them"), "%s does not take %s together", name, strings.Join(present, " and "))
}

func (c *clause) helpOr(fallback string) string {
	if c.help != "" {
		return c.help
	}
	return fallback
}

// A miss is the difference between a spelling and a form.
type miss struct {
	form    *form
	extra   []string   // modifiers that found no slot
	missing [][]string // the choices of each required slot or part of the name that stayed empty
	taken   []string   // the modifier in each slot
}

// nearestMisses returns the forms that need the fewest changes to the spelling.
func nearestMisses(op *Op, forms []*form) []miss {
	var nearest []miss
	least := 0
	for _, f := range forms {
		m := f.miss(op.Modifiers)
		switch cost := m.cost(); {
		case nearest == nil || cost < least:
			nearest, least = append(nearest[:0], m), cost
		case cost == least:
			nearest = append(nearest, m)
		}
	}
	return nearest
}

// cost counts a replacement as one change. Users seldom get the type wrong, so changing one costs more.
func (m *miss) cost() int {
	cost := 4*max(len(m.extra), len(m.missing)) + min(len(m.extra), len(m.missing))
	for _, e := range m.extra[:min(len(m.extra), maxListed)] {
		if ParseType(e) != NoType {
			cost += 2
		}
	}
	return cost
}

func (f *form) miss(modifiers []string) miss {
	m := miss{form: f, taken: make([]string, len(f.slots))}
	rest := slices.Clone(modifiers)
	for _, part := range f.prefix {
		if i := slices.Index(rest, part); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		} else {
			m.missing = append(m.missing, []string{part})
		}
	}
	// With as many types as places for them, each type has its place, whether or not it suits it.
	var typeSlots []int
	for i := range f.slots {
		if f.slots[i].family == typeFamily {
			typeSlots = append(typeSlots, i)
		}
	}
	isType := func(modifier string) bool { return ParseType(modifier) != NoType }
	positional := len(typeSlots) > 1 && count(rest, isType) == len(typeSlots)
	for _, modifier := range rest {
		from, to := 0, len(f.slots)
		if positional && isType(modifier) {
			from, to, typeSlots = typeSlots[0], typeSlots[0]+1, typeSlots[1:]
		}
		for from < to && (m.taken[from] != "" || !slices.Contains(f.slots[from].choices, modifier)) {
			from++
		}
		if from < to {
			m.taken[from] = modifier
		} else {
			m.extra = append(m.extra, modifier)
		}
	}
	for i, s := range f.slots {
		if m.taken[i] == "" && !s.optional {
			m.missing = append(m.missing, s.choices)
		}
	}
	return m
}

func count(words []string, is func(string) bool) int {
	n := 0
	for _, w := range words {
		if is(w) {
			n++
		}
	}
	return n
}

func explainMisses(op *Op, forms []*form, misses []miss) *Problem {
	m := misses[0]
	name := op.Mnemonic
	if m.form.named(op.Modifiers) {
		name = m.form.name
	}
	switch {
	case len(m.extra) > 0:
		return explainExtra(op, name, forms, misses)
	case len(m.missing) > 0:
		choices := missingChoices(misses)
		return modifierProblem(oneOf("add", choices), "%s needs %s", op.Text, nounFor(choices))
	}
	return modifierProblem("write "+m.form.name+strings.Join(m.taken, ""), "the modifiers of %s are in the wrong order", op.Text)
}

// missingChoices returns what could fill the first empty place of the misses that are like the first.
func missingChoices(misses []miss) []string {
	var choices []string
	for _, m := range misses {
		if len(m.missing) > 0 && slices.Equal(m.extra, misses[0].extra) {
			choices = appendNew(choices, m.missing[0]...)
		}
	}
	return choices
}

func appendNew(list []string, words ...string) []string {
	for _, w := range words {
		if !slices.Contains(list, w) {
			list = append(list, w)
		}
	}
	return list
}

func explainExtra(op *Op, name string, forms []*form, misses []miss) *Problem {
	m := misses[0]
	extra := m.extra[0]
	if i := slices.IndexFunc(m.extra, func(e string) bool { return !anyHas(forms, e) }); i >= 0 {
		extra = m.extra[i]
	}
	instead := missingChoices(misses)
	help := "remove " + extra
	if len(instead) > 0 {
		help = oneOf("use", instead)
	}
	if !anyHas(forms, extra) {
		if ParseType(extra) != NoType {
			return modifierProblem(help, "%s does not take the type %s", name, extra)
		}
		if near := nearestModifier(op, extra); near != "" {
			help = "did you mean " + near + "?"
		}
		return modifierProblem(help, "%s has no modifier %s", name, extra)
	}
	for i, s := range m.form.slots {
		switch {
		case len(instead) > 0:
		case m.taken[i] == extra:
			return modifierProblem("remove one", "%s has %s twice", op.Text, extra)
		case m.taken[i] != "" && slices.Contains(s.choices, extra):
			return modifierProblem("remove one of them", "%s takes only one of %s and %s", name, m.taken[i], extra)
		}
	}
	for _, other := range op.Modifiers {
		if other != extra && anyHas(forms, other) && !anyHas(forms, extra, other) {
			return modifierProblem(help, "%s does not take %s with %s", name, extra, other)
		}
	}
	if len(op.Types) > 1 && ParseType(extra) != NoType && len(instead) > 0 {
		return modifierProblem(oneOf("for "+extra+", use", instead), "%s does not take this combination of types and modifiers", op.Text)
	}
	return modifierProblem(help, "%s is not allowed in %s", extra, op.Text)
}

// anyHas reports whether some form has a place for each of the modifiers.
func anyHas(forms []*form, modifiers ...string) bool {
	return slices.ContainsFunc(forms, func(f *form) bool { return count(modifiers, f.has) == len(modifiers) })
}

func (f *form) has(modifier string) bool {
	return slices.Contains(f.prefix, modifier) ||
		slices.ContainsFunc(f.slots, func(s slot) bool { return slices.Contains(s.choices, modifier) })
}

// nearestModifier returns the modifier that wrong may be a misspelling of; if there are several, one
// that makes the spelling valid.
func nearestModifier(op *Op, wrong string) string {
	near := names.Nearest(wrong, Modifiers(op.Mnemonic), 8)
	mended := slices.Clone(op.Modifiers)
	at := slices.Index(mended, wrong)
	for _, mended[at] = range near {
		if valid(op.Mnemonic, mended) {
			return mended[at]
		}
	}
	for _, n := range near {
		if len(wrong) > 4 && !op.Has(n) {
			return n
		}
	}
	return ""
}

// nounFor names a set of choices: "a type", "a rounding modifier", or the choices themselves.
func nounFor(choices []string) string {
	switch {
	case len(choices) <= 3:
		return orList(choices)
	case familyOf(choices[0]) == typeFamily:
		return "a type"
	case familyOf(choices[0]) == spaceFamily:
		return "a state space"
	case slices.Contains(choices, ".rz") || slices.Contains(choices, ".rzi"):
		return "a rounding modifier"
	case slices.Contains(choices, ".eq"):
		return "a comparison"
	case slices.Contains(choices, ".gpu"):
		return "a scope"
	}
	return "one more modifier"
}

func oneOf(verb string, choices []string) string {
	if len(choices) > maxListed {
		return verb + " " + strings.Join(choices[:maxListed], ", ") + " or one of " + fmt.Sprint(len(choices)-maxListed) + " more"
	}
	return verb + " " + orList(choices)
}
