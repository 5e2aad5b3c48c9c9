package cli

import (
	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/inventory"
	"github.com/ptxlint/ptxlint/internal/report/contents"
)

func (a *app) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect PATH...",
		Short: "Show the GPU code in files: architectures, images and kernels",
		Long: `Show the GPU code in files. The default is a summary by architecture, which decompresses nothing.

With --kernels, STACK, SPILLS and SHARED are bytes. SHARED leaves out the 1024 bytes that the system
reserves from sm_90. A + after the stack means that recursion may take more, and ? that the file does not tell.`,
		Example: `  ptxlint inspect libops.so
  ptxlint inspect --images --kind ptx ops.whl
  ptxlint inspect --kernels --arch sm_90 --name gemm build/`,
		Args: needPaths,
	}
	var r inventory.Reader
	output := formatFlag(cmd)
	images := cmd.Flags().Bool("images", false, "list every image")
	kernels := cmd.Flags().Bool("kernels", false, "list every kernel with its resources; with --images, under its image")
	filterFlags(cmd, &r.Filter)
	kernelNameFlag(cmd, &r.Filter, "list each kernel")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if *kernels || len(r.Filter.Names) > 0 {
			r.Detail = inventory.Kernels
		}
		files, err := a.takeInventory(cmd.Context(), a.walk(cmd.Context(), paths, nil), &r)
		switch {
		case err != nil:
			return err
		case *output == formatJSON:
			return contents.WriteInspectJSON(a.out, files, r.Detail == inventory.Kernels)
		case r.Detail == inventory.Kernels:
			return contents.WriteKernels(a.out, files, *images)
		case *images:
			return contents.WriteImages(a.out, files)
		}
		return contents.WriteSummary(a.out, files)
	}
	return cmd
}
