package catalog

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file reduces the spellings of drivers, hypervisors and clouds to the words of a product's name.

// A word is a part of a name, in lower case.
type word struct {
	text       string
	hyphenated bool // a hyphen joins it to what comes before
}

// patterns find the parts of a name.
type patterns struct {
	word, pair, noise, extra, variant *regexp.Regexp
	// The instance types of clouds.
	aws, awsNamed, google, azure, azureFamily, oracle, lambda *regexp.Regexp
}

// spelling compiles the patterns when a name is first read.
var spelling = sync.OnceValue(func() (s patterns) {
	s.word = regexp.MustCompile(`-?[^- \t\r+_()"'®™]+`)
	s.pair = regexp.MustCompile(`\((\d{1,2}), *(\d)\)`)
	// Memory, boards and buses: 80GB, 144G, SXM4, HBM3e, NVL72.
	s.noise = regexp.MustCompile(`^(\d+(gb|gib|g)|(sxm|hbm|nvl).*)$`)
	// A MIG profile such as 1g.5gb+me or 1c.3g.20gb, a count such as 8x or :8, "80 GB", and what nvidia-smi -L adds.
	s.extra = regexp.MustCompile(`(\d+c\.)?\d+g\.\d+gb([+-](me|gfx)[.a-z]*)?|\b\d{1,2}x|:\d+\b|\b\d+ gi?b\b|^gpu \d+:|\(uuid:.*`)
	// Letters after the number: A10M, RTX 2000E, H100XM, H100NVL, 2080Ti.
	s.variant = regexp.MustCompile(`^(.*\d)([a-z]{1,2}|super|tisuper|pcie|nvl|sxm\d?)$`)
	s.aws = regexp.MustCompile(`^(?:ml\.)?(\w+)(?:\.\w+)?$`)
	s.awsNamed = regexp.MustCompile(`^(?:ml\.)?p6e?-(g?b\d+)(?:\.\w+)?$`)
	s.google = regexp.MustCompile(`^(\w+-(?:\w+gpu|standard))(?:-\w+)*$`)
	s.azure = regexp.MustCompile(`^(?:standard_)?n[cdv]\d*[a-z]*_(?:[a-z]+_)*([a-z]+\d+)_v\d+$`)
	s.azureFamily = regexp.MustCompile(`^(?:standard_)?(n[cd])\d+([a-z]*_v\d+)$`)
	s.oracle = regexp.MustCompile(`^[bv]m\.gpu\.([a-z]+\d+[a-z]?)(?:-v\d)?\.\d+$`)
	s.lambda = regexp.MustCompile(`^gpu_\d+x_(\w+)$`)
	return s
})

// instances has the families of cloud machines that have one kind of GPU. AWS has no plain p4 or p6: those are Teslas.
// Those of Azure are written without their number of cores.
var instances = [...]struct{ product, families string }{
	{"K80", "p2"}, {"M60", "g3 g3s"}, {"P100", "ncs_v2 ncrs_v2"}, {"V100", "p3 p3dn ncs_v3 ncrs_v3 ndrs_v2"}, {"T4", "g4dn"}, {"T4G", "g5g"}, {"A10G", "g5"},
	{"A100", "p4d p4de a2-highgpu a2-megagpu a2-ultragpu ndasr_v4"},
	{"L4", "g6 g6f gr6 gr6f g2-standard"}, {"L40S", "g6e"},
	{"H100", "p5 a3-highgpu a3-megagpu a3-edgegpu"}, {"H200", "p5e p5en a3-ultragpu"},
	{"B200", "a4-highgpu"}, {"GB200", "a4x-highgpu"}, {"GB300", "a4x-maxgpu"}, {"RTX PRO 6000", "g7e g4-standard"},
}

// productOfInstance returns the GPU of an instance type of AWS, Google Cloud, Azure, Oracle or Lambda, or else the text itself.
func productOfInstance(text string) string {
	s := spelling()
	for _, namesItsGPU := range []*regexp.Regexp{s.awsNamed, s.azure, s.oracle, s.lambda} {
		if match := namesItsGPU.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	for _, namesAFamily := range []*regexp.Regexp{s.aws, s.google, s.azureFamily} {
		match := namesAFamily.FindStringSubmatch(text)
		for _, row := range instances {
			if match != nil && slices.Contains(strings.Fields(row.families), strings.Join(match[1:], "")) {
				return strings.ToLower(row.product)
			}
		}
	}
	return text
}

// typedWords is words for what a user gives, which may have instance types, MIG profiles and counts.
func typedWords(item string) []word {
	fields := strings.Fields(strings.ToLower(item))
	for i, field := range fields {
		fields[i] = productOfInstance(field)
	}
	return words(spelling().extra.ReplaceAllString(strings.Join(fields, " "), " "))
}

// words splits a name and drops the parts that do not change the compute capability.
func words(name string) []word {
	var kept []word
	for _, text := range spelling().word.FindAllString(strings.ToLower(name), -1) {
		var w word
		w.text, w.hyphenated = strings.CutPrefix(text, "-")
		if w.text == "grid" { // the name of a virtual GPU; "GRID RTX6000-4Q" is the Quadro
			w.text = "quadro"
		}
		if !isNoise(w.text) {
			kept = append(kept, w)
		}
	}
	return kept
}

func isNoise(text string) bool {
	switch text {
	case "nvidia", "geforce", "tesla", "gpu", "sm", "compute", "ptx", "real", "virtual", "lovelace",
		"ti", "super", "d", "laptop", "mobile", "max", "q", "with", "design", "generation", "edition", "server",
		"workstation", "sff", "pcie", "agx", "nx", "nvgpu", "embedded", "series", "hgx", "mig":
		return true
	}
	return spelling().noise.MatchString(text)
}

// describes reports whether a word that follows a product only says more about it: its generation, its cooling or its
// market, a revision, or after a hyphen the numbers of a board or of a virtual GPU, as in H20-3e and A100-1-5C.
func (w word) describes(product GPU) bool {
	switch w.text {
	case "a", "ac", "lc", "active", "oem", "dc", "fhhl", "dgxs", "ls", "developer", "kit", "boost", "v2", "mega", "vws", "shared", strings.ToLower(product.Generation()):
		return true
	}
	return w.hyphenated && '0' <= w.text[0] && w.text[0] <= '9'
}

// key joins words as byName has them.
func key(words []word) string {
	var joined strings.Builder
	for _, w := range words {
		joined.WriteString(w.text)
	}
	return joined.String()
}

// withoutVariant returns the key of words without the letters that follow a number, and those letters.
func withoutVariant(words []word) (base, letters string) {
	for _, w := range words {
		if match := spelling().variant.FindStringSubmatch(w.text); match != nil {
			w.text, letters = match[1], match[2]
		}
		base += w.text
	}
	return base, letters
}
