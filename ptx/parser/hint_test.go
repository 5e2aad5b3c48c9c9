package parser

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCommonMistakesAreExplained(t *testing.T) {
	for _, c := range []struct{ where, text, help string }{
		{"body", "mov.u32 %r1, %%tid.x;", "write one %"},
		{"body", "call f(%r1);", "call (results), function, (arguments)"},
		{"body", "call %r1, f, (%r1);", "call (results), function, (arguments)"},
		{"body", "LOOP\nadd.u32 %r1, %r1, 1;", "needs a colon"},
		{"body", ".L1: ret;", "write $L1"},
		{"body", ".maxntid 32;", "between the parameters and"},
		{"body", "%p1 bra L; L: ret;", "as in @%p1"},
		{"body", ".shared .f32 s[N];", "no named constants"},
		{"module", ".entry my.kernel() { ret; }", "only letters"},
		{"module", ".entry my-kernel() { ret; }", "only letters"},
		{"module", ".global .b8 anon.abc.0[1];", "only letters"},
		{"module", ".entry (.param .b32 r) k() { ret; }", "a kernel has no result"},
		{"file", ".version 8.0\n.target sm_8.6\n", "sm_86"},
	} {
		if errors := errorsOf(wrap(c.where, c.text)); assert.NotEmpty(t, errors, c.text) {
			assert.Contains(t, errors[0].Help, c.help, "%s: %v", c.text, errors)
		}
	}
}
