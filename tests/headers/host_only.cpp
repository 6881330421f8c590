/* What a plain C++ compiler makes of the headers, and NVTX with a listener in place of Heddle's. */
extern "C" {
#include <cuda_runtime_api.h>
}

#include <cuComplex.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>
#include <device_launch_parameters.h>
#include <mma.h>
#include <nvToolsExtCudaRt.h>
#include <nvtx3/nvtx3.hpp>

#include <cstdio>

static_assert(cudaSurfaceType2DLayered == 0xf2, "");

static std::string heard;

int heddle_nvtx_push(const char *message) { return (heard += std::string("(") + message), 0; }
int heddle_nvtx_pop() { return (heard += ")"), 0; }
void heddle_nvtx_mark(const char *message) { heard += std::string("!") + message; }

static void annotated() {
    NVTX3_FUNC_RANGE();
    nvtx3::scoped_range inner{nvtx3::rgb{1, 2, 3}, std::string("inner"), nvtx3::payload{4}};
    nvtxMarkW(L"\u00e9\u4e2d\U0001f600");
    nvtxEventAttributes_t event = {};
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(nullptr, "kept");
    nvtxDomainMarkEx(nvtxDomainCreateA("domain"), &event);
    nvtxRangeEnd(nvtxRangeStartA("nobody listens to this kind"));
}

int main() {
    annotated();
    volatile half shared = half(1.5f);
    half copy = shared;
    shared = copy * copy + half(1);
    copy = shared;
    std::printf("%s\n%g %g %g %zu\n", heard.c_str(), float(copy), float(nv_bfloat16(257)),
                float(__nv_fp8_e4m3(1000)), sizeof(curandState));
}
