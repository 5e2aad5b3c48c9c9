package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ptxlint/ptxlint/internal/wording"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

// ParseGPUs reads GPUs as people type them: sm_86, 86, 8.6, A100, "NVIDIA GeForce RTX 4090", Ampere, all,
// PyTorch's "8.0;8.6+PTX", CMake's "80-real;90", a line of lspci or nvidia-smi, and the names of virtual GPUs, MIG devices and cloud machines.
// Commas, semicolons and spaces separate them. The result has each compute capability once, in the order given.
func ParseGPUs(list string) ([]GPU, error) {
	gpus, err := ParseProducts(list)
	return Merge(nil, gpus...), err
}

// ParseProducts is ParseGPUs, but keeps each product that is named, though several may share a compute capability.
func ParseProducts(list string) ([]GPU, error) {
	var gpus []GPU
	for _, item := range SplitGPUs(list) {
		found, err := parseItem(strings.TrimSpace(item))
		if err != nil {
			return nil, err
		}
		gpus = MergeProducts(gpus, found...)
	}
	if len(gpus) == 0 {
		return nil, errors.New("no GPU is named; give a list such as sm_80,8.6,H100")
	}
	return gpus, nil
}

// SplitGPUs cuts a list at its commas, semicolons and line ends. The pair that torch.cuda.get_device_capability
// returns, "(12, 0)", stays one item.
func SplitGPUs(list string) []string {
	list = spelling().pair.ReplaceAllString(list, "$1.$2")
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
}

// Merge appends the GPUs whose compute capability the list lacks. Of two products that share one, the older stays.
func Merge(list []GPU, more ...GPU) []GPU {
	for _, g := range more {
		at := slices.IndexFunc(list, func(h GPU) bool { return h.SM == g.SM && h.OnArm() == g.OnArm() })
		if at < 0 {
			list = append(list, g)
		} else if g.FirstDriver().Less(list[at].FirstDriver()) {
			list[at] = g
		}
	}
	return list
}

// MergeProducts appends the products that the list lacks. A bare compute capability gives way to a product that
// stands for it.
func MergeProducts(list []GPU, more ...GPU) []GPU {
	for _, g := range more {
		at := slices.IndexFunc(list, func(h GPU) bool { return h == g || h.standsFor(g) || g.standsFor(h) })
		if at < 0 {
			list = append(list, g)
		} else if list[at].Product == "" {
			list[at] = g
		}
	}
	return list
}

// standsFor reports whether bare is g's compute capability, and g asks no more of the driver and the processor.
func (g GPU) standsFor(bare GPU) bool {
	return bare == GPU{SM: g.SM} && g.OnArm() == bare.OnArm() && g.FirstDriver() == bare.FirstDriver()
}

func parseItem(item string) ([]GPU, error) {
	if strings.Contains(item, "|") {
		if row := pasted().row.FindStringSubmatch(item); row != nil {
			item = row[1]
		}
	}
	if start := strings.TrimSuffix(strings.TrimSuffix(item, "..."), "…"); start != item {
		return parseCut(start)
	}
	if strings.Contains(item, "[") {
		if gpus, isLspci := parseLspci(item); isLspci {
			return gpus, nil
		}
	}
	return parseNames(item)
}

func parseNames(item string) ([]GPU, error) {
	var gpus []GPU
	rest := typedWords(item)
	for len(rest) > 0 {
		found, used := longestName(rest)
		if used == 0 {
			g, ok := parseCapability(rest[0].text)
			if !ok {
				return nil, unknownGPU(item, key(rest))
			}
			found, used = []GPU{g}, 1
		}
		gpus, rest = append(gpus, found...), rest[used:]
		for len(rest) > 0 && found[0].Product != "" && rest[0].describes(found[0]) {
			rest = rest[1:]
		}
	}
	if len(gpus) == 0 && item != "" {
		return nil, unknownGPU(item, "")
	}
	return gpus, nil
}

// longestName matches the most words that spell a product or a generation, and says how many it used.
func longestName(words []word) ([]GPU, int) {
	const mostWords = 5
	for n := min(mostWords, len(words)); n > 0; n-- {
		if gpus := byName()[key(words[:n])]; gpus != nil {
			return gpus, n
		}
		// Before Turing, a mobile part often had another chip than the card with its number: the GTX 780M is sm_30.
		base, letters := withoutVariant(words[:n])
		if gpus := byName()[base]; gpus != nil && (gpus[0].SM >= 75 || !strings.HasPrefix(letters, "m")) {
			return gpus, n
		}
	}
	return nil, 0
}

// byName maps a name, in lower case and without spaces, to the GPUs that it stands for.
var byName = sync.OnceValue(func() map[string][]GPU {
	index := make(map[string][]GPU)
	for _, g := range products() {
		for _, name := range append(nicknames(g), key(words(g.Product))) {
			index[name], index["quadro"+name] = []GPU{g}, []GPU{g}
		}
	}
	for _, m := range models {
		if m.tegra {
			continue
		}
		name := strings.ToLower(m.generation)
		index[name] = append(index[name], GPU{SM: m.sm})
		if m.sm >= 50 {
			index["all"] = append(index["all"], GPU{SM: m.sm})
		}
	}
	index["allmajor"] = slices.DeleteFunc(slices.Clone(index["all"]), func(g GPU) bool { return g.SM%10 != 0 })
	return index
})

// nicknames returns the other keys that people use for a product.
func nicknames(g GPU) []string {
	fields := strings.Fields(strings.ToLower(g.Product))
	switch {
	case slices.Contains([]string{"A100", "H100", "H200", "B200", "B300", "GB200", "GB300"}, g.Product):
		return []string{"dgx" + fields[0]}
	case len(fields) < 2 || !strings.HasSuffix(fields[0], "tx"):
	case len(fields) == 2 && len(fields[1]) >= 4 && fields[1] != "8000" && fields[1] != "titan":
		return []string{fields[1]} // 4090, A6000
	case len(fields) == 3 && fields[2] == "ada": // it is often given the A of the card that it follows
		number := fields[1]
		return []string{number + "ada", "a" + number + "ada", "rtxa" + number + "ada"}
	case len(fields) == 3 && fields[1] == "pro":
		number := fields[2]
		return []string{"pro" + number, "rtx" + number + "pro", "rtx" + number + "blackwell"}
	}
	return nil
}

func products() []GPU {
	var gpus []GPU
	for _, m := range models {
		for product := range strings.SplitSeq(m.products, ", ") {
			if product != "" {
				gpus = append(gpus, GPU{SM: m.sm, Product: product})
			}
		}
	}
	return gpus
}

// parseCapability reads 86, 8.6, sm86, 90a and 10.0f. A suffix names the same GPU as the plain number.
func parseCapability(word string) (GPU, bool) {
	word = strings.TrimPrefix(strings.TrimPrefix(word, "sm"), "compute")
	if major, minor, dotted := strings.Cut(word, "."); dotted {
		if len(strings.TrimRight(minor, "af")) != 1 {
			return GPU{}, false
		}
		word = major + minor
	}
	t, err := arch.ParseTarget("sm_" + word)
	g := ForSM(t.SM)
	// New GPUs come sooner than new tables; an unknown number among the old ones is a slip.
	return g, err == nil && (g.Known() || 100 < g.SM && g.SM < 200)
}

// unknownGPU offers the names that are near the key of what could not be read.
func unknownGPU(item, unread string) error {
	// What a shell leaves of a name without quotes.
	if slices.Contains([]string{"nvidia", "geforce", "tesla", "quadro", "rtx", "gtx", "gt", "titan", "jetson", "dgx"}, strings.ToLower(item)) {
		return fmt.Errorf(`unknown GPU %q; put a name with spaces in quotes, as in "RTX 4090"`, item)
	}
	for _, mixed := range mixedProducts {
		if key(words(mixed.product)) == unread {
			return fmt.Errorf("a %s is %s, by its chip; give that, or the line that lspci prints for it", mixed.product, mixed.targets)
		}
	}
	var keys, near []string
	byKey := make(map[string]string)
	for _, name := range Names() {
		k := key(words(name))
		keys, byKey[k] = append(keys, k), name
		// Three generations have an "RTX 6000".
		if len(unread) >= len("rtx6000") && strings.Contains(strings.Replace(k, "pro", "", 1), unread) {
			near = append(near, name)
		}
	}
	if len(near) == 0 {
		for _, k := range wording.Nearest(unread, keys, 2) {
			near = append(near, byKey[k])
		}
	}
	if len(near) == 0 {
		near = productsWithin(typedWords(item))
	}
	if len(near) > 0 {
		return fmt.Errorf("unknown GPU %q; did you mean %s?", wording.Clip(item, 80), wording.Choices(near[:min(len(near), 3)]))
	}
	return fmt.Errorf("unknown GPU %q; give a product or a compute capability, such as H100, sm_90 or 9.0", wording.Clip(item, 80))
}

// productsWithin finds a product among other words, as in the name of a board: ASUS TUF Gaming RTX 4070 OC.
func productsWithin(typed []word) (names []string) {
	for i := range typed {
		if gpus, _ := longestName(typed[i:]); len(gpus) == 1 && gpus[0].Product != "" {
			return []string{gpus[0].Product}
		}
	}
	return nil
}

// Names returns one spelling of everything that ParseGPUs knows: targets, generations, then products.
func Names() []string {
	var all []string
	for _, m := range models {
		all = append(all, "sm_"+strconv.Itoa(m.sm))
	}
	for _, m := range models {
		if !slices.Contains(all, m.generation) {
			all = append(all, m.generation)
		}
	}
	for _, g := range products() {
		all = append(all, g.Product)
	}
	return append(all, "all")
}
