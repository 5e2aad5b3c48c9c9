// Package rules is the catalog of checks, one rule to a file.
package rules

import "github.com/ptxlint/ptxlint/internal/lint"

// All returns every rule, in the order of their names.
func All() []*lint.Rule {
	return []*lint.Rule{
		absolutePath,
		debugInfo,
		doublePrecision,
		doublePromotion,
		duplicateKernel,
		encoding,
		malformed,
		mangledEntry,
		missingEntry,
		optixBarrier,
		optixFunctionPointer,
		optixIllegalCall,
		optixIntrinsic,
		optixLaunchParams,
		optixMalloc,
		optixNoProgram,
		optixRecursion,
		optixSharedMemory,
		optixUnsupported,
		optixWarpMask,
		uninitializedGlobal,
		unterminatedPTX,
		unusedFile,
		unusedSuppression,
	}
}
