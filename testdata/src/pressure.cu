// Volatile accesses keep all the values live at once.
template <int N> __device__ void reverse(volatile float *x) {
    float values[N];
#pragma unroll
    for (int i = 0; i < N; i++)
        values[i] = x[i];
#pragma unroll
    for (int i = 0; i < N; i++)
        x[i] = values[N - 1 - i];
}

extern "C" __global__ void __launch_bounds__(256) roomy(float *x) { reverse<66>(x); }

extern "C" __global__ void __launch_bounds__(1024, 2) cramped(float *x) { reverse<34>(x); }
