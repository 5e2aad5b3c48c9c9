package cubin_test

import (
	"fmt"
	"log"
	"os"
	"path"

	"github.com/ptxlint/ptxlint/elf/cubin"
)

// This finds the source lines at which floats are promoted to double.
func Example() {
	data, err := os.ReadFile("../../testdata/cubin/doubles-13.2-sm_90-lineinfo.cubin")
	if err != nil {
		log.Fatal(err)
	}
	f, err := cubin.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Target, "from CUDA", f.Toolkit)
	for _, kernel := range f.Kernels() {
		for _, offset := range kernel.FP64().Promoted {
			for _, at := range kernel.Source(offset) {
				fmt.Printf("%s: %s:%d\n", kernel.Name, path.Base(at.File), at.Line)
			}
		}
	}
	// Output:
	// sm_90 from CUDA 13.2
	// promoted: doubles.cu:7
	// promoted: doubles.cu:11
}
