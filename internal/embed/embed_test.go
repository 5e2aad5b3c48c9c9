package embed

import (
	"bytes"
	"fmt"
	"go/format"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	return data
}

// awkwardFiles have what each language's literals trip over. Every size is a multiple of 8, for the typed arrays.
func awkwardFiles() []File {
	nans := []byte("\x01\x00\x80\x7f\xff\xff\xff\xff\x01\x00\x00\x00\x00\x00\xf0\x7f") // signaling, as f32 and as f64
	return []File{
		{Base: "k.ptx", Data: []byte(".version 8.0\n  .target sm_80 // \"\\??/\n\tx"), Text: true},
		{Base: "odd.ptx", Data: []byte("`\r\n \xc3\xa9\x017"), Text: true},
		{Base: "longest-literal.ptx", Data: bytes.Repeat([]byte("12345678"), maxJoinedLiteral/8), Text: true},
		{Base: "too-long.ptx", Data: bytes.Repeat([]byte(" 234567\n"), maxJoinedLiteral/8+1), Text: true},
		{Base: "empty.ptx", Text: true},
		{Base: "empty"},
		{Base: "1 */\n\\", Data: noise(1000)},
		{Base: "int", Data: nans}, {Base: "int", Data: nans}, {Base: "int.size", Data: nans}, {Base: "main", Data: nans},
	}
}

// wantDump is what the test programs print: each file, and its NUL if it is text.
func wantDump(files []File) []byte {
	var dump []byte
	for _, f := range files {
		if dump = append(dump, f.Data...); f.Text {
			dump = append(dump, 0)
		}
	}
	return dump
}

func render(t testing.TB, write func(io.Writer) error) []byte {
	var b bytes.Buffer
	require.NoError(t, write(&b))
	return b.Bytes()
}

func run(t *testing.T, dir, name string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(name, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	require.Empty(t, stderr.String())
	return out
}

func put(t *testing.T, dir, name string, data []byte) {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
}

func TestGoProgramSeesTheSameBytes(t *testing.T) {
	dir, files := t.TempDir(), awkwardFiles()
	var calls strings.Builder
	for _, element := range []Type{Bytes, "f32", "i64"} {
		s, err := New(files, Options{Language: Go, Type: element, Align: 64, Name: string(element), Package: "main"})
		require.NoError(t, err)
		source := render(t, s.Write)
		formatted, err := format.Source(source)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(source, formatted), "gofmt changes the output")
		put(t, dir, string(element)+".go", source)
		for _, a := range s.arrays {
			fmt.Fprintf(&calls, "dump(%s, %s, %d)\n", a.name, a.size, a.stored()-len(a.Data))
		}
	}
	put(t, dir, "go.mod", []byte("module test\ngo 1.20\n"))
	put(t, dir, "main.go", []byte(`package main
import ("os"; "unsafe")
func dump[T any](s []T, size, nul int) {
	p := unsafe.Pointer(unsafe.SliceData(s))
	if width := int(unsafe.Sizeof(s[0])); uintptr(p)%64 != 0 || len(s) != (size+nul)/width { panic("bad layout") }
	os.Stdout.Write(unsafe.Slice((*byte)(p), size+nul))
}
func main() {`+calls.String()+"}\n"))
	run(t, dir, "go", "vet", ".")
	assert.True(t, bytes.Equal(bytes.Repeat(wantDump(files), 3), run(t, dir, "go", "run", ".")))
}

func TestLiteralsStayWithinTheLimitsOfMSVC(t *testing.T) {
	for size, literal := range map[int]bool{65534: true, 65535: false} {
		s, err := New([]File{{Base: "k.ptx", Data: bytes.Repeat([]byte{1}, size), Text: true}}, Options{Language: C, Type: Bytes, Align: 8})
		require.NoError(t, err)
		source := string(render(t, s.Write))
		assert.Equal(t, literal, strings.Contains(source, `"\001`), size)
		for line := range strings.Lines(source) {
			require.Less(t, len(line), 4095)
		}
	}
}

func TestWordsAreLittleEndianAndPadded(t *testing.T) {
	s, err := New([]File{{Base: "x", Data: []byte("\xef\xcd\xab\x89\x67\x45\x23\x01\x9a")}}, Options{Language: C, Type: Bytes, Align: 8})
	require.NoError(t, err)
	assert.Contains(t, string(render(t, s.Write)), "[2] = {\n0x0123456789abcdef,0x000000000000009a,\n};")
}

func TestNamesAreMadeValid(t *testing.T) {
	for _, c := range []struct {
		language Language
		name     string
		bases    []string
		want     string
	}{
		{C, "", []string{"vector-add.sm_90.ptx"}, "vector_add_sm_90_ptx"},
		{Go, "", []string{"vector-add.ptx"}, "VectorAddPTX"},
		{Rust, "", []string{"vector-add.ptx"}, "VECTOR_ADD_PTX"},
		{C, "", []string{"3d.cubin", "größe", "日本", "size.t"}, "data_3d_cubin gr_e data size_t_data"},
		{C, "", []string{"sincos", "sinf", "cexpl", "ceil", "strcat", "sine"}, "sincos_data sinf_data cexpl_data ceil_data strcat_data sine"},
		{CPP, "class", []string{"x"}, "class_data"},
		{Go, "func", []string{"x"}, "funcData"},
		{Rust, "myData", []string{"x"}, "myData"},
		{C, "_code", []string{"x"}, "_code"},
		{C, "__my-code", []string{"x"}, "my_code"},
		{C, "gpu", []string{"a.ptx", "a.ptx", "a.ptx.size"}, "gpu_a_ptx gpu_a_ptx_2 gpu_a_ptx_size_2"},
	} {
		var files []File
		for _, base := range c.bases {
			files = append(files, File{Base: base})
		}
		s, err := New(files, Options{Language: c.language, Type: Bytes, Align: 8, Name: c.name})
		require.NoError(t, err)
		assert.Equal(t, c.want, strings.Join(s.Names(), " "))
	}
}

func TestRefusals(t *testing.T) {
	files := []File{{Base: "w.bin", Data: make([]byte, 12)}}
	_, err := New(files, Options{Language: C, Type: "f64", Align: 8})
	assert.ErrorContains(t, err, "w.bin has 12 bytes, which is not a multiple of 8")
	_, err = New(files, Options{Language: C, Type: Bytes, Align: 24})
	assert.ErrorContains(t, err, "not a power of two")
}

func BenchmarkWrite(b *testing.B) {
	files := []File{{Base: "x", Data: noise(20e6)}}
	for _, language := range []Language{C, Go, Rust} {
		b.Run(string(language), func(b *testing.B) {
			s, err := New(files, Options{Language: language, Type: Bytes, Align: 16})
			require.NoError(b, err)
			b.SetBytes(20e6)
			for b.Loop() {
				require.NoError(b, s.Write(io.Discard))
			}
		})
	}
}
