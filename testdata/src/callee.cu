// Defines what caller.cu needs.
__device__ float bias = 1.0f;

__device__ float twice(float x) {
    return 2.0f * x;
}
