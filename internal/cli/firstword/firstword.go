// Package firstword tells the command from the first word of a command line, and gives lint a head start.
//
// It is a package of its own because it imports little: Go initializes it before most of the program, and the
// instruction table is read on another processor meanwhile. That saves a fifteenth of the case lint-small of scripts/bench.
package firstword

import (
	"os"
	"strings"

	"github.com/ptxlint/ptxlint/internal/ptx/isa"
)

func init() {
	if len(os.Args) > 1 && Command(os.Args[1]) == "lint" {
		go isa.Preload()
	}
}

// Command returns "lint" for a word that is plainly a path, and otherwise the word itself, which may name no command.
func Command(word string) string {
	if strings.ContainsAny(word, `./\`) && word[0] != '-' {
		return "lint"
	}
	return word
}
