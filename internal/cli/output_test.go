package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

func TestSARIFPointsAtTheSourceLine(t *testing.T) {
	log := strings.Join(strings.Fields(lintHostile(t, "sarif")), "")
	assert.Regexp(t, `"locations":\[\{"physicalLocation":\{"artifactLocation":\{"uri":"file:///a%20b,%250A/[^"]+\.cu"\},"region":\{"startLine":7\}`, log)
	assert.Contains(t, log, `"relatedLocations":[{"physicalLocation":{"artifactLocation":{"uri":"k.ptx"},"region":{"startLine":5,"startColumn":1}`)
	assert.NotContains(t, log, "[link](")
}
