package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/check/config"
	"github.com/ptxlint/ptxlint/internal/gpu/compat"
	"github.com/ptxlint/ptxlint/internal/installed"
	"github.com/ptxlint/ptxlint/internal/report/coverage"
	"github.com/ptxlint/ptxlint/internal/wording"
)

func (a *app) compatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compat PATH... [--gpu LIST] [--driver VERSION]",
		Short: "Predict where GPU code runs: as SASS, by JIT, or not at all",
		Long: `Predict where GPU code runs: as SASS, by JIT, or not at all. No GPU is needed.

Without --gpu, print a table of GPU generations with the oldest driver for each.
With --gpu, give a verdict for each GPU and exit with status 1 if any module fails,
naming the CUDA error, the reason, the kernels and the build flag that mends it.
So too if a module loads and cannot work: it has only stubs, or a launch is past a limit.
An environment gets one table, or one verdict and a line for each package that fails or needs the JIT.
Of libraries in a folder that share kernels and are named for a CUDA version or an architecture, one has to run.
--gpu native takes the GPUs and the driver of this machine.`,
		Example: `  ptxlint compat libops.so
  ptxlint compat ops.whl --gpu "A100,RTX 4090,sm_120" --driver 535
  ptxlint compat .venv --gpu H100
  ptxlint compat kernels.fatbin --gpu native
  ptxlint compat ops.whl --format markdown >> README.md`,
		Args: needPaths,
	}
	var survey compat.Survey
	output := formatFlag(cmd, formatMarkdown)
	gpus := a.gpuListFlag(cmd, "GPUs that must run the code")
	driver := driverFlag(cmd, "oldest driver to support")
	profile := choiceFlag(cmd, "profile", "who consumes the PTX", config.ProfileNames()...)
	flags := cmd.Flags()
	flags.BoolVar(&survey.Relocatable, "relocatable", false, "the code is linked before it is loaded, so undefined externs are expected")
	flags.StringVar(&survey.OptiXParams, "optix-params", "", "`NAME` of the OptiX launch-parameters variable")
	flags.BoolVar(&survey.ForceJIT, "force-jit", false, "ignore the machine code in fatbins, as CUDA_FORCE_PTX_JIT=1 does")
	flags.BoolVar(&survey.NoJIT, "require-sass", false, "fail what would need the JIT, as CUDA_DISABLE_PTX_JIT=1 does")
	launchFlags(cmd, &survey.Launch, "")
	details := flags.Bool("details", false, "give the verdict or the table of each file of an environment")
	modules := flags.Bool("modules", false, "with --gpu, list every module")
	question := recordFlags(cmd, "format", "details", "modules")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var err error
		if survey.Profile, err = config.ParseProfile(*profile); err != nil {
			return err
		}
		survey.GPUs, survey.Driver = gpus.products, cmp.Or(*driver, gpus.localDriver)
		if *modules && !survey.IsGate() {
			return errors.New("--modules needs --gpu")
		}
		if survey.ForceJIT && survey.NoJIT {
			return errors.New("--force-jit and --require-sass cannot be used together")
		}
		boundary := installed.NewBoundary(paths)
		files, compilers, err := a.predict(cmd.Context(), paths, &survey, boundary)
		if err != nil {
			return err
		}
		defer a.tellOmissions(boundary.Omissions(), *question)
		switch *output {
		case formatJSON:
			return coverage.WriteJSON(a.out, files, survey.IsGate(), compilers, survey.Asked())
		case formatMarkdown:
			return coverage.WriteMarkdown(a.out, files, !survey.IsGate())
		}
		coverage.WriteNVRTC(a.out, compilers, survey.Asked())
		switch {
		case survey.IsGate() && !*details && !*modules && coverage.IsEnvironment(files):
			return coverage.WriteEnvironment(a.out, wording.List(paths, 2), files, compilers, survey.Driver)
		case !survey.IsGate() && !*details && coverage.IsEnvironment(files):
			return coverage.WriteEnvironmentTable(a.out, wording.List(paths, 2), files)
		case survey.IsGate():
			return coverage.WriteVerdicts(a.out, files, survey.Driver, *modules)
		}
		return coverage.WriteTables(a.out, files)
	}
	return cmd
}

// predict returns the inputs that have code to judge and those that take PTX from NVRTC, and sets the exit status.
func (a *app) predict(ctx context.Context, paths []string, survey *compat.Survey, boundary *installed.Boundary) (files, compilers []*compat.Input, err error) {
	w := a.walk(ctx, paths, boundary.Skip)
	inputs, err := survey.Run(w.Walk)
	w.stop()
	if err != nil {
		return nil, nil, err
	}
	for _, in := range inputs {
		for _, damage := range in.Damage {
			a.warnf("%v", damage)
		}
		for _, err := range in.Errors {
			a.fail(err)
		}
		if in.Fails || len(in.Damage) > 0 {
			a.raise(exitFindings)
		}
		if len(in.Modules) > 0 {
			files = append(files, in)
		}
		if in.NVRTC != nil {
			compilers = append(compilers, in)
		}
	}
	if len(files) == 0 && a.status == exitClean {
		a.warnf("there is no GPU code to judge in %s", strings.Join(paths, ", "))
		a.warnf("a program may keep it in a library, so give the folder of the whole installation; some packages compile it as they run")
		a.raise(exitFindings)
	}
	return files, compilers, nil
}

// tellOmissions names the folders that were not read, each with the command that judges it under the same flags.
func (a *app) tellOmissions(omissions []installed.Omission, flags []string) {
	const most = 8
	for _, o := range omissions[:min(most, len(omissions))] {
		a.warnf("not checked: %s (%s); for that, run ptxlint compat %s", o.Path, o.What, shellquote.Join(append([]string{o.Path}, flags...)...))
	}
	if len(omissions) > most {
		a.warnf("not checked: %d more such folders", len(omissions)-most)
	}
}
