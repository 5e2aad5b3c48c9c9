package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/report/shrink"
	"github.com/ptxlint/ptxlint/internal/rewrite"
)

// A rewriteJob is what strip, prune and compress share: the flags for the results, and the report.
type rewriteJob struct {
	app     *app
	out     rewrite.Output
	options rewrite.Options
	format  *format

	progress *progress // once the job runs
}

func (a *app) rewriteFlags(cmd *cobra.Command) *rewriteJob {
	j := &rewriteJob{app: a, format: formatFlag(cmd)}
	flags := cmd.Flags()
	flags.StringVarP(&j.out.Path, "output", "o", "", "write to `OUT`: a file, - for standard output, or for several inputs a directory")
	flags.BoolVarP(&j.out.InPlace, "write", "w", false, "replace the inputs")
	flags.BoolVar(&j.out.Check, "check", false, "write nothing; exit with status 1 if anything would change")
	flags.BoolVar(&j.options.Cut, "cut", false, "shorten ELF libraries and executables, instead of filling the freed room with zeros")
	return j
}

func (j *rewriteJob) run(ctx context.Context, paths []string, op rewrite.Operation) error {
	j.out.Path = outputName(j.out.Path)
	if j.out.Path == stdoutName {
		j.out.Stream = j.app.out.verbatim
	}
	batch, err := rewrite.NewBatch(ctx, paths, op, j.options, j.out)
	if err != nil {
		return err
	}
	w := j.app.walk(ctx, paths, batch.Skip)
	defer w.stop()
	j.progress = w.progress
	var results []*shrink.Result
	for in := range w.Inputs() {
		result, err := j.rewrite(w, in, batch)
		if err != nil {
			w.Fail(fmt.Errorf("%w; %s is left as it is", err, in.Root.Name))
		} else if result != nil {
			results = append(results, result)
			j.show(result, in.Named)
		}
	}
	w.stop()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case *j.format == formatJSON:
		return shrink.WriteJSON(j.app.reportTo(j.out.Path), results)
	case len(results) > 1 && slices.ContainsFunc(results, func(r *shrink.Result) bool { return r.Changed }):
		shrink.WriteTotal(j.app.reportTo(j.out.Path), results)
	}
	return nil
}

// rewrite does the job for one input. The result is nil if the input has no GPU code.
func (j *rewriteJob) rewrite(w *walk, in *artifact.Input, batch *rewrite.Batch) (*shrink.Result, error) {
	report, written, err := batch.Rewrite(w.Ctx, in)
	switch {
	case report == nil:
		return nil, err
	case report.Empty():
		w.Empty(in)
		return nil, err
	case errors.Is(err, rewrite.ErrOutOfReach):
		return nil, fmt.Errorf("%s: %w (%s)", in.Root.Name, err, strings.Join(shrink.LeftAlone(report), "; "))
	case j.out.Check && report.Changed:
		j.app.raise(exitFindings)
	}
	return &shrink.Result{File: in.Root.Name, Output: written, Report: *report}, err
}

// show reports on a file as soon as it is done. A hook that has nothing to ask for says nothing, unless it was given
// a file that it cannot judge.
func (j *rewriteJob) show(r *shrink.Result, isNamed bool) {
	if *j.format == formatText && (r.Changed || !j.out.Check || isNamed && r.OutOfReach()) {
		shrink.WriteText(j.app.reportTo(j.out.Path), r)
		j.app.out.Flush() // an error stays with the writer, for Run
	}
}
