// Two processes share device memory and an event.
#include "await.h"
#include "show.h"

#include <sys/wait.h>
#include <unistd.h>

__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

struct Handles {
    cudaIpcMemHandle_t small, large;
    cudaIpcEventHandle_t event;
};

const size_t LARGE = 1 << 20;
static int pipes[2][2];

static void tell(int to, const void *bytes = "", size_t size = 1) { (void)!write(pipes[to][1], bytes, size); }

static void hear(int self, void *bytes = nullptr, size_t size = 1) {
    char ignored;
    (void)!read(pipes[self][0], bytes ? bytes : &ignored, size);
}

static int value_of(const int *number) {
    int value = -1;
    cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

static void guest() {
    Handles handles, made_up = {};
    int *small, *large, *again;
    cudaEvent_t event;
    cudaPointerAttributes attributes;
    hear(1, &handles, sizeof handles);
    SHOW(cudaIpcOpenMemHandle((void **)&small, made_up.small, cudaIpcMemLazyEnablePeerAccess));
    SHOW(cudaIpcOpenMemHandle((void **)&small, handles.small, 4));
    SHOW(cudaIpcOpenMemHandle((void **)&small, handles.small, cudaIpcMemLazyEnablePeerAccess));
    SHOW(cudaIpcOpenMemHandle((void **)&large, handles.large, cudaIpcMemLazyEnablePeerAccess));
    SHOW(cudaIpcOpenMemHandle((void **)&again, handles.small, cudaIpcMemLazyEnablePeerAccess));
    SHOW(again == small);
    SHOW(cudaIpcCloseMemHandle(again));
    SHOW((cudaPointerGetAttributes(&attributes, small), attributes.type));
    SHOW(value_of(small));
    SHOW(cudaIpcOpenEventHandle(&event, handles.event));
    SHOW(cudaEventQuery(event));
    SHOW(cudaStreamWaitEvent(0, event));
    SHOW(cudaStreamQuery(0));
    tell(0);
    append<<<1, 1>>>(small, 3);
    cudaMemcpyAsync(large + LARGE - 1, small, sizeof *small, cudaMemcpyDeviceToDevice);
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaIpcCloseMemHandle(small));
    SHOW(cudaIpcCloseMemHandle(small));
    SHOW(cudaIpcCloseMemHandle(large));
    SHOW(cudaEventDestroy(event));
}

static void owner() {
    Handles handles;
    int *neighbour, *small, *large, *flag, *managed, one = 1;
    cudaEvent_t event, plain;
    cudaMalloc(&neighbour, 4), cudaMalloc(&small, 4), cudaMalloc(&large, LARGE * sizeof *large);
    cudaMallocHost(&flag, 4), cudaMallocManaged(&managed, 4);
    cudaMemcpy(small, &one, 4, cudaMemcpyHostToDevice), cudaMemcpy(neighbour, &one, 4, cudaMemcpyHostToDevice);
    append<<<1, 1>>>(neighbour, 5);
    cudaEventCreate(&plain), cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming);
    SHOW(cudaIpcGetMemHandle(&handles.small, &one));
    SHOW(cudaIpcGetMemHandle(&handles.small, flag));
    SHOW(cudaIpcGetMemHandle(&handles.small, managed));
    SHOW(cudaIpcGetMemHandle(&handles.small, small));
    SHOW(cudaIpcGetMemHandle(&handles.large, large));
    SHOW(cudaIpcOpenMemHandle((void **)&managed, handles.small, cudaIpcMemLazyEnablePeerAccess));
    SHOW(cudaIpcCloseMemHandle(small));
    SHOW(cudaIpcGetEventHandle(&handles.event, plain));
    SHOW(cudaIpcGetEventHandle(&handles.event, event));
    *flag = 0;
    await<<<1, 1>>>(flag), append<<<1, 1>>>(small, 2), cudaEventRecord(event);
    tell(1, &handles, sizeof handles);
    hear(0);
    *flag = 1;
    int status;
    if (wait(&status) < 0 || status) puts("the guest failed");
    SHOW(cudaEventSynchronize(event));
    SHOW(value_of(neighbour));
    SHOW(value_of(small));
    SHOW(value_of(large + LARGE - 1));
    SHOW(cudaFree(small));
    SHOW(cudaFree(large));
}

int main() {
    if (pipe(pipes[0]) || pipe(pipes[1])) return 1;
    bool is_owner = fork();
    close(pipes[!is_owner][1]), close(pipes[is_owner][0]);
    is_owner ? owner() : guest();
}
