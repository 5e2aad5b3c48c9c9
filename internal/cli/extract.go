package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/inventory"
	"github.com/ptxlint/ptxlint/internal/report/contents"
	"github.com/ptxlint/ptxlint/internal/term"
)

func (a *app) extractCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "extract PATH... -o DIR",
		Short: "Write the images in files as files of their own",
		Long: `Write each image, decompressed, to DIR as NAME.N.ARCH.KIND, and print the paths. A file of that name is replaced.

LTO-IR and entries of unknown kinds cannot be decoded. They are written, as they are stored, only if --kind names them.`,
		Example: `  ptxlint extract libops.so -o images
  ptxlint extract ops.whl --kind cubin --arch sm_90 --name gemm -o images`,
		Args: needPaths,
	}
	var r inventory.Reader
	output := formatFlag(cmd)
	dir := cmd.Flags().StringP("output", "o", "", "the `DIR` to write to; it is created if need be")
	filterFlags(cmd, &r.Filter)
	kernelNameFlag(cmd, &r.Filter, "only images that have a kernel")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if *dir == "" {
			return errors.New("extract needs a folder to write to: add -o DIR")
		}
		var err error
		if r.Extract, err = inventory.NewExtractor(*dir); err != nil {
			return err
		}
		isOutput := func(path string, isDir bool) bool { return isDir && sameFolder(path, *dir) }
		files, err := a.takeInventory(cmd.Context(), a.walk(cmd.Context(), paths, isOutput), &r)
		if err != nil {
			return err
		}
		return a.listExtracted(files, *output)
	}
	return cmd
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (a *app) listExtracted(files []*inventory.File, output format) error {
	opaque := 0
	for _, f := range files {
		f.Images = slices.DeleteFunc(f.Images, func(im *inventory.Image) bool {
			if im.Output == "" && im.Opaque {
				opaque++
			}
			return im.Output == ""
		})
	}
	if opaque > 0 {
		a.warnf("left out %s that cannot be decoded; --kind lto,unknown writes such images as they are stored", term.Count(opaque, "image"))
	}
	if output == formatJSON {
		return contents.WriteInspectJSON(a.out, files, false)
	}
	for _, im := range inventory.Images(files...) {
		fmt.Fprintln(a.out, term.Escape(im.Output))
	}
	return nil
}
