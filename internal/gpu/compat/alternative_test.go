package compat

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxlint/ptxlint/internal/artifact"
	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/testing/testkit"
)

func TestTagsInTheNamesOfLibraries(t *testing.T) {
	for name, want := range map[string]string{
		"libbitsandbytes_cuda124.so": "libbitsandbytes_*.so", "ops.cu12.abi3.so": "ops.*.abi3.so", "cuda_v13": "*", "ops-cuda11.8.dll": "ops-*.dll",
		"gemm_cu12_sm90a.so": "gemm_*_*.so", "libFlashHopper.so": "libFlash*.so",
		"libcudart.so.12": "libcudart.so.12", "cudart64_12.dll": "cudart64_12.dll", "libicu120.so": "libicu120.so", "prism90.so": "prism90.so",
		"ops_cuda1000.so": "ops_cuda1000.so",
	} {
		pattern, _ := cutTags(name)
		assert.Equal(t, want, pattern, name)
	}
}

func TestAlternativesInAWheel(t *testing.T) {
	ampere := testkit.File{Name: "ops/k_sm86.cubin", Data: testkit.Read(t, "cubin/add-12.9-sm_86.cubin")}
	hopper := testkit.File{Name: "ops/k_sm90a.cubin", Data: testkit.Read(t, "cubin/add-12.4-sm_90a.cubin")}
	on := func(sm int, files ...testkit.File) Outcome {
		source := artifact.BytesSource(t.Context(), "ops.whl", testkit.Zip(t, files...))
		survey := Survey{GPUs: []catalog.GPU{catalog.ForSM(sm)}}
		inputs, err := survey.Run(&artifact.Walk{Ctx: t.Context(), Source: source, Observer: new(artifact.Errors)})
		require.NoError(t, err)
		return inputs[0].Outcomes[0]
	}
	o := on(90, ampere, hopper)
	assert.Equal(t, SASS, o.Verdict)
	assert.Equal(t, Alternative, o.Results[0].Aside)
	assert.Equal(t, []*Alternatives{{Pattern: "k_*.cubin", Running: []string{"sm90a"}, Failing: []string{"sm86"}}}, o.DependsOn())
	assert.Equal(t, Fail, on(75, ampere, hopper).Verdict)

	elsewhere := testkit.File{Name: "other/k_sm86.cubin", Data: ampere.Data}
	assert.Equal(t, Partial, on(90, elsewhere, hopper).Verdict)
	invalid := testkit.File{Name: "ops/k_sm80.cubin", Data: fatbinOf(t, ".version 8.0\n.target sm_80\n.entry k { ret;; }")}
	assert.Equal(t, Partial, on(90, invalid, hopper).Verdict, "what is built wrongly is not excused")
}

func TestAlternativesShareKernels(t *testing.T) {
	const cub = "_ZN3cub17CUB_200500_800_NS11EmptyKernelIvEEvv"
	library := func(target, kernels string) testkit.File {
		text := ".version 8.0\n.target " + target + "\n.address_size 64\n"
		for name := range strings.FieldsSeq(kernels) {
			text += ".entry " + name + "() { ret; }\n"
		}
		return testkit.File{Name: "k_" + target + ".ptx", Data: []byte(text)}
	}
	for _, c := range []struct {
		ampere, hopper string
		want           Verdict
	}{
		{"a", "b", Partial},
		{"gemm_sm80", "gemm_sm90", JIT},
		{"a b", "a b c d e", JIT},
		{"a b c", "a d e", Partial},
		{"a " + cub, "b " + cub, Partial},
		{cub, cub, JIT},
	} {
		source := artifact.BytesSource(t.Context(), "ops.whl", testkit.Zip(t, library("sm_80", c.ampere), library("sm_90", c.hopper)))
		survey := Survey{GPUs: []catalog.GPU{catalog.ForSM(80)}}
		inputs, err := survey.Run(&artifact.Walk{Ctx: t.Context(), Source: source, Observer: new(artifact.Errors)})
		require.NoError(t, err)
		assert.Equal(t, c.want, inputs[0].Outcomes[0].Verdict, "%s; %s", c.ampere, c.hopper)
	}
}

func TestALoneLinkFromLTOHasNoFallback(t *testing.T) {
	link := testkit.Read(t, "host/device-link-lto.o")
	for sign, other := range map[string]string{"the options of nvlink": "lto\x00", "the identifier": "-dlto"} {
		require.Contains(t, string(link), other)
		_, o := predictBytes(t, "link.o", bytes.ReplaceAll(link, []byte(other), []byte(strings.ToUpper(other))), Options{}, machine(t, 100, ""))
		assert.Equal(t, Fail, o.Verdict, sign)
	}
}

func TestTheReasonThatAsksForTheNewestDriverIsGiven(t *testing.T) {
	library := bytes.ReplaceAll(testkit.Read(t, "host/libsplit.so"), []byte("libcudart.so.12"), []byte("libcudart.so.13"))
	_, o := predictBytes(t, "lib.so", library, Options{}, machine(t, 80, "470"))
	require.NotNil(t, o.Gravest())
	assert.Contains(t, o.Gravest().Reason, "libcudart.so.13, which needs driver 580", "and not that its module for sm_90 lacks sm_80")
}

func TestRemediesKeepToTheDriversOfTheGPU(t *testing.T) {
	for _, c := range []struct {
		images string
		sm     int
		driver string
		want   string
	}{
		{"sass61@12.9+zstd", 61, "535", "update the driver to 550 (CUDA 12.4) or later, up to 580, or install a build for CUDA 12.2 or earlier"},
		{"ptx50@9.1", 61, "550", "install a build for CUDA 12.4 or earlier"},
		{"sass120@13.0", 120, "535", "update the driver to 580 (CUDA 13.0) or later"},
		{"ptx80@8.5", 87, "JetPack 6.0", "update JetPack to CUDA 12.5 or later, or install a build for CUDA 12.2 or earlier"},
		{"sass90", 120, "", "install a build that supports sm_120, made with CUDA 12.8 or later"},
		{"sass90", 90, "", ""},
	} {
		on := machine(t, c.sm, c.driver)
		r := module(t, c.images).Predict(on)
		assert.Equal(t, c.want, r.Remedy(on, r.Needs), c.images)
	}
}
