package isa

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A mistake in the table is a panic, so every line has to be parsed here.
func TestEveryFormParsesAndCanBeSpelled(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, mnemonic := range Mnemonics() {
		for _, f := range formsOf(mnemonic) {
			known := false
			for try := 0; try < 500 && !known; try++ {
				op := LookupText(f.randomSpelling(rng))
				known = op.Known() && f.fits(op.Modifiers) && f.broken(op) == nil
			}
			assert.True(t, known, "no spelling fits a form of %s with operands %q", f.name, f.operands)
		}
	}
}
