// Package explain knows the CUDA and OptiX errors that GPU code can cause, and finds them in what a user has in hand.
package explain

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ptxlint/ptxlint/internal/wording"
)

// An Error is one error, with its usual causes.
type Error struct {
	Names    []string // the driver API's or OptiX's name first, then the others that it goes by
	Code     int      // 0 if it has none
	Messages []string // the words of cudaGetErrorString first, then lines from logs; parts are enough
	Summary  string
	Causes   []Cause // the commonest first
}

// A Cause is one way to get an error.
type Cause struct {
	Text    string
	Command string   // finds out whether this is the cause
	Rules   []string // report it
}

// Names returns every name of every error.
func Names() []string {
	var names []string
	for _, e := range Errors() {
		names = append(names, e.Names...)
	}
	return names
}

// Find returns the errors that a text stands for: a name, a number, a part of a message, or lines of a log
// that hold any of those. Case and punctuation do not matter.
func Find(text string) []*Error {
	query := words(text)
	if strings.Contains(query, " nvlink ") { // it puts quoted names in the midst of its messages
		query = words(withoutQuoted(text))
	}
	query = strings.ReplaceAll(query, " hiperror", " hip error ") // as in hipErrorNoBinaryForGpu
	holds := func(phrase string) bool { return strings.Contains(query, words(phrase)) }
	// The start of a message will do, or the end of a name, if it is more than one word.
	isPart := func(phrase string) bool {
		return strings.Count(query, " ") > 2 && strings.Contains(words(phrase), query)
	}
	// So will a few words of a message, in any order, as people recall them.
	recalled := strings.Fields(query)
	hasEveryWord := func(e *Error, has func(all []string, word string) bool) bool {
		return len(recalled) > 1 && slices.ContainsFunc(e.Messages, func(message string) bool {
			all := strings.Fields(words(message))
			return !slices.ContainsFunc(recalled, func(word string) bool { return !has(all, word) })
		})
	}
	for _, matches := range []func(*Error) bool{
		func(e *Error) bool { return slices.ContainsFunc(e.Names, holds) },
		func(e *Error) bool { return slices.ContainsFunc(e.Messages, holds) },
		func(e *Error) bool { return e.Code != 0 && hasCode(query, e.Code) },
		func(e *Error) bool {
			return slices.ContainsFunc(e.Messages, isPart) || slices.ContainsFunc(e.Names, isPart)
		},
		func(e *Error) bool { return hasEveryWord(e, slices.Contains) },
		func(e *Error) bool { return hasEveryWord(e, containsMisspelled) },
	} {
		if found := slices.DeleteFunc(Errors(), func(e *Error) bool { return !matches(e) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// containsMisspelled lets a long word have a slip. A short one would become another word.
func containsMisspelled(all []string, word string) bool {
	const shortest = 6
	return slices.Contains(all, word) || len(word) >= shortest && wording.Nearest(word, all, 1) != nil
}

// withoutQuoted drops the words in single quotes.
func withoutQuoted(text string) string {
	isQuoted := func(field string) bool { return strings.HasPrefix(field, "'") }
	return strings.Join(slices.DeleteFunc(strings.Fields(text), isQuoted), " ")
}

// hasCode wants the number alone or after a word that announces it, since a log is full of other numbers.
func hasCode(query string, code int) bool {
	number := " " + strconv.Itoa(code) + " "
	if code < 10 { // as in the last lines of any failed build: "Error 1", "exit code 1"
		return query == number || strings.Contains(query, " cuda error"+number)
	}
	return query == number || slices.ContainsFunc([]string{"error", "code", "status", "result", "curesult", "returned", "cuda"},
		func(word string) bool { return strings.Contains(query, " "+word+number) })
}

// words returns the letters and digits of a text in lower case, with a space around each run. Targets such as sm80
// are all one word.
func words(text string) string {
	fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, field := range fields {
		if strings.TrimRightFunc(field, unicode.IsDigit) == "sm" {
			fields[i] = "sm"
		}
	}
	return " " + strings.Join(fields, " ") + " "
}

func cause(text, command string, rules ...string) Cause { return Cause{text, command, rules} }

// Errors returns all the errors: CUDA's, then those of linking, then OptiX's.
func Errors() []*Error {
	return slices.Concat(setupErrors(), loadErrors(), launchErrors(), installationErrors(), linkErrors(), optixErrors())
}
