package inventory

import (
	"strings"

	"github.com/ptxlint/ptxlint/ptx/ast"
	"github.com/ptxlint/ptxlint/ptx/parser"
)

const sharedSpace = ".shared"

// moduleShared is the static shared memory that a module declares outside its kernels.
type moduleShared struct {
	vars        map[string]*ast.VarDecl // each with the one variable
	inFunctions bool                    // a device function uses some
}

func (r *ptxReader) findShared(file *ast.File) *moduleShared {
	m := &moduleShared{vars: map[string]*ast.VarDecl{}}
	for _, decl := range file.Decls {
		if d, ok := decl.(*ast.VarDecl); ok && d.Space.Name == sharedSpace && d.Linkage.Name != ".extern" {
			for i, v := range d.Vars {
				one := *d
				one.Vars = d.Vars[i : i+1]
				m.vars[v.Name.Name] = &one
			}
		}
	}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.Func); ok && !fn.Entry && !m.inFunctions {
			m.inFunctions = r.ownShared(fn, m) > 0
		}
	}
	return m
}

// sharedOf returns the static shared memory that a kernel declares or names. It reports false if the kernel may
// reach more through a call. ptxas can still drop an array that is never read.
func (r *ptxReader) sharedOf(fn *ast.Func, m *moduleShared) (int64, bool) {
	if m.inFunctions && strings.Contains(r.text(fn.Body), "call") {
		return 0, false
	}
	return r.ownShared(fn, m), true
}

func (r *ptxReader) ownShared(fn *ast.Func, m *moduleShared) (size int64) {
	body := r.text(fn.Body)
	for _, d := range sharedDecls(body) {
		size = place(size, d)
	}
	if len(m.vars) == 0 {
		return size
	}
	seen := map[*ast.VarDecl]bool{}
	for t := range parser.Tokens(body) {
		if t.Kind != parser.Name {
			continue
		}
		if d := m.vars[body[t.Lo:t.Hi]]; d != nil && !seen[d] {
			size, seen[d] = place(size, d), true
		}
	}
	return size
}

// sharedDecls parses the declarations of shared memory in a body, and nothing else of it: that is many
// times faster (BenchmarkPTXKernels). A declaration is a statement that starts with .shared, outside comments.
func sharedDecls(body string) []*ast.VarDecl {
	var decls []*ast.VarDecl
	for at, code := 0, 0; ; { // the text from code on is outside comments and strings
		i := strings.IndexByte(body[at:], 'h') // the rarest letter of the word in PTX
		if i < 0 {
			return decls
		}
		at += i + 1
		start := at - len(".sh")
		if start < max(code, 1) || !strings.HasPrefix(body[start:], sharedSpace) || strings.IndexByte(" \t\r\n;{}/:", body[start-1]) < 0 {
			continue
		}
		var inCode bool
		if code, inCode = skipTo(body, code, start); !inCode {
			continue
		}
		length := strings.IndexByte(body[start:], ';') + 1
		if length == 0 {
			return decls
		}
		// An instruction that is spelled "ld .shared .u32" does not parse as a declaration.
		if file := parser.Parse(body[start:][:length]); len(file.Errors) == 0 && len(file.Decls) == 1 {
			if d, ok := file.Decls[0].(*ast.VarDecl); ok {
				decls = append(decls, d)
			}
		}
		at, code = start+length, start+length
	}
}

// skipTo steps over the tokens from offset code up to offset at. It returns the end of the token there, and
// whether that token starts exactly at it.
func skipTo(body string, code, at int) (int, bool) {
	for t := range parser.Tokens(body[code:]) {
		if code+int(t.Hi) > at {
			return code + int(t.Hi), code+int(t.Lo) == at
		}
	}
	return len(body), false
}
