#include "check.h"

#ifdef __CUDACC_RDC__
extern __device__ int mix(int, int, int);
#else
#include "mix.cu"
#endif

__constant__ int weights[4] = {3, 5, 7, 11};

extern "C" __global__ void check(const int *in, int *out) {
    __shared__ int fixed[threads];
    extern __shared__ int dynamic[];
    int i = threadIdx.x;
    fixed[i] = dynamic[i] = in[i];
    __syncthreads();
    volatile int multiples[8];
    for (int k = 0; k < 8; k++)
        multiples[k] = k * weights[i % 4];
    out[i] = mix(fixed[(i + 1) % threads], dynamic[threads - 1 - i], i) + multiples[in[i] & 7];
}
