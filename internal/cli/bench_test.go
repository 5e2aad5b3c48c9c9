package cli

import (
	"flag"
	"io"
	"strings"
	"testing"
)

// BenchmarkCommand runs the command line after -args, so that it can be profiled:
//
//	go test ./internal/cli -run - -bench Command -cpuprofile cpu.prof -args lint FILE
func BenchmarkCommand(b *testing.B) {
	args := flag.Args()
	if len(args) == 0 {
		args = []string{"lint", "../../testdata/ptx/libcalls.ptx"}
	}
	for b.Loop() {
		var errors strings.Builder
		if Run(b.Context(), args, Stdio{Out: io.Discard, Err: &errors}) == exitUnfinished {
			b.Fatal(errors.String())
		}
	}
}
