// A stand-in for libcuda, libcudart and libnvoptix in one, for testing verify without a GPU. It has the
// real libraries' calling conventions and the layouts of their structures, and one GPU: an sm_90.
//
// It compiles nothing. A comment in PTX tells it what to do:
//
//	standin: crash        standin: hang         standin: exit
//	standin: refuse CODE  standin: log TEXT     standin: lazy     (fail only when a kernel is asked for)
//	standin: fault        standin: spin         (in the launch)
//
// The kernels of PTX are its .entry names. A cubin or fatbin has add_ints and is refused with $STANDIN_REFUSE.
// Every kernel has the signature of add_ints, and does its work. Calls worth counting go to $STANDIN_TRACE.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_KERNELS 8

struct module;
struct kernel { char name[128]; struct module *module; };
struct module { char *text; int count; struct kernel kernels[MAX_KERNELS]; };

static __thread int current; // a context belongs to a thread
static int sticky, saw_new_ptx;

static void trace(const char *format, ...) {
    const char *path = getenv("STANDIN_TRACE");
    FILE *f = path ? fopen(path, "a") : NULL;
    if (!f) return;
    va_list args;
    va_start(args, format);
    vfprintf(f, format, args);
    va_end(args);
    fputc('\n', f);
    fclose(f);
}

static int setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

// obey carries out the comments of a module, and returns its result.
static int obey(const char *text, char *log, size_t size) {
    if (strstr(text, "standin: crash")) *(volatile int *)8 = 0;
    if (strstr(text, "standin: exit")) _exit(7);
    while (strstr(text, "standin: hang")) sleep(1);
    size_t used = 0;
    for (const char *p = text; log && used < size && (p = strstr(p, "standin: log ")); p++)
        used += snprintf(log + used, size - used, "%.*s\n", (int)strcspn(p + 13, "\n"), p + 13);
    const char *refuse = strstr(text, "standin: refuse ");
    return refuse ? atoi(refuse + 16) : 0;
}

static const char *name_of(int code) {
    switch (code) {
    case 1: return "CUDA_ERROR_INVALID_VALUE";
    case 100: return "CUDA_ERROR_NO_DEVICE";
    case 200: return "CUDA_ERROR_INVALID_IMAGE";
    case 201: return "CUDA_ERROR_INVALID_CONTEXT";
    case 209: return "CUDA_ERROR_NO_BINARY_FOR_GPU";
    case 218: return "CUDA_ERROR_INVALID_PTX";
    case 222: return "CUDA_ERROR_UNSUPPORTED_PTX_VERSION";
    case 500: return "CUDA_ERROR_NOT_FOUND";
    case 700: return "CUDA_ERROR_ILLEGAL_ADDRESS";
    }
    return NULL;
}

int cuGetErrorName(int code, const char **name) { return (*name = name_of(code)) == NULL; }
int cuGetErrorString(int code, const char **text) { *text = "refused by the stand-in"; return 0; }
int cuInit(unsigned flags) { return getenv("STANDIN_INIT") ? obey(getenv("STANDIN_INIT"), NULL, 0) : 0; }
int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
int cuDeviceGetCount(int *count) { *count = setting("STANDIN_DEVICES", 1); return 0; }
int cuDeviceGet(int *device, int index) { *device = 40 + index; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "Stand-in %d", device - 40); return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) { *value = which == 75 ? 9 : 0; return which != 75 && which != 76; }
int cuCtxSetCurrent(void *context) { current = context == &sticky; return 0; }
int cuCtxSynchronize(void) { return current ? sticky : 201; }

int cuDevicePrimaryCtxRetain(void **context, int device) {
    trace("context device=%d force=%s cache-disabled=%s", device - 40, getenv("CUDA_FORCE_PTX_JIT"), getenv("CUDA_CACHE_DISABLE"));
    *context = &sticky;
    return 0;
}

static int load(struct module **out, const char *image, char *log, size_t size) {
    if (cuCtxSynchronize()) return cuCtxSynchronize();
    int binary = !memcmp(image, "\x50\xed\x55\xba", 4) || !memcmp(image, "\177ELF", 4);
    int code = binary ? setting("STANDIN_REFUSE", 0) : obey(image, log, size);
    // Driver 580 does this: the error for PTX that is too new sticks to a later breach of a limit.
    if (code == 218 && saw_new_ptx && strstr(image, "too much")) code = 222;
    saw_new_ptx |= code == 222;
    if (code) return code;
    struct module *m = *out = calloc(1, sizeof *m);
    m->text = strdup(binary ? ".entry add_ints(" : image);
    for (const char *p = m->text; m->count < MAX_KERNELS && (p = strstr(p, ".entry ")); p++) {
        struct kernel *k = &m->kernels[m->count++];
        snprintf(k->name, sizeof k->name, "%.*s", (int)strcspn(p + 7, "( \n"), p + 7);
        k->module = m;
    }
    return 0;
}

int cuModuleLoadDataEx(struct module **out, const char *image, unsigned count, int *options, void **values) {
    char *log = NULL;
    size_t size = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == 5) log = values[i];
        if (options[i] == 6) size = (size_t)values[i];
    }
    trace("load");
    return load(out, image, log, size);
}

int cuModuleLoad(struct module **out, const char *path) {
    static char image[1 << 16];
    FILE *f = fopen(path, "rb");
    if (!f) return 301;
    image[fread(image, 1, sizeof image - 1, f)] = 0;
    fclose(f);
    trace("load from %s", path);
    return load(out, image, NULL, 0);
}

int cuModuleUnload(struct module *m) { trace("unload"); free(m->text); free(m); return sticky; }
int cuFuncGetModule(struct module **m, struct kernel *k) { *m = k->module; return 0; }

int cuModuleGetFunction(struct kernel **out, struct module *m, const char *name) {
    for (int i = 0; i < m->count && !strstr(m->text, "standin: lazy"); i++)
        if (!strcmp(m->kernels[i].name, name)) return *out = &m->kernels[i], 0;
    return 500;
}

int cuModuleGetGlobal_v2(uint64_t *address, size_t *size, struct module *m, const char *name) {
    char declaration[160];
    snprintf(declaration, sizeof declaration, ".global .u32 %s", name);
    return strstr(m->text, declaration) ? 0 : 500;
}

// Threads, shared, constant and local bytes, and registers.
int cuFuncGetAttribute(int *value, int which, struct kernel *k) { *value = (int[]){512, 128, 4, 16, 24}[which]; return 0; }
int cuFuncSetAttribute(struct kernel *k, int which, int value) { trace("attribute %d=%d", which, value); return 0; }

#ifndef BEFORE_12_4
int cuModuleGetFunctionCount(unsigned *count, struct module *m) { *count = m->count; return 0; }
int cuFuncGetName(const char **name, struct kernel *k) { *name = k->name; return 0; }

int cuModuleEnumerateFunctions(struct kernel **out, unsigned count, struct module *m) {
    for (unsigned i = 0; i < count; i++) out[i] = &m->kernels[count - 1 - i];
    return 0;
}

int cuFuncGetParamInfo(struct kernel *k, size_t index, size_t *offset, size_t *size) {
    *offset = 8 * index, *size = index < 3 ? 8 : 4;
    return index > 3;
}
#endif

int cuMemAlloc_v2(void **buffer, size_t size) { *buffer = malloc(size); return 0; }
int cuMemFree_v2(void *buffer) { free(buffer); return sticky; }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) { memcpy(to, from, size); return 0; }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) { memcpy(to, from, size); return 0; }
int cuEventCreate(float **event, unsigned flags) { *event = calloc(1, sizeof **event); return 0; }
int cuEventDestroy_v2(float *event) { free(event); return sticky; }
int cuEventElapsedTime(float *ms, float *start, float *end) { *ms = *end - *start; return 0; }

static float clock_ms;
int cuEventRecord(float *event, void *stream) { *event = clock_ms; return 0; }

int cuLaunchKernel(struct kernel *k, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                   unsigned shared, void *stream, void **params, void **extra) {
    trace("launch %s grid=%u,%u,%u block=%u,%u,%u shared=%u", k->name, gx, gy, gz, bx, by, bz, shared);
    if (bx * by * bz > 512 || stream || extra) return 1;
    while (strstr(k->module->text, "standin: spin")) sleep(1);
    if (strstr(k->module->text, "standin: fault")) return sticky = 700, 0;
    int *a = *(int **)params[0], *b = *(int **)params[1], *sum = *(int **)params[2];
    for (unsigned i = 0; i < gx * bx && (int)i < *(int *)params[3]; i++) sum[i] = a[i] + b[i];
    printf("printed by the kernel\n");
    fflush(stdout);
    clock_ms += 0.25f;
    return 0;
}

// The runtime.

static struct { const char *image; struct module *module; int count; const char *stubs[MAX_KERNELS], *names[MAX_KERNELS]; } program;

const char *cudaGetErrorName(int code) { return code == 209 ? "cudaErrorNoKernelImageForDevice" : "cudaErrorOther"; }
const char *cudaGetErrorString(int code) { return "refused by the stand-in runtime"; }
int cudaGetLastError(void) { return 0; }
int cudaRuntimeGetVersion(int *version) { *version = 12090; return 0; }
int cudaSetDevice(int index) { return 0; }
void __cudaRegisterFatBinaryEnd(void **handle) { trace("registered %d", program.count); }
void __cudaUnregisterFatBinary(void **handle) { trace("unregistered"); memset(&program, 0, sizeof program); }

struct wrapper { int magic, version; const char *data; void *filename; };
void **__cudaRegisterFatBinary(struct wrapper *w) {
    if (w->magic != 0x466243B1 || w->version != 1 || program.image) abort();
    program.image = w->data;
    return (void **)&program;
}

void __cudaRegisterFunction(void **handle, const char *stub, char *function, const char *name, int limit,
                            void *tid, void *bid, void *block, void *grid, int *warp) {
    if (handle != (void **)&program || limit != -1 || tid || bid || block || grid || warp) abort();
    program.stubs[program.count] = stub, program.names[program.count++] = name;
}

int cudaGetFuncBySymbol(struct kernel **out, const void *stub) {
    int code = program.module ? 0 : load(&program.module, program.image, NULL, 0);
    for (int i = 0; i < program.count && !code; i++)
        if (program.stubs[i] == stub) return cuModuleGetFunction(out, program.module, program.names[i]);
    return code ? code : 98;
}

int cudaFuncGetAttributes(void *attributes, const void *stub) {
    struct kernel *k;
    memset(attributes, 0, 144);
    return cudaGetFuncBySymbol(&k, stub);
}

// OptiX, with the function tables of SDK 9.0 and 7.2.

struct module_options { int registers, optimize, debug; void *bound; unsigned bound_count, type_count; struct { unsigned count, *semantics; } *types; };
struct pipeline_options { int blur; unsigned graph; int payload, attributes; unsigned exceptions; const char *params; };

static const char *optix_name(int code) { return code == 7200 ? "OPTIX_ERROR_INVALID_INPUT" : "OPTIX_ERROR_INVALID_FUNCTION_USE"; }
static int optix_context(void *cuda, void *options, void **out) { *out = &program; return cuda == &sticky ? 0 : 7052; }
static int optix_cache(void *context, int enabled) { return enabled; }
static int optix_destroy(void *module) { trace("optix destroy"); return 0; }

static int optix_create(void *context, struct module_options *m, struct pipeline_options *p, const char *input, size_t size,
                        char *log, size_t *log_size, void **out) {
    trace("optix create payload=%d types=%u params=%s", p->payload, m->type_count, p->params ? p->params : "none");
    char *text = strndup(input, size);
    int code = obey(text, log, *log_size);
    if (strstr(text, "_optix_set_payload_types") && (m->type_count < 2 || m->types[1].semantics[31] != 0x3ff))
        code = 7204, strcpy(log, "Error: Invalid payload type ID 0\n");
    for (const char *at = text; !code && (at = strstr(at, ".entry ")); at++)
        sprintf(log + strlen(log), "Info: Properties for entry function \"%.*s\"\n", (int)strcspn(at + 7, "("), at + 7);
    free(text);
    return code;
}

int optixQueryFunctionTable(int abi, unsigned count, void *keys, void *values, void **table, size_t size) {
    if (abi != 105 && abi != 41) return 7801;
    if (size != sizeof *table * (abi == 105 ? 52 : 38)) return 7802;
    table[0] = optix_name, table[1] = cudaGetErrorString, table[2] = optix_context, table[6] = optix_cache;
    table[12] = optix_create, table[abi == 105 ? 15 : 13] = optix_destroy;
    return 0;
}
