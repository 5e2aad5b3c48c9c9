// One variable of each kind.
__device__ float gain;
__device__ int counter;
__device__ int unused;
__device__ int table[4] = {1, 2, 3, 4};
__constant__ float weights[8];
__managed__ int ticks;

extern "C" __global__ void apply(float *x) {
    x[threadIdx.x] *= gain * weights[threadIdx.x & 7] + table[threadIdx.x & 3];
}

extern "C" __global__ void count() {
    atomicAdd(&counter, 1);
    ticks++;
}
