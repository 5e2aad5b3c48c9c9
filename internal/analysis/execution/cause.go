package execution

import (
	"cmp"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
)

// This file tells which races one missing barrier explains. Those are the ones whose gaps overlap, and the copies that
// unrolling and inlining make of them. Where it is in doubt, two races have one cause.

// maxRaces bounds the races that are compared with each other.
const maxRaces = 1024

// A site is what the copies of a race have in common: two source lines, the lower first. With no line table nothing tells
// a copy from other code, so it is the variable.
type site struct {
	low, high diag.Source
	region    *program.Region
}

// A race is a fault, with what tells its cause.
type race struct {
	*machine.Fault
	gap
	site       site
	other, at  diag.Source // the lines of its accesses
	goesDown   bool        // its later access is further down in the source
	isTightest bool        // no copy of it has a gap within its own
}

func raceOf(p *program.Program, f *machine.Fault) race {
	other, at := p.Ops[f.Other.Op].Place.Loc, p.Ops[f.At.Op].Place.Loc
	r := race{Fault: f, gap: gapOf(p, f.Other.Op, f.At.Op), other: other.Source(), at: at.Source()}
	first, second := sema.Fork(other, at)
	r.goesDown = first.Line < second.Line
	switch {
	case r.other.Line == 0 || r.at.Line == 0:
		r.site.region = f.Region
	case cmp.Or(cmp.Compare(r.other.File, r.at.File), r.other.Line-r.at.Line) < 0:
		r.site.low, r.site.high = r.other, r.at
	default:
		r.site.low, r.site.high = r.at, r.other
	}
	return r
}

func (r race) hasLines() bool { return r.site.region == nil }

// isMendedWith reports whether the barrier that mends a race would mend one at another site too.
func (r race) isMendedWith(other race) bool {
	if !r.hasLines() || !other.hasLines() {
		return r.Region == other.Region || r.isTightest && other.isTightest && r.overlaps(other.gap)
	}
	// A compiler may copy the barrier itself into each side of a branch, or into each trip of a loop.
	sharesLine := r.other == other.other || r.at == other.at && r.goesDown && other.goesDown
	// If one ends on the line where the other starts, their gaps overlap only within a statement.
	isChain := r.goesDown && other.goesDown && (r.at == other.other || r.other == other.at)
	return sharesLine || !isChain && r.isTightest && other.isTightest && r.overlaps(other.gap)
}

// causes has the races of a search, in sets that one barrier would mend.
type causes struct {
	races  []race
	merged map[site]site // a union-find forest
}

func (s *search) findCauses() *causes {
	c := &causes{merged: map[site]site{}}
	known := map[[2]int]bool{}
	for _, run := range s.runs {
		for _, f := range run.Faults {
			ops := [2]int{f.Other.Op, f.At.Op}
			if hasGap(f) && !known[ops] && len(c.races) < maxRaces && s.isAdmissible(suspect{f, run}) {
				known[ops], c.races = true, append(c.races, raceOf(s.program, f))
			}
		}
	}
	for i, r := range c.races {
		isTighter := func(other race) bool { return other.site == r.site && other.gap != r.gap && other.liesIn(r.gap) }
		c.races[i].isTightest = !r.hasLines() || !slices.ContainsFunc(c.races, isTighter)
	}
	for i, r := range c.races {
		for _, earlier := range c.races[:i] {
			if !r.isMendedWith(earlier) {
				continue
			}
			if a, b := c.find(r.site), c.find(earlier.site); a != b {
				c.merged[a] = b
			}
		}
	}
	return c
}

// hasGap reports whether a fault is a race between two instructions.
func hasGap(f *machine.Fault) bool { return f.Kind == machine.Race && f.At.Op != f.Other.Op }

func (c *causes) find(s site) site {
	for {
		next, isMerged := c.merged[s]
		if !isMerged {
			return s
		}
		s = next
	}
}

// like returns the races that have the cause of one.
func (c *causes) like(r race) []race {
	cause := c.find(r.site)
	return slices.DeleteFunc(slices.Clone(c.races), func(other race) bool { return c.find(other.site) != cause })
}

// crossesWarps reports whether a race within a warp needs a barrier for the block: there is one between warps nearby, and
// it has the same cause, or the line is run by several warps. Of a chain of races, the machine may see only some.
func (s *search) crossesWarps(f suspect) bool {
	own, isWide := raceOf(s.program, f.Fault), false
	for pc, step := range f.run.Steps {
		isWide = isWide || step.Warps() > 1 && s.program.Ops[pc].Place.Loc.Source() == own.at
	}
	// Other inputs may have let more warps run. Those in an address may also have laid their parts over each other.
	isSeenIn := func(r *machine.Run) bool {
		return r.Launch.Block == f.run.Launch.Block && slices.ContainsFunc(r.Faults, func(other *machine.Fault) bool {
			return f.isLike(other) && !other.WithinWarp && !suspect{other, r}.addressOrigins().Has(machine.Unknown)
		})
	}
	return slices.ContainsFunc(s.runs, isSeenIn) || slices.ContainsFunc(f.run.Faults, func(other *machine.Fault) bool {
		isNear := other.Region == f.Region && other.At.After == f.At.After
		return other.Kind == machine.Race && !other.WithinWarp && !other.MayOverlap && isNear && (isWide || s.haveOneCause(f.Fault, other))
	})
}

// causesOf is put off until there is a witness, which few kernels have.
func (s *search) causesOf() *causes {
	if s.causes == nil {
		s.causes = s.findCauses()
	}
	return s.causes
}

// haveOneCause reports whether mending a witness would most likely mend another fault too.
func (s *search) haveOneCause(w, f *machine.Fault) bool {
	ops := s.program.Ops
	sharesOp := slices.Contains([]int{w.At.Op, w.Other.Op}, f.At.Op) || w.At.Op == f.Other.Op
	switch {
	case w.Kind != f.Kind:
		return w.Kind.Breaks() || sharesOp
	case w.Kind != machine.Race:
		return w.Region == f.Region || ops[f.At.Op].Place.Loc != nil && ops[w.At.Op].Place.Loc == ops[f.At.Op].Place.Loc
	}
	a, b := raceOf(s.program, w), raceOf(s.program, f)
	switch {
	case a.site == b.site:
		return true
	case w.WithinWarp && f.WithinWarp && w.At.After == f.At.After:
		return true // code that takes a warp to run in step lacks a barrier at every step
	case hasGap(w) && hasGap(f):
		c := s.causesOf()
		return c.find(a.site) == c.find(b.site) || len(c.races) == maxRaces
	case !a.hasLines() || !b.hasLines():
		return w.Region == f.Region || w.At.After == f.At.After
	}
	// Threads that store to one place do so with a run of instructions, and race with whatever else uses it.
	return a.at == b.at || a.at == b.other || a.other == b.at || !hasGap(w) && !hasGap(f) && w.At.After == f.At.After
}
