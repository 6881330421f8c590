// Ways for a kernel or a process to end badly, chosen by the first argument. See test_engine.py.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <xmmintrin.h>

__global__ void store(int *to, int value) { *to = value; }

__device__ __noinline__ int descend(volatile int *above, int depth) {
    volatile int here[8] = {depth};
    return depth ? descend(here, depth - 1) + *above : 0;
}

__global__ void recurse(int *out, int depth) { *out = descend(out, depth); }

__global__ void wait_for_missing_lanes(int *out) {
    if (threadIdx.x < 16) *out = __shfl_sync(0xffffffff, threadIdx.x, 3);
    __syncthreads();
}

__global__ void spin_unless_last(volatile int *flag, int *bad) {
    if (blockIdx.x == 3) *bad = 1;
    while (!*flag) continue;
}

// The fault comes only once the other block is in a loop that looks like work.
__global__ void fault_beside_endless(volatile int *started, int *bad, unsigned odd) {
    if (blockIdx.x == 0) {
        *started = 1;
        while (odd) asm volatile("mul.lo.u32 %0, %0, 3;" : "+r"(odd));
    }
    while (!*started) continue;
    *bad = 1;
}

__global__ void wild_shared(int *out, int index) {
    __shared__ volatile int slots[32];
    *out = slots[index];
}

__global__ void free_twice() {
    void *volatile block = malloc(16);
    free(block);
    free(block);
}

__global__ void print(const char *text, float tiny) {
    printf("[%*d] [%.2s] %g\n", -4, 7, text ? text : "abc", tiny / 3);
}

__global__ void chatter(volatile int *flag) {
    while (!*flag) printf(".");
}

static sigjmp_buf recovery;

static void recover(int) { siglongjmp(recovery, 1); }

static void fault_on_host() {
    if (!sigsetjmp(recovery, 1)) *(volatile int *)8 = 0;
    puts("the program's handler ran");
}

static void finish() {
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    fflush(stdout);
}

static void store_and_finish() {
    int *word;
    cudaMalloc(&word, sizeof *word);
    store<<<1, 1>>>(word, 1);
    finish();
}

// It is made before the program's kernels are registered, and so goes after they are withdrawn.
static struct Farewell {
    bool is_wanted;
    ~Farewell() {
        if (is_wanted) store_and_finish();
    }
} farewell;

static void be_interrupted_often() {
    struct sigaction action = {};
    action.sa_handler = [](int) {};
    sigaction(SIGALRM, &action, nullptr);
    signal(SIGCHLD, SIG_IGN);
    itimerval often = {{0, 200}, {0, 200}};
    setitimer(ITIMER_REAL, &often, nullptr);
}

static volatile sig_atomic_t children_ended;

// Any child would be the compiler.
static void look_for_children(int *word) {
    signal(SIGCHLD, [](int) { children_ended = 1; });
    store<<<1, 1>>>(word, 1);
    while (cudaStreamQuery(0) == cudaErrorNotReady)
        if (waitpid(-1, nullptr, WNOHANG) != -1) children_ended = 1;
    if (children_ended) puts("there was a child");
}

int main(int, char **words) {
    auto is = [&](const char *name) { return !strcmp(words[1], name); };
    if (is("interrupted")) be_interrupted_often();
    if (is("main-thread-ends")) {
        std::thread([main = pthread_self()] { pthread_join(main, nullptr), store_and_finish(), usleep(100000), finish(); }).detach();
        pthread_exit(nullptr);
    }
    if (is("fork-first") && fork()) wait(nullptr);
    if (is("exit-handler")) atexit(store_and_finish);
    if (is("tidy-ctrl-c")) signal(SIGINT, [](int) { exit(3); });
    farewell.is_wanted = is("destructor");
    if (is("handler-before")) signal(SIGSEGV, recover);
    // Flush to zero and round upwards. The workers must not inherit that.
    if (is("print")) _mm_setcsr(_MM_FLUSH_ZERO_ON | _MM_ROUND_UP | _MM_MASK_MASK);
    int *device, on_stack, *on_heap = new int;
    cudaMalloc(&device, sizeof(int));
    cudaMemset(device, 0, sizeof(int));

    if (is("fine") || is("interrupted") || is("fork-first")) store<<<1, 1>>>(device, 1);
    if (is("children")) look_for_children(device);
    if (is("null")) store<<<1, 1>>>(nullptr, 1);
    if (is("stack-pointer")) store<<<1, 1>>>(&on_stack, 1);
    if (is("heap-pointer")) store<<<1, 1>>>(on_heap, 1);
    if (is("wild-shared")) wild_shared<<<1, 1>>>(device, 1 << 20);
    if (is("overflow")) recurse<<<1, 1>>>(device, 1000);
    if (is("deep"))
        cudaDeviceSetLimit(cudaLimitStackSize, 128 << 10), recurse<<<1, 1>>>(device, 1000);
    if (is("deadlock")) wait_for_missing_lanes<<<1, 32>>>(device);
    if (is("spinners")) spin_unless_last<<<4, 32>>>(device, nullptr);
    if (is("beside-endless")) fault_beside_endless<<<2, 1>>>(device, nullptr, 1);
    if (is("free-twice")) free_twice<<<1, 1>>>();
    if (is("print")) print<<<1, 1>>>(nullptr, 1e-40f);
    if (is("bad-string")) print<<<1, 1>>>((const char *)on_heap, 0);
    if (is("exit-while-compiling")) return store<<<1, 1>>>(device, 1), 0;
    if (is("exit-while-printing")) {
        dup2(fileno(tmpfile()), STDOUT_FILENO);
        chatter<<<4, 32>>>(device);
        while (lseek(STDOUT_FILENO, 0, SEEK_CUR) == 0) cudaStreamQuery(0);
        return 0;
    }
    if (is("exit-in-host-function")) cudaLaunchHostFunc(0, [](void *) { exit(4); }, nullptr);
    if (is("endless") || is("tidy-ctrl-c")) {
        spin_unless_last<<<2, 32>>>(device, nullptr);
        store<<<1, 1, 0, cudaStreamPerThread>>>(device, 0);
        puts("launched");
        fflush(stdout);
    }
    if (is("handler-before") || is("handler-after")) {
        store<<<1, 1>>>(device, 1);
        finish();
        if (is("handler-after")) signal(SIGSEGV, recover);
        store<<<1, 1>>>(device, 2);
        finish();
        fault_on_host();
        store<<<1, 1>>>(nullptr, 3);
    }
    if (is("device-pointer")) *(volatile int *)device = 1;
    finish();
    delete on_heap;
}
