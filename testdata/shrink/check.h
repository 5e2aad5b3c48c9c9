// A kernel that uses what a careless rewrite would break: a call, initialized global and constant data, static and
// dynamic shared memory, and a local array.
const int threads = 128;

extern "C" __global__ void check(const int *in, int *out);

// Returns whether out is what check makes of in.
inline bool isRight(const int *in, const int *out) {
    const int weights[4] = {3, 5, 7, 11}, offsets[4] = {100, 200, 300, 400};
    for (int i = 0; i < threads; i++) {
        int left = in[(i + 1) % threads], right = in[threads - 1 - i];
        if (out[i] != (left * 31 ^ right) + weights[i % 4] * (in[i] & 7) + offsets[i % 4])
            return false;
    }
    return true;
}
