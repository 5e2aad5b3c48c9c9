// Kernels named slip_* widen a float by accident. Those named meant_* use doubles on purpose.
#include <cstdio>

#define KERNEL(name) extern "C" __global__ void name(float *x, double *d, int n, float a)
#define I threadIdx.x

KERNEL(slip_lit) { x[I] = x[I]*0.3; }
KERNEL(slip_sin) { x[I] = sin(2.0*3.14159265*x[I]); }
KERNEL(slip_exp) { x[I] = exp(-0.3*x[I]); }
KERNEL(slip_rcp) { x[I] = a+1.0/x[I]; }
KERNEL(slip_cmp) { if (x[I] > 0.1)x[I] = 0; }
KERNEL(slip_two) { x[I] = 2.0*x[I]*a+a; }
KERNEL(slip_loop) { for (int i = I; i < n; i += 256)x[i] = x[i]*0.3+1.1; }
KERNEL(slip_facc) { float s = 0; for (int i = 0; i < n; i++)s += x[i]*0.3; x[0] = s; }
KERNEL(slip_sqrt) { x[I] = 1.0/sqrt(x[I]+1e-5); }
KERNEL(slip_sigmoid) { x[I] = 1.0/(1.0+expf(-x[I])); }
KERNEL(slip_gelu) { float v = x[I]; x[I] = 0.5*v*(1.0+tanhf(0.79788456*(v+0.044715*v*v*v))); }
KERNEL(slip_max) { x[I] = fmax(x[I]*0.9, 0.1); }
KERNEL(slip_int) { x[I] = I*0.1*x[I]; }
KERNEL(meant_acc) { double s = 0; for (int i = 0; i < n; i++)s += x[i]; x[0] = s/n; }
KERNEL(meant_acc2) { double s = 0; for (int i = 0; i < n; i++)s += x[i]*0.3; x[0] = s; }
KERNEL(meant_acc3) { double s = 1; for (int i = 0; i < n; i++)s *= x[i]; x[0] = s*0.3; }
KERNEL(meant_acc4) { double s = 0; for (int i = 0; i < 4; i++)s += x[i]; x[0] = s/3; }
KERNEL(meant_det) { x[I] = (double)x[0]*x[1]-(double)x[2]*x[3]; }
KERNEL(meant_st) { d[I] = x[I]*0.3; }
KERNEL(meant_ld) { x[I] = x[I]*0.3+d[I]; }
KERNEL(meant_shfl) { double s = x[I]; s = s*0.3; s += __shfl_down_sync(-1, s, 1); x[I] = s; }
KERNEL(meant_atom) { atomicAdd(d, x[I]*0.3); }
KERNEL(meant_printf) { printf("%f", x[I]); }
KERNEL(meant_sq) { x[I] = sqrt((double)x[I]*x[I]+(double)a*a); }
KERNEL(meant_rs) { x[I] = 1/sqrt((double)x[I]*x[I]+(double)a*a); }

#define CALL(f) \
    KERNEL(meant_##f) { x[I] = f((double)x[I]); } \
    KERNEL(meant_sum_##f) { x[0] = (float)f((double)x[1]) + (float)f((double)x[2]); }
CALL(acos) CALL(acosh) CALL(asin) CALL(asinh) CALL(atan) CALL(atanh) CALL(cbrt) CALL(cos)
CALL(cosh) CALL(cospi) CALL(erf) CALL(erfc) CALL(erfcinv) CALL(erfcx) CALL(erfinv) CALL(exp)
CALL(exp10) CALL(exp2) CALL(expm1) CALL(floor) CALL(j0) CALL(j1) CALL(lgamma) CALL(log)
CALL(log10) CALL(log1p) CALL(log2) CALL(logb) CALL(normcdf) CALL(normcdfinv) CALL(rcbrt) CALL(round)
CALL(rsqrt) CALL(sin) CALL(sinh) CALL(sinpi) CALL(sqrt) CALL(tan) CALL(tanh) CALL(tgamma)
CALL(y0)
KERNEL(meant_pow) { x[I] = pow((double)x[I], (double)a) + atan2((double)x[0], (double)a) + hypot((double)x[1], (double)a); }
