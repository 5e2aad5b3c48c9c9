package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/hardware"
)

// gpuFlag adds --gpu, which takes a list and may be repeated.
func gpuFlag(cmd *cobra.Command, usage string) *[]hardware.GPU {
	list := new(gpuList)
	cmd.Flags().Var(list, "gpu", usage+`, such as sm_86, 8.6, A100, "RTX 4090" or "8.0;9.0+PTX"`)
	completeFlag(cmd, "gpu", gpuWords)
	return &list.gpus
}

// gpuWords returns the names of GPUs without the spaces that a shell would split them at.
func gpuWords() []string {
	words := hardware.Names()
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, " ", "-")
	}
	return words
}

type gpuList struct{ gpus []hardware.GPU }

func (l *gpuList) Type() string { return "LIST" }

func (l *gpuList) String() string {
	var names []string
	for _, g := range l.gpus {
		names = append(names, g.String())
	}
	return strings.Join(names, ",")
}

func (l *gpuList) Set(text string) error {
	gpus, err := hardware.ParseGPUs(text)
	l.gpus = hardware.Merge(l.gpus, gpus...)
	return err
}

// driverFlag adds --driver. The result is the zero Driver if the flag is not given.
func driverFlag(cmd *cobra.Command, usage string) *hardware.Driver {
	value := new(driverValue)
	cmd.Flags().Var(value, "driver", usage+", such as 535, 535.104.05 or its CUDA version, 12.2")
	completeFlag(cmd, "driver", func() []string {
		var words []string
		for _, d := range slices.Backward(hardware.Drivers()) {
			words = append(words, d.Version, d.CUDA.String())
		}
		return words
	})
	return &value.Driver
}

type driverValue struct{ hardware.Driver }

func (*driverValue) Type() string { return "VERSION" }

func (v *driverValue) Set(text string) (err error) {
	v.Driver, err = hardware.ParseDriver(text)
	return err
}
