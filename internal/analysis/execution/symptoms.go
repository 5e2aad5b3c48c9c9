package execution

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
)

// isSymptom reports whether a fault is what a wrong launch typically gives. A block that is too small leaves memory
// unwritten, and one that is too large overruns it or has two threads store to one place in one burst of stores.
// A missing barrier gives none of these.
func isSymptom(f *machine.Fault) bool {
	switch f.Kind {
	case machine.Race:
		return f.Overlaps
	case machine.MissingFence, machine.AbsentLane:
		return false
	}
	return true
}

// isDoubtful reports whether a fault is reason enough to look for a better launch.
func isDoubtful(f *machine.Fault) bool { return isSymptom(f) || f.MayOverlap && !f.WithinWarp }

// doubts is symptoms for the faults that are doubtful.
func doubts(r *machine.Run) int {
	n := symptoms(r)
	for _, f := range r.Faults {
		if isDoubtful(f) && !isSymptom(f) && n < broken {
			n++
		}
	}
	return n
}

// firstDoubt returns the gravest of the doubtful faults of a run, or nil.
func firstDoubt(r *machine.Run) (first *machine.Fault) {
	for _, f := range r.Faults {
		if isDoubtful(f) && (first == nil || f.Kind.Breaks() && !first.Kind.Breaks()) {
			first = f
		}
	}
	return first
}

// broken is more than the number of symptoms of any run that went on to its end.
const broken = 1 << 20

// symptoms tells how implausible a launch is.
func symptoms(r *machine.Run) int {
	if r.End != machine.Finished && r.End != machine.Cut {
		return broken
	}
	return countSymptoms(r)
}

func countSymptoms(r *machine.Run) (count int) {
	for _, f := range r.Faults {
		if isSymptom(f) {
			count++
		}
	}
	return count
}

// isFatal reports whether a run is not worth going on with after a fault. Code may load past the end of an array what
// it will not use.
func isFatal(f *machine.Fault) bool {
	return f.Kind.Breaks() && (f.Kind != machine.Overrun || f.At.Use != machine.Reads)
}

// isGuessedOverrun reports whether a fault is an overrun that other inputs may avoid.
func isGuessedOverrun(f *machine.Fault) bool {
	return f.Kind == machine.Overrun && f.At.Origins().Has(machine.Unknown)
}

// hasOnlyGuessedSymptoms reports whether a run has symptoms, and all are at addresses that other inputs would move.
func hasOnlyGuessedSymptoms(r *machine.Run) bool {
	isCertain := func(f *machine.Fault) bool { return isSymptom(f) && !f.At.Address.Has(machine.Unknown) }
	return slices.ContainsFunc(r.Faults, isSymptom) && !slices.ContainsFunc(r.Faults, isCertain)
}
