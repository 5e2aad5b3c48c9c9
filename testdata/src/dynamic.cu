// A kernel whose only variable is dynamic shared memory.
extern __shared__ float tile[];

extern "C" __global__ void reverse(float *data)
{
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
