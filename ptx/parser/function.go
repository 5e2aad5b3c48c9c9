package parser

import (
	"fmt"
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/ptxlint/ptxlint/ptx/ast"
)

// A level says where a function is declared.
type level bool

const (
	inModule level = false
	inBody   level = true
)

// function reads a .func from its linkage on. Its result means nothing if the reader has failed.
func (r *reader) function(where level) *ast.Func {
	lo := r.tok.Lo
	g, w := funcProduction.parse(r)
	if g == nil {
		return r.salvage(lo, w, where)
	}
	fn := &ast.Func{
		Linkage: identOf(g.Linkage), Name: identOf(g.Name), Attributes: w.attributes,
		Signature: ast.Signature{Results: w.paramsAt(g.Results), Params: w.paramsAt(g.Params)},
	}
	r.funcDirectives(&fn.Signature, g.Directives)
	r.checkLinkage(fn)
	switch {
	case g.End.Type == bodyToken && where == inBody:
		r.fail(fn.Name.Span, "a function cannot be defined inside another", `a "}" may be missing before it`)
	case g.End.Type == bodyToken:
		fn.Body = spanOf(g.End)
	case g.End.Value == ";":
	case where == inBody:
		r.semicolon(`";"`)
	case r.tok.Kind == end || r.atModuleDecl():
		// At module level ptxas does without the semicolon.
	default:
		if _, closed := guessBlockEnd(r.src, r.prevHi); closed || r.tok.Kind != Dotted {
			r.expected(`"{" or ";"`, "the form is "+funcProduction.form)
			return r.salvage(lo, w, where)
		}
	}
	fn.Span = r.from(lo)
	return fn
}

// entry reads an .entry from its linkage on. Its result means nothing if the reader has failed.
func (r *reader) entry() *ast.Func {
	lo := r.tok.Lo
	g, w := entryProduction.parse(r)
	if g == nil {
		return r.salvage(lo, w, inModule)
	}
	fn := &ast.Func{
		Span: r.from(lo), Linkage: identOf(g.Linkage), Entry: true, Name: identOf(g.Name),
		Signature: ast.Signature{Params: w.paramsAt(g.Params)}, Body: spanOf(g.Body),
	}
	r.checkLinkage(fn)
	for _, option := range g.Options {
		if option.Pragma != nil {
			fn.Pragmas = append(fn.Pragmas, pragmaOf(option.Pragma))
		} else {
			r.addDirective(&fn.Signature, option.Directive, entryDirectives, "a kernel")
		}
	}
	return fn
}

func (r *reader) checkLinkage(fn *ast.Func) {
	if fn.Linkage.Name == ".common" {
		r.report(ast.Error{Span: fn.Linkage.Span, Msg: ".common is only for variables", Help: "use .weak"})
	}
}

func (r *reader) prototype(label ast.Ident) ast.Decl {
	g, w := prototypeProduction.parse(r)
	if g == nil {
		return nil
	}
	d := &ast.Prototype{Span: r.from(label.Lo), Label: label}
	d.Results, d.Params = w.paramsAt(g.Results), w.paramsAt(g.Params)
	r.funcDirectives(&d.Signature, g.Directives)
	return d
}

func (r *reader) funcDirectives(sig *ast.Signature, directives []directiveGrammar) {
	for i := range directives {
		if name := directives[i].Name; i > 0 && name.Value == ".noreturn" {
			r.report(ast.Error{Span: spanOf(name), Msg: ".noreturn must come first, and only once"})
			continue
		}
		r.addDirective(sig, &directives[i], funcDirectives, "a device function")
	}
}

// addDirective adds a directive to sig, or reports why it cannot be there.
func (r *reader) addDirective(sig *ast.Signature, g *directiveGrammar, allowed []string, owner string) {
	d := ast.Directive{Span: spanOf(g.Name), Name: g.Name.Value}
	for _, arg := range g.Args {
		d.Hi = spanOf(arg.Token).Hi
		if arg.Token.Type == lexer.TokenType(String) {
			d.Strings = append(d.Strings, unquoted(arg.Token))
		} else {
			d.Args = append(d.Args, r.numberOf(arg.Token))
		}
	}
	fewest, most, wanted := directiveArity(d.Name)
	switch {
	case slices.Contains(allowed, d.Name):
		if len(g.Args) < fewest || len(g.Args) > most || len(d.Strings) > 0 && d.Name != ".language" {
			r.report(ast.Error{Span: d.Span, Msg: fmt.Sprintf("%s takes %s", d.Name, wanted)})
			return
		}
		sig.Directives = append(sig.Directives, d)
	case slices.Contains(entryDirectives, d.Name) || slices.Contains(funcDirectives, d.Name):
		r.report(ast.Error{Span: d.Span, Msg: d.Name + " is not allowed on " + owner})
	default:
		r.report(unknownDirective(d.Span, d.Name, allowed))
	}
}

func directiveArity(name string) (fewest, most int, wanted string) {
	switch name {
	case ".noreturn", ".explicitcluster", ".blocksareclusters":
		return 0, 0, "no value"
	case ".maxntid", ".reqntid", ".reqnctapercluster":
		return 1, 3, "one to three numbers"
	case ".language", ".scratch":
		return 1, maxWindow, "a list of values"
	}
	return 1, 1, "one number"
}

// salvage keeps the name and body of a function whose signature has failed, so that both are still checked.
// If there is no name to keep, the reader stays failed.
func (r *reader) salvage(lo uint32, w *window, where level) *ast.Func {
	fn := &ast.Func{Damaged: true}
	for _, t := range w.tokens {
		switch {
		case t.Type == linkageToken:
			fn.Linkage = identOf(t)
		case t.Value == ".entry":
			fn.Entry = true
		case t.Type == lexer.TokenType(Name) && fn.Name.Name == "":
			fn.Name = identOf(t)
		}
	}
	if where == inBody {
		return nil
	}
	if r.punct != '{' && (r.is(".reg") || r.is(".local") || r.is(".loc") || r.tok.Kind == Name && r.startsLine()) && w.endsWell() {
		// The opening brace is what is missing.
		bodyLo := r.tok.Lo
		hi, _ := guessBlockEnd(r.src, bodyLo)
		r.seek(hi)
		fn.Body = r.from(bodyLo)
	} else {
		r.skipSignature(fn)
	}
	fn.Span, r.failed = r.from(lo), fn.Name.Name == ""
	return fn
}

// skipSignature moves past the rest of a damaged signature and its body. In a .func, the error may
// have come before the name.
func (r *reader) skipSignature(fn *ast.Func) {
	for afterResults := false; r.tok.Kind != end && r.punct != '{' && r.punct != ';' && !r.atNextFunction(); r.next() {
		if afterResults && r.atName() && fn.Name.Name == "" {
			fn.Name = ast.Ident{Span: r.tok.Span, Name: r.text()}
		}
		afterResults = r.punct == ')'
	}
	if r.punct == ';' {
		r.next()
	}
	if r.punct == '{' {
		fn.Body = r.skipBlock()
	}
}

// endsWell reports whether every list of parameters in the window was closed.
func (w *window) endsWell() bool {
	return !slices.ContainsFunc(w.tokens, func(t lexer.Token) bool {
		return t.Type == paramsToken && t.Value[len(t.Value)-1] != ')'
	})
}
