package embed

import (
	"bytes"
	"fmt"
)

const rustAllow = "#[allow(dead_code, non_upper_case_globals)]\n"

// rust writes only items with outer attributes, so that the file serves as a module and under include!.
func (s *Source) rust(w output) {
	if s.element.size > 1 {
		w.text("#[cfg(target_endian = \"big\")]\ncompile_error!(\"this data is laid out for a little-endian machine\");\n\n")
	}
	for i := range s.arrays {
		a := &s.arrays[i]
		if i > 0 {
			w.bytes('\n')
		}
		fmt.Fprintf(w, "/// The size of the data in `%s`, in bytes.\n%spub const %s: usize = %d;\n\n", a.name, rustAllow, a.size, len(a.Data))
		fmt.Fprintf(w, "/// `%s` %s\n%spub static %[1]s: &[%[4]s] = {\n", a.name, a.describe(), rustAllow, s.element.name)
		fmt.Fprintf(w, "    #[repr(C, align(%d))]\n    struct Aligned([u8; %d]);\n", s.options.Align, a.stored())
		w.text("    const STORAGE: &Aligned = &Aligned(*b\"")
		rustLines(w, a)
		w.text("\");\n")
		if s.typed() {
			w.text("    // SAFETY: the bytes are aligned and as many as this needs, and any bits are a valid element.\n")
			fmt.Fprintf(w, "    unsafe { core::slice::from_raw_parts(STORAGE.0.as_ptr().cast(), %d) }\n};\n", len(a.Data)/s.element.size)
		} else {
			w.text("    &STORAGE.0\n};\n")
		}
	}
}

// rustLines writes the inside of a byte string, with a backslash before each line break.
func rustLines(w output, a *array) {
	const binaryLine, textLine = 48, 500
	for data := a.Data; len(data) > 0; {
		line := data[:min(len(data), binaryLine)]
		if a.Text {
			line = data[:min(len(data), textLine)]
			if end := bytes.IndexByte(line, '\n'); end >= 0 {
				line = line[:end+1]
			}
		}
		data = data[len(line):]
		w.text("\\\n")
		if line[0] == ' ' { // the continuation would swallow it
			w.text(`\x20`)
			line = line[1:]
		}
		writeEscaped(w, line)
	}
	writeEscaped(w, make([]byte, a.stored()-len(a.Data)))
}
