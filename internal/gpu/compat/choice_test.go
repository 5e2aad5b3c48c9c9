package compat

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxlint/ptxlint/internal/gpu/catalog"
	"github.com/ptxlint/ptxlint/internal/object/host"
	"github.com/ptxlint/ptxlint/internal/testing/testkit"
	"github.com/ptxlint/ptxlint/ptx/arch"
)

func TestArchitecturesInNames(t *testing.T) {
	for name, want := range map[string]int{
		"gemm_sm80": 80, "flash::FlashAttnFwdSm90<128>": 90, "sm_100_copy": 100, "Volta_hmma_3x3": 70,
		"gemm<cutlass::arch::Sm75, cutlass::arch::Sm80>": 80, "prism90": 0, "asm80": 0, "gemm_sm12": 0,
		"HopperGemm": 90, "gemm_sm90a": 90, "cute::SM80_16x8x16": 80, "UMMASm100": 100, "gemm_sm1000": 0,
		"update_voltage": 0, "texturing": 0, "chopper": 0, "Maxwellian": 0, "TRSM_100": 0,
	} {
		_, sm := cutArchs(name)
		assert.Equal(t, want, sm, name)
	}
}

func TestSiblingsDifferOnlyInTheArchitecture(t *testing.T) {
	for name, want := range map[string]string{
		"gemm_sm80": "gemm", "gemm_hopper_tn": "gemm_tn", "FwdSm90<128>": "Fwd<128>", "TRSM_32": "TRSM_32", "tile_sm_64": "tile_sm_64",
	} {
		neutral, _ := cutArchs(name)
		assert.Equal(t, want, neutral, name)
	}
}

func TestEvidenceOfNames(t *testing.T) {
	ampere := &naming{neutral: []string{"gemm<64>"}, sm: 80}
	assert.Equal(t, NamedForArch, ampere.evidence(catalog.GPU{SM: 75}, offer{}))
	assert.Equal(t, NamedForArch, ampere.evidence(catalog.GPU{SM: 90}, offer{sm: 90}))
	assert.Empty(t, ampere.evidence(catalog.GPU{SM: 90}, offer{}), "it is what a later GPU would use")
}

func TestCodeFoundByScanIsChosen(t *testing.T) {
	hopper := testkit.Read(t, "cubin/add-12.4-sm_90a.cubin")
	program := bytes.Join([][]byte{[]byte("data"), hopper, fatbinOf(t, valid)}, make([]byte, 64))
	_, o := predictBytes(t, "program", program, Options{}, machine(t, 80, ""))
	assert.Equal(t, JIT, o.Verdict)
	assert.Equal(t, FoundByScan, o.Results[0].Evidence)
	_, o = predictBytes(t, "program", program, Options{}, machine(t, 75, ""))
	assert.Equal(t, Fail, o.Verdict)
}

func TestAKnownLibraryFailsWhatItWouldJIT(t *testing.T) {
	hopper := testkit.Read(t, "cubin/add-12.4-sm_90a.cubin")
	other := fatbinOf(t, ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry other() { ret; }\n")
	library := bytes.Join([][]byte{[]byte("data"), hopper, other}, make([]byte, 64))
	on := machine(t, 90, "")
	_, o := predictBytes(t, "libcufft.so.12", library, Options{}, on)
	assert.Equal(t, JIT, o.Verdict)
	on.NoJIT = true
	_, o = predictBytes(t, "libcufft.so.12", library, Options{}, on)
	assert.Equal(t, Partial, o.Verdict)
}

func TestRuntimeSetsTheOldestDriver(t *testing.T) {
	library := bytes.ReplaceAll(testkit.Read(t, "host/libsplit.so"), []byte("libcudart.so.12"), []byte("libcudart.so.13"))
	_, o := predictBytes(t, "lib.so", library, Options{}, machine(t, 80, "570"))
	assert.Equal(t, Fail, o.Verdict)
	assert.Equal(t, InsufficientDriver, o.Results[len(o.Results)-2].Error)
	assert.Equal(t, 13, o.Needs.CUDA.Major)
}

func TestARuntimeThatIsTooNewFailsBeforeAnyImage(t *testing.T) {
	onT4 := machine(t, 75, "570")
	runtime13 := &Loadable{Platform: host.Platform{RuntimeName: "libcudart.so.13", Runtime: arch.Version{Major: 13}}}
	newPTX := Module{Images: []Candidate{{Kind: PTX, Target: arch.Target{SM: 75}, ISA: arch.Version{Major: 9, Minor: 2}}}}
	alone := newPTX.Predict(onT4)
	assert.NotContains(t, alone.Help, "machine code", "the driver refuses the cubins of CUDA 13 too")
	assert.Contains(t, newPTX.Predict(machine(t, 75, "580")).Help, "machine code")

	r := runtime13.onHost(onT4, alone)
	assert.Equal(t, InsufficientDriver, r.Error)
	assert.Contains(t, r.Reason, "needs driver 580 (CUDA 13.0) or later, not 570 (CUDA 12.8); its GPU code needs 595")
	assert.Equal(t, "595", r.Needs.Version)

	otherGPU := Module{Images: []Candidate{{Kind: Cubin, Target: arch.Target{SM: 80}}}}
	r = runtime13.onHost(onT4, otherGPU.Predict(onT4))
	assert.Equal(t, NoBinaryForGPU, r.Error)
	assert.Contains(t, r.Reason, "it is also linked to libcudart.so.13")
}
