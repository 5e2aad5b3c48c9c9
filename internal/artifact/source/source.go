// Package source finds the arrays and strings of source code that may hold GPU code. It reads C, C++, Go, Rust and
// Python, only as far as their tokens: it expands no macro and evaluates no expression.
package source

import (
	"bytes"
	"path"
	"sort"
	"strings"

	"github.com/ptxlint/ptxlint/internal/edit"
	"github.com/ptxlint/ptxlint/internal/ptxtext"
)

// A Language is a family of languages with the same comments and literals.
type Language uint8

// The languages.
const (
	C Language = iota // and C++, CUDA and whatever else is not known
	Go
	Rust
	Python
)

// A Literal describes an array or a string.
type Literal struct {
	Name         string // of the variable that it is assigned to, if that is plain to see
	Language     Language
	Lo, Hi       int // its offsets in the source
	Line, Column int // where it starts, from 1

	// Array says that it is a list of numbers, not a string.
	Array bool
	// Unterminated says that it is an array after whose last byte there is certainly no NUL, and that this byte is
	// not one either.
	Unterminated bool

	fix   []edit.Edit
	marks []mark
}

// Terminate returns the edits to the source file that add the final NUL to an unterminated array, and bring its
// declared length up to date. It returns nil if that cannot be done safely.
func (l *Literal) Terminate() []edit.Edit { return l.fix }

// A mark ties a byte of the content to its place in the source. In a string the bytes up to the next mark follow it
// one to one.
type mark struct{ content, source, line, column int32 }

// Position returns the line and column of source that give the byte at offset off of PTX text. For a negative
// offset, or other content, it returns the start of the literal.
func (l *Literal) Position(off int) (line, column int) {
	i := sort.Search(len(l.marks), func(i int) bool { return int(l.marks[i].content) > off }) - 1
	if i < 0 {
		return l.Line, l.Column
	}
	m := l.marks[i]
	if l.Array {
		return int(m.line), int(m.column)
	}
	return int(m.line), int(m.column) + off - int(m.content)
}

// A Find is a literal and its content.
type Find struct {
	Literal *Literal
	Data    []byte
	PTX     bool // it is a whole module; otherwise it is binary, and was accepted by the caller's function
}

// Literals returns the literals of text, which is under 2 GiB, that hold a whole PTX module, or bytes for which
// wanted reports true. The name of the file helps to tell its language.
func Literals(text []byte, filename string, wanted func(data []byte) bool) []Find {
	wide := IsUTF16(text)
	if wide {
		decoded, _ := ptxtext.Decode(text)
		text = []byte(decoded)
	}
	language, ok := guessLanguage(text, filename)
	if !ok {
		return nil
	}
	f := finder{lexer: lexer{text: text, language: language}, wanted: wanted, editable: !wide}
	return f.run()
}

// IsUTF16 reports whether text starts with a UTF-16 byte order mark and an ASCII character, as when PowerShell has
// redirected the output of a tool.
func IsUTF16(text []byte) bool {
	return len(text) >= 4 && (string(text[:2]) == "\xff\xfe" && text[2] != 0 && text[3] == 0 || string(text[:3]) == "\xfe\xff\x00")
}

// guessLanguage reports false for Markdown: what it shows in fences is an example, and often cut short.
func guessLanguage(text []byte, filename string) (Language, bool) {
	switch strings.ToLower(path.Ext(filename)) {
	case ".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl":
		return C, true
	case ".go":
		return Go, true
	case ".rs":
		return Rust, true
	case ".py":
		return Python, true
	}
	head := text[:min(len(text), 64<<10)]
	has := func(starts ...string) bool {
		for _, s := range starts {
			if bytes.HasPrefix(head, []byte(s)) || bytes.Contains(head, []byte("\n"+s)) {
				return true
			}
		}
		return false
	}
	switch {
	case has("```"):
		return C, false
	case has("package "):
		return Go, true
	case has("#include", "#pragma", "#define", "#if"):
		return C, true
	case has("pub ", "fn ", "use ", "#[", "#![") || bytes.Contains(head, []byte(": &str")) || bytes.Contains(head, []byte(": &[u8")):
		return Rust, true
	case has("def ", "import ", "from ", "#!", "# ") || bytes.Contains(head, []byte(`"""`)) || bytes.Contains(head, []byte(`'''`)):
		return Python, true
	}
	return C, true
}

// A cursor turns offsets, in rising order, into lines and columns.
type cursor struct {
	text            []byte
	off             int
	line, lineStart int
}

func (c *cursor) position(off int) (line, column int) {
	passed := c.text[c.off:off]
	if n := bytes.Count(passed, []byte("\n")); n > 0 {
		c.line, c.lineStart = c.line+n, c.off+bytes.LastIndexByte(passed, '\n')+1
	}
	c.off = off
	return c.line + 1, off - c.lineStart + 1
}
