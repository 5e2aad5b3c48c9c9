// Package cli is the command line: one command to a file.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/term"
)

// Stdio holds the standard streams of a run.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

// The exit statuses. When several apply, the highest wins.
const (
	exitClean      = 0
	exitFindings   = 1 // findings, or a failed verdict or check
	exitUnfinished = 2
)

// An app is the state that the commands of one run share.
type app struct {
	stdio  Stdio
	out    *bufio.Writer // for results; Run flushes it and reports a failed write
	status int
}

// Run runs the command that args name and returns the exit status.
func Run(ctx context.Context, args []string, stdio Stdio) int {
	a := &app{stdio: stdio, out: bufio.NewWriterSize(stdio.Out, 64<<10)}
	root := &cobra.Command{
		Use:           "ptxlint",
		Short:         "Inspect, lint and shrink NVIDIA GPU code",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(a.commands()...)
	root.SetArgs(args)
	root.SetIn(stdio.In)
	root.SetOut(a.out)
	root.SetErr(stdio.Err)
	err := root.ExecuteContext(ctx)
	if flushErr := a.out.Flush(); err == nil {
		err = flushErr
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		a.fail(err)
	}
	return a.status
}

// raise sets the exit status, unless it is already higher.
func (a *app) raise(status int) { a.status = max(a.status, status) }

// warnf writes one line to standard error and leaves the exit status alone.
func (a *app) warnf(format string, args ...any) {
	fmt.Fprintln(a.stdio.Err, "ptxlint: "+term.Escape(fmt.Sprintf(format, args...)))
}

// fail reports work that could not be finished. The command may go on with the rest.
func (a *app) fail(err error) {
	a.warnf("%v", err)
	a.raise(exitUnfinished)
}
