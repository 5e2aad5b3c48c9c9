package embed

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// The names that cannot be given to a global: keywords, what the generated code itself uses, and for C the
// library functions and macros that compilers know without a header and that make plausible names for data.
const (
	reservedInC = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return " +
		"co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do double " +
		"dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable namespace new " +
		"noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict " +
		"return short signed sizeof static static_assert static_cast struct switch template this thread_local throw true try " +
		"typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile while xor xor_eq " +
		"main std linux unix NULL offsetof PTXLINT_STORAGE " +
		"abort abs aligned_alloc alloca bcmp bcopy bzero calloc exit _exit ffs fork fprintf fputc fputs free fscanf fwrite gettext " +
		"index isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit labs llabs " +
		"malloc memchr memcmp memcpy memmove mempcpy memset printf putc putchar puts realloc rindex scanf snprintf sprintf sscanf " +
		"stpcpy strcasecmp strcat strchr strcmp strcpy strcspn strdup strftime strlen strncat strncmp strncpy strndup strnlen " +
		"strpbrk strrchr strspn strstr toascii tolower toupper vfprintf vprintf vsnprintf vsprintf"
	// Each of these also comes with an f for float and an l for long double, and many with a c before it for complex.
	mathInC = "acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil conj copysign cos cosh cimag cproj creal drem erf erfc " +
		"exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma hypot ilogb isinf isnan j0 j1 jn ldexp lgamma " +
		"llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter nexttoward pow pow10 remainder " +
		"remquo rint round roundeven scalb scalbln scalbn signbit significand sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn"
	reservedInGo = "break case chan const continue default defer else fallthrough for func go goto if import interface map " +
		"package range return select struct switch type var init main unsafe any append bool byte cap clear close comparable " +
		"complex complex64 complex128 copy delete error false float32 float64 imag int int8 int16 int32 int64 iota len make max " +
		"min new nil panic print println real recover rune string true uint uint8 uint16 uint32 uint64 uintptr"
	reservedInRust = "Self abstract as async await become box break const continue crate do dyn else enum extern false final " +
		"fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait " +
		"true try type typeof unsafe unsized use virtual where while yield main Aligned STORAGE None Some Ok Err"
)

func (l Language) reserves(name string) bool {
	list := reservedInC
	switch l {
	case Go:
		list = reservedInGo
	case Rust:
		list = reservedInRust
	default:
		if strings.HasSuffix(name, "_t") || name == strings.ToUpper(name) && hasAnySuffix(name, "_MIN", "_MAX", "_C", "_WIDTH") {
			return true // the types and macros of stdint.h
		}
		if isMathFunction(name) || isMathFunction(strings.TrimPrefix(name, "c")) {
			return true
		}
	}
	return slices.Contains(strings.Fields(list), name)
}

func isMathFunction(name string) bool {
	return slices.ContainsFunc(strings.Fields(mathInC), func(f string) bool { return name == f || name == f+"f" || name == f+"l" })
}

func hasAnySuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// words returns the runs of ASCII letters and digits in a name.
func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool {
		return ('0' > r || r > '9') && ('a' > r || r > 'z') && ('A' > r || r > 'Z')
	})
}

// extend appends words to a name in the style of the language: k_ptx, KPTX, K_PTX.
func (l Language) extend(name string, words ...string) string {
	for _, word := range words {
		switch {
		case l == Go && word == "ptx":
			word = "PTX"
		case l == Go:
			word = strings.ToUpper(word[:1]) + word[1:]
		case l == Rust && name == strings.ToUpper(name):
			word = strings.ToUpper(word)
		}
		if l != Go && name != "" {
			name += "_"
		}
		name += word
	}
	return name
}

// cleanName drops what cannot be in an identifier, and the underscores that C and C++ reserve: two in a row,
// or one before a leading capital.
func cleanName(name string) string {
	clean := strings.Join(words(name), "_")
	if clean != "" && name == "_"+clean && 'a' <= clean[0] {
		return name
	}
	return clean
}

// valid turns a name into one that the language allows.
func (l Language) valid(name string) string {
	if name == "" || '0' <= name[0] && name[0] <= '9' {
		return l.extend("", append([]string{"data"}, words(name)...)...)
	}
	if l.reserves(name) {
		return l.extend(name, "data")
	}
	return name
}

// IsPackageName reports whether a Go package may have the name.
func IsPackageName(name string) bool { return token.IsIdentifier(name) && name != "_" }

// PackageName returns a valid name for the Go package in a directory.
func PackageName(dir string) string {
	name := strings.ToLower(strings.Join(words(dir), ""))
	if name == "main" {
		return name
	}
	return strings.ToLower(Go.valid(name))
}

// nameArrays gives each file valid identifiers that no other file's collide with.
func nameArrays(files []File, o Options) []array {
	l, taken := o.Language, make(map[string]bool)
	arrays := make([]array, len(files))
	for i, f := range files {
		stem := cleanName(o.Name)
		if stem == "" || len(files) > 1 {
			stem = l.extend(stem, words(f.Base)...)
		}
		stem = l.valid(stem)
		for n, name := 2, stem; arrays[i].name == ""; n, name = n+1, l.extend(stem, strconv.Itoa(n)) {
			own := []string{name, l.extend(name, "size"), l.extend(name, "count"), l.extend(name, "storage")}
			if slices.ContainsFunc(own, func(id string) bool { return taken[id] }) {
				continue
			}
			for _, id := range own {
				taken[id] = true
			}
			arrays[i] = array{File: f, name: own[0], size: own[1], count: own[2]}
		}
	}
	return arrays
}
