package difftest

import (
	"regexp"
	"sync"
)

// A Difference is a way in which the validator is known to disagree with ptxas, and the reason.
type Difference struct {
	// Pattern matches "instruction => message of ptxas". The message is empty for a false alarm.
	Pattern *regexp.Regexp
	Reason  string
}

func difference(pattern, reason string) Difference {
	return Difference{regexp.MustCompile(pattern), reason}
}

// Differences returns all the known differences. The live comparison fails on any other.
var Differences = sync.OnceValue(func() []Difference {
	return []Difference{
		difference(`(\.x|\+4|function|kernel)\b.* => (Parsing error near '(\.x|\+)'|Call argument '\w+' has illegal state space)`,
			"ptxas expands some instructions, such as div.rn and rem.u64, as text, and cannot read its own expansion "+
				"if an operand is v.x, name+4 or a function. Which ones it expands depends on the target"),
		difference(`\[%[bus](8|16)\b.* => Arguments mismatch for instruction '(mov|cvt|add)'`,
			"an address in an 8-bit or 16-bit register passes the checks of ptxas, and then breaks some of its expansions"),
		difference(`(%f16x2\b.* => Arguments mismatch for instruction '(setp|selp)'|^cvt.*f32.* => Arguments mismatch for instruction 'mov')`,
			"ptxas lets an .f16x2 register pass for a predicate, and a wider register for an .f32, but some of its expansions do not"),
		difference(`^atom.*\+4 => \.L2::cache_hint modifier required`,
			"atom overlooks a surplus register, and takes name+4 in that place for a cache policy"),
		difference(`^stackrestore.* => Result register`, "ptxas takes the operand of stackrestore for a result, which cannot be name+4 or a function"),
		difference(`\[(tex|surf)ref\b.* => Indirect access to`,
			"ptxas lets a texture or surface pass for an address in most instructions, and then fails in some of its expansions"),
		difference(`^(red|atom).*f16.*\{.*\b(1|0f3F800000)\b.* => Arguments mismatch`,
			"ptxas takes a constant beside registers in any vector, except in some places of a vector of half-precision values"),
		difference(`^w?mma\.[^=]*(laneid|counter|%pred|\{%b32\}, \d).* => (Call argument|Type of argument|Parsing error|Arguments mismatch)`,
			"on targets that lack an mma shape in hardware, ptxas calls a function for it, and then refuses special registers, "+
				"variables and predicates in the fragments"),
		difference(`^(mbarrier|multimem).*\[(texref|surfref|%clock64)\].* => Illegal (state space|operand type)`,
			"ptxas takes a texture, a surface or a special register as an address in most instructions, but not in these"),
		difference(`^(w?mma|wgmma|cp\.reduce|multimem)\S*\.b2\b.* => `,
			"ptxas overlooks the type .b2 except in some forms that have several types"),
		difference(`^(tex|tld4)\..*\[[^,]+, [^,{]+, .* => (Illegal modifier|Operand vector size)`,
			"in the unified texturing mode ptxas takes a sampler, but then checks each later operand as if it were the next"),
		difference(`\.popc.*\.(and|xor)\b.* => Illegal reduction operation`, "ptxas wants .popc after .and or .xor, wherever they stand"),
		difference(`^tcgen05.*\[(global|shared)\+.* => Argument 1 of instruction 'add'`,
			"variable+4 passes for a register, but not in the expansion of an address in tensor memory"),
		difference(`^(v\w+|tcgen05)\..*\.x\b.* => Argument.* 'mov'`, "ptxas cannot expand some instructions if an operand is v.x"),
		difference(` => (`+Crashed+`|.*Internal compiler error.*)$`, "ptxas crashes on an instruction that passes its own checks"),
	}
})

// Known returns the known difference that a result is an example of, or nil.
func (r Result) Known() *Difference {
	for i, d := range Differences() {
		if d.Pattern.MatchString(r.Text + " => " + r.Ptxas) {
			return &Differences()[i]
		}
	}
	return nil
}
