// Runs check and compares its results with the host's. With -DLOAD it loads each file that is named through the
// driver, with -DEMBEDDED the array "embedded"; otherwise the kernel is linked in.
#include <cstdio>
#include <dlfcn.h>
#include <fstream>
#include <iterator>
#include <string>

#include "check.h"
#ifdef EMBEDDED
#include "embedded.h"
#endif

template <class Launch> static bool run(const char *name, Launch launch) {
    int in[threads], out[threads], *device = nullptr;
    for (int i = 0; i < threads; i++)
        in[i] = i * i % 1009;
    cudaMalloc(&device, 2 * sizeof in);
    cudaMemset(device, 0, 2 * sizeof in);
    cudaMemcpy(device, in, sizeof in, cudaMemcpyHostToDevice);
    int error = launch(device, device + threads);
    if (!error)
        error = cudaMemcpy(out, device + threads, sizeof out, cudaMemcpyDeviceToHost);
    cudaFree(device);
    bool right = !error && isRight(in, out);
    if (right)
        printf("ok   %s\n", name);
    else
        printf("FAIL %s: %s %d\n", name, error ? "error" : "wrong results", error);
    return right;
}

#if defined(LOAD) || defined(EMBEDDED)
template <class... Args> static int driver(const char *function, Args... args) {
    void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW), function);
    return address ? reinterpret_cast<int (*)(Args...)>(address)(args...) : -1;
}

static bool runImage(const char *name, const void *image) {
    return run(name, [=](int *in, int *out) {
        void *module, *kernel, *args[] = {&in, &out};
        int error = driver("cuModuleLoadData", &module, image);
        if (!error)
            error = driver("cuModuleGetFunction", &kernel, module, "check");
        if (!error)
            error = driver("cuLaunchKernel", kernel, 1, 1, 1, threads, 1, 1, int(threads * sizeof(int)), (void *)0, args, (void *)0);
        return error;
    });
}
#endif

int main(int argc, char **argv) {
#if defined(LOAD)
    bool right = argc > 1;
    for (int i = 1; i < argc; i++) {
        std::ifstream file(argv[i], std::ios::binary);
        std::string image(std::istreambuf_iterator<char>(file), {});
        right &= runImage(argv[i], image.c_str());
    }
    return !right;
#elif defined(EMBEDDED)
    return !runImage(argv[0], embedded);
#else
    return !run(argv[0], [](int *in, int *out) {
        check<<<1, threads, threads * sizeof(int)>>>(in, out);
        return int(cudaGetLastError());
    });
#endif
}
