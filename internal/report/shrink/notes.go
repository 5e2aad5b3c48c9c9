package shrink

import (
	"fmt"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/gpu/compat"
	"github.com/ptxlint/ptxlint/internal/wording"
)

// This file has the lines that only one operation gives rise to.

func codecs(r *Result) string {
	switch {
	case r.ToLZ4 == 0:
		return "zstd"
	case r.ToZstd == 0:
		return "LZ4"
	}
	return "zstd or LZ4"
}

func compression(r *Result) []string {
	var lines []string
	driver := compat.ZstdDriver()
	if r.RaisedDriver {
		lines = append(lines, fmt.Sprintf("note: it now needs driver %s or later, for zstd", driver.Label()))
	}
	if len(r.Spared) > 0 {
		lines = append(lines, fmt.Sprintf("note: no zstd for the images that %s use, since driver %s does not support those GPUs",
			wording.List(catalog.Labels(r.Spared), len(r.Spared)), driver))
	}
	if r.FromZstd > 0 {
		lines = append(lines, fmt.Sprintf("note: took zstd off %s, since drivers before %s cannot read it", wording.Count(r.FromZstd, "image"), driver))
	}
	if r.TooNewForDriver {
		lines = append(lines, "warning: it has code that needs a newer driver than --driver, however it is stored; ptxlint compat tells which")
	}
	if r.ZstdWouldSave > 0 {
		lines = append(lines, fmt.Sprintf("zstd would save about %s more of GPU code, but needs driver %s; --driver %s allows it",
			wording.Size(r.ZstdWouldSave), driver.Label(), driver))
	}
	if r.ForOldLinker > 0 {
		lines = append(lines, fmt.Sprintf("note: no zstd for %s of -rdc code from before CUDA 12.8, whose nvlink cannot read it; compress the linked file",
			wording.Count(r.ForOldLinker, "image")))
	}
	if r.Compressing && r.After > r.Before && r.FromZstd == 0 {
		lines = append(lines, "warning: the archive grows, because its own compression does better on the code as it was")
	}
	return lines
}

func blanked(r *Result) []string {
	if r.Blanked.Images == 0 {
		return nil
	}
	return []string{fmt.Sprintf("blanked in place: %s found by scan, with %s of zeros in place of debug data",
		wording.Count(r.Blanked.Images, "cubin"), wording.Size(r.Blanked.Size))}
}

func losses(r *Result) []string {
	lines := uncovered(r.Lost, "lost all working code for")
	if len(r.NowByJIT) > 0 {
		lines = append(lines, fmt.Sprintf("note: on %s the driver now has to compile or link code when it is loaded", wording.Choices(catalog.Strings(r.NowByJIT))))
	}
	if !r.Changed && len(r.NearlyNamed) > 0 {
		lines = append(lines, fmt.Sprintf("note: it has code for %s; --drop takes the suffix too", compat.ListTargets(r.NearlyNamed)))
	}
	if r.LostFallback {
		lines = append(lines, "warning: the PTX that future GPUs would compile is gone")
	}
	return lines
}
