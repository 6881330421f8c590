// Every entry point that takes a handle is given a stale one and a made-up one, with plain values
// for its other parameters, and must return an error. The list of entry points drives this, so that
// none can be left out.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <cudaGL.h>
#include <tuple>
#include <type_traits>

static const char ptx[] = ".version 8.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }";

// One of each kind. The runtime's are the same, and it passes them on.
struct Handles : std::tuple<CUcontext, CUstream, CUevent, CUmodule, CUfunction, CUlibrary, CUkernel, CUlinkState,
                            CUmemoryPool, CUarray, CUmipmappedArray, CUgraph, CUgraphNode, CUgraphExec, CUgraphicsResource> {
    template <class T> T &of() { return std::get<T>(*this); }

    void create() {
        CUDA_ARRAY3D_DESCRIPTOR shape = {4, 4, 0, CU_AD_FORMAT_FLOAT, 1};
        CUmemPoolProps pool = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE}};
        cuCtxCreate(&of<CUcontext>(), nullptr, 0, 0);
        cuStreamCreate(&of<CUstream>(), 0), cuEventCreate(&of<CUevent>(), 0);
        cuModuleLoadData(&of<CUmodule>(), ptx), cuModuleGetFunction(&of<CUfunction>(), of<CUmodule>(), "k");
        cuLibraryLoadData(&of<CUlibrary>(), ptx, nullptr, nullptr, 0, nullptr, nullptr, 0);
        cuLibraryGetKernel(&of<CUkernel>(), of<CUlibrary>(), "k");
        cuLinkCreate(0, nullptr, nullptr, &of<CUlinkState>()), cuMemPoolCreate(&of<CUmemoryPool>(), &pool);
        cuArray3DCreate(&of<CUarray>(), &shape), cuMipmappedArrayCreate(&of<CUmipmappedArray>(), &shape, 2);
        cuGraphCreate(&of<CUgraph>(), 0), cuGraphAddEmptyNode(&of<CUgraphNode>(), of<CUgraph>(), nullptr, 0);
        cuGraphInstantiate(&of<CUgraphExec>(), of<CUgraph>(), 0);
        of<CUgraphicsResource>() = CUgraphicsResource(77); // a real one needs OpenGL
        std::apply([](auto... handles) { assert((handles && ...)); }, static_cast<tuple &>(*this));
    }

    void destroy() {
        cuGraphExecDestroy(of<CUgraphExec>()), cuGraphDestroy(of<CUgraph>()), cuMemPoolDestroy(of<CUmemoryPool>());
        cuLinkDestroy(of<CUlinkState>()), cuLibraryUnload(of<CUlibrary>()), cuCtxDestroy(of<CUcontext>());
    }
};

template <class T, class... Kinds> constexpr bool is_among(std::tuple<Kinds...> *) { return (std::is_same_v<T, Kinds> || ...); }
template <class T> constexpr bool is_handle = is_among<T>((Handles *)nullptr);

static Handles live, stale;
static int calls, accepted;
alignas(16) static char zeros[4096];

// Ones for sizes and counts, since a call with nothing to do may look no further.
template <class T> static T argument(bool is_bad, bool is_stale) {
    if constexpr (is_handle<T>) {
        return !is_bad ? live.of<T>() : is_stale ? stale.of<T>() : T(zeros);
    } else if constexpr (std::is_pointer_v<T>) {
        return T(zeros);
    } else if constexpr (std::is_same_v<T, size_t>) {
        return 1;
    } else {
        return T{};
    }
}

template <class Result, class... Parameters, size_t... places>
static void spoil_each(const char *name, Result (*entry)(Parameters...), std::index_sequence<places...>) {
    if constexpr ((is_handle<Parameters> || ...) && std::is_enum_v<Result>) {
        const bool takes_handle[] = {is_handle<Parameters>...};
        for (size_t bad = 0; bad < sizeof...(places); bad++)
            for (int is_stale = 0; is_stale < 2 && takes_handle[bad]; is_stale++, calls++) {
                memset(zeros, 0, sizeof zeros);
                if (entry(argument<Parameters>(places == bad, is_stale)...) != 0) continue;
                printf("%s accepts a %s handle as argument %zu\n", name, is_stale ? "stale" : "made-up", bad + 1);
                accepted++;
            }
    }
}

template <class Result, class... Parameters> static void spoil(const char *name, Result (*entry)(Parameters...)) {
    spoil_each(name, entry, std::index_sequence_for<Parameters...>());
}

// These two are overloaded with their older forms.
#undef cuMemPrefetchAsync
#undef cuMemAdvise
static CUresult (*const cuMemPrefetchAsync)(CUdeviceptr, size_t, CUmemLocation, unsigned, CUstream) = cuMemPrefetchAsync_v2;
static CUresult (*const cuMemAdvise)(CUdeviceptr, size_t, CUmem_advise, CUmemLocation) = cuMemAdvise_v2;

int main() {
    cuInit(0);
    stale.create(), stale.destroy(), live.create();
#define ENTRY(name) spoil(#name, name);
#include "api/driver_entries.def"
    printf("%d calls\n", calls);
    return accepted || calls < 300;
}
