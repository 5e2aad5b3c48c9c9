//go:build toolkit

package difftest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxlint/ptxlint/internal/isa"
	"github.com/ptxlint/ptxlint/internal/testkit"
)

var (
	opcodes = flag.String("opcodes", "", "compare only these mnemonics, separated by commas")
	effort  = flag.Int("effort", 2, "multiplies the number of probes")
	seed    = flag.Uint64("seed", 1, "chooses the probes")
	compile = flag.Bool("compile", false, "let ptxas make machine code too")
	file    = flag.String("probes", "", "compare the instructions in this file, laid out like "+recordFile)
	dump    = flag.String("dump", "", "write every probe and its verdicts to this file")
)

func TestAgreesWithPtxas(t *testing.T) {
	mnemonics := isa.Mnemonics()
	if *opcodes != "" {
		mnemonics = strings.Split(*opcodes, ",")
		require.Subset(t, isa.Mnemonics(), mnemonics)
	}
	var probes []Probe
	for _, m := range mnemonics {
		probes = append(probes, Generate(m, *effort, *seed)...)
	}
	if *file != "" {
		text, err := os.ReadFile(*file)
		require.NoError(t, err)
		probes = nil
		for _, r := range parseRecord(t, string(text)) {
			probes = append(probes, r.Probe)
		}
	}
	results, err := Compare(NewPtxas(testkit.Tool(t, "13.2", "ptxas"), *compile), probes)
	require.NoError(t, err)
	if *dump != "" {
		var b strings.Builder
		for _, r := range results {
			fmt.Fprintf(&b, "%s\t%s\t%s\t%s\n", r.Header, r.Text, r.Ptxas, r.Ours)
		}
		require.NoError(t, os.WriteFile(*dump, []byte(b.String()), 0o600))
	}
	var alarms, missed []Result
	for _, r := range results {
		if r.FalseAlarm() {
			alarms = append(alarms, r)
		} else if r.Missed() {
			missed = append(missed, r)
		}
	}
	t.Logf("%d probes, %d false alarms, %d missed", len(results), len(alarms), len(missed))
	assert.Zero(t, len(alarms), "false alarms:\n%s", summarize(alarms))
	assert.Zero(t, len(missed), "missed:\n%s", summarize(missed))
}

// summarize shows a few examples for each mnemonic and kind of message.
func summarize(results []Result) string {
	particulars := regexp.MustCompile(`'[^']*'|\S*[.%\d]\S*`)
	groups := map[string][]Result{}
	for _, r := range results {
		key := r.Mnemonic() + " " + particulars.ReplaceAllString(r.Ptxas+r.Ours, "")
		groups[key] = append(groups[key], r)
	}
	var b strings.Builder
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		group := groups[key]
		fmt.Fprintf(&b, "%d like: %s%s\n", len(group), group[0].Ptxas, group[0].Ours)
		for _, r := range group[:min(len(group), 3)] {
			fmt.Fprintf(&b, "    [%s] %s\n", r.Header, r.Text)
		}
	}
	return b.String()
}
