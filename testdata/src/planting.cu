// Correct kernels with a place for each kind of bug that the planting test puts in.
#include <cuda_pipeline.h>

extern "C" __global__ void block_sum(const float *x, float *sums, int n) {
    __shared__ float partial[256];
    float sum = 0;
#pragma unroll 1
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sum += x[i];
    partial[threadIdx.x] = sum;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}

__device__ __noinline__ int wrap(int i, int n) { return i % n; }

extern "C" __global__ void rotate(float4 *x, int by) {
    __shared__ float4 tile[128];
    __pipeline_memcpy_async(&tile[threadIdx.x], &x[threadIdx.x], sizeof(float4));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    x[threadIdx.x] = tile[(threadIdx.x + by) % blockDim.x];
}

extern "C" __global__ void count_digits(unsigned *x, int rounds) {
    unsigned counts[4] = {};
    unsigned value = x[threadIdx.x];
#pragma unroll 1
    for (int i = 0; i < rounds; i++, value >>= 2)
        counts[value & 3]++;
    x[wrap(threadIdx.x, rounds)] = counts[value & 3];
}
