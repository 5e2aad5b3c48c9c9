// Compiled twice, with two values: one static kernel is then repeated, and the other only shares its name.
static __global__ void clear(float *data) { data[0] = 0; }
static __global__ void init(float *data) { data[0] = VALUE; }

void NAME(float *data)
{
    clear<<<1, 1>>>(data);
    init<<<1, 1>>>(data);
}
