// Instances of one template, in a namespace.
namespace ops {
template <typename T> __global__ void fill(T *out, T value, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = value;
}
template __global__ void fill<float>(float *, float, int);
template __global__ void fill<short>(short *, short, int);
template __global__ void fill<double>(double *, double, int);
}
