// FP64 instructions that are not the author's doing.
#include <cstdio>

extern "C" __global__ void show(const float *x) {
    printf("%f\n", x[threadIdx.x]);
}

extern "C" __global__ void wave(float *x) {
    x[threadIdx.x] = sinf(x[threadIdx.x]);
}
