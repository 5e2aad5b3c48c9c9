package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/gpu/driver"
)

// gpuFlag adds --gpu, which takes a list and may be repeated. The word native stands for this machine's GPUs.
func (a *app) gpuFlag(cmd *cobra.Command, usage string) *[]catalog.GPU {
	return &a.gpuListFlag(cmd, usage).gpus
}

func (a *app) gpuListFlag(cmd *cobra.Command, usage string) *gpuList {
	list := &gpuList{warnf: a.warnf}
	cmd.Flags().Var(list, "gpu", usage+`, such as sm_86, 8.6, A100, "RTX 4090", "8.0;9.0+PTX" or native`)
	completeFlag(cmd, "gpu", gpuWords)
	return list
}

// gpuWords returns the names of GPUs without the spaces that a shell would split them at.
func gpuWords() []string {
	words := catalog.Names()
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, " ", "-")
	}
	return append(words, "native")
}

type gpuList struct {
	gpus        []catalog.GPU
	products    []catalog.GPU  // like gpus, with each product that is named
	localDriver catalog.Driver // set by the word native
	warnf       func(format string, args ...any)
}

func (l *gpuList) Type() string { return "LIST" }

func (l *gpuList) String() string { return strings.Join(catalog.Strings(l.gpus), ",") }

func (l *gpuList) Set(text string) error {
	items := catalog.SplitGPUs(text)
	named := slices.DeleteFunc(slices.Clone(items), func(item string) bool { return strings.EqualFold(strings.TrimSpace(item), "native") })
	if len(named) < len(items) {
		if err := l.addNative(); err != nil || len(named) == 0 {
			return err
		}
	}
	gpus, err := catalog.ParseProducts(strings.Join(named, ","))
	if at := slices.IndexFunc(named, catalog.IsDriverNotGPU); at >= 0 {
		doubt := fmt.Errorf("%[1]q is a version of CUDA or of the driver, and no known GPU; did you mean --driver %[1]q?", strings.TrimSpace(named[at]))
		if _, err := catalog.ParseProducts(named[at]); err != nil {
			return doubt
		}
		l.warnf("warning: --gpu %v", doubt) // it has the form of a compute capability, and released versions take it for one
	}
	l.add(gpus...)
	return err
}

func (l *gpuList) add(gpus ...catalog.GPU) {
	l.gpus, l.products = catalog.Merge(l.gpus, gpus...), catalog.MergeProducts(l.products, gpus...)
}

func (l *gpuList) addNative() error {
	system, err := driver.Query()
	if err != nil {
		return fmt.Errorf("%w; to ask about another machine, name its GPU and its driver, as in --gpu T4 --driver 535", err)
	}
	for _, device := range system.Devices {
		g := catalog.ForSM(device.SM)
		g.Product = device.Name
		l.add(g)
	}
	l.localDriver = catalog.Reported(system.Release, system.CUDA)
	return nil
}

// driverFlag adds --driver. The result is the zero Driver if the flag is not given.
func driverFlag(cmd *cobra.Command, usage string) *catalog.Driver {
	value := new(driverValue)
	cmd.Flags().Var(value, "driver", usage+", such as 535, 535.104.05 or its CUDA version, 12.2")
	completeFlag(cmd, "driver", func() []string {
		var words []string
		for _, d := range slices.Backward(catalog.Drivers()) {
			words = append(words, d.Version, d.CUDA.String())
		}
		return words
	})
	return &value.Driver
}

type driverValue struct{ catalog.Driver }

func (*driverValue) Type() string { return "VERSION" }

func (v *driverValue) Set(text string) (err error) {
	v.Driver, err = catalog.ParseDriver(text)
	return err
}
