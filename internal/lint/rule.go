// Package lint says what a rule is, and what it sees. Package check runs the rules.
package lint

import (
	"slices"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/analysis"
	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/diag"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/inlineasm"
	"github.com/ptxlint/ptxlint/internal/ptx/launch"
	"github.com/ptxlint/ptxlint/internal/ptx/sema"
)

// The groups of rules.
const (
	Performance = "performance" // advice on speed, which is off until it is selected
	Execution   = "execution"   // what only running a block shows
	Packaging   = "packaging"   // how the code is shipped: paths, debug data, names, fallbacks and duplicates
)

// A Rule is one check. It sets the hooks for what it inspects, does no I/O and keeps no state.
// Hooks run in parallel.
type Rule struct {
	Name     string
	Severity diag.Severity // unless a finding sets its own
	Group    string        // a name that selects or ignores it along with others
	OptIn    bool          // it is off until it is selected, though its group is not Performance
	// PartlyIn names a group that some of its findings belong to. Selecting that selects the rule, and ignoring it
	// leaves the rule on for the rest: see Options.Ignores.
	PartlyIn string
	Summary  string // one line, in lower case
	Doc      string // paragraphs of plain text, with `code` in backquotes
	// Bad has the fault and Good does not; explain prints them and the tests run them. Each is a whole
	// module, or declarations that get a header, or statements that get a kernel: see Example.
	// A first line such as "// ptxlint --gpu sm_86" gives flags. A rule that PTX cannot show leaves them empty.
	Bad, Good string
	// PerSymbol makes findings about one symbol in several images of a fatbin count as one even if their
	// messages differ. Findings with equal messages always do.
	PerSymbol bool
	// Sibling names a rule that judges the same code another way. PTX shows more than machine code does, so
	// where the rule calls Pass.LeaveToSibling for a function of a fatbin's PTX, its findings in its cubins are dropped.
	Sibling string
	// OneFact says that all its findings of one severity in a library have one cause, unless they name their own.
	OneFact bool
	// SumUp, if it is set, words the finding that is left when several with one cause are folded into it.
	SumUp func(folded *diag.Finding, all []*diag.Finding)

	Func        func(*Pass, *analysis.Func)   // each PTX function with a body
	Module      func(*Pass, *analysis.Module) // each PTX module, after its functions
	Cubin       func(*Pass, *cubin.File)      // each cubin
	Assembly    func(*Pass, *inlineasm.File)  // each source file with inline PTX; spans are offsets in it
	Unit        func(*Pass, *Unit)            // each fatbin or bare image, after its images
	File        func(*Pass, []*Unit)          // each input with GPU code, after its units
	Run         func(*Pass, []*Unit)          // once, on the units of all inputs for which the rule is on
	Damage      func(*Pass, *artifact.Damage) // each damaged part
	Suppression func(*Pass, *Suppression)     // each suppression comment, after all the other hooks

	// Answered, if it is set, sees the same units as Run. It returns the test for a finding of the other hooks that
	// some other input answers, and that is therefore dropped.
	Answered func([]*Unit) func(*Report) bool
}

// OnByDefault reports whether a rule runs without being selected.
func (r *Rule) OnByDefault() bool { return !r.OptIn && r.Group != Performance }

// OnlyAssembly reports whether a rule is for inline assembly alone. Its examples are then statements of CUDA.
func (r *Rule) OnlyAssembly() bool { return r.Assembly != nil && r.Module == nil }

// Matches reports whether a name is that of the rule or of its group.
func (r *Rule) Matches(name string) bool { return name == r.Name || name == r.Group && name != "" }

// Names returns the names of rules and of their groups, sorted.
func Names(rules []*Rule) []string {
	var all []string
	for _, r := range rules {
		all = append(all, r.Name)
		if r.Group != "" {
			all = append(all, r.Group)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Options say how the code in one input will be used, and which rules check it.
type Options struct {
	GPUs        []catalog.GPU
	Driver      catalog.Driver // zero if not given
	Entries     []string
	Relocatable bool
	Link        bool // the inputs that have it are linked together
	Profile     sema.Profile
	OptiXParams string
	// LaunchOf returns what is given about the launch of a kernel. It is safe for concurrent use.
	LaunchOf func(kernel string) launch.Given
	// GivesLaunch says that something is given about the launch of some kernel.
	GivesLaunch bool

	Rules   []*Rule // those that run
	Catalog []*Rule // all that exist
	// Ignores reports whether a group is turned off as a whole for a symbol, or with "", for any symbol.
	// It is safe for concurrent use.
	Ignores func(group, symbol string) bool
}

// RunsWhole reports whether no finding of a rule is left out for being in an ignored group.
func (o *Options) RunsWhole(rule *Rule) bool {
	return rule.PartlyIn == "" || !o.Ignores(rule.PartlyIn, "")
}
