package parser

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxlint/ptxlint/ptx/ast"
)

const header = ".version 9.0\n.target sm_90\n.address_size 64\n"

func wrap(where, text string) string {
	switch where {
	case "body":
		return header + ".global .u32 g[8];\n.func f(){ret;}\n.entry k(.param .u64 p) {\n" +
			".reg .pred %p<8>; .reg .b16 %rs<8>; .reg .b32 %r<8>; .reg .b64 %rd<8>; .reg .f32 %f<8>; .reg .f64 %fd<8>; .reg .v4 .b32 v;\n" +
			text + "\n}\n"
	case "module":
		return header + text + "\n"
	}
	return text
}

type syntaxCase struct {
	line, src string
	valid     bool
}

func syntaxCases(t testing.TB) (cases []syntaxCase) {
	data, err := os.ReadFile("testdata/syntax.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSuffix(line, "\n"); line[0] != '#' {
			text := strings.ReplaceAll(line[len("bad module "):], `\n`, "\n")
			cases = append(cases, syntaxCase{line, wrap(strings.Fields(line)[1], text), line[0] == 'o'})
		}
	}
	return cases
}

type ignore struct{}

func (ignore) Open(ast.Span)                {}
func (ignore) Close(ast.Span)               {}
func (ignore) Value(*ast.Operand)           {}
func (ignore) Label(ast.Ident)              {}
func (ignore) Data(ast.Ident, *ast.Operand) {}

// parseAll reads every part of a module, passing each statement to each.
func parseAll(p *BodyParser, src string, each func(*ast.Stmt)) []ast.Error {
	file := Parse(src)
	errors := file.Errors
	initializers := func(decl ast.Decl) {
		if d, ok := decl.(*ast.VarDecl); ok {
			for _, v := range d.Vars {
				if v.Init.Len() > 0 {
					errors = append(errors, WalkInit(src, v.Init, ignore{})...)
				}
			}
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.Func:
			found := p.Stmts(src, decl.Body, func(s *ast.Stmt) {
				initializers(s.Decl)
				each(s)
			})
			errors = append(errors, found...)
		case *ast.Section:
			errors = append(errors, WalkSection(src, decl.Body, ignore{})...)
		default:
			initializers(decl)
		}
	}
	return errors
}

func errorsOf(src string) []ast.Error { return parseAll(&BodyParser{}, src, func(*ast.Stmt) {}) }

func TestRecordedVerdicts(t *testing.T) {
	for _, c := range syntaxCases(t) {
		errors := errorsOf(c.src)
		assert.Equal(t, c.valid, len(errors) == 0, "%s: %v", c.line, errors)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range syntaxCases(f) {
		f.Add(c.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		inRange := func(s ast.Span) {
			if s.Lo > s.Hi || int(s.Hi) > len(src) {
				t.Fatalf("span %v is outside %d bytes", s, len(src))
			}
		}
		depth := 0
		for _, err := range parseAll(&BodyParser{}, src, func(s *ast.Stmt) {
			inRange(s.Span)
			for _, arg := range s.Args {
				inRange(arg.Span)
			}
			switch s.Kind {
			case ast.BlockOpen:
				depth++
			case ast.BlockClose:
				depth--
			}
		}) {
			inRange(err.Span)
		}
		assert.Zero(t, depth, "blocks pair up")
		end := 0
		for token := range Tokens(src) {
			require.Equal(t, int(token.Lo), run(src, end, space), "only white space lies between tokens")
			end = int(token.Hi)
		}
	})
}
