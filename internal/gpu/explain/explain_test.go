package explain

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func codes(errors []*Error) []int {
	var found []int
	for _, e := range errors {
		found = append(found, e.Code)
	}
	return found
}

func TestWhatUsersHaveInHand(t *testing.T) {
	for text, want := range map[string][]int{
		"CUDA_ERROR_INVALID_PTX": {218}, "cudaErrorInvalidPtx": {218}, "no_binary_for_gpu": {209}, "209": {209}, "CUDA error 222": {222},
		"no kernel image": {209}, "Unitialized global found": {0}, "OPTIX_ERROR_INVALID_PTX": {7200},
		"RuntimeError: CUDA error: no kernel image is available for execution on the device\nline 500":        {209},
		"ptxas k.ptx, line 218; fatal   : Unsupported .version 9.2; current version is '9.0'":                 {222},
		"k.cu:35 code=98(cudaErrorInvalidDeviceFunction)":                                                     {98},
		"Triton Error [CUDA]: device kernel image is invalid":                                                 {200, 300},
		"a.o: undefined reference to `__cudaRegisterLinkedBinary_5f2a_4_a_cu_main'":                           {0},
		"nvlink error   : entry function 'k' with max regcount of 32 calls function 'f' with regcount of 246": {0},
		"nvlink error   : Undefined reference to '_Z1uv' in 'a.cubin'":                                        {0},
		"crti.o: relocation truncated to fit: R_X86_64_REX_GOTPCRELX against undefined symbol":                {0},
		"ERROR : Arch conditional MMA instruction used without targeting sm90a compute capability. Aborting.": {0},
		"CUDA error: invalid configuration argument":                                                          {9}, "error 715": {715}, "unspecified launch failure": {719}, "912": {912},
		"nvlink error   : Memory space doesn't match for 'g' in 'b.o'":                              {0},
		"nvlink error   : Entry function 'k' uses too much shared data (0x10000 bytes, 0xc000 max)": {218, 0},
		"ptxas error   : Entry function 'k' uses too much shared data (0x10000 bytes, 0xc000 max)":  {218},
		"undefined reference to `__fatbinwrap_66_cuda_device_runtime'":                              {0},
		"driver insufficient": {35}, "driver too old": {35}, "insufficient weather": nil, "Error 804: forward compatibility was attempted": {804},
		"Failed to initialize NVML: Driver/library version mismatch": {803}, "CUDA error: CUBLAS_STATUS_ARCH_MISMATCH when calling cublasSgemm": {0},
		"nvcc fatal   : Unsupported gpu architecture 'compute_61'": {0}, "ptxas fatal   : Value 'sm_120' is not defined for option 'gpu-name'": {0},
		"nvrtc: error: invalid value for --gpu-architecture (-arch)": {0}, "PyTorch no longer supports this GPU because it is too old.": {209},
		"ld: error: invalid argument": nil, "make: *** [all] Error 1": nil,
		"": nil, "error": nil, "2090": nil, "line 209": nil, "the weather is fine": nil,
	} {
		assert.Equal(t, want, codes(Find(text)), text)
	}
}

func TestMessagesOfFrameworks(t *testing.T) {
	for text, want := range map[string]string{
		"Found GPU0 NVIDIA GeForce GTX 1080 which is of cuda capability 6.1.":                        "CUDA_ERROR_NO_BINARY_FOR_GPU",
		"Minimum and Maximum cuda capability supported by this version of PyTorch is (7.0) - (12.0)": "CUDA_ERROR_NO_BINARY_FOR_GPU",
		"FATAL: kernel `fmha_cutlassF_f32_sm80` is for sm80-sm100, but was built for sm121":          "Arch conditional MMA",
		"RuntimeError: HIP error: invalid device function":                                           "HIP error",
		"hipErrorNoBinaryForGpu: no kernel image is available for execution on the device":           "HIP error",
		"Kokkos::Cuda::initialize ERROR: likely mismatch of architecture":                            "CUDA_ERROR_NO_BINARY_FOR_GPU",
		"no kernal image is availabel":                                                               "CUDA_ERROR_NO_BINARY_FOR_GPU",
		"AssertionError: Torch not compiled with CUDA enabled":                                       "Not compiled with CUDA",
		"[h264_nvenc @ 0x5581] Cannot load libcuda.so.1":                                             "cudaErrorInsufficientDriver",
		"ROCm error: invalid device function":                                                        "HIP error",
		"chip error: invalid device function":                                                        "cudaErrorInvalidDeviceFunction",
	} {
		if found := Find(text); assert.Len(t, found, 1, text) {
			assert.Equal(t, want, found[0].Names[0], text)
		}
	}
}

func TestEverySpellingFindsItsError(t *testing.T) {
	for _, e := range Errors() {
		assert.NotEmpty(t, e.Causes, e.Names)
		for _, name := range e.Names {
			assert.Equal(t, []*Error{e}, Find(name))
		}
		for _, message := range e.Messages {
			assert.Contains(t, Find(message), e)
		}
		if e.Code != 0 {
			assert.Equal(t, []*Error{e}, Find(strconv.Itoa(e.Code)))
		}
	}
}
