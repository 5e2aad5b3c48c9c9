package ptxspan

import (
	"bytes"
	"strings"
)

// Whole reports whether text is a module that can be loaded as it stands: it has a header and a function, every
// declaration is complete, and nothing in it waits to be filled in.
func Whole(text []byte) bool {
	o := outline{text: bytes.TrimRight(text, "\x00")}
	_, ok := o.read()
	return ok
}

// Extent is like Whole for a module that other text may follow. It returns the length of the module.
func Extent(text []byte) (int, bool) {
	o := outline{text: text, followed: true}
	return o.read()
}

// An outline follows the top-level declarations of a module.
type outline struct {
	text     []byte
	followed bool

	depth       int
	open        bool // inside a declaration
	function    bool // the declaration is an .entry or a .func
	initializer bool
	declaring   bool // inside a .reg
	bodies      int
	registers   map[string]bool // declared names that look like placeholders
	dollars     map[string]bool // the names that start with $, and whether each is defined
	previous    []byte          // the token before this one
	template    bool
}

func (o *outline) read() (int, bool) {
	_, i, ok := Header(o.text)
	if !ok {
		return 0, false
	}
	end := i
	for !o.template && o.depth >= 0 {
		if i = skipBlank(o.text, i); i == len(o.text) {
			end = i
			break
		}
		if !o.open && o.followed && !o.startsDeclaration(i) {
			end += bytes.LastIndexByte(o.text[end:i], '\n') + 1
			break
		}
		end = o.token(i)
		o.dollar(i, end)
		o.previous, i = o.text[i:end], end
	}
	for _, defined := range o.dollars {
		o.template = o.template || !defined
	}
	return end, !o.template && !o.open && o.depth == 0 && o.bodies > 0
}

// dollar takes note of a token such as $name. That is a valid name in PTX, so it is a placeholder of Python's Template
// or of a shell only if nothing defines it. The labels of compilers, which start with $L, never are.
func (o *outline) dollar(start, end int) {
	word := o.text[start:end]
	if bytes.HasPrefix(word, []byte(".$")) {
		o.template = true
	}
	if len(word) < 2 || word[0] != '$' || word[1] == 'L' || isDigit(word[1]) {
		return
	}
	next := skipBlank(o.text, end)
	isLabel := next < len(o.text) && o.text[next] == ':'
	isDeclared := o.declaring || len(o.previous) > 0 && (o.previous[0] == '.' || o.previous[0] == ')')
	name := strings.TrimRight(string(word), "0123456789") // $r<4> declares $r3
	if o.dollars == nil {
		o.dollars = map[string]bool{}
	}
	o.dollars[name] = o.dollars[name] || isLabel || isDeclared
}

func (o *outline) startsDeclaration(i int) bool {
	word, _ := nextWord(o.text, i)
	switch string(word) {
	case ".visible", ".extern", ".weak", ".common", ".entry", ".func", ".global", ".const", ".shared", ".local", ".reg",
		".param", ".tex", ".file", ".loc", ".section", ".pragma", ".alias", ".address_size", ".target":
		return true
	}
	return o.text[i] == ';' || o.text[i] == ',' || bytes.HasPrefix(o.text[i:], []byte("@@DWARF"))
}

// token takes in the token at offset i, and returns its end.
func (o *outline) token(i int) int {
	c := o.text[i]
	if !o.open {
		if end := o.shortDirective(i); end > i {
			return end
		}
	}
	o.open = true
	o.template = o.placeholder(i)
	switch c {
	case '"':
		return past(o.text, i+1, `"`)
	case '=':
		o.initializer = true
	case '{':
		o.depth++
	case '}':
		if o.depth--; o.depth == 0 && !o.initializer {
			if o.function {
				o.bodies++
			}
			o.open, o.function = false, false
		}
	case ')':
		o.declaring = false
	case ';':
		o.initializer, o.declaring = false, false
		if o.depth == 0 {
			o.open, o.function = false, false
		}
	}
	if c != '.' && !isWord(c) {
		return i + 1
	}
	word, end := nextWord(o.text, i)
	switch string(word) {
	case ".entry", ".func":
		o.function = true
	case ".reg":
		o.declaring = true
	}
	return end
}

// shortDirective returns the end of a directive that has no semicolon, or i if none is at offset i.
func (o *outline) shortDirective(i int) int {
	word, end := nextWord(o.text, i)
	switch {
	case o.text[i] == '#', o.text[i] == '@':
		return past(o.text, i, "\n")
	case o.text[i] == ',': // more of the .target list, or of a .file
		_, end = nextWord(o.text, i+1)
		return end
	case string(word) == ".address_size", string(word) == ".target":
		word, end = nextWord(o.text, end)
		o.template = len(word) == 0
		return end
	case string(word) == ".file":
		return past(o.text, past(o.text, end, `"`), `"`)
	case string(word) == ".loc":
		return past(o.text, end, "\n")
	}
	return i
}

// placeholder reports whether the text at offset i is to be replaced by printf, format or a template engine.
func (o *outline) placeholder(i int) bool {
	rest := o.text[i+1:]
	if len(rest) == 0 {
		return false
	}
	switch o.text[i] {
	case '%':
		return rest[0] == '%' || rest[0] == '(' || o.conversion(i)
	case '$':
		return rest[0] == '{' || rest[0] == '('
	case '#':
		return rest[0] == '{'
	case '@': // CMake's @NAME@
		n := wordLen(rest)
		return n > 0 && n < len(rest) && rest[n] == '@'
	case '<':
		return isLetter(rest[0]) && !o.initializer
	case '{':
		return !o.initializer && (o.field(rest) || rest[0] == '{' || bytes.HasPrefix(rest, []byte("% ")))
	}
	if o.declaring && isLetter(o.text[i]) {
		o.declare(o.text[i : i+1+wordLen(rest)])
	}
	return false
}

// field reports whether the text after a brace is that of {}, {name} or {name:08x}, and not an empty function or a
// vector of one register.
func (o *outline) field(rest []byte) bool {
	const longestField = 64
	n := bytes.IndexAny(rest[:min(len(rest), longestField)], "},;% \t\r\n")
	switch {
	case n < 0 || rest[n] != '}':
		return false
	case n == 0 && o.depth == 0 && o.function:
		return bytes.HasPrefix(rest, []byte("}("))
	}
	return !o.registers[string(rest[:n])]
}

// conversion reports whether the % at offset i starts a conversion such as %d, or an operand of inline assembly
// such as %0. Both are also valid names of registers.
func (o *outline) conversion(i int) bool {
	n := wordLen(o.text[i+1:])
	if n == 0 || n > len("016llx") {
		return false
	}
	verb := strings.TrimLeft(strings.TrimLeft(string(o.text[i+1:i+1+n]), "0123456789"), "lhz")
	isVerb := len(verb) == 1 && strings.ContainsAny(verb, "sdiuxXfgvc")
	if isOperand := verb == "" && isDigit(o.text[i+n]); !isVerb && !isOperand {
		return false
	}
	name := o.text[i : i+1+n]
	if before := o.text[i-1]; o.declaring && (isSpace(before) || before == ',') {
		o.declare(name)
	}
	return !o.registers[string(name)]
}

func (o *outline) declare(name []byte) {
	if o.registers == nil {
		o.registers = map[string]bool{}
	}
	o.registers[string(name)] = true
}

func wordLen(text []byte) int {
	n := 0
	for n < len(text) && isWord(text[n]) {
		n++
	}
	return n
}
