#include "engine/faults.h"

#include "base/machine.h"
#include "base/settings.h"
#include "base/vec.h"
#include "engine/window.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 256 << 10, NULL_PAGES = 1 << 20 };
enum { WAIT_MICROSECONDS = 1000, WAITS_BEFORE_INTERRUPTING = 100 };

typedef struct {
    int number;
    struct sigaction earlier; /* from before ours, so it knows nothing of us */
    struct sigaction later;   /* installed over ours, which it may call in turn */
    atomic_bool has_later;
} Signal;

static Signal signals[] = {
    {.number = SIGSEGV}, {.number = SIGBUS}, {.number = SIGILL}, {.number = SIGFPE}};

typedef struct {
    alignas(64) pthread_t thread;
    Block *blamed;
    const EngineContext *_Atomic context; /* the blamed block's, for other workers to compare */
} Suspect;

static Suspect suspects[SETTINGS_MAX_THREADS]; /* by worker */

/* Not thread-local: in a library that was opened late, a handler's first use of that allocates, and
 * the model that does not can keep the library from opening. */
static pthread_key_t suspect_key;

static void create_key(void) { pthread_key_create(&suspect_key, NULL); }

void faults_blame(Block *block) {
    Suspect *self = pthread_getspecific(suspect_key);
    self->blamed = block;
    atomic_store_explicit(&self->context, block ? block->launch->context : NULL,
                          memory_order_release);
}

static bool is_near(const GuardedMemory *memory, uint64_t address) {
    return address - memory->reservation < memory->size + 2 * memory->guard;
}

static const char *explain(const Block *block, uint64_t address) {
    if (address + NULL_PAGES < 2 * NULL_PAGES) return "through a null pointer";
    if (is_near(&block->shared, address)) return "outside the block's shared memory";
    if (is_near(&block->local, address)) return "outside the thread's local memory";
    if (window_holds(address)) return "outside every allocation";
    return "which is not device memory; was it a host pointer?";
}

static _Noreturn void fail_block(Block *block, const siginfo_t *info, const void *context) {
    if (info->si_signo == SIGILL || info->si_signo == SIGFPE)
        block_fail(block, ENGINE_ILLEGAL_INSTRUCTION, "illegal instruction");
    /* The processor does not say which address it was when no page could have it. */
    if (info->si_code == SI_KERNEL)
        block_fail(block, ENGINE_ILLEGAL_ADDRESS, "illegal address, far from any memory");
    uint64_t address = window_address(info->si_addr);
    block_fail(block, ENGINE_ILLEGAL_ADDRESS, "illegal address: a %s at 0x%" PRIx64 ", %s",
               machine_fault_was_write(context) ? "write" : "read", address,
               explain(block, address));
}

static bool was_sent(const siginfo_t *info) { return info->si_code <= 0; }

/* A fault comes again by itself once the handler returns. */
static void hand_over(const struct sigaction *action, const siginfo_t *info) {
    sigaction(info->si_signo, action, NULL);
    if (was_sent(info)) raise(info->si_signo);
}

/* A later handler gets its place back until the next launch. Calling it from here could go round
 * for ever, since it may pass the signal back. */
static void forward(Signal *signal, siginfo_t *info, void *context) {
    if (atomic_exchange(&signal->has_later, false)) {
        hand_over(&signal->later, info);
        return;
    }
    struct sigaction earlier = signal->earlier;
    if (earlier.sa_handler == SIG_IGN && was_sent(info)) return;
    if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
        hand_over(&earlier, info);
        return;
    }
    if (earlier.sa_flags & SA_RESETHAND)
        signal->earlier = (struct sigaction){.sa_handler = SIG_DFL};
    if (!(earlier.sa_flags & SA_NODEFER)) sigaddset(&earlier.sa_mask, signal->number);
    pthread_sigmask(SIG_BLOCK, &earlier.sa_mask, NULL);
    if (earlier.sa_flags & SA_SIGINFO)
        earlier.sa_sigaction(signal->number, info, context);
    else
        earlier.sa_handler(signal->number);
}

/* Only the kernel's own code can be left: a service may hold a lock. */
static void stop_if_failed(Block *block, const void *context) {
    const LoadedCode *code = &block->code->loaded;
    uintptr_t at = machine_next_instruction(context);
    if (at >= code->start && at < code->end && engine_context_status(block->launch->context))
        block_fail(block, ENGINE_STOPPED, "stopped");
}

static void on_signal(int number, siginfo_t *info, void *context) {
    const Suspect *self = pthread_getspecific(suspect_key);
    Block *blamed = self ? self->blamed : NULL;
    if (info->si_code == SI_QUEUE && info->si_value.sival_ptr == suspects) {
        if (blamed) stop_if_failed(blamed, context);
        return;
    }
    if (blamed && !was_sent(info)) fail_block(blamed, info, context);
    if (number == SIGSEGV && !was_sent(info) && window_holds((uintptr_t)info->si_addr)) {
        static const char message[] =
            "heddle: the host used a device pointer, or pinned memory that is not there\n";
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
    }
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (signals[i].number == number) forward(&signals[i], info, context);
}

void faults_claim_signals(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_once_t key_creation = PTHREAD_ONCE_INIT;
    static bool installed;
    pthread_once(&key_creation, create_key);
    struct sigaction found;
    if (sigaction(SIGSEGV, NULL, &found) == 0 && found.sa_sigaction == on_signal) return;

    /* A kernel's fault leaves the handler by a jump, so the signal must not be blocked in it. */
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    pthread_mutex_lock(&lock);
    for (Signal *signal = signals; signal < signals + COUNT_OF(signals); signal++) {
        sigaction(signal->number, NULL, &found);
        if (found.sa_sigaction == on_signal) continue;
        *(installed ? &signal->later : &signal->earlier) = found;
        signal->has_later = installed;
        sigaction(signal->number, &ours, NULL);
    }
    installed = true;
    pthread_mutex_unlock(&lock);
}

void faults_stop_others(const EngineContext *context) {
    unsigned waits = 0;
    for (const Suspect *other = suspects; other < suspects + settings()->threads; other++) {
        while (other->context == context) {
            if (++waits > WAITS_BEFORE_INTERRUPTING) {
                faults_claim_signals();
                pthread_sigqueue(other->thread, SIGSEGV, (union sigval){.sival_ptr = suspects});
            }
            usleep(WAIT_MICROSECONDS);
        }
    }
}

void faults_adopt_thread(unsigned worker) {
    suspects[worker].thread = pthread_self();
    pthread_setspecific(suspect_key, &suspects[worker]);
    stack_t stack;
    /* A sanitizer may have given the thread one. */
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        static _Thread_local void *volatile memory; /* so that leak checkers see it held */
        memory = malloc(HANDLER_STACK_BYTES);
        if (memory) sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = HANDLER_STACK_BYTES}, NULL);
    }
    machine_reset_floats();
}
