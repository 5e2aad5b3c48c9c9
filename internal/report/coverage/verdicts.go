package coverage

import (
	"fmt"
	"io"
	"strings"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/gpu/compat"
	"github.com/ptxlint/ptxlint/internal/wording"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// WriteVerdicts writes a line for each file and GPU, and under it the failures, folded by reason.
// With all, it lists every module too. asked is the driver that the user named, if any.
func WriteVerdicts(w io.Writer, files []*compat.Input, asked catalog.Driver, all bool) error {
	for _, f := range files {
		for i := range f.Outcomes {
			o := &f.Outcomes[i]
			verdict := headline(f, o)
			if o.IsSpare && !o.Passes() && len(o.DependsOn()) > 0 {
				verdict = "not counted, as an alternative runs; if this one is loaded: " + verdict
			}
			if o.Passes() && passesOverHost(o.Machine, f) {
				verdict = notCounted
			}
			fmt.Fprintln(w, wording.Escape(fmt.Sprintf("%s on %s: %s", f.Name, machineName(o.Machine), verdict)))
			noteMachine(w, o.Machine, asked, o.Needs)
			if !o.IsSpare {
				detail(w, "note", dependence(o.DependsOn()))
			}
			writeFailures(f, w, o)
			writeDefects(f, w, o)
			if all {
				if err := moduleTable(f, o).Write(w); err != nil {
					return err
				}
			}
		}
		for _, note := range notes(f) {
			fmt.Fprintln(w, wording.Escape(f.Name+": "+note))
		}
	}
	return nil
}

// noteMachine says how the machine that was judged may differ from the user's. needs is the oldest driver for the code.
func noteMachine(w io.Writer, on compat.Machine, asked, needs catalog.Driver) {
	if cuda := catalog.ForCUDA(arch.Version{Major: on.GPU.SM / 10, Minor: on.GPU.SM % 10}); !on.GPU.Known() && cuda.Version != "" {
		detail(w, "note", fmt.Sprintf("ptxlint knows no such GPU; for CUDA %[1]s, give --driver %[1]s", cuda.CUDA))
	}
	if older, found := on.GPU.JetPackBefore(needs); found && on.Driver.IsZero() {
		detail(w, "note", fmt.Sprintf("%[1]s has only CUDA %[2]s; --driver \"%[1]s\" gives the verdict there", older, older.Driver().CUDA))
	}
	if on.Driver != asked && on.Driver.Less(asked) {
		detail(w, "note", "that is the last driver for this GPU")
	} else if on.Driver != asked {
		detail(w, "note", "that is the first driver for this GPU")
	}
}

func machineName(on compat.Machine) string {
	if on.Driver.IsZero() {
		return on.GPU.Label()
	}
	if on.GPU.Tegra() { // its driver does not go by the numbers of the others
		return on.GPU.Label() + " with " + driverOf(on.GPU, on.Driver)
	}
	return on.GPU.Label() + " with driver " + on.Driver.String()
}

func detail(w io.Writer, label, text string) {
	if text != "" {
		fmt.Fprintf(w, "  %7s: %s\n", label, wording.Escape(text))
	}
}

func headline(f *compat.Input, o *compat.Outcome) string {
	total := o.SASS + o.JIT + o.Failed
	var text string
	switch {
	case o.Verdict == compat.Fail:
		return "FAILS"
	case o.Verdict == compat.Partial && 10*o.Failed >= 9*total:
		return fmt.Sprintf("PARTLY FAILS, in %d of %d modules", o.Failed, total)
	case o.Verdict == compat.Partial:
		return fmt.Sprintf("PARTLY FAILS, in %d of %d modules, but only if the program uses them", o.Failed, total)
	case total == 0:
		return "has no kernels"
	case o.Defective() > 0:
		return defectHeadline(o)
	case o.JIT == 0:
		text = "runs as SASS"
	case o.SASS == 0:
		text = "runs by JIT"
	default:
		text = fmt.Sprintf("runs, %d of %d modules by JIT", o.JIT, total)
	}
	var but caveats
	if but.add(o); but != (caveats{}) {
		text += ", with " + but.String()
	}
	for i := range f.Modules {
		if total == 1 && o.Results[i].Aside == "" {
			text += ", from " + image(&f.Modules[i], &o.Results[i])
		}
	}
	if o.JITSize > 0 && total > 1 {
		text += ", from " + wording.Size(o.JITSize) + " of PTX"
	}
	if needs := driverOf(o.GPU, o.Needs); needs != "" {
		text += "; oldest driver: " + needs
	}
	return text
}

// A failure is the modules that fail in the same words.
type failure struct {
	first   int
	places  []string
	kernels []string
}

func writeFailures(f *compat.Input, w io.Writer, o *compat.Outcome) {
	const most = 5
	var failures []*failure
	byFault := make(map[compat.Fault]*failure)
	for i, r := range o.Results {
		if r.Verdict != compat.Fail || r.Aside != "" {
			continue
		}
		if byFault[r.Fault] == nil {
			byFault[r.Fault] = &failure{first: i}
			failures = append(failures, byFault[r.Fault])
		}
		same := byFault[r.Fault]
		same.places, same.kernels = append(same.places, place(f, i)), append(same.kernels, f.Modules[i].Kernels()...)
	}
	for n, same := range failures {
		if n > 0 {
			fmt.Fprintln(w)
		}
		if n == most {
			fmt.Fprintf(w, "  and %s; --modules lists them all\n", wording.Count(len(failures)-most, "more reason"))
			break
		}
		r := &o.Results[same.first]
		detail(w, "error", r.Error.Label())
		if r.Error == compat.NoDevice { // the driver does not see the GPU, whatever the code
			same.places, same.kernels = nil, nil
		}
		detail(w, "in", wording.List(same.places, 3))
		if len(same.places) == 1 {
			detail(w, "picks", image(&f.Modules[same.first], r))
		}
		detail(w, "reason", r.Reason)
		detail(w, "affects", compat.NameKernels(same.kernels, 3))
		help := r.Help
		if r.Error == compat.NoDevice && f.IsInstalled() { // no build mends that
			help = ""
		}
		writeHelp(f, w, r.Remedy(o.Machine, o.Needs), help)
	}
}

// writeHelp puts what a user can do before what a builder can, for a file that was installed.
func writeHelp(f *compat.Input, w io.Writer, remedy, help string) {
	if remedy == "" || !f.IsInstalled() {
		detail(w, "help", help)
		return
	}
	detail(w, "help", remedy)
	detail(w, "rebuild", help)
}

// place returns the path of a module within the file; it is empty if the file is the module.
func place(f *compat.Input, module int) string {
	return strings.TrimPrefix(strings.TrimPrefix(f.Modules[module].Source.Node.Path(), f.Name), "!")
}

func moduleTable(f *compat.Input, o *compat.Outcome) *wording.Table {
	t := &wording.Table{Indent: "  ", Columns: []wording.Column{{Title: "MODULE"}, {Title: "VERDICT"}, {Title: "IMAGE OR REASON"}}}
	for i := range f.Modules {
		m, r := &f.Modules[i], &o.Results[i]
		verdict, text := string(r.Verdict), image(m, r)
		if r.Verdict == compat.Fail {
			text = r.Reason
			if kernels := compat.NameKernels(m.Kernels(), 1); kernels != "" {
				text += "; affects " + kernels
			}
		}
		if r.IsAllStubs() {
			verdict += " (only stubs)"
		} else if len(r.Defects) > 0 {
			verdict += " (" + string(r.Defects[0].Kind) + ")"
		}
		if r.Aside != "" {
			verdict += " (ignored: " + string(r.Aside) + ")"
		}
		t.Add(m.Source.Node.Path(), verdict, text)
	}
	return t
}
