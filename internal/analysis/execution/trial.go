package execution

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/analysis/execution/machine"
	"github.com/ptxlint/ptxlint/internal/analysis/execution/program"
)

// The limits of a trial: on each run, in steps, and on the runs that shorten its loops.
const (
	outputBudget = 600_000
	maxShortened = 6
)

// A trial repeats a run with a program that computes the kernel's outputs, to see whether some of its faults change them.
type trial struct {
	*kernel
	base     *machine.Run
	suspects []suspect
	ofVoter  bool // the suspects are the symptoms of a voter, and will not be reported

	outputs *program.Program
	runs    []*fullRun // the first has the launch of base, and the rest have shorter loops
	spent   int
}

// A fullRun is a run that computes outputs.
type fullRun struct {
	*machine.Run
	faults map[pair][]*machine.Fault
	// Most suspects are harmless, so all are first disturbed at once.
	screened, anyMatters bool
}

func (t *trial) options() machine.Options {
	return machine.Options{
		Budget: t.budget(), MaxTrips: 2 * maxTrips(t.outputs), FreeSteps: 8 * freeSteps, Followers: t.blocks.followers(),
		ListVictims: true, TrustsData: true,
	}
}

func (t *trial) run(l machine.Launch, options machine.Options) *machine.Run {
	r := t.machine.Run(t.outputs, l, options)
	t.spent += r.Cost
	return r
}

// disturb repeats a run with other values for some of its victims.
func (t *trial) disturb(r *machine.Run, victims []machine.Victim, toZeros bool) *machine.Run {
	options := t.options()
	options.Disturb, options.ToZeros = victims, toZeros
	if r.End == machine.Cut {
		options.CutLike = r
	}
	return t.run(r.Launch, options)
}

// budget lets a run get a little further than the base did, if that could not finish either.
func (t *trial) budget() int {
	if t.base.End == machine.Cut && !t.base.Blame.Has(machine.Guesses) {
		return min(3*t.base.Cost, outputBudget)
	}
	return outputBudget
}

func (t *trial) add(l machine.Launch) *fullRun {
	r := &fullRun{Run: t.run(l, t.options()), faults: map[pair][]*machine.Fault{}}
	for _, f := range r.Faults {
		id := pairOf(t.outputs, f)
		r.faults[id] = append(r.faults[id], f)
	}
	t.runs = append(t.runs, r)
	return r
}

// start runs the launch. If that is cut before its end, it shortens the loops for as long as some fault stays.
func (t *trial) start() {
	t.outputs, t.runs = program.Compile(t.f, program.Outputs), []*fullRun{}
	if t.outputs == nil {
		return
	}
	long := t.add(t.base.Launch)
	// Sorted data gives a sort nothing to move.
	restsOnData := slices.ContainsFunc(t.suspects, func(f suspect) bool { return f.origins().Has(machine.Data) })
	if l := t.base.Launch; restsOnData && l.Data != machine.Scattered && len(t.faultsIn(long, t.suspects)) == 0 {
		l.Data = machine.Scattered
		long = t.add(l)
	}
	isHopeless := len(t.faultsIn(long, t.suspects)) == 0 && long.Cost > 2*t.base.Cost && t.base.End == machine.Cut
	for long != nil && long.End == machine.Cut && !isHopeless {
		from := long
		long = nil
		try := func(l machine.Launch) bool {
			if len(t.runs) > maxShortened {
				return false
			}
			if slices.ContainsFunc(t.runs, func(r *fullRun) bool { return r.Launch.Equal(l) }) {
				return true
			}
			r := t.add(l)
			isShorter := r.End == machine.Finished && !t.isStillTooLarge(r) || r.End == machine.Cut && r.Blame != from.Blame
			if isShorter && len(t.faultsIn(r, t.suspects)) >= min(len(t.faultsIn(from, t.suspects)), 1) {
				long = r
			}
			return long == nil
		}
		const fewTrips = 3
		// With zeros a loop is not run at all, and no product depends on its other factor.
		onesFirst := func(l machine.Launch) bool {
			ones := l
			ones.Data = machine.Ones
			return (l.Data != machine.Zeros || from.Launch.Data == machine.Zeros || try(ones)) && try(l)
		}
		if sizes := guessesIn(from.Run, from.Blame); smaller(from.Run, from.Blame, onesFirst) && len(sizes) > 0 {
			try(from.Launch.Changed(sizes, setTo(fewTrips)))
		}
	}
}

// isStillTooLarge reports whether the inputs of a run overrun an array, so that it can bear out no race.
func (t *trial) isStillTooLarge(r *fullRun) bool {
	isOther := func(f suspect) bool { return f.Kind != machine.Race }
	return !t.ofVoter && !slices.ContainsFunc(t.suspects, isOther) && slices.ContainsFunc(r.Faults, isGuessedOverrun)
}

func (t *trial) faultsIn(r *fullRun, suspects []suspect) (faults []*machine.Fault) {
	for _, f := range suspects {
		faults = append(faults, r.faults[pairOf(t.search.program, f.Fault)]...)
	}
	return faults
}

// hasFault reports whether a fault of the search is still there when all values are computed.
func (t *trial) hasFault(f *machine.Fault) bool {
	return slices.ContainsFunc(t.runs, func(r *fullRun) bool { return len(r.faults[pairOf(t.search.program, f)]) > 0 })
}

// showing returns the run that best shows some faults when all values are computed, or nil. None does if racing writes
// turn out to be equal, or if the launch turns out to be wrong.
func (t *trial) showing(suspects ...suspect) (best *fullRun) {
	if t.runs == nil {
		t.start()
	}
	for _, r := range t.runs {
		faults := t.faultsIn(r, suspects)
		if len(faults) == 0 || r.End == machine.Unmodelled || best != nil && r.End != machine.Finished {
			continue
		}
		if t.ofVoter || len(suspects) > 1 || faults[0].Kind != machine.Race || t.search.isAdmissibleRace(suspect{faults[0], r.Run}, t.outputs) {
			best = r
		}
	}
	return best
}

// anyMatters reports whether the kernel's outputs depend on what any suspect makes unpredictable.
func (t *trial) anyMatters() bool {
	r := t.showing(t.suspects...)
	return r != nil && t.screen(r)
}

func (t *trial) screen(r *fullRun) bool {
	if !r.screened {
		r.screened, r.anyMatters = true, t.changesOutputs(r, t.faultsIn(r, t.suspects))
	}
	return r.anyMatters
}

// isUnseen reports whether a race is on what the async proxy moves or what an mbarrier holds, which is not followed.
func (t *trial) isUnseen(f suspect) bool {
	isUnseen := func(a machine.Access) bool {
		op := &t.search.program.Ops[a.Op]
		return !op.AccessesMemory() && op.Kind != program.AsyncCopy
	}
	return f.Kind == machine.Race && (isUnseen(f.At) || isUnseen(f.Other))
}

// mayMatter is the part of matters that all suspects share.
func (t *trial) mayMatter(f suspect) bool { return t.isUnseen(f) || t.screen(t.showing(f)) }

// matters reports whether the kernel's outputs depend on the values that a fault makes unpredictable.
func (t *trial) matters(f suspect) bool {
	if t.isUnseen(f) || len(t.suspects) == 1 {
		return t.mayMatter(f)
	}
	r := t.showing(f)
	return t.changesOutputs(r, t.faultsIn(r, t.copiesOf(f)))
}

// copiesOf returns a suspect with the races that would be the same fault if its loop were not unrolled.
func (t *trial) copiesOf(f suspect) []suspect {
	p := t.search.program
	if f.Kind != machine.Race || !raceOf(p, f.Fault).hasLines() {
		return []suspect{f}
	}
	own := raceOf(p, f.Fault).site
	return slices.DeleteFunc(slices.Clone(t.suspects), func(other suspect) bool {
		return other.Kind != f.Kind || other.Region != f.Region || other.WithinWarp != f.WithinWarp || raceOf(p, other.Fault).site != own
	})
}

func (t *trial) changesOutputs(r *fullRun, faults []*machine.Fault) bool {
	var victims []machine.Victim
	for _, f := range faults {
		victims = append(victims, f.Victims...)
	}
	// A run that was cut may not have come to its outputs. A race then counts if its values live on.
	livesOnCounts := r.End == machine.Cut && slices.ContainsFunc(faults, func(f *machine.Fault) bool { return f.Kind == machine.Race })
	hasNoise := slices.ContainsFunc(victims, func(v machine.Victim) bool { return !v.IsCertain() })
	// If threads branch on their own data, as in a sort, other data would show a changed branch in the output.
	isShared := func(f *machine.Fault) bool {
		return suspect{Fault: f}.origins().Has(machine.Loaded) || !suspect{Fault: f}.addressOrigins().Has(machine.FromThread)
	}
	branchCounts := !hasNoise && !slices.ContainsFunc(faults, isShared)
	return slices.ContainsFunc([]bool{false, true}, func(toZeros bool) bool {
		if toZeros && !hasNoise {
			return false
		}
		disturbed := t.disturb(r.Run, victims, toZeros)
		hasBranched := disturbed.PathDigest != r.PathDigest && branchCounts
		return disturbed.Digest != r.Digest || hasBranched || livesOnCounts && disturbed.SharedDigest != r.SharedDigest
	})
}
