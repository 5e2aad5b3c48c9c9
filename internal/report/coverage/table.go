package coverage

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/gpu/compat"
	"github.com/ptxlint/ptxlint/internal/wording"
)

// gpuTable has a row for each GPU, and with later, one for the GPUs to come.
func gpuTable(f *compat.Input, titles [5]string, later bool) *wording.Table {
	t := new(wording.Table)
	for _, title := range titles {
		t.Columns = append(t.Columns, wording.Column{Title: title})
	}
	isX86 := isForX86(f)
	for i := range f.Outcomes {
		o := &f.Outcomes[i]
		verdict := runs(o)
		products, driver := productCells(o.GPU, o.Needs, isX86)
		if passesOverHost(o.Machine, f) {
			verdict, driver = "no (x86 host code)", ""
		}
		t.Add(o.GPU.Generation(), o.GPU.String(), products, verdict, driver)
	}
	if later {
		t.Add("later", "", "", runs(&f.Future))
	}
	return t
}

// gpusByReason gathers the GPUs that each of some reasons holds for.
type gpusByReason struct {
	reasons []string
	gpus    map[string][]string
}

func (g *gpusByReason) add(reason string, gpu catalog.GPU) {
	if g.gpus == nil {
		g.gpus = map[string][]string{}
	}
	if g.gpus[reason] == nil {
		g.reasons = append(g.reasons, reason)
	}
	if !slices.Contains(g.gpus[reason], gpu.String()) {
		g.gpus[reason] = append(g.gpus[reason], gpu.String())
	}
}

func (g *gpusByReason) lines() (lines []string) {
	const most = 5
	for _, reason := range g.reasons[:min(most, len(g.reasons))] {
		lines = append(lines, "on "+wording.List(g.gpus[reason], 3)+": "+reason)
	}
	if len(g.reasons) > most {
		lines = append(lines, fmt.Sprintf("and %d more reasons", len(g.reasons)-most))
	}
	return lines
}

// surprises returns the reasons for failure that the table does not make plain, with the GPUs that they hit.
func surprises(f *compat.Input) []string {
	var reasons gpusByReason
	for _, o := range f.Outcomes {
		for i, r := range o.Results {
			m := &f.Modules[i]
			if r.Aside != "" || r.Verdict != compat.Fail || r.Cause == compat.NotCovered || r.Cause == compat.Dropped {
				continue
			}
			reason := r.Reason
			if r.Error != "" {
				reason = string(r.Error) + ": " + reason
			}
			if r.Cause == compat.WrongHost {
				reason = "the host code is for x86, and these come with an Arm processor"
			}
			if r.Cause == compat.Invalid && len(f.Modules) > 1 {
				reason = m.Source.Node.Path() + ": " + reason
			}
			reasons.add(reason, o.GPU)
		}
	}
	return append(reasons.lines(), armProducts(f.Outcomes, isForX86(f))...)
}

// loneLinks says where the table's JIT rests on files that were not read with this one.
func loneLinks(f *compat.Input) []string {
	var reasons gpusByReason
	for _, o := range f.Outcomes {
		for i, r := range o.Results {
			if f.Modules[i].IsLoneLink && r.Verdict == compat.JIT {
				reasons.add("the device link runs only if the objects that it was linked from have PTX", o.GPU)
			}
		}
	}
	return reasons.lines()
}

func isPartial(f *compat.Input) bool {
	return f.Future.Verdict == compat.Partial ||
		slices.ContainsFunc(f.Outcomes, func(o compat.Outcome) bool { return o.Verdict == compat.Partial })
}

// WriteTables writes for each file a table of all GPU generations. Files that would get the same one share it.
func WriteTables(w io.Writer, files []*compat.Input) error {
	var tables []string
	headings := map[string]string{} // by table
	for _, f := range files {
		var text strings.Builder
		if err := writeTable(&text, f); err != nil {
			return err
		}
		table := text.String()
		if headings[table] == "" {
			tables = append(tables, table)
		}
		headings[table] += wording.Escape(f.Name) + "\n"
	}
	for i, table := range tables {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprint(w, headings[table], table)
	}
	return nil
}

func writeTable(w io.Writer, f *compat.Input) error {
	t := gpuTable(f, [...]string{"GENERATION", "GPU", "PRODUCTS", "RUNS", "OLDEST DRIVER"}, true)
	t.Indent = "  "
	if err := t.Write(w); err != nil {
		return err
	}
	notes := slices.Concat(surprises(f), loneLinks(f), notes(f))
	if hasAlternatives(f) {
		notes = append(notes, bestAlternative)
	}
	if isPartial(f) {
		notes = append(notes, "partly: only that many modules load; --gpu tells which fail and why")
	}
	if slices.ContainsFunc(f.Outcomes, func(o compat.Outcome) bool { return defectMark(&o) != "" }) {
		notes = append(notes, "some kernels load and are empty, missing or cannot work; --gpu tells which and why")
	}
	for _, note := range notes {
		fmt.Fprintln(w, "  "+wording.Escape(note))
	}
	return nil
}

// WriteMarkdown writes the tables for a README. With later, each has a row for the GPUs to come.
func WriteMarkdown(w io.Writer, files []*compat.Input, later bool) error {
	for _, f := range files {
		fmt.Fprintf(w, "**%s**\n\n", wording.Markdown(f.Name))
		if err := gpuTable(f, [...]string{"Generation", "GPU", "Products", "Runs", "Oldest driver"}, later).WriteMarkdown(w); err != nil {
			return err
		}
		fmt.Fprintln(w)
		if reasons := slices.Concat(surprises(f), dependences(f), loneLinks(f)); len(reasons) > 0 {
			for _, reason := range reasons {
				fmt.Fprintln(w, "- "+wording.Markdown(reason))
			}
			fmt.Fprintln(w)
		}
	}
	if len(files) == 0 {
		return nil
	}
	legend := "SASS: machine code is included. JIT: the driver compiles PTX on first use."
	if slices.ContainsFunc(files, isPartial) {
		legend += " Partly: only that many modules load."
	}
	if slices.ContainsFunc(files, hasStubs) {
		legend += " Stubs: kernels that only trap, print a message or return."
	}
	_, err := fmt.Fprintln(w, legend)
	return err
}
