package baseline

import (
	"path"
	"strings"

	"github.com/ptxlint/ptxlint/internal/names"
)

// An identity is what makes two findings the same one.
type identity struct {
	Rule   string `json:"rule"`
	File   string `json:"file"`             // relative to the baseline, with slashes
	Member string `json:"member,omitempty"` // the way to a file inside it
	Symbol string `json:"symbol,omitempty"`
}

// stable leaves out what differs between two builds or releases of the same code. Applying it again changes nothing.
func (id identity) stable() identity {
	return identity{id.Rule, validUTF8(withoutVersion(id.File)), validUTF8(withoutVersion(id.Member)), validUTF8(names.Stable(id.Symbol))}
}

// validUTF8 gives what would be read back from JSON, which holds nothing else.
func validUTF8(s string) string { return strings.ToValidUTF8(s, "?") }

// withoutVersion puts * for the version in the name of a wheel or a shared library.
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
	return file
}
