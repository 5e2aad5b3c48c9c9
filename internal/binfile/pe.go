package binfile

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"io"
	"math"
	"strconv"
)

const (
	offPEHeader     = 0x3c // in the DOS header
	coffHeaderSize  = 20
	coffSectionSize = 40
)

// OpenPE opens the PE image or COFF object in the first size bytes of r. Damage gives a *FormatError.
// Symbols are not read. The contents of sections are not checked, as with OpenELF.
func OpenPE(r io.ReaderAt, size int64) (*pe.File, error) {
	le := binary.LittleEndian
	var base uint64
	header, err := readPart(r, size, "the COFF header", 0, coffHeaderSize)
	if err == nil && string(header[:2]) == "MZ" {
		if header, err = readPart(r, size, "the DOS header", offPEHeader, 4); err == nil {
			base = uint64(le.Uint32(header)) + uint64(len("PE\x00\x00"))
			header, err = readPart(r, size, "the PE header", base, coffHeaderSize)
		}
	}
	if err != nil {
		return nil, err
	}
	sections, err := readPart(r, size, "the section table", base+coffHeaderSize+uint64(le.Uint16(header[16:])), coffSectionSize*uint64(le.Uint16(header[2:])))
	if err != nil {
		return nil, err
	}
	// debug/pe copies the name of every symbol, however they overlap. It is shown an empty symbol table
	// that ends where the real one does, since the string table comes next.
	if symbols := uint64(le.Uint32(header[8:])); symbols != 0 {
		names := min(symbols+pe.COFFSymbolSize*uint64(le.Uint32(header[12:])), math.MaxUint32)
		le.PutUint64(header[8:], names)
		if err := checkSectionNames(r, size, sections, names); err != nil {
			return nil, err
		}
	}
	return open("PE", &view{r: r, size: size, patch: header, patchOff: int64(base)}, pe.NewFile)
}

// checkSectionNames looks up the long names, written as "/offset", within the budget of a Strings.
func checkSectionNames(r io.ReaderAt, size int64, sections []byte, off uint64) error {
	length, err := readPart(r, size, "the string table", off, 4)
	if err != nil {
		return err
	}
	table, err := readPart(r, size, "the string table", off, uint64(binary.LittleEndian.Uint32(length)))
	if err != nil {
		return err
	}
	names := NewStrings(table)
	for ; len(sections) > 0; sections = sections[coffSectionSize:] {
		name, _, _ := bytes.Cut(sections[:8], []byte{0})
		digits, long := bytes.CutPrefix(name, []byte("/"))
		if at, err := strconv.Atoi(string(digits)); long && err == nil {
			if _, err := names.At(uint32(at)); err != nil {
				return damaged(int64(off), "section %v", err)
			}
		}
	}
	return nil
}
