package lint

import (
	"sync"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/gpu/compat"
	"github.com/ptxlint/ptxlint/internal/image"
)

// A Unit is what a driver loads, a fatbin or a bare image, with what remains of each image once it is checked.
type Unit struct {
	*artifact.Module
	Images  []*image.Image // in the order of Module.Images
	Options *Options
	Compat  *compat.Loadable
	// Choice is nil unless its library may have alternatives in the run. It is for the Unit, File and Run hooks.
	Choice compat.Choice

	leftToSibling sync.Map // a set of verdicts
}

type verdict struct {
	rule   *Rule
	symbol string
}

// IsLeftToSibling reports whether a rule has called Pass.LeaveToSibling for a symbol of the unit.
func (u *Unit) IsLeftToSibling(rule *Rule, symbol string) bool {
	_, is := u.leftToSibling.Load(verdict{rule, symbol})
	return is
}

// CompatFile gives the units of an input their parts in it. Its members are in the order of the units.
func CompatFile(units []*Unit) compat.File {
	modules := make([]*compat.Loadable, len(units))
	for i, u := range units {
		modules[i] = u.Compat
	}
	return compat.NewFile(modules)
}

// LoadedByName reports whether the host is expected to load the unit itself and look names up in it.
// The CUDA runtime does that for the code that it registers, and nobody can tell for code found by scan.
func (u *Unit) LoadedByName() bool { return !u.Registered && u.Node.Found != artifact.Scan }

// LinkedLater reports whether undefined externs are expected. Libraries hand code that only a scan finds
// to the JIT linker, as cuFFT and cuSPARSE do.
func (u *Unit) LinkedLater() bool {
	return u.Options.Relocatable || u.Relocatable || u.Node.Found == artifact.Scan
}

// Details returns what the rules need to know of the unit's images.
func (u *Unit) Details() image.Detail {
	if u.Options.Link || u.Relocatable && u.Node.Found == artifact.Section {
		return image.Symbols | image.Linking
	}
	return image.Symbols
}
