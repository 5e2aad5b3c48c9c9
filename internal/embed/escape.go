package embed

import (
	"encoding/binary"
	"sync"
)

// simpleEscape returns the letter that stands for c after a backslash in all four languages, or 0.
func simpleEscape(c byte) byte {
	switch c {
	case '\n':
		return 'n'
	case '\r':
		return 'r'
	case '\t':
		return 't'
	case '"', '\\':
		return c
	}
	return 0
}

// A spelling is how Go and Rust write one byte in a string: the first size bytes of text, from the low end.
type spelling struct {
	text uint32
	size int
}

var spellings = sync.OnceValue(func() *[256]spelling {
	var table [256]spelling
	for c := range uint32(len(table)) {
		digits := uint32(hexDigits(c))
		switch letter := simpleEscape(byte(c)); {
		case letter != 0:
			table[c] = spelling{'\\' | uint32(letter)<<8, 2}
		case c < ' ' || c > '~':
			table[c] = spelling{'\\' | 'x'<<8 | digits&0xff00<<8 | digits<<24, 4}
		default:
			table[c] = spelling{c, 1}
		}
	}
	return &table
})

// writeEscaped writes data as the inside of a Go string or a Rust byte string.
func writeEscaped(w output, data []byte) {
	const longest = 4
	table := spellings()
	for len(data) > 0 {
		if w.Available() < longest && w.Flush() != nil {
			return
		}
		out := w.AvailableBuffer()
		out = out[:cap(out)]
		n, end := min(len(data), len(out)/longest), 0
		for _, c := range data[:n] {
			binary.LittleEndian.PutUint32(out[end:], table[c].text)
			end += table[c].size
		}
		if _, err := w.Write(out[:end]); err != nil {
			return
		}
		data = data[n:]
	}
}
