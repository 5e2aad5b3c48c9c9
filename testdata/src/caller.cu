// Needs callee.cu at link time.
extern __device__ float bias;
extern __device__ float twice(float x);

extern "C" __global__ void call_twice(float *x) {
    x[threadIdx.x] = twice(x[threadIdx.x]) + bias;
}
