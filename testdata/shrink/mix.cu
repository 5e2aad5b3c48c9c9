__device__ int offsets[4] = {100, 200, 300, 400};

__noinline__ __device__ int mix(int left, int right, int i) { return (left * 31 ^ right) + offsets[i % 4]; }
