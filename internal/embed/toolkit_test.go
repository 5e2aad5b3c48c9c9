//go:build toolkit

package embed

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var strict = strings.Fields("-O2 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wcast-align -Wundef -Werror")

func cMain(s *Source, header string) []byte {
	program := "#include <stdio.h>\n#include \"" + header + "\"\n#include \"" + header + "\"\nint main(void) {\n"
	for _, a := range s.arrays {
		program += fmt.Sprintf("if ((uintptr_t)%s %% 64 != 0) return 1;\nfwrite(%[1]s, 1, %s + %d, stdout);\n", a.name, a.size, a.stored()-len(a.Data))
		if s.typed() {
			program += fmt.Sprintf("if (%s * sizeof *%s != %s) return 2;\n", a.count, a.name, a.size)
		}
	}
	return []byte(program + "return 0;\n}\n")
}

func TestCompilersSeeTheSameBytes(t *testing.T) {
	files := awkwardFiles()
	for _, c := range []struct {
		compiler, standard, extension string
		language                      Language
	}{
		{"gcc", "c99", ".c", C}, {"clang", "c17", ".c", C}, {"g++", "c++11", ".cpp", CPP}, {"clang++", "c++20", ".cpp", CPP},
		{"g++", "c++17", ".cpp", C},
	} {
		for _, element := range []Type{Bytes, "f32"} {
			t.Run(fmt.Sprint(c.compiler, " ", c.language, " ", element), func(t *testing.T) {
				s, err := New(files, Options{Language: c.language, Type: element, Align: 64})
				require.NoError(t, err)
				dir := t.TempDir()
				compile := func(args ...string) {
					run(t, dir, c.compiler, append(append(args, "-std="+c.standard), strict...)...)
				}
				put(t, dir, "data"+c.extension, render(t, s.Write))
				put(t, dir, "data.h", render(t, s.WriteHeader))
				put(t, dir, "only.h", render(t, s.WriteHeaderOnly))
				put(t, dir, "split"+c.extension, cMain(s, "data.h"))
				put(t, dir, "whole"+c.extension, cMain(s, "only.h"))
				put(t, dir, "unused"+c.extension, []byte("#include \"only.h\"\n"))
				compile("-o", "split", "split"+c.extension, "data"+c.extension)
				compile("-o", "whole", "whole"+c.extension, "unused"+c.extension)
				for _, program := range []string{"split", "whole"} {
					assert.True(t, bytes.Equal(wantDump(files), run(t, dir, filepath.Join(dir, program))), program)
				}
			})
		}
	}
}

func TestClangInMicrosoftModeTakesTheOutput(t *testing.T) {
	s, err := New(awkwardFiles(), Options{Language: C, Type: Bytes, Align: 16})
	require.NoError(t, err)
	dir := t.TempDir()
	put(t, dir, "data.c", render(t, s.Write))
	run(t, dir, "clang", "--target=x86_64-pc-windows-msvc", "-ffreestanding", "-U__clang__", "-Wno-builtin-macro-redefined", "-Wall", "-Werror", "-c", "data.c")
	assert.FileExists(t, filepath.Join(dir, "data.o"))
}

func TestRustProgramSeesTheSameBytes(t *testing.T) {
	dir, files := t.TempDir(), awkwardFiles()
	program := `fn dump<T>(s: &[T], size: usize, nul: usize) {
	assert!(s.as_ptr() as usize % 64 == 0 && s.len() == (size + nul) / std::mem::size_of::<T>());
	std::io::Write::write_all(&mut std::io::stdout(), unsafe { std::slice::from_raw_parts(s.as_ptr().cast(), size + nul) }).unwrap();
}
mod of_u8;
mod of_f64 { include!("of_f64.rs"); }
fn main() {
`
	for _, element := range []Type{Bytes, "f64"} {
		s, err := New(files, Options{Language: Rust, Type: element, Align: 64})
		require.NoError(t, err)
		put(t, dir, "of_"+string(element)+".rs", render(t, s.Write))
		for _, a := range s.arrays {
			program += fmt.Sprintf("dump(of_%s::%s, of_%[1]s::%[3]s, %d);\n", element, a.name, a.size, a.stored()-len(a.Data))
		}
	}
	put(t, dir, "main.rs", []byte(program+"}\n"))
	run(t, dir, "rustc", "--edition=2021", "-Dwarnings", "main.rs")
	assert.True(t, bytes.Equal(bytes.Repeat(wantDump(files), 2), run(t, dir, filepath.Join(dir, "main"))))
}
