package execution

import (
	"cmp"
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/alu"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

// The limits on the work of confirming.
const (
	maxWitnesses = 8
	maxExamined  = 6 // runs
	maxTrials    = 8 // of one run's faults
	laterTrials  = 3 // after each witness, since a kernel seldom has many causes
)

// examine returns the witnesses among the faults of the search.
func (k *kernel) examine() (witnesses []Witness) {
	s := k.search
	v := &vote{search: s, kernel: k, harmed: map[*machine.Run]bool{}, agreed: map[*machine.Run]bool{}}
	settled, examined := map[pair]bool{}, 0
	runs := slices.Clone(s.runs)
	slices.SortStableFunc(runs, func(a, b *machine.Run) int { return doubts(a) - doubts(b) })
	for _, r := range runs {
		var suspects []suspect
		for _, fault := range r.Faults {
			f := suspect{fault, r}
			if id := pairOf(s.program, fault); !settled[id] && s.isAdmissible(f) {
				settled[id], suspects = true, append(suspects, f)
			}
		}
		if len(suspects) == 0 {
			continue
		}
		if examined++; examined > maxExamined {
			break
		}
		witnesses = k.examineRun(v, suspects, witnesses)
	}
	return witnesses
}

// A pair names a fault in a way that holds in any program of a kernel.
type pair struct {
	kind          machine.FaultKind
	first, second uint32 // the places of instructions
	withinWarp    bool
}

func pairOf(p *program.Program, f *machine.Fault) pair {
	a, b := p.Ops[f.At.Op].Place.Lo, p.Ops[f.Other.Op].Place.Lo
	if f.Kind != machine.Race {
		b = a
	}
	return pair{f.Kind, min(a, b), max(a, b), f.WithinWarp}
}

// examineRun adds the witnesses among the suspects of one run.
func (k *kernel) examineRun(v *vote, suspects []suspect, witnesses []Witness) []Witness {
	// A race between warps is the better witness of a missing barrier, and so is one with a read.
	rank := func(f suspect) uint64 { return 2*alu.Truth(f.WithinWarp) + alu.Truth(f.At.Use == f.Other.Use) }
	slices.SortStableFunc(suspects, func(a, b suspect) int { return cmp.Compare(rank(a), rank(b)) })
	t := &trial{kernel: k, base: suspects[0].run, suspects: suspects}
	trials := 0
	for _, f := range suspects {
		if len(witnesses) == maxWitnesses || trials == maxTrials {
			break
		}
		hasSameCause := func(w Witness) bool { return v.haveOneCause(w.Fault, f.Fault) }
		if slices.ContainsFunc(witnesses, hasSameCause) || !v.isRealistic(f) || needsOutputs(f) && t.showing(f) == nil {
			continue
		}
		trials++
		if needsOutputs(f) && !t.mayMatter(f) || !v.upholds(f) || needsOutputs(f) && !t.matters(f) {
			continue
		}
		trials = maxTrials - laterTrials
		witnesses = append(witnesses, k.witness(widest(f, v, t), t))
	}
	return witnesses
}

// widest returns the race between warps of the same two instructions in place of one within a warp, if the vote upholds
// it. That their values matter has been shown, even if those that warps happened to race for did not.
func widest(f suspect, v *vote, t *trial) suspect {
	i := slices.IndexFunc(t.suspects, func(other suspect) bool { return f.WithinWarp && !other.WithinWarp && f.isLike(other.Fault) })
	if i < 0 {
		return f
	}
	if wide := t.suspects[i]; t.showing(wide) != nil && v.isRealistic(wide) && v.upholds(wide) {
		return wide
	}
	return f
}

func (k *kernel) witness(f suspect, t *trial) Witness {
	w := Witness{Fault: f.Fault, Ops: k.search.program.Ops, Launch: f.run.Launch, Source: k.blocks.source, Guesses: guessesIn(f.run, f.origins())}
	if hasGap(f.Fault) {
		// Only the trial knows whether the values differ. After a reduction, all lanes store the same.
		contends := func(other *machine.Fault) bool { return f.contends(other) && t.hasFault(other) }
		w.Contended, w.CrossesWarps = slices.ContainsFunc(f.run.Faults, contends), k.search.crossesWarps(f)
		w.Remedy = k.remedyFor(f)
	}
	return w
}

// needsOutputs reports whether a fault is harmless if the values that it touches go nowhere.
func needsOutputs(f suspect) bool {
	return f.Kind == machine.Race || f.Kind == machine.Unwritten || f.Kind == machine.AbsentLane ||
		f.Kind == machine.Overrun && f.At.Use == machine.Reads
}
