package explain

// The names, numbers and first messages here are those of cudaGetErrorName and cudaGetErrorString in CUDA 13.2.

const (
	askNative = "ptxlint compat FILE --gpu native"
	askLint   = "ptxlint lint FILE"
	askLaunch = "ptxlint lint FILE --gpu native --block X,Y,Z --dynamic-shared BYTES"
	askStubs  = "ptxlint lint FILE --gpu native --select stub-kernel --each"
)

func setupErrors() []*Error {
	return []*Error{{
		Names: []string{"CUDA_ERROR_INVALID_VALUE", "cudaErrorInvalidValue"}, Code: 1,
		Messages: []string{"CUDA error: invalid argument", "out of resource: shared memory"},
		Summary:  "An argument of some call is out of range. The causes here are those of a launch.",
		Causes: []Cause{
			cause("Static and dynamic shared memory are over 48 KiB and the host has not raised cudaFuncAttributeMaxDynamicSharedMemorySize, "+
				"or they are more than this GPU has.", askLaunch, "launch-limit"),
			cause("The block is larger than the kernel's __launch_bounds__, or is not the one that .reqntid requires.", askLaunch, "launch-limit"),
			cause("The grid or the block is one that no GPU takes. The runtime may call that error 9.", "ptxlint explain 9"),
		},
	}, {
		Names: []string{"cudaErrorInvalidConfiguration"}, Code: 9,
		Messages: []string{"invalid configuration argument"},
		Summary:  "The grid or the block of a launch is one that the GPU can never run.",
		Causes: []Cause{
			cause("A size of the grid is 0, as for an empty input, or its y or z is over 65535. Only a run shows that.", "compute-sanitizer PROGRAM"),
			cause("The block has more than 1024 threads or more than 64 in z, as when the grid and the block are swapped.", askLaunch, "launch-limit"),
			cause("The launch was sized for another GPU, and asks for more threads or shared memory than this one gives the kernel.",
				askLaunch, "launch-limit"),
		},
	}, {
		Names: []string{"cudaErrorInvalidSymbol"}, Code: 13,
		Messages: []string{"invalid device symbol"},
		Summary:  "The runtime has no __device__ or __constant__ variable for this symbol on this GPU.",
		Causes: []Cause{
			cause("The variable's translation unit is not built for this GPU, so its module did not load.", askNative, "gpu-not-covered"),
			cause("The host passes the variable's address or its name in quotes, and not the variable itself.", "compute-sanitizer PROGRAM"),
		},
	}, {
		Names: []string{"CUDA_ERROR_STUB_LIBRARY", "cudaErrorStubLibrary"}, Code: 34,
		Messages: []string{"CUDA driver is a stub library"},
		Summary:  "The program loaded the toolkit's placeholder libcuda, which is only for linking.",
		Causes: []Cause{
			cause("A folder named stubs is on LD_LIBRARY_PATH or in the program's RPATH. The GPU code is not at fault.", "ldd PROGRAM"),
		},
	}, {
		Names: []string{"cudaErrorInsufficientDriver"}, Code: 35,
		Messages: []string{
			"CUDA driver version is insufficient for CUDA runtime version", "NVIDIA driver on your system is too old",
			"unsatisfied condition: cuda", "Cannot load libcuda.so.1", "libcuda.so.1: cannot open",
		},
		Summary: "The driver is of an older major CUDA version than the program's runtime, or there is no driver.",
		Causes: []Cause{
			cause("The program was built with CUDA 13, which needs driver 580, or CUDA 12, which needs 525. Update the driver, or use an older build.",
				askNative, "driver-too-old"),
			cause("No driver can be seen, as in a container that was started without --gpus.", "nvidia-smi"),
		},
	}, {
		Names: []string{"cudaErrorInvalidDeviceFunction"}, Code: 98,
		Messages: []string{"invalid device function"},
		Summary:  "The runtime has no code for this kernel on this GPU. Old runtimes say this for error 209.",
		Causes: []Cause{
			cause("The kernel's translation unit is not built for this GPU.", askNative, "gpu-not-covered", "uneven-coverage"),
			cause("The kernel is not in the image that the driver picked: __CUDA_ARCH__ hides it or its instantiation, or -rdc code was never device-linked.",
				askNative, "missing-kernel", "device-link"),
		},
	}, {
		Names: []string{"CUDA_ERROR_NO_DEVICE", "cudaErrorNoDevice"}, Code: 100,
		Messages: []string{"no CUDA-capable device is detected"},
		Summary:  "The driver found no GPU that it supports.",
		Causes: []Cause{
			cause("CUDA_VISIBLE_DEVICES or the container hides the GPU.", "nvidia-smi"),
			cause("The driver is older than the GPU, or has dropped it: 470 is the last for Kepler, and 580 for Maxwell, Pascal and Volta.",
				"ptxlint compat FILE --gpu GPU --driver VERSION"),
		},
	}}
}

// installationErrors are met beside those of loading, and are taken for them. The messages of the compilers are those of
// nvcc and ptxas 12.4 and 13.2, and NVRTC's as users report it.
func installationErrors() []*Error {
	return []*Error{{
		Names: []string{"CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "cudaErrorSystemDriverMismatch"}, Code: 803,
		Messages: []string{"system has unsupported display driver / cuda driver combination", "Driver/library version mismatch"},
		Summary:  "The driver's libraries and its kernel module are of different releases. The GPU code is not at fault.",
		Causes: []Cause{
			cause("The driver was updated, and the old kernel module is still loaded. Restart the machine.", "cat /proc/driver/nvidia/version"),
			cause("A container or LD_LIBRARY_PATH brings its own libcuda, as from a folder named compat.", "LD_DEBUG=libs PROGRAM"),
		},
	}, {
		Names: []string{"CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "cudaErrorCompatNotSupportedOnDevice"}, Code: 804,
		Messages: []string{"forward compatibility was attempted on non supported HW"},
		Summary:  "The program loaded a libcuda that is newer than the kernel module, which a GeForce GPU does not allow.",
		Causes: []Cause{
			cause("The driver was updated, and the old kernel module is still loaded. Restart the machine.", "cat /proc/driver/nvidia/version"),
			cause("A container has the cuda-compat package. Remove that if the code runs on the host's own driver, or update the driver.",
				"ptxlint compat FILE --gpu GPU --driver VERSION", "driver-too-old"),
		},
	}, {
		Names: []string{
			"CUBLAS_STATUS_ARCH_MISMATCH", "CUDNN_STATUS_ARCH_MISMATCH", "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH",
			"CUSPARSE_STATUS_ARCH_MISMATCH", "CUSOLVER_STATUS_ARCH_MISMATCH", "CURAND_STATUS_ARCH_MISMATCH",
		},
		Summary: "One of NVIDIA's libraries cannot do this on this GPU.",
		Causes: []Cause{
			cause("This release of the library has no code for the GPU. Those for CUDA 13 have none for Maxwell, Pascal and Volta.",
				askNative, "gpu-not-covered"),
			cause("The call needs what the GPU lacks, such as tensor cores or bfloat16.", "nvidia-smi --query-gpu=name,compute_cap --format=csv"),
		},
	}, {
		// HIP has CUDA's words for its errors. Names are matched before messages, so this one wins.
		Names:   []string{"HIP error", "ROCm error"},
		Summary: "This error is from HIP, in a build for AMD's GPUs. ptxlint reads only code for NVIDIA's, and cannot check it.",
		Causes: []Cause{
			cause("The build has no code for this AMD GPU's target, such as gfx1100.", "rocminfo"),
			cause("The machine has an NVIDIA GPU, and a build for ROCm was installed. Install one for CUDA.", "nvidia-smi -L"),
		},
	}, {
		Names:    []string{"Not compiled with CUDA"},
		Messages: []string{"not compiled with GPU support"},
		Summary:  "The package was built for the CPU alone, so it has no GPU code for any GPU.",
		Causes: []Cause{
			cause("The installer chose the build for the CPU. Install the one for CUDA, from the index or channel that has it.", "ptxlint inspect FOLDER"),
			cause("It was built from source where no toolkit or no GPU could be seen, as in a Dockerfile.", "nvcc --version"),
		},
	}, {
		Names: []string{"Unsupported gpu architecture"},
		Messages: []string{
			"invalid value for --gpu-architecture", "is not defined for option 'gpu-name'", "is not defined for option 'gpu-architecture'",
		},
		Summary: "nvcc, ptxas or NVRTC does not know the GPU that it was to compile for. CuPy, Triton, OpenMM and PyTorch compile as they run, " +
			"so their files may pass ptxlint compat.",
		Causes: []Cause{
			cause("The compiler is older than the GPU: sm_86 needs CUDA 11.1, sm_89 and sm_90 need 11.8, and sm_100 and sm_120 need 12.8. "+
				"A package may bring its own compiler, and a newer driver does not help.", "nvcc --list-gpu-arch"),
			cause("The compiler has dropped the GPU: CUDA 11.8 is the last for Kepler, and 12.9 for Maxwell, Pascal and Volta.", "nvcc --list-gpu-arch"),
		},
	}}
}

func loadErrors() []*Error {
	return []*Error{{
		Names: []string{"CUDA_ERROR_INVALID_IMAGE", "cudaErrorInvalidKernelImage"}, Code: 200,
		Messages: []string{"device kernel image is invalid", "Binary format for key"},
		Summary:  "The driver does not recognize the bytes as PTX, a cubin or a fatbin that it can read.",
		Causes: []Cause{
			cause("A cubin is from a later major CUDA release than the driver, or a fatbin is compressed with zstd and the driver is older than 550.",
				askNative, "driver-too-old"),
			cause("The PTX starts with a byte order mark or is in UTF-16, as PowerShell's > writes it.", askLint, "encoding"),
			cause("The file is cut short or damaged, or was read in text mode.", askLint, "malformed"),
			cause("The cubin was built with -rdc=true and never linked, or the PTX is OpenCL's and has __local parameters.", askNative),
			cause("It is something else: CUDA source, OptiX-IR, an empty buffer, or a file name passed to cuModuleLoadData.", "ptxlint inspect FILE"),
		},
	}, {
		Names: []string{"CUDA_ERROR_NO_BINARY_FOR_GPU", "cudaErrorNoKernelImageForDevice"}, Code: 209,
		Messages: []string{
			"no kernel image is available for execution on the device", "no kernel image is available", "no binary for GPU",
			"is not compatible with the current PyTorch installation", "PyTorch no longer supports this GPU",
			"Minimum and Maximum cuda capability", "which is of cuda capability", "does not include kernels for this GPU",
			"PyTorch install supports CUDA capabilities",
			"likely mismatch of architecture", "ERROR: running kernels compiled for compute capability", // of Kokkos
		},
		Summary: "The module has neither machine code for this GPU nor PTX that can be compiled for it.",
		Causes: []Cause{
			cause("It was built for other GPUs. Machine code runs only within one major version, and PTX only on its target and later ones.",
				askNative, "gpu-not-covered"),
			cause("An installed package is built with a CUDA that does not suit the GPU. Maxwell, Pascal and Volta need a build for CUDA 12 "+
				"or earlier, and Blackwell one for 12.8 or later. PyTorch may also warn of a GPU that it does run on, such as GB10.",
				askNative, "gpu-not-covered"),
			cause("The GPU is newer than the build, which has no PTX, or only PTX for an a or f target.", "ptxlint compat FILE", "no-ptx-fallback"),
			cause("Only one translation unit of a library lacks the GPU, so only some operators fail.", askLint, "uneven-coverage"),
			cause("The GPU is a Jetson, which runs no machine code but its own, unless it is an Orin with CUDA 13.2 or later.", "ptxlint compat FILE"),
			cause("CUDA_FORCE_PTX_JIT is set, and the module has no PTX.", askNative+" --force-jit"),
		},
	}, {
		Names: []string{"CUDA_ERROR_INVALID_PTX", "cudaErrorInvalidPtx"}, Code: 218,
		Messages: []string{
			"a PTX JIT compilation failed", "PTX JIT compilation failed", "Ptx assembly aborted due to errors", "Parsing error near",
			"Arguments mismatch for instruction", "SM version specified by .target is higher", "does not support .target",
			"Unresolved extern function", "Unexpected non-ASCII character", "Missing .version directive", "uses too much shared data",
			"uses too much global constant data", "requires call prototype",
		},
		Summary: "The driver's compiler refused the PTX.",
		Causes: []Cause{
			cause("The PTX has a mistake, or an instruction that its .version or .target does not allow.", askLint,
				"syntax", "invalid-operand", "unavailable-feature", "arch-mismatch"),
			cause("Its .target is above the GPU. For bare PTX the driver gives this error, not 209.", askNative, "gpu-not-covered"),
			cause("It calls a function that nothing defines, such as libdevice's __nv_sinf. The driver links nothing.", askLint, "unresolved-extern"),
			cause("It is embedded without a final NUL, so the driver reads on into other data. This comes and goes between builds.",
				"ptxlint lint SOURCE.c", "unterminated-ptx"),
			cause("It has a byte outside ASCII, even in a comment or a .file path.", askLint, "encoding"),
			cause("A kernel has too much shared memory or too many bytes of parameters, or the module too much constant memory.", askLint, "size-limit"),
			cause("It is an OptiX program, which only OptiX can compile.", "ptxlint compat FILE --profile cuda"),
		},
	}, {
		Names: []string{"CUDA_ERROR_JIT_COMPILER_NOT_FOUND", "cudaErrorJitCompilerNotFound"}, Code: 221,
		Messages: []string{"PTX JIT compiler library not found"},
		Summary:  "The module has only PTX for this GPU, and the driver's libnvidia-ptxjitcompiler is missing.",
		Causes: []Cause{
			cause("A container has libcuda but not the rest of the driver. Mount that too, or ship machine code so that no JIT is needed.", askNative),
		},
	}, {
		Names: []string{"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "cudaErrorUnsupportedPtxVersion"}, Code: 222,
		Messages: []string{"the provided PTX was compiled with an unsupported toolchain", "unsupported toolchain", "Unsupported .version"},
		Summary:  "The PTX that the driver picked has a newer .version than it knows.",
		Causes: []Cause{
			cause("The toolkit is newer than the driver, and there is no machine code for this GPU. Minor version compatibility "+
				"covers machine code, not PTX. Add the GPU's -gencode flag, build with an older toolkit, or update the driver.", askNative, "driver-too-old"),
			cause("The program compiles its kernels as it runs, as OpenMM and Numba do, with an NVRTC or NVVM that is newer than the driver. "+
				"No file holds that PTX. Update the driver, or install the compiler of the driver's CUDA version, as with conda's cuda-version.",
				askNative),
			cause("A generator wrote a .version that never existed, such as 8.9.", askLint, "invalid-header"),
			cause("An earlier load in this process failed with this error. Driver 580 then repeats it for PTX with too much shared or constant memory.",
				askLint, "size-limit"),
		},
	}, {
		Names: []string{"CUDA_ERROR_JIT_COMPILATION_DISABLED", "cudaErrorJitCompilationDisabled"}, Code: 223,
		Messages: []string{"PTX JIT compilation was disabled"},
		Summary:  "The module has only PTX for this GPU, and CUDA_DISABLE_PTX_JIT is set.",
		Causes:   []Cause{cause("Unset the variable, or add machine code for the GPU.", askNative)},
	}, {
		Names: []string{"CUDA_ERROR_INVALID_SOURCE", "cudaErrorInvalidSource"}, Code: 300,
		Messages: []string{"device kernel image is invalid"},
		Summary:  "The driver cannot read the image. The runtime has the same words for error 200.",
		Causes: []Cause{
			cause("The cubin is from a toolkit that is too new for the driver, or is damaged.", askNative, "driver-too-old", "malformed"),
			cause("The runtime had to link -rdc code, and a symbol is undefined.", askNative, "device-link"),
		},
	}, {
		Names: []string{"CUDA_ERROR_NOT_FOUND", "cudaErrorSymbolNotFound"}, Code: 500,
		Messages: []string{"named symbol not found"},
		Summary:  "The module has no kernel or variable with that name.",
		Causes: []Cause{
			cause(`The kernel lacks extern "C", so its name is mangled.`, "ptxlint lint FILE --entry NAME", "mangled-entry"),
			cause("The name is misspelled, a generator added a suffix, or the template was never instantiated.",
				"ptxlint lint FILE --entry NAME", "missing-entry"),
			cause("The kernel is -rdc code, and its unit or the device link was not built for this GPU.", askNative, "gpu-not-covered", "device-link"),
			cause("__CUDA_ARCH__ hides the kernel or its instantiation in the image that the driver picked.", askNative, "missing-kernel"),
			cause("The cubin is relocatable, and the kernel calls a function that was never linked in.", askNative, "unresolved-extern"),
		},
	}}
}

func launchErrors() []*Error {
	const sanitizer = "compute-sanitizer PROGRAM"
	return []*Error{{
		Names: []string{"CUDA_ERROR_ILLEGAL_ADDRESS", "cudaErrorIllegalAddress"}, Code: 700,
		Messages: []string{"an illegal memory access was encountered", "illegal memory access"},
		Summary:  "A kernel used an address that is not mapped. The error may surface in a later call.",
		Causes: []Cause{
			cause("An index is out of range, or a pointer is the host's or already freed. Only a run shows that.", sanitizer),
			cause("The PTX reads past a variable, mixes up state spaces, or uses a register that has no value.", askLint,
				"out-of-bounds", "wrong-state-space", "uninitialized-register"),
		},
	}, {
		Names: []string{"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "cudaErrorLaunchOutOfResources"}, Code: 701,
		Messages: []string{"too many resources requested for launch"},
		Summary:  "A block of this size does not fit on the GPU, or the arguments do not fit the kernel.",
		Causes: []Cause{
			cause("Registers times threads is over 65536. Use smaller blocks, or __launch_bounds__; -G builds use more registers.",
				askLaunch, "launch-limit", "debug-info"),
			cause("The host passes arguments of other sizes than the kernel's parameters.", "ptxlint inspect --kernels FILE"),
		},
	}, {
		Names: []string{"CUDA_ERROR_LAUNCH_TIMEOUT", "cudaErrorLaunchTimeout"}, Code: 702,
		Messages: []string{"the launch timed out and was terminated"},
		Summary:  "A kernel ran for too long on a GPU that drives a display.",
		Causes: []Cause{
			cause("It waits at a barrier that not all threads reach.", askLint, "divergent-barrier"),
			cause("It is only slow, as after a -G build or with doubles on a consumer GPU.", "ptxlint lint FILE --gpu native", "debug-info", "double-precision"),
		},
	}, {
		Names: []string{"CUDA_ERROR_ASSERT", "cudaErrorAssert"}, Code: 710,
		Messages: []string{"device-side assert triggered"},
		Summary:  "An assertion in a kernel failed. Its text is on standard error.",
		Causes: []Cause{
			cause("The kernel checks its input, such as an index, and that is wrong. The code is not at fault.", "CUDA_LAUNCH_BLOCKING=1 PROGRAM"),
			cause("The kernel is a stub in the image that the driver picked, and asserts whatever its input.", askStubs, "stub-kernel"),
		},
	}, {
		Names: []string{"CUDA_ERROR_ILLEGAL_INSTRUCTION", "cudaErrorIllegalInstruction"}, Code: 715,
		Messages: []string{"an illegal instruction was encountered"},
		Summary:  "A kernel ran an instruction that cannot run there, or with those operands. The error may surface in a later call.",
		Causes: []Cause{
			cause("The kernel is a stub in the image that the driver picked, and ends in a trap or a breakpoint.", askStubs, "stub-kernel"),
			cause("A barrier or a warp operation is run by other threads than its count or mask names.", askLint, "divergent-barrier", "warp-mask"),
			cause("A bulk copy has a bad tensor map, or an instruction for clusters runs in a launch without one.", sanitizer),
		},
	}, {
		Names: []string{"CUDA_ERROR_MISALIGNED_ADDRESS", "cudaErrorMisalignedAddress"}, Code: 716,
		Messages: []string{"misaligned address"},
		Summary:  "A kernel used an address that is not a multiple of the size of the access.",
		Causes: []Cause{
			cause("A byte array is accessed as wider values or vectors, and is declared with too little .align.", askLint, "misaligned-access"),
			cause("A pointer from the host, with an offset, is cast to a vector type such as float4.", sanitizer),
		},
	}, {
		Names: []string{"CUDA_ERROR_INVALID_ADDRESS_SPACE", "cudaErrorInvalidAddressSpace"}, Code: 717,
		Messages: []string{"operation not supported on global/shared address space"},
		Summary:  "An instruction got an address in a state space that it cannot use.",
		Causes: []Cause{
			cause("A cvta is missing or doubled.", askLint, "wrong-state-space"),
			cause("An atomic is applied to a local variable.", sanitizer),
		},
	}, {
		Names: []string{"CUDA_ERROR_LAUNCH_FAILED", "cudaErrorLaunchFailure"}, Code: 719,
		Messages: []string{"unspecified launch failure"},
		Summary:  "A kernel stopped with an exception, such as a trap. The error may surface in a later call.",
		Causes: []Cause{
			cause("The kernel is a stub: #if __CUDA_ARCH__ left only a trap in the image that the driver picked, which may be old PTX.",
				askStubs, "stub-kernel"),
			cause("It reads or writes past its shared memory, or through a bad pointer.", sanitizer, "out-of-bounds"),
			cause("It traps on purpose, as when a check fails or a wait times out.", askLint, "barrier-hang"),
		},
	}, {
		Names: []string{"CUDA_ERROR_INVALID_CLUSTER_SIZE", "cudaErrorInvalidClusterSize"}, Code: 912,
		Messages: []string{"a kernel launch error has occurred due to cluster misconfiguration", "cluster misconfiguration"},
		Summary:  "The cluster of a launch does not suit the GPU, the grid or the kernel.",
		Causes: []Cause{
			cause("It has more blocks than the GPU allows: 16 on H100 and B200, and 8 on Thor.", askNative, "launch-limit"),
			cause("It has more than 8 blocks, and the host has not set cudaFuncAttributeNonPortableClusterSizeAllowed.", "ptxlint inspect --kernels FILE"),
			cause("The grid is no multiple of the cluster, or the launch gives another size than __cluster_dims__.", "ptxlint inspect --kernels FILE"),
		},
	}, {
		Names: []string{"Arch conditional MMA"},
		Messages: []string{
			"Arch conditional MMA instruction used without targeting", "has no device code compatible with CUDA arch",
			"FlashAttention requires building with sm version", "but was built for sm50",
		},
		Summary: "A stub of CUTLASS, llama.cpp, FlashAttention or xFormers ran: the image that the driver picked has this message " +
			"in place of the kernel.",
		Causes: []Cause{
			cause("It was built for sm_90, sm_100 or sm_120, and needs the suffix a, as in -gencode arch=compute_90a,code=sm_90a. "+
				"The launch may report no error and leave its output unwritten.", askStubs, "stub-kernel"),
			cause("The build has no machine code for this GPU, so the driver compiled PTX for an older one. Install a build for this GPU.",
				askNative, "stub-kernel"),
			cause("The library launched a kernel that is written for another GPU.", askStubs, "stub-kernel"),
		},
	}}
}
