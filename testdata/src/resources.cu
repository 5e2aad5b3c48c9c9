// Kernels that use shared memory, the stack and launch bounds.
extern "C" __global__ void __launch_bounds__(256) reverse(float *x) {
    __shared__ float tile[256];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[255 - threadIdx.x];
}

extern "C" __global__ void dynamic_tile(float *x) {
    extern __shared__ float buffer[];
    buffer[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = buffer[0];
}

// An array with a computed index lives on the stack, but is no spill.
extern "C" __global__ void lookup(const int *index, float *x) {
    float values[16];
#pragma unroll 1
    for (int i = 0; i < 16; i++)
        values[i] = x[i];
    x[threadIdx.x] = values[index[threadIdx.x]];
}

// The bounds leave 32 registers for 40 live values.
extern "C" __global__ void __launch_bounds__(1024, 2) spill(volatile float *x) {
    float values[40];
#pragma unroll
    for (int i = 0; i < 40; i++)
        values[i] = x[i];
#pragma unroll
    for (int i = 0; i < 40; i++)
        x[i] = values[39 - i];
}

struct Big { char bytes[5000]; };

extern "C" __global__ void big_params(char *out, const __grid_constant__ Big big) {
    *out = big.bytes[4999];
}
