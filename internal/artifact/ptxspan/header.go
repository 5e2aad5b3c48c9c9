// Package ptxspan tells a whole PTX module from a fragment or a template, and finds where one starts and ends among
// other bytes. It looks only at the outline of the text: whether the module is valid is for the parser to say.
package ptxspan

import (
	"bytes"

	"github.com/ptxlint/ptxlint/ptx/arch"
)

// Header reads the .version and .target directives that follow the comments at the start of text. It returns the
// first target named and the offset after it.
func Header(text []byte) (target arch.Target, end int, ok bool) {
	word, end := nextWord(text, 0)
	if string(word) != ".version" {
		return target, 0, false
	}
	if word, end = nextWord(text, end); len(word) == 0 || len(bytes.Trim(word, "0123456789.")) > 0 {
		return target, 0, false
	}
	if word, end = nextWord(text, end); string(word) != ".target" {
		return target, 0, false
	}
	return targetList(text, end)
}

// Target returns the first target that text names in a .target directive, or the zero Target. Unlike Header, it
// does not mind what comes before.
func Target(text []byte) arch.Target {
	for i := 0; i < len(text); {
		word, end := nextWord(text, i)
		if string(word) == ".target" {
			target, _, _ := targetList(text, end)
			return target
		}
		if i = end; len(word) == 0 {
			i++
		}
	}
	return arch.Target{}
}

func targetList(text []byte, end int) (target arch.Target, _ int, ok bool) {
	for {
		var word []byte
		word, end = nextWord(text, end)
		if target, err := arch.ParseTarget(string(word)); err == nil {
			return target, end, true
		}
		if end = skipBlank(text, end); end == len(text) || text[end] != ',' {
			return target, 0, false
		}
		end++
	}
}

// nextWord returns the name, directive or number after offset i, and its end.
func nextWord(text []byte, i int) ([]byte, int) {
	i = skipBlank(text, i)
	end := i
	if end < len(text) && text[end] == '.' {
		end++
	}
	for end < len(text) && (isWord(text[end]) || text[end] == '.' && isDigit(text[i])) {
		end++
	}
	return text[i:end], end
}

// skipBlank steps over white space and complete comments.
func skipBlank(text []byte, i int) int {
	for i < len(text) {
		if isSpace(text[i]) {
			i++
		} else if end := commentEnd(text, i); end > i {
			i = end
		} else {
			break
		}
	}
	return i
}

// commentEnd returns the end of the comment at offset i, or i if none starts there. A comment that is not closed
// runs to the end of the text.
func commentEnd(text []byte, i int) int {
	if text[i] != '/' || i+1 == len(text) {
		return i
	}
	switch text[i+1] {
	case '/':
		return past(text, i+2, "\n")
	case '*':
		return past(text, i+2, "*/")
	}
	return i
}

// past returns the offset after the first closer from offset i, or the end of the text.
func past(text []byte, i int, closer string) int {
	if n := bytes.Index(text[i:], []byte(closer)); n >= 0 {
		return i + n + len(closer)
	}
	return len(text)
}

// Preamble returns the offset at which the comments and white space that end text begin. Strings in Rust and Go
// programs follow each other with no NUL, so the text may start with something else.
func Preamble(text []byte) int {
	if skipBlank(text, 0) == len(text) {
		return 0
	}
	start := len(text)
	for start > 0 {
		line := bytes.LastIndexByte(text[:start-1], '\n') + 1
		if skipBlank(text[:start], line) < start || text[start-1] != '\n' && !isSpace(text[line]) {
			break
		}
		start = line
	}
	return start
}

// IsText reports whether c may occur in the text of a module.
func IsText(c byte) bool { return c >= ' ' && c != 0x7f || isSpace(c) }

func isSpace(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '$' }
