package compat

import (
	"slices"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
)

// Variants chooses among alternatives as a Survey does, for a caller that has read the modules itself and names the
// machines one by one. It is for one goroutine.
type Variants struct {
	families []familyMembers
	// libraries has the library of each module that may be set aside. Each is an input of its own.
	libraries map[*Loadable]*Input
	// counted has, for the machines that were asked about, what counts in place of each library that is set aside.
	counted map[Machine]map[*Input]string
}

// NewVariants looks for alternatives in the inputs that were listed from folders, and those that the user has named.
// An input that is both may count in place of another, but is itself judged on its own.
func NewVariants(listed, named []File) *Variants {
	var tagged []*Input
	seen, isNamed := map[*Loadable]bool{}, map[*Loadable]bool{}
	files := slices.Concat(listed, named)
	if len(files) == 1 && len(files[0].Hosts()) < 2 {
		return &Variants{}
	}
	for i, file := range files {
		for _, host := range file.Hosts() {
			first, library := host[0].Loadable, host[0].Host
			isNamed[first] = i >= len(listed) && library.Parent == nil
			if _, tags := cutTags(library.Name); len(tags) > 0 && !seen[first] {
				tagged = append(tagged, &Input{Name: library.Root().Name, isNamed: i >= len(listed), Modules: host})
			}
			seen[first] = true
		}
	}
	findPackages(slices.DeleteFunc(slices.Clone(tagged), func(in *Input) bool { return in.isNamed }))

	v := &Variants{families: findFamilies(tagged), libraries: map[*Loadable]*Input{}, counted: map[Machine]map[*Input]string{}}
	for _, f := range v.families {
		for _, member := range f.variants {
			if modules := member.in.Modules; !isNamed[modules[0].Loadable] {
				for _, m := range modules {
					v.libraries[m.Loadable] = member.in
				}
			}
		}
	}
	return v
}

// A Choice returns the name of the alternative that counts in place of a library on a machine, or "" if none does.
type Choice func(Machine) string

// ChoiceFor returns that for the library of a module, or nil if the library counts everywhere.
func (v *Variants) ChoiceFor(module *Loadable) Choice {
	library := v.libraries[module]
	if library == nil {
		return nil
	}
	return func(on Machine) string {
		if v.counted[on] == nil {
			v.counted[on] = v.choose(on)
		}
		return v.counted[on][library]
	}
}

func (v *Variants) choose(on Machine) map[*Input]string {
	counted := map[*Input]string{}
	for _, f := range v.families {
		for _, member := range f.variants {
			member.in.Outcomes = []Outcome{member.in.Modules.JudgeFatal(on)}
		}
		for _, group := range f.groupsOn(on) {
			for _, spare := range group[1:] {
				counted[spare.in] = group[0].name
			}
		}
	}
	return counted
}

// Surveyed returns the machine that stands for a GPU in a Survey that names none.
func Surveyed(gpu catalog.GPU, oldest catalog.Driver) Machine {
	machines := append((&Survey{Driver: oldest}).machines(), Future())
	if at := slices.IndexFunc(machines, func(on Machine) bool { return on.GPU == gpu }); at >= 0 {
		return machines[at]
	}
	return Machine{GPU: gpu, Driver: oldest}
}
