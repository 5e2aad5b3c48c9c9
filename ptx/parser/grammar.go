package parser

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar of directives and signatures. It has no recursion, and each production is built when it is
// first needed. Params, Attributes and Body are single tokens; see window.go.

type versionGrammar struct {
	Number lexer.Token `parser:"'.version' @Float"`
}

type targetGrammar struct {
	Names []nameGrammar `parser:"'.target' @@ (',' @@)*"`
}

type addressSizeGrammar struct {
	Bits lexer.Token `parser:"'.address_size' @Integer"`
}

type fileGrammar struct {
	Index lexer.Token `parser:"'.file' @Integer"`
	Path  lexer.Token `parser:"@String"`
	Time  lexer.Token `parser:"(',' @Integer"`
	Size  lexer.Token `parser:" (',' @Integer)?)?"`
}

type sectionGrammar struct {
	Name lexer.Token `parser:"'.section' @Dotted"`
	Body lexer.Token `parser:"@Body"`
}

type pragmaGrammar struct {
	Keyword   lexer.Token     `parser:"@'.pragma'"`
	Values    []stringGrammar `parser:"@@ (',' @@)*"`
	Semicolon lexer.Token     `parser:"@';'"`
}

type aliasGrammar struct {
	Name    lexer.Token `parser:"'.alias' @Name"`
	Aliasee lexer.Token `parser:"',' @Name ';'"`
}

type entryGrammar struct {
	Linkage lexer.Token          `parser:"@Linkage? '.entry'"`
	Name    lexer.Token          `parser:"@Name"`
	Params  lexer.Token          `parser:"@Params?"`
	Options []entryOptionGrammar `parser:"(';' | @@*"`
	Body    lexer.Token          `parser:" @Body)"`
}

type entryOptionGrammar struct {
	Pragma    *pragmaGrammar    `parser:"  @@"`
	Directive *directiveGrammar `parser:"| @@"`
}

type funcGrammar struct {
	Linkage    lexer.Token        `parser:"@Linkage? '.func'"`
	Attributes lexer.Token        `parser:"@Attributes?"`
	Results    lexer.Token        `parser:"@Params?"`
	Name       lexer.Token        `parser:"@Name"`
	Params     lexer.Token        `parser:"@Params?"`
	Directives []directiveGrammar `parser:"@@*"`
	End        lexer.Token        `parser:"@(Body | ';')?"`
}

type prototypeGrammar struct {
	Results    lexer.Token        `parser:"'.callprototype' @Params? '_'"`
	Params     lexer.Token        `parser:"@Params?"`
	Directives []directiveGrammar `parser:"@@* ';'"`
}

type directiveGrammar struct {
	Name lexer.Token       `parser:"@Dotted"`
	Args []argumentGrammar `parser:"(@@ (',' @@)*)?"`
}

type targetListGrammar struct {
	Keyword lexer.Token    `parser:"@('.calltargets' | '.branchtargets')"`
	Targets []rangeGrammar `parser:"@@ (',' @@)* ';'"`
}

type rangeGrammar struct {
	Name  lexer.Token `parser:"@Name"`
	Count lexer.Token `parser:"('<' @Integer '>')?"`
}

type nameGrammar struct {
	Token lexer.Token `parser:"@Name"`
}

type stringGrammar struct {
	Token lexer.Token `parser:"@String"`
}

type argumentGrammar struct {
	Token lexer.Token `parser:"@(Integer | String)"`
}

// A production is a parser for one construct, with an example of its form for error messages.
type production[G any] struct {
	form   string
	parser func() *participle.Parser[G]
}

func newProduction[G any](form string) production[G] {
	return production[G]{form, sync.OnceValue(func() *participle.Parser[G] {
		// With no lookahead a construct fails at the very token that is wrong.
		return participle.MustBuild[G](participle.Lexer(windowDefinition{}), participle.UseLookahead(0))
	})}
}

var (
	versionProduction     = newProduction[versionGrammar](".version 8.4")
	targetProduction      = newProduction[targetGrammar](".target sm_90[, option]")
	addressSizeProduction = newProduction[addressSizeGrammar](".address_size 64")
	fileProduction        = newProduction[fileGrammar](`.file 1 "name.cu"[, time, size]`)
	sectionProduction     = newProduction[sectionGrammar](".section .name { ... }")
	pragmaProduction      = newProduction[pragmaGrammar](`.pragma "text";`)
	aliasProduction       = newProduction[aliasGrammar](".alias name, function;")
	entryProduction       = newProduction[entryGrammar](".entry name (parameters) [directives] { ... }")
	funcProduction        = newProduction[funcGrammar](".func [(results)] name (parameters) [directives] { ... }")
	prototypeProduction   = newProduction[prototypeGrammar]("label: .callprototype [(results)] _ (parameters);")
	targetListProduction  = newProduction[targetListGrammar]("label: .branchtargets first, second;")
)
