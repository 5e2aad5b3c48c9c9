package catalog

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ptxlint/ptxlint/internal/wording"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// This file reads what people paste from nvidia-smi, lspci and /proc, and what they give to the wrong flag.

type pastedPatterns struct{ chip, row, driver, cuda, jetPack *regexp.Regexp }

var pasted = sync.OnceValue(func() pastedPatterns {
	return pastedPatterns{
		// lspci adds letters for the market: GM107GLM [Quadro M2000M].
		chip: regexp.MustCompile(`(?i)\b([a-z]{2}\d\d[0-9b])[a-z]* ?\[([^\]]+)\]`),
		// A row of nvidia-smi's table has the index, the name, and the persistence mode or on Windows the driver model.
		row: regexp.MustCompile(`^\|?\s*\d{1,2}\s+(\S.*?)\s+(?:On|Off|N/A|WDDM|TCC|MCDM)\s*\|`),
		// From driver 610, nvidia-smi has "KMD Version" and "CUDA UMD Version", as its manual says.
		driver:  regexp.MustCompile(`(?i)\b(?:driver(?: version)?|kmd version|kernel module(?: for \w+)?)[\s:-]*(\d+(?:\.\d+)*)`),
		cuda:    regexp.MustCompile(`(?i)\bcuda (?:umd )?version[\s:]*(\d+\.\d+)`),
		jetPack: regexp.MustCompile(`(?i)^(?:nvidia[ -])?(?:jetpack|jp)[\s:-]*(\d{1,2})(?:\.(\d{1,2}))?\b`),
	}
})

// chips gives the compute capability by the start of a chip's name in the PCI ID database. The first match counts.
var chips = [...]struct {
	prefixes string
	sm       int
}{
	{"GF100 GF110", 20}, {"GF1", 21}, {"GK10", 30}, {"GK210", 37}, {"GK110 GK180 GK208", 35}, {"GM10", 50}, {"GM20", 52},
	{"GP100", 60}, {"GP10", 61}, {"GV100", 70}, {"TU1", 75}, {"GA100", 80}, {"GA10", 86}, {"AD10", 89}, {"GH100", 90},
	{"GB202 GB203 GB205 GB206 GB207", 120},
}

// parseLspci reads a line of lspci, or its part "GP104 [GeForce GTX 1080]". The chip decides, as some products were
// made with several.
func parseLspci(item string) (gpus []GPU, isLspci bool) {
	match := pasted().chip.FindStringSubmatch(item)
	if match == nil {
		return nil, false
	}
	chip, product := strings.ToUpper(match[1]), match[2]
	named, err := parseNames(product)
	for _, c := range chips {
		if !slices.ContainsFunc(strings.Fields(c.prefixes), func(prefix string) bool { return strings.HasPrefix(chip, prefix) }) {
			continue
		}
		if len(named) != 1 || named[0].SM != c.sm {
			return []GPU{{SM: c.sm, Product: wording.Clip(product, 40)}}, true
		}
		break
	}
	return named, err == nil
}

// parseCut reads the start of a name, which nvidia-smi cuts to the width of its table, often within a word.
func parseCut(start string) ([]GPU, error) {
	if gpus, err := parseNames(start); err == nil && len(gpus) == 1 && gpus[0].Product != "" {
		return gpus, nil
	}
	typed := typedWords(start)
	prefix := key(typed)
	matching := slices.DeleteFunc(products(), func(g GPU) bool { return !strings.HasPrefix(key(words(g.Product)), prefix) })
	if len(Merge(nil, matching...)) == 1 {
		return matching[:1], nil
	}
	if len(matching) == 0 && len(typed) > 1 {
		if gpus := byName()[key(typed[:len(typed)-1])]; len(gpus) == 1 {
			return gpus, nil
		}
	}
	return nil, fmt.Errorf("the name %q is cut too short to tell the GPU; nvidia-smi -L prints all of it", wording.Clip(start, 80)+"...")
}

// parsePasted reads a line such as "Driver Version: 552.22  CUDA Version: 12.4", or else a version alone.
func parsePasted(text string) (Driver, error) {
	release, cuda := pasted().driver.FindStringSubmatch(text), pasted().cuda.FindStringSubmatch(text)
	switch {
	case release == nil && cuda == nil:
		return parseVersion(text)
	case release == nil:
		return parseVersion(cuda[1])
	case cuda == nil:
		return parseVersion(release[1])
	}
	first, err := parseVersion(cuda[1])
	if err != nil {
		return Driver{}, err
	}
	return Reported(release[1], first.CUDA), nil
}

// jetPackIn returns the release in text such as "JetPack 6.2.1".
func jetPackIn(text string) (release arch.Version, found bool) {
	match := pasted().jetPack.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return release, false
	}
	release.Major, _ = strconv.Atoi(match[1])
	release.Minor, _ = strconv.Atoi(match[2]) // 0 if there is none
	return release, true
}

// IsDriverNotGPU reports whether an item of a list of GPUs is the version of a driver or of CUDA, as 12.4 is. A compute
// capability of a later major version than any in the tables may well come, so it is not taken for one.
func IsDriverNotGPU(item string) bool {
	driver, err := ParseDriver(item)
	if err != nil || driver.Future || !strings.Contains(item, ".") {
		return false
	}
	gpus, err := ParseGPUs(item)
	newest := models[len(models)-1].sm
	return err != nil || !gpus[0].Known() && gpus[0].SM/10 <= newest/10
}
