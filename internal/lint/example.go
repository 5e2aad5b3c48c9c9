package lint

import "strings"

const (
	exampleHeader = ".version 8.4\n.target sm_80\n.address_size 64\n"
	exampleKernel = `.visible .entry kernel(.param .u64 data)
{
.reg .pred %p<8>; .reg .b16 %rs<8>; .reg .b32 %r<8>; .reg .b64 %rd<8>; .reg .f32 %f<8>; .reg .f64 %fd<8>;
`
)

// Example completes a rule's Bad or Good text to a module. Text without .version gets a header for
// sm_80. Text without a function also goes inside a kernel, which has the parameter data and the
// registers %p, %rs, %r, %rd, %f and %fd, numbered 0 to 7.
func Example(text string) string {
	switch {
	case strings.Contains(text, ".version"):
		return text + "\n"
	case strings.Contains(text, ".entry") || strings.Contains(text, ".func"):
		return exampleHeader + text + "\n"
	}
	return exampleHeader + exampleKernel + text + "\nret;\n}\n"
}
