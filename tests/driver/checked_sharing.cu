// Memory that is shared while a kernel writes it, and then freed, is neither a race nor a leak.
__global__ void add_one(int *number) { ++*number; }

int main() {
    int *number, result = 0;
    cudaIpcMemHandle_t handle;
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&number, sizeof *number);
    cudaMemsetAsync(number, 0, sizeof *number, stream);
    add_one<<<1, 1, 0, stream>>>(number);
    if (cudaIpcGetMemHandle(&handle, number)) return 1;
    add_one<<<1, 1, 0, stream>>>(number);
    cudaMemcpyAsync(&result, number, sizeof result, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return cudaFree(number) || result != 2;
}
