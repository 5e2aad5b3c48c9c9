// Doubles that are meant, doubles by accident, and doubles that are only moved.
extern "C" __global__ void daxpy(double a, const double *x, double *y) {
    y[threadIdx.x] += a * x[threadIdx.x];
}

static __device__ __forceinline__ float damp(float x) {
    return x * 0.3;
}

extern "C" __global__ void promoted(float *x) {
    x[threadIdx.x] = damp(x[threadIdx.x]);
}

extern "C" __global__ void copy_doubles(const double *x, double *y) {
    y[threadIdx.x] = x[threadIdx.x];
}

extern "C" __global__ void widen(const float *x, double *y) {
    y[threadIdx.x] = x[threadIdx.x];
}

extern "C" __global__ void divide(double *x) {
    x[threadIdx.x] /= x[0];
}
