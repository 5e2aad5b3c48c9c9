package parser_test

import (
	"fmt"

	"github.com/ptxlint/ptxlint/ptx/ast"
	"github.com/ptxlint/ptxlint/ptx/parser"
)

// List the instructions of each kernel, and the syntax errors with their lines.
func Example() {
	const src = `.version 8.4
.target sm_80
.entry clear(.param .u64 p) {
	.reg .b64 %rd;
	ld.param.u64 %rd, [p];
	st.global.u32 [%rd-4], 0;
	ret;
}`
	lines := ast.NewLines(src)
	var bodies parser.BodyParser
	for _, decl := range parser.Parse(src).Decls {
		fn, ok := decl.(*ast.Func)
		if !ok {
			continue
		}
		stmts, errors := bodies.Parse(src, fn.Body)
		for _, stmt := range stmts {
			if stmt.Kind == ast.Instruction {
				fmt.Println(fn.Name.Name, stmt.Op.Text)
			}
		}
		for _, err := range errors {
			line, _ := lines.Position(err.Lo)
			fmt.Printf("line %d: %s; %s\n", line, err.Msg, err.Help)
		}
	}
	// Output:
	// clear ld.param.u64
	// clear ret
	// line 6: expected "]", found "-"; write a negative offset as +-4
}
