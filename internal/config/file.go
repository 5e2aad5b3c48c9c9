package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/ptxlint/ptxlint/internal/hardware"
	"github.com/ptxlint/ptxlint/internal/lint"
	"github.com/ptxlint/ptxlint/internal/names"
	"github.com/ptxlint/ptxlint/internal/savedtext"
	"github.com/ptxlint/ptxlint/internal/sema"
	"github.com/ptxlint/ptxlint/internal/term"
)

const (
	ownName       = ".ptxlint.toml"
	pyprojectName = "pyproject.toml"
	// formatVersion is the newest format. A file without the key has version 1, and must open for ever.
	formatVersion = 1
	maxFileSize   = 1 << 20
)

// A file is a configuration that has been checked.
type file struct {
	path      string
	dir       string // absolute; patterns and the baseline are relative to it
	top       Layer
	exclude   []string
	overrides []override
}

type override struct {
	paths []string
	scoped
}

// The structs below are the format. Keys are the names of the flags.

type fileTOML struct {
	Version  int            `toml:"version"`
	Exclude  words          `toml:"exclude"`
	Baseline string         `toml:"baseline"`
	Override []overrideTOML `toml:"override"`
	layerTOML
}

type overrideTOML struct {
	Path   words `toml:"path"`
	Kernel words `toml:"kernel"`
	layerTOML
}

type layerTOML struct {
	GPU          words             `toml:"gpu"`
	Driver       words             `toml:"driver"`
	Entry        words             `toml:"entry"`
	Relocatable  *bool             `toml:"relocatable"`
	Profile      string            `toml:"profile"`
	OptiXParams  string            `toml:"optix-params"`
	FailOn       string            `toml:"fail-on"`
	Select       words             `toml:"select"`
	ExtendSelect words             `toml:"extend-select"`
	Ignore       words             `toml:"ignore"`
	Severity     map[string]string `toml:"severity"` // rule name to severity name
}

type pyprojectTOML struct {
	Tool struct {
		PTXLint *fileTOML `toml:"ptxlint"`
	} `toml:"tool"`
}

// words is a list that may also be written as one item. A number keeps its text, so 12.10 is not 12.1.
type words []string

func (w *words) UnmarshalTOML(data []byte) error {
	var p unstable.Parser
	if p.Reset(append([]byte("x = "), data...)); !p.NextExpression() {
		return errors.New("expected a string, a number, or a list of them")
	}
	*w = words{}
	value := p.Expression().Value()
	if value.Kind != unstable.Array {
		return w.add(value)
	}
	for items := value.Children(); items.Next(); {
		if err := w.add(items.Node()); err != nil {
			return err
		}
	}
	return nil
}

func (w *words) add(n *unstable.Node) error {
	if n.Kind != unstable.String && n.Kind != unstable.Integer && n.Kind != unstable.Float {
		return fmt.Errorf("expected a string or a number, found a %s", strings.ToLower(n.Kind.String()))
	}
	*w = append(*w, string(n.Data))
	return nil
}

// load reads a configuration. For a pyproject.toml with no [tool.ptxlint] it returns nil.
func load(path string, catalog []*lint.Rule) (*file, error) {
	data, err := savedtext.ReadFile(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	raw, err := decode(data, filepath.Base(path) == pyprojectName)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	if raw == nil {
		return nil, nil
	}
	f := &file{path: path, exclude: raw.Exclude}
	if f.dir, err = filepath.Abs(filepath.Dir(path)); err == nil {
		err = f.fill(raw, catalog)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// decode returns errors that start with a line number, or with a space.
func decode(data []byte, pyproject bool) (raw *fileTOML, err error) {
	decoder := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().EnableUnmarshalerInterface()
	var prefix toml.Key
	if pyproject {
		// A project that does not use ptxlint must not fail on its own pyproject.toml.
		if !bytes.Contains(data, []byte("ptxlint")) {
			return nil, nil
		}
		var project pyprojectTOML
		err = decoder.Decode(&project)
		raw, prefix = project.Tool.PTXLint, toml.Key{"tool", "ptxlint"}
	} else {
		raw = &fileTOML{}
		err = decoder.Decode(raw)
	}
	if raw != nil && (raw.Version < 0 || raw.Version > formatVersion) {
		return nil, fmt.Errorf(" this is format version %d, and this ptxlint reads up to %d; upgrade it", raw.Version, formatVersion)
	}
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return raw, unknownKey(strict, prefix)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return nil, fmt.Errorf("%d: %s", line, describeDecodeError(bad))
	}
	if err != nil {
		return nil, fmt.Errorf(" %w", err)
	}
	return raw, nil
}

// describeDecodeError keeps the names of Go types out of the message.
func describeDecodeError(err *toml.DecodeError) string {
	text := strings.TrimPrefix(err.Error(), "toml: ")
	if strings.HasPrefix(text, "cannot ") {
		return "this value has the wrong type; docs/configuration.md shows each key"
	}
	return text
}

func unknownKey(strict *toml.StrictMissingError, prefix toml.Key) error {
	for _, unknown := range strict.Errors {
		key := unknown.Key()
		if len(key) <= len(prefix) || !slices.Equal(key[:len(prefix)], prefix) {
			continue // another tool's
		}
		key = key[len(prefix):]
		valid := keysOf(reflect.TypeFor[fileTOML]())
		if key[0] == "override" && len(key) > 1 {
			key, valid = key[1:], keysOf(reflect.TypeFor[overrideTOML]())
		}
		line, _ := unknown.Position()
		singular := strings.Replace(strings.ReplaceAll(key[0], "_", "-"), "ies", "y", 1)
		if near := append(names.Nearest(key[0], valid, 1), singular); slices.Contains(valid, near[0]) {
			return fmt.Errorf("%d: unknown key %q; did you mean %s?", line, key[0], near[0])
		}
		return fmt.Errorf("%d: unknown key %q; use %s", line, key[0], term.Choices(valid))
	}
	return nil
}

func keysOf(t reflect.Type) (keys []string) {
	for _, field := range reflect.VisibleFields(t) {
		if key := field.Tag.Get("toml"); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func (f *file) fill(raw *fileTOML, catalog []*lint.Rule) (err error) {
	if f.top, err = raw.layer(catalog); err != nil {
		return err
	}
	if f.top.Baseline = raw.Baseline; raw.Baseline != "" && !filepath.IsAbs(raw.Baseline) {
		f.top.Baseline = filepath.Join(f.dir, raw.Baseline)
	}
	for i := range raw.Override {
		o, err := raw.Override[i].override(catalog)
		if err != nil {
			return fmt.Errorf("override %d: %w", i+1, err)
		}
		f.overrides = append(f.overrides, o)
	}
	return checkPatterns(raw.Exclude)
}

func (raw *overrideTOML) override(catalog []*lint.Rule) (override, error) {
	layer, err := raw.layer(catalog)
	switch {
	case err != nil:
	case len(raw.Path) == 0 && len(raw.Kernel) == 0:
		err = errors.New("give a path, a kernel, or both")
	case raw.Kernel != nil && !reflect.DeepEqual(layer, Layer{Selection: layer.Selection}):
		err = errors.New("with kernel, only select, extend-select, ignore and severity can be set")
	default:
		err = checkPatterns(raw.Path)
	}
	return override{paths: raw.Path, scoped: scoped{Layer: &layer, kernels: raw.Kernel}}, err
}

func checkPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	return nil
}

func (raw *layerTOML) layer(catalog []*lint.Rule) (layer Layer, err error) {
	layer = Layer{
		Entries: raw.Entry, Relocatable: raw.Relocatable, OptiXParams: raw.OptiXParams, FailOn: Threshold(raw.FailOn),
		Selection: Selection{Select: raw.Select, ExtendSelect: raw.ExtendSelect, Ignore: raw.Ignore},
	}
	if raw.GPU != nil && len(raw.GPU) == 0 {
		layer.GPUs = []hardware.GPU{}
	} else if raw.GPU != nil {
		if layer.GPUs, err = hardware.ParseGPUs(strings.Join(raw.GPU, ",")); err != nil {
			return layer, fmt.Errorf("gpu: %w", err)
		}
	}
	if raw.Driver != nil {
		if layer.Driver, err = hardware.ParseDriver(strings.Join(raw.Driver, ",")); err != nil {
			return layer, fmt.Errorf("driver: %w", err)
		}
	}
	if raw.Profile != "" {
		profile, err := ParseProfile(raw.Profile)
		if err != nil {
			return layer, fmt.Errorf("profile: %w", err)
		}
		layer.Profile = &profile
	}
	if raw.FailOn != "" && !slices.Contains(Thresholds(), layer.FailOn) {
		return layer, fmt.Errorf("fail-on: %q is not valid; use error, warning, note or never", raw.FailOn)
	}
	for _, name := range slices.Sorted(maps.Keys(raw.Severity)) {
		if layer.Severity == nil {
			layer.Severity = map[string]lint.Severity{}
		}
		if layer.Severity[name], err = lint.ParseSeverity(raw.Severity[name]); err != nil {
			return layer, fmt.Errorf("severity of %s: %w", name, err)
		}
	}
	return layer, layer.Check(catalog)
}

// ProfileNames returns the names of the profiles, in the order of their values.
func ProfileNames() []string { return []string{"auto", "cuda", "optix", "optix-legacy"} }

// ParseProfile returns the profile with a name.
func ParseProfile(name string) (sema.Profile, error) {
	if i := slices.Index(ProfileNames(), name); i >= 0 {
		return sema.Profile(i), nil
	}
	return sema.Auto, fmt.Errorf("%q is not a profile; use %s", name, term.Choices(ProfileNames()))
}
