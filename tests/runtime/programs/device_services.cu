// The edges of printf and malloc in kernels.
#include "show.h"

#include <cstdint>

__global__ void formats(const char *none, const char *format) {
    printf("-> %d\n", printf("no arguments "));
    printf("-> %d\n", printf("%d %s %f ", 1, "two", 3.0));
    printf("-> %d\n", printf(none));
    printf("[%s] [%p] [%p]\n", none, none, (void *)0x1234);
    printf("[%*d] [%-*d] [%.*f]\n", 4, 7, 4, 7, 2, 1.2345);
    printf("[%hd] [%hu] [%hx]\n", 70000, -1, -1);
    printf("[%zu] [%zd] [%zx]\n", (size_t)1 << 40, (size_t)-5, (size_t)255);
    printf("[%td] [%jd]\n", (ptrdiff_t)-3, (intmax_t)-4);
    printf("[%lf] [%le] [%lg] [%F] [%a]\n", 1.5, 1.5, 1.5, 1.5, 1.5);
    printf("[%d] [%d]\n", (size_t)5, 6);
    printf("[%ld] [%d]\n", 5L, 6);
    printf("[%f] [%f] [%5.1f] [%g]\n", NAN, -INFINITY, -0.0, 1e-320);
    printf("[%c] [%3c] [%%] [%5%] [%i] [%#o] [%#x] [%+u] [% d]\n", 'a', 'b', 1, 8, 255, 3u, 4);
    printf("[%y] [%d]\n", 1, 2);
    printf("[%'d] [%b]\n", 1234567, 5);
    printf("100%\n");
    printf("a lone %");
    printf("\n");
    printf(format, 9);
    printf("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d\n", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
}

__global__ void say(int number) { printf("kernel %d\n", number); }

__global__ void heap(char **kept) {
    void *nothing = malloc(0);
    printf("malloc(0) is null: %d\n", nothing == nullptr);
    free(nothing), free(nullptr);
    printf("too much is null: %d\n", malloc((size_t)1 << 40) == nullptr);
    for (int megabytes = 9; megabytes > 5; megabytes -= 2) {
        void *block = malloc(megabytes << 20);
        printf("%d MiB of 8: %d\n", megabytes, block != nullptr);
        free(block);
    }
    *kept = (char *)malloc(64);
}

int main() {
    char *format, **kept, host[64];
    cudaPointerAttributes attributes;
    cudaMalloc(&format, 64), cudaMallocHost(&kept, 8);
    cudaMemcpy(format, "from memory %d\n", 16, cudaMemcpyHostToDevice);
    formats<<<1, 1>>>(nullptr, format);
    heap<<<1, 1>>>(kept);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMemcpy(host, *kept, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(format, *kept, 64, cudaMemcpyDeviceToDevice));
    SHOW((cudaPointerGetAttributes(&attributes, *kept), attributes.type));
    SHOW(cudaFree(*kept));
    say<<<1, 1>>>(1000);
    puts("leaving without waiting");
}
