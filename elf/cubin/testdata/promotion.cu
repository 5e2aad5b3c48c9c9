// Kernels named promoted_* have a double by accident. In those named meant_* it is intended, or may be.
#define KERNEL(name) extern "C" __global__ void name(float *x, double *d, int n, float a)
#define I threadIdx.x

KERNEL(promoted_literal) { x[I] = x[I] * 0.3; }
KERNEL(promoted_guarded) { if (I < n) x[I] = x[I] * 0.3; x[n] = a; }
KERNEL(promoted_compare) { if (x[I] > 0.1) x[I] = 0; }
KERNEL(promoted_twice) { x[I] = 2.0 * x[I] * a + a; }
KERNEL(promoted_index) { x[I] = I * 0.1 * x[I]; }
KERNEL(promoted_loop) { for (int i = I; i < n; i += 256) x[i] = x[i] * 0.3 + 1.1; }
KERNEL(promoted_float_sum) { float s = 0; for (int i = 0; i < n; i++) s += x[i] * 0.3; x[0] = s; }
KERNEL(promoted_gelu) { float v = x[I]; x[I] = 0.5 * v * (1.0 + tanhf(0.79788456 * (v + 0.044715 * v * v * v))); }

KERNEL(meant_sum) { double s = 0; for (int i = 0; i < n; i++) s += x[i] * 0.3; x[0] = s; }
KERNEL(meant_product) { double s = 1; for (int i = 0; i < n; i++) s *= x[i]; x[0] = s * 0.3; }
KERNEL(meant_filter) { double s = x[0]; for (int i = 1; i < n; i++) { s = s * 0.9 + x[i]; x[i] = s; } }
KERNEL(meant_rolled) {
    double s = x[0];
#pragma unroll 1
    for (int i = 1; i < n; i++) { s = s * 0.9 + x[i]; x[i] = s; }
}
KERNEL(meant_mean) { double s = 0; for (int i = 0; i < 4; i++) s += x[i]; x[0] = s / 3; }
KERNEL(meant_determinant) { x[I] = (double)x[0] * x[1] - (double)x[2] * x[3]; }
KERNEL(meant_store) { d[I] = x[I] * 0.3; }
KERNEL(meant_store_both) { double v = x[I] * 0.3; d[I] = v; x[I] = v; }
KERNEL(meant_store_max) { d[I] = fmax(x[I] * 0.9, 0.1); }
KERNEL(meant_load) { x[I] = x[I] * 0.3 + d[I]; }
KERNEL(meant_default) { double limit = d ? *d : 0.1; for (int i = I; i < n; i += 256) if (x[i] < limit) x[i] = a; }
KERNEL(meant_either) { double v = x[I]; if (n > 3) v = d[I]; x[I] = v * 0.3; }
KERNEL(meant_shuffle) { double s = x[I] * 0.3; s += __shfl_down_sync(~0u, s, 1); x[I] = s; }
KERNEL(meant_atomic) { double v = x[I] * 0.3; atomicAdd(d, v); x[I] = v; }
KERNEL(meant_sin) { x[I] = sin((double)x[I]); }
KERNEL(meant_exp) { x[I] = exp((double)x[I]); }
KERNEL(meant_log) { x[I] = log((double)x[I]); }
KERNEL(meant_pow) { x[I] = pow((double)x[I], (double)a); }
KERNEL(meant_tanh) { x[I] = tanh((double)x[I]); }
KERNEL(meant_erf) { x[I] = erf((double)x[I]); }
KERNEL(meant_atan2) { x[I] = atan2((double)x[I], (double)a); }
KERNEL(meant_round) { x[I] = round((double)x[I] * a); }
KERNEL(meant_norm) { x[I] = 1 / sqrt((double)x[I] * x[I] + (double)a * a); }
