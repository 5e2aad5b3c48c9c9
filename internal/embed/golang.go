package embed

import (
	"bytes"
	"fmt"
)

// golang keeps the data in a string constant, which the compiler reads hundreds of times faster than
// a list of numbers. A string has no alignment, so it is copied once when the package starts.
func (s *Source) golang(w output) {
	fmt.Fprintf(w, "package %s\n\nimport \"unsafe\"\n", s.options.Package)
	for i := range s.arrays {
		a := &s.arrays[i]
		fmt.Fprintf(w, "\n// %s is the size of the data in %s, in bytes.\nconst %[1]s = %[3]d\n", a.size, a.name, len(a.Data))
		fmt.Fprintf(w, "\n// %s %s\nvar %[1]s = func() []%[3]s {\n\tconst data = ", a.name, a.describe(), s.element.golang)
		goString(w, a)
		length := "len(data)"
		if s.typed() {
			length = fmt.Sprint(len(a.Data) / s.element.size)
		}
		fmt.Fprintf(w, `
	const align = %d
	buf := make([]byte, len(data)+2*align)
	buf = buf[-uintptr(unsafe.Pointer(&buf[0]))%%align:]
	copy(buf, data)
	return unsafe.Slice((*%s)(unsafe.Pointer(&buf[0])), %s)
}()
`, s.options.Align, s.element.golang, length)
	}
}

// goString writes one literal, however long: gofmt and go vet refuse a sum of very many.
func goString(w output, a *array) {
	// A raw string cannot hold a backquote, and loses carriage returns.
	raw := a.Text && !bytes.ContainsFunc(a.Data, func(r rune) bool { return r == '`' || r > '~' || r < ' ' && r != '\n' && r != '\t' })
	if raw {
		w.bytes('`')
		w.bytes(a.Data...)
		w.text("` + \"")
	} else {
		w.bytes('"')
		writeEscaped(w, a.Data)
	}
	writeEscaped(w, make([]byte, a.stored()-len(a.Data)))
	w.bytes('"')
}
