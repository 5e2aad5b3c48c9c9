// Package names demangles C++ names and finds the nearest spelling of a mistyped one.
package names

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	// maxMangled is well above the 4 KB names of CUTLASS kernels, and bounds the demangler's recursion.
	maxMangled = 16 << 10
	// maxDemangledLog2 bounds the output, which back references can otherwise grow exponentially.
	maxDemangledLog2 = 16
)

// Demangle returns the signature that a mangled name stands for, or else the name itself.
func Demangle(name string) string { return filter(name) }

// Plain returns the qualified name without parameters or template arguments: ns::scale for
// void ns::scale<float>(float*). The instances of a template share it.
func Plain(name string) string { return filter(name, demangle.NoParams, demangle.NoTemplateParams) }

// Qualified returns the name with its template arguments and without its parameters: ns::scale<float>.
func Qualified(name string) string { return filter(name, demangle.NoParams) }

// Base returns the last part of Plain, which is the name that extern "C" would give.
func Base(name string) string {
	plain := Plain(name)
	if i := strings.LastIndex(plain, "::"); i >= 0 {
		return plain[i+2:]
	}
	return plain
}

// IsMangled reports whether name is a C++ mangled name.
func IsMangled(name string) bool { return strings.HasPrefix(name, "_Z") && Plain(name) != name }

// IsTemplate reports whether name is an instance of a template, or a member of one.
func IsTemplate(name string) bool { return Qualified(name) != Plain(name) }

// withoutModuleID drops what nvcc -rdc=true puts before the name of a static kernel:
// __nv_static_<n>_<n bytes that identify the source file>_.
func withoutModuleID(name string) string {
	rest, static := strings.CutPrefix(name, "__nv_static_")
	digits, rest, _ := strings.Cut(rest, "_")
	if n, err := strconv.ParseUint(digits, 10, 16); static && err == nil && int(n)+1 < len(rest) {
		return rest[n+1:]
	}
	return name
}

func filter(name string, options ...demangle.Option) string {
	name = withoutModuleID(name)
	if len(name) > maxMangled || !strings.HasPrefix(name, "_Z") && !strings.HasPrefix(name, "_R") {
		return name
	}
	return demangle.Filter(name, append(options, demangle.MaxLength(maxDemangledLog2))...)
}
