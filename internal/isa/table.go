package isa

import (
	"embed"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ptxlint/ptxlint/ptx/arch"
)

// The language of these files is described in docs/instructions.md. They are part of the program,
// and the tests parse every line, so a mistake in them is a panic.
//
//go:embed table/*.txt
var tableFiles embed.FS

const commonFile = "common.txt"

func tableError(what, text string) error {
	return fmt.Errorf("instruction table: bad %s %q", what, text)
}

// An instruction is all that the table has for one mnemonic.
type instruction struct {
	blocks []block
	once   sync.Once
	parsed []*form

	wordsOnce sync.Once
	words     []string
}

// A block is a header and the indented lines after it, not yet parsed.
type block struct {
	text   string
	macros *macros
}

// macros are the definitions of one file.
type macros struct {
	bodies map[string]string
	common *macros
}

// index finds the blocks of each mnemonic. It reads only the headers.
var index = sync.OnceValue(func() map[string]*instruction {
	files, err := tableFiles.ReadDir("table")
	if err != nil {
		panic(err)
	}
	instructions := make(map[string]*instruction, 160)
	common := &macros{bodies: map[string]string{}}
	for _, file := range files {
		data, err := tableFiles.ReadFile("table/" + file.Name())
		if err != nil {
			panic(err)
		}
		scope := common
		if file.Name() != commonFile {
			scope = &macros{bodies: map[string]string{}, common: common}
		}
		indexFile(instructions, string(data), scope)
	}
	return instructions
})

func indexFile(instructions map[string]*instruction, text string, scope *macros) {
	for entry := range entries(text) {
		if entry[0] == '$' {
			name, body, _ := strings.Cut(entry, "=")
			scope.bodies[strings.TrimSpace(name)] = body
			continue
		}
		names, _ := splitHeader(entry)
		for name := range strings.FieldsSeq(names) {
			mnemonic, _, _ := strings.Cut(name, ".")
			in := instructions[mnemonic]
			if in == nil {
				in = new(instruction)
				instructions[mnemonic] = in
			}
			if b := (block{entry, scope}); len(in.blocks) == 0 || in.blocks[len(in.blocks)-1] != b {
				in.blocks = append(in.blocks, b)
			}
		}
	}
}

// entries yields each block and macro: a line that starts in the first column, up to the next such.
func entries(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, at := -1, 0
		for line := range strings.Lines(text) {
			if c := line[0]; c == '$' || 'a' <= c && c <= 'z' {
				if start >= 0 && !yield(text[start:at]) {
					return
				}
				start = at
			}
			at += len(line)
		}
		if start >= 0 {
			yield(text[start:])
		}
	}
}

func splitHeader(text string) (names, rest string) {
	names, rest, ok := strings.Cut(text, ": ")
	if !ok {
		panic(tableError("header", text))
	}
	return names, rest
}

// Mnemonics returns the mnemonics in the table, sorted.
func Mnemonics() []string { return slices.Clone(sortedMnemonics()) }

var sortedMnemonics = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(index())) })

// formsOf returns the forms of a mnemonic, which it parses on first use.
func formsOf(mnemonic string) []*form {
	in := index()[mnemonic]
	if in == nil {
		return nil
	}
	in.once.Do(func() {
		for _, b := range in.blocks {
			in.parsed = append(in.parsed, b.parse(mnemonic)...)
		}
	})
	return in.parsed
}

// Modifiers returns the modifiers that a mnemonic takes in any of its forms, sorted. Callers must not change them.
func Modifiers(mnemonic string) []string {
	in := index()[mnemonic]
	if in == nil {
		return nil
	}
	in.wordsOnce.Do(func() {
		for _, f := range formsOf(mnemonic) {
			in.words = append(in.words, f.prefix...)
			for _, s := range f.slots {
				in.words = append(in.words, s.choices...)
			}
		}
		slices.Sort(in.words)
		in.words = slices.Compact(in.words)
	})
	return in.words
}

// A line is a line of a block, joined to its continuations, without comments and macros.
type line struct {
	indent int
	text   string
}

func (m *macros) lines(text string) []line {
	var lines []line
	var cur line
	for raw := range strings.Lines(text) {
		raw, _, _ = strings.Cut(raw, "#")
		part := strings.TrimSpace(raw)
		if part == "" {
			continue
		}
		if cur.text == "" {
			cur.indent = strings.Index(raw, part)
		}
		part, continued := strings.CutSuffix(part, `\`)
		if cur.text += part; continued {
			continue
		}
		if strings.HasSuffix(part, ",") {
			cur.text += " "
			continue
		}
		if cur.text[0] == '$' && macroNameLen(cur.text) == len(cur.text) {
			body := m.lines(m.body(cur.text))
			for _, l := range body {
				lines = append(lines, line{cur.indent + l.indent - body[0].indent, l.text})
			}
		} else {
			lines = append(lines, line{cur.indent, m.expand(cur.text)})
		}
		cur = line{}
	}
	return lines
}

func (m *macros) expand(text string) string {
	before, _, found := strings.Cut(text, "$")
	if !found {
		return text
	}
	rest := text[len(before):]
	n := macroNameLen(rest)
	body := m.lines(m.body(rest[:n]))
	if len(body) != 1 {
		panic(tableError("use of a macro with several lines", text))
	}
	return before + body[0].text + m.expand(rest[n:])
}

func (m *macros) body(name string) string {
	for ; m != nil; m = m.common {
		if body, ok := m.bodies[name]; ok {
			return body
		}
	}
	panic(tableError("macro", name))
}

func macroNameLen(text string) int {
	n := 1
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// Newest returns the newest ISA version that the table covers.
func Newest() arch.Version { return arch.Version{Major: 9, Minor: 2} }
