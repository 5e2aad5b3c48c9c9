// Package rules is the catalog of checks, one rule to a file.
package rules

import "github.com/ptxlint/ptxlint/internal/lint"

// All returns every rule, in the order of their names.
func All() []*lint.Rule {
	return []*lint.Rule{
		absolutePath,
		bankConflict,
		debugInfo,
		divergentBarrier,
		divisionByZero,
		divisionInLoop,
		doublePrecision,
		doublePromotion,
		duplicateKernel,
		encoding,
		localArray,
		lowOccupancy,
		malformed,
		mangledEntry,
		misalignedAccess,
		missingAsyncWait,
		missingEntry,
		missingReturnValue,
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
		outOfBounds,
		registerSpill,
		uninitializedGlobal,
		uninitializedRegister,
		unterminatedPTX,
		unusedFile,
		unusedSuppression,
		unvectorizedLoad,
		wrongStateSpace,
	}
}
