package baseline

import (
	"path"
	"regexp"
	"strings"
	"sync"
	"unique"

	"github.com/ptxlint/ptxlint/internal/demangle"
)

// An identity is what makes two findings the same one. It leaves out what differs between two builds or releases of
// the same code. Its names are handles, which cost the same to compare however long the names are.
type identity struct {
	rule                 string
	file, member, symbol unique.Handle[string]
}

// A record is what a baseline keeps of a finding.
type record struct {
	identity
	message string
}

// stableFile and stableSymbol change nothing when they are applied again.
func stableFile(file string) unique.Handle[string] {
	steps := strings.Split(file, "!")
	for i, step := range steps {
		steps[i] = withoutVersion(step)
	}
	return unique.Make(validUTF8(strings.Join(steps, "!")))
}

func stableSymbol(name string) unique.Handle[string] {
	return unique.Make(validUTF8(demangle.Stable(name)))
}

// validUTF8 gives what would be read back from JSON, which holds nothing else.
func validUTF8(s string) string { return strings.ToValidUTF8(s, "?") }

// condaName matches the end of name-version-build.conda, and of the tarball in it. By the convention of conda-build, a
// build ends in a hash of its dependencies and a number; what stands before those names the variant.
var condaName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-\d[^-]*-([^-]*?)(?:h[0-9a-f]{7})?_\d+(\.conda|\.tar\.zst|\.tar\.bz2)$`)
})

// withoutVersion puts * for the version in the name of a wheel, a conda package or a shared library.
func withoutVersion(file string) string {
	dir, name := path.Split(file)
	// A wheel is named project-version-python-abi-platform.whl (PEP 427).
	if parts := strings.Split(name, "-"); strings.HasSuffix(name, ".whl") && len(parts) >= 5 {
		parts[1] = "*"
		return dir + strings.Join(parts, "-")
	}
	if library, version, ok := strings.Cut(name, ".so."); ok && strings.Trim(version, "0123456789.") == "" {
		return dir + library + ".so.*"
	}
	return dir + condaName().ReplaceAllString(name, "-*-$1*$2")
}
