/* A sort must not gather skewed or equal keys on one rank. On the CPU a process's resident memory
 * includes its device's, so the growth of its peak is all that a call holds. */
#include <cuda_runtime_api.h>
#include <heddle/patterns_mpi.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHARE = 1 << 21, MOST_SHARES = 6 };

typedef enum { KEYS_RANDOM, KEYS_SKEWED, KEYS_EQUAL, KEY_KINDS } KeyKind;

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "%s\n", what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static double peak_bytes(void) {
    char line[256];
    long kilobytes = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", strlen("VmHWM:")))
            kilobytes = strtol(strchr(line, ':') + 1, NULL, 10);
    if (status) fclose(status);
    require(kilobytes > 0, "the peak of memory cannot be read");
    return (double)kilobytes * 1024;
}

static uint32_t key_for(KeyKind kind, uint32_t index) {
    uint32_t mixed = index * 2654435761U;
    return kind == KEYS_RANDOM || (kind == KEYS_SKEWED && index % 16 == 0) ? mixed : 7;
}

static void sort(uint32_t *keys, size_t count, HdDistribution distribution) {
    HdSort job = {.type = HD_U32, .keys_out = keys, .keys = keys, .count = count};
    require(hd_mpi_sort(&job, distribution, MPI_COMM_WORLD, NULL) == HD_OK, hd_mpi_last_error());
}

int main(int count, char **words) {
    MPI_Init(&count, &words);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* Large blocks go back to the system when they are freed. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    uint32_t *keys;
    require(cudaMallocHost((void **)&keys, SHARE * sizeof *keys) == cudaSuccess, "no memory");
    memset(keys, 0, SHARE * sizeof *keys);
    cudaMemset(keys, 0, SHARE * sizeof *keys);
    sort(keys, SHARE / 64, HD_BLOCK);

    double before = peak_bytes();
    for (HdDistribution distribution = HD_BLOCK; distribution <= HD_CYCLIC; distribution++) {
        for (KeyKind kind = 0; kind < KEY_KINDS; kind++) {
            for (uint32_t i = 0; i < SHARE; i++) keys[i] = key_for(kind, rank * SHARE + i);
            sort(keys, SHARE, distribution);
        }
        double shares = (peak_bytes() - before) / (SHARE * sizeof *keys);
        printf("rank %d, distribution %d: %.1f shares\n", rank, distribution, shares);
        require(shares <= MOST_SHARES, "a rank held too much");
    }
    MPI_Finalize();
}
