package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxlint/ptxlint/internal/testkit"
)

// hostile has a terminal escape, workflow commands and markup in the one place where PTX takes any text.
const hostile = ".version 8.4\n.target sm_80\n.entry k() { .reg .f64 d;\n.loc 1 7 1\nadd.f64 d, d, d; }\n" +
	".file 1 \"/a b,%0A/\x1b[2J\n::error::x ##[error] [link](x).cu\"\n"

func lintHostile(t *testing.T, format string, more ...string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("k.ptx", []byte(hostile), 0o600))
	var out, errOut bytes.Buffer
	status := Run(t.Context(), append([]string{"--no-config", "--format", format, "k.ptx"}, more...), Stdio{Out: &out, Err: &errOut})
	require.Equal(t, exitFindings, status, errOut.String())
	return out.String()
}

func TestInputStaysText(t *testing.T) {
	for _, format := range []string{"text", "github"} {
		for line := range strings.Lines(lintHostile(t, format)) {
			assert.NotContains(t, line, "\x1b")
			assert.NotContains(t, line, "##[")
			assert.NotRegexp(t, `^\s*::error`, line)
			assert.Equal(t, format == "github", strings.HasPrefix(line, "::"), line)
		}
	}
	assert.Contains(t, lintHostile(t, "github"), "::notice file=/a b%2C%250A/")
}

func TestSARIFFitsItsSchema(t *testing.T) {
	decoder := json.NewDecoder(strings.NewReader(lintHostile(t, "sarif", testkit.Path(t, "fatbin"), testkit.Path(t, "examples"))))
	decoder.DisallowUnknownFields()
	var log sarif.Report
	require.NoError(t, decoder.Decode(&log))
	require.NoError(t, log.Validate())

	first := log.Runs[0].Results[0]
	assert.Equal(t, "double-precision", *first.RuleID)
	assert.Equal(t, *first.RuleID, *log.Runs[0].Tool.Driver.Rules[first.RuleIndex].ID)
	assert.Regexp(t, `^file:///a%20b,%250A/\S+\.cu$`, *first.Locations[0].PhysicalLocation.ArtifactLocation.URI)
	assert.Equal(t, 7, *first.Locations[0].PhysicalLocation.Region.StartLine)
	assert.Equal(t, "k.ptx", *first.RelatedLocations[0].PhysicalLocation.ArtifactLocation.URI)
	for _, result := range log.Runs[0].Results {
		assert.NotContains(t, *result.Message.Text, "[link](")
	}

	log.Runs[0].Results[0].Level = "fatal"
	assert.Error(t, log.Validate(), "the schema is really applied")
}
