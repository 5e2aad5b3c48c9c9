// Two common slips: no extern "C", and a literal with no f.
__global__ void scale(float *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = values[i] * 0.3 + 1.0f;
}
