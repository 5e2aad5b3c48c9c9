package fatbin_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/ptxlint/ptxlint/fatbin"
)

// This lists a fatbin, and writes a copy with only its code for sm_90.
func Example() {
	data, err := os.ReadFile("../testdata/fatbin/add-zstd.fatbin")
	if err != nil {
		log.Fatal(err)
	}
	c, err := fatbin.Read(bytes.NewReader(data), 0, int64(len(data)))
	if err != nil {
		log.Fatal(err)
	}
	var keep []*fatbin.Entry
	for _, e := range c.Entries {
		fmt.Println(e.Kind, e.Target, e.Compression)
		if e.Target.SM == 90 {
			keep = append(keep, e)
		}
	}
	var pruned bytes.Buffer
	if _, err := fatbin.Write(&pruned, keep); err != nil {
		log.Fatal(err)
	}
	// Output:
	// cubin sm_80 zstd
	// ptx sm_90 zstd
	// cubin sm_90 zstd
}
