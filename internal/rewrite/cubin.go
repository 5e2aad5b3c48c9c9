package rewrite

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ptxlint/ptxlint/elf/cubin"
	"github.com/ptxlint/ptxlint/internal/artifact/host"
)

// stripCubin returns the cubin without its debug data, or nil if it has none. f is data, parsed.
//
// The debug sections are emptied, and keep their headers. Removing those would save 64 bytes each, but renumber the
// other sections, and from sm_100 a cubin holds opaque data that may refer to them by number.
func stripCubin(data []byte, f *cubin.File, keepLines bool) ([]byte, error) {
	r := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	t, err := host.ReadELFTable(r, r.Size())
	if err != nil {
		return nil, err
	}
	sections := f.Sections()
	if len(t.Sections) != len(sections) { // a 32-bit cubin
		if f.DebugInfo().Size > 0 {
			return nil, errors.New("a cubin of this format cannot be stripped")
		}
		return nil, nil
	}
	var patches []patch
	var dead []span
	for i, s := range sections {
		header := &t.Sections[i]
		switch {
		case !host.HasBytes(header):
		case s.Class == cubin.Debug && (!keepLines || !isLineTable(s.Name)):
			dead = append(dead, span{header.Off, header.Off + header.Size})
			header.Size = 0
		case s.Name == toolNote:
			patches = append(patches, scrubToolNote(data, header)...)
		}
	}
	if len(dead)+len(patches) == 0 {
		return nil, nil
	}
	c := newCuts(t.Sections)
	for _, s := range merge(dead) {
		patches = append(patches, patch{int64(s.off), int64(s.end), c.free(int64(s.off), int64(s.end))})
	}
	segments, err := moveSegments(r, t, c)
	if err != nil {
		return nil, err
	}
	stripped, err := splice(r, slices.Concat(patches, segments, c.moveTables(t)))
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, stripped.size))
	if err := stripped.write(out); err != nil {
		return nil, err
	}
	return out.Bytes(), checkCubin(data, out.Bytes(), t, sections)
}

// isLineTable reports whether a debug section is needed to map code to lines of source. .debug_str names the
// inlined functions.
func isLineTable(name string) bool {
	return strings.HasSuffix(name, ".debug_line") || strings.HasSuffix(name, ".debug_str")
}

type span struct{ off, end uint64 }

// merge sorts spans, and joins those that touch or overlap, as Mercury twins do.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.off, b.off) })
	var merged []span
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.off <= merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// moveSegments returns the patch that brings the program headers up to date.
func moveSegments(r *io.SectionReader, t *host.ELFTable, c *cuts) ([]patch, error) {
	if t.Header.Phnum == 0 {
		return nil, nil
	}
	segments, err := readEntries[elf.Prog64](r, t.Header.Phoff, uint64(t.Header.Phnum)*uint64(t.Header.Phentsize))
	if err != nil {
		return nil, err
	}
	for i, s := range segments {
		if segments[i].Off = c.move(s.Off); c.move(s.Off+s.Filesz)-c.move(s.Off) != s.Filesz {
			return nil, errors.New("the cubin has debug data among the sections that are loaded")
		}
	}
	return []patch{overwrite(int64(t.Header.Phoff), encode(segments))}, nil
}

// checkCubin makes sure that stripped is a cubin, and that each section that was to stay has the bytes it had in old.
func checkCubin(old, stripped []byte, kept *host.ELFTable, sections []cubin.Section) error {
	if _, err := cubin.Parse(stripped); err != nil {
		return errors.Join(errChanged, err)
	}
	t, err := host.ReadELFTable(bytes.NewReader(stripped), int64(len(stripped)))
	if err != nil || len(t.Sections) != len(kept.Sections) {
		return errors.Join(errChanged, err)
	}
	for i, was := range kept.Sections {
		// Size is 0 for a section with no bytes in the file, and for the twin of another.
		if sections[i].Size > 0 && sections[i].Name != toolNote &&
			!bytes.Equal(old[was.Off:][:was.Size], stripped[t.Sections[i].Off:][:t.Sections[i].Size]) {
			return errChanged
		}
	}
	return nil
}

var errChanged = errors.New("stripping would change more than debug data")

// toolNote records how an ABI 8 cubin was built: after the note's header and a version come five offsets into its
// strings. In what ptxas 12.9 and 13.2 write, the first names the output and the last has the options.
const toolNote = ".note.nv.tkinfo"

// scrubToolNote returns the patches that take the names of files out of the notes in a section. They keep its size.
func scrubToolNote(data []byte, s *elf.Section64) []patch {
	const header, owner, offsets = 12, len("NVIDIA Corp\x00"), 6 * 4
	var patches []patch
	for off, end := s.Off, s.Off+s.Size; end-off >= uint64(header+owner+offsets); {
		note := data[off:end]
		size := uint64(le.Uint32(note[4:]))
		if le.Uint32(note) != uint32(owner) || size < offsets || size > uint64(len(note)-header-owner) {
			break
		}
		descriptor := note[header+owner:][:size]
		text := bytes.Clone(descriptor[offsets:])
		if output := stringAt(text, le.Uint32(descriptor[4:])); len(output) > 0 {
			clear(output)
		}
		options := stringAt(text, le.Uint32(descriptor[20:]))
		if kept, dropped := withoutFiles(string(options)); dropped {
			clear(options[copy(options, kept):])
		}
		if !bytes.Equal(text, descriptor[offsets:]) {
			patches = append(patches, overwrite(int64(off)+int64(header+owner+offsets), text))
		}
		off = min(end, off+uint64(header+owner)+(size+3)&^3)
	}
	return patches
}

func stringAt(table []byte, off uint32) []byte {
	text, _, _ := bytes.Cut(table[min(uint64(off), uint64(len(table))):], []byte{0})
	return text
}

// withoutFiles drops the inputs, the output and the folders from a command line. The result is no longer.
func withoutFiles(options string) (kept string, dropped bool) {
	var words []string
	inPath := false // the words up to the next option belong to a path with spaces
	for word := range strings.FieldsSeq(options) {
		isFile := strings.ContainsAny(word, `/\`) || slices.ContainsFunc([]string{".ptx", ".cubin", ".o", ".obj"},
			func(ext string) bool { return strings.HasSuffix(word, ext) })
		if inPath = word == "-o" || word == "-L" || isFile || inPath && word[0] != '-'; inPath {
			dropped = true
		} else {
			words = append(words, word)
		}
	}
	return strings.Join(words, " "), dropped
}
