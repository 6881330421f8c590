// The edges of allocating, registering, copying and asking about memory.
#include "show.h"

__device__ int variable[4];
__constant__ int constant[4];
__managed__ int managed_variable;
alignas(4096) static char pages[5 * 4096];

const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
const cudaMemcpyKind across = cudaMemcpyDeviceToDevice, aside = cudaMemcpyHostToHost;

static void describe(const char *name, const void *pointer) {
    cudaPointerAttributes a = {};
    cudaError_t error = cudaPointerGetAttributes(&a, pointer);
    printf("%s: %s, type %d, device %d, on device %s, on host %s\n", name, cudaGetErrorName(error),
           a.type, a.device, a.devicePointer ? "yes" : "no", a.hostPointer ? "yes" : "no");
}

static void directions(char *device, char *pinned, char *managed) {
    struct {
        const char *name;
        char *memory;
    } sides[] = {{"pageable", pages}, {"pinned", pinned}, {"managed", managed}, {"device", device}};
    for (auto to : sides)
        for (auto from : sides) {
            printf("%s from %s, by kind:", to.name, from.name);
            for (int kind = 0; kind < 5; kind++)
                printf(" %d/%d/%d", cudaMemcpy(to.memory, from.memory + 256, 16, (cudaMemcpyKind)kind),
                       cudaMemcpyAsync(to.memory, from.memory + 256, 16, (cudaMemcpyKind)kind),
                       cudaMemcpy2D(to.memory, 32, from.memory + 256, 32, 16, 2, (cudaMemcpyKind)kind));
            puts("");
        }
}

static void bounds(char *d, char *pinned, char *managed) {
    SHOW(cudaMemcpy(d, pages, 1001, up));
    SHOW(cudaMemcpy(pages, d, 1001, down));
    SHOW(cudaMemcpy(d + 1000, pages, 1, up));
    SHOW(cudaMemcpy(d, pinned + 500, 501, up));
    SHOW(cudaMemcpy(pinned + 500, d, 501, down));
    SHOW(cudaMemcpy(managed + 500, d, 501, down));
    SHOW(cudaMemcpy(d, managed + 500, 501, cudaMemcpyDefault));
    SHOW(cudaMemcpy(d, nullptr, 4, up));
    SHOW(cudaMemcpy(nullptr, d, 4, down));
    SHOW(cudaMemcpy(nullptr, pages, 4, aside));
    SHOW(cudaMemcpy(d, d, 16, across));
    SHOW(cudaMemcpy(d, d + 1, 16, across));
    SHOW(cudaMemcpy(d, pages, -1, up));
    SHOW(cudaMemset(d, 0, 1001));
    SHOW(cudaMemset(pinned, 0, 1000));
    SHOW(cudaMemset(pinned, 0, 1001));
    SHOW(cudaMemset(managed, 0, 1001));
    SHOW(cudaMemset(nullptr, 0, 4));
    SHOW(cudaMemset(variable, 0, 4));
    SHOW(cudaMemcpy(variable, pages, 4, up));
    SHOW(cudaMemcpy2D(d, 512, pages, 512, 488, 2, up));
    SHOW(cudaMemcpy2D(d, 512, pages, 512, 489, 2, up));
    SHOW(cudaMemset2D(d, 512, 0, 488, 2));
    SHOW(cudaMemset2D(d, 512, 0, 489, 2));
    SHOW(cudaMemset2D(d, 17, 0, 16, 2));
    SHOW(cudaMemcpyPeer(d, 0, d + 64, 0, 16));
    SHOW(cudaMemcpyPeer(d, 0, pages, 0, 16));
    SHOW(cudaMemcpyPeerAsync(d, -1, d + 64, 0, 16));
    SHOW(cudaMemcpyToSymbol(constant, d, 16, 0, across));
    SHOW(cudaMemcpyToSymbol(constant, pages, 0, 99));
    SHOW(cudaMemcpyToSymbol(constant, nullptr, 4));
    SHOW(cudaMemcpyToSymbol(constant[1], pages, 4));
    SHOW(cudaMemcpyToSymbol(d, pages, 4));
    SHOW(cudaMemcpyToSymbol(managed_variable, pages, 4));
    SHOW(cudaMemcpyToSymbol(constant, pages, 4, 0, aside));
    SHOW(cudaMemcpyToSymbol(constant, pages, 17, 0, down));
}

static void registering(char *d, char *pinned, char *managed) {
    void *p;
    unsigned flags = 99;
    SHOW(cudaHostRegister(nullptr, 16, 0));
    SHOW(cudaHostRegister(pages, 0, 0));
    SHOW(cudaHostRegister(pages, 16, 0x40));
    SHOW(cudaHostRegister(d, 16, 0));
    SHOW(cudaHostRegister(pinned, 16, 0));
    SHOW(cudaHostRegister(managed, 16, 0));
    SHOW(cudaHostRegister((void *)4096, 16, 0));
    SHOW(cudaHostRegister((void *)"read only", 4, 0));
    SHOW(cudaHostRegister(pages + 100, 100, 0));
    SHOW(cudaHostRegister(pages + 100, 100, 0));
    SHOW(cudaHostRegister(pages + 150, 100, 0));
    SHOW(cudaHostRegister(pages + 300, 100, 0));
    describe("registered", pages + 199);
    describe("after the registered", pages + 200);
    SHOW(cudaMemcpy(d, pages + 100, 101, up));
    SHOW(cudaMemcpy(d, pages + 50, 100, up));
    SHOW(cudaMemset(pages + 100, 0, 100));
    SHOW(cudaHostGetFlags(&flags, pages + 100));
    SHOW(flags);
    SHOW(cudaFreeHost(pages + 100));
    SHOW(cudaFree(pages + 100));
    SHOW(cudaHostUnregister(pages + 101));
    SHOW(cudaHostUnregister(pages + 100));
    SHOW(cudaHostUnregister(pages + 100));
    SHOW(cudaHostUnregister(pages + 300));
    SHOW(cudaHostUnregister(pinned));
    SHOW(cudaHostUnregister(d));
    SHOW(cudaHostUnregister(nullptr));
    SHOW(cudaHostGetDevicePointer(&p, pages, 0));
    SHOW(cudaHostGetDevicePointer(&p, d, 0));
    SHOW(cudaHostGetDevicePointer(&p, managed, 0));
    SHOW(cudaHostGetDevicePointer(&p, pinned, 1));
    SHOW(cudaHostGetDevicePointer(&p, nullptr, 0));
    SHOW(cudaHostGetFlags(&flags, managed));
    SHOW(cudaHostGetFlags(&flags, pages));
    for (unsigned given : {0, 2, 4, 6, 8}) {
        cudaError_t error = cudaHostAlloc(&p, 16, given);
        if (!error) cudaHostGetFlags(&flags, p), cudaFreeHost(p);
        printf("cudaHostAlloc with %u: %s, flags %u\n", given, cudaGetErrorName(error), flags);
    }
}

static void allocating(char *d, char *pinned, char *managed) {
    void *p;
    size_t pitch;
    cudaPitchedPtr volume;
    for (size_t width : {1, 512, 513, 100000}) {
        cudaMallocPitch(&p, &pitch, width, 2), cudaFree(p);
        printf("pitch of %zu: %zu\n", width, pitch);
    }
    SHOW(cudaMallocPitch(&p, &pitch, (size_t)1 << 31, 1000));
    SHOW(cudaMallocPitch(&p, &pitch, (size_t)1 << 40, (size_t)1 << 40));
    SHOW(cudaMalloc3D(&volume, make_cudaExtent(10, 3, 0)));
    SHOW(volume.ptr == nullptr);
    SHOW(volume.pitch + 1000 * volume.xsize + 100000 * volume.ysize);
    SHOW(cudaMalloc(&p, -1));
    SHOW(cudaMalloc(nullptr, 16));
    SHOW(cudaMallocHost(&p, -1));
    SHOW(cudaMallocHost(nullptr, 16));
    SHOW(cudaMallocManaged(&p, -1));
    SHOW(cudaMallocManaged(&p, 16, 0));
    SHOW(cudaMallocManaged(&p, 16, cudaMemAttachSingle));
    SHOW(cudaMallocManaged(&p, 0, 0));
    SHOW(cudaFree(d + 1));
    SHOW(cudaFree(managed + 1));
    SHOW(cudaFree(&managed_variable));
    SHOW(cudaFree(variable));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(pages));
    SHOW(cudaFreeHost(pinned + 1));
    SHOW(cudaFreeHost(managed));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFreeHost(pinned));
}

int main() {
    char *d, *pinned, *managed;
    void *symbol;
    cudaMalloc(&d, 1000), cudaMallocHost(&pinned, 1000), cudaMallocManaged(&managed, 1000);
    cudaGetSymbolAddress(&symbol, constant);
    describe("device", d + 999);
    describe("after the device's", d + 1000);
    describe("pinned", pinned + 999);
    describe("after the pinned", pinned + 1000);
    describe("managed", managed + 999);
    describe("after the managed", managed + 1000);
    describe("a symbol's address", symbol);
    describe("a symbol", variable);
    describe("a managed variable", &managed_variable);
    describe("null", nullptr);
    bounds(d, pinned, managed);
    registering(d, pinned, managed);
    directions(d, pinned, managed);
    allocating(d, pinned, managed);
}
