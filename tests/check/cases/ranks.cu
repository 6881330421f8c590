// MPI's buffers. The ranks form a ring, which may be of one.
#include "cases.h"

#include <mpi.h>

__global__ void write_all(int *data) {
    data[threadIdx.x] = 1; // sent, gathered, summed, summed_in_shares, put, started_again, written_while_sending: host-race
}

__global__ void read_all(const int *data, int *out) {
    out[threadIdx.x] = data[threadIdx.x] + 1; // read_while_receiving, scattered: host-race
}

static const MPI_Comm world = MPI_COMM_WORLD;

struct Ranks {
    int rank, count, next, previous;

    Ranks() {
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(world, &rank);
        MPI_Comm_size(world, &count);
        next = (rank + 1) % count, previous = (rank + count - 1) % count;
    }
    ~Ranks() { MPI_Finalize(); }
};

static void write_ones() {
    write_all<<<1, 32>>>(pinned);
    if (fixed) cudaDeviceSynchronize();
}

CASE(sent) {
    Ranks ranks;
    MPI_Request request;
    MPI_Irecv(managed, 32, MPI_INT, ranks.previous, 0, world, &request);
    write_ones();
    MPI_Send(pinned, 32, MPI_INT, ranks.next, 0, world); // sent: host-race
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE(summed) {
    Ranks ranks;
    write_ones();
    MPI_Allreduce(MPI_IN_PLACE, pinned, 32, MPI_INT, MPI_SUM, world); // summed: host-race
}

CASE(summed_in_shares) {
    Ranks ranks;
    int counts[32] = {32};
    write_ones();
    MPI_Reduce_scatter(pinned, managed, counts, MPI_INT, MPI_SUM, world); // summed_in_shares: host-race
}

CASE(put) {
    Ranks ranks;
    MPI_Win window;
    int *target;
    MPI_Win_allocate(128, 4, MPI_INFO_NULL, world, &target, &window), MPI_Win_fence(0, window);
    write_ones();
    MPI_Put(pinned, 32, MPI_INT, ranks.next, 0, 32, MPI_INT, window); // put: host-race
    MPI_Win_fence(0, window), MPI_Win_free(&window);
}

CASE(started_again) {
    Ranks ranks;
    MPI_Request requests[2];
    MPI_Recv_init(managed, 32, MPI_INT, ranks.previous, 0, world, &requests[0]);
    MPI_Send_init(pinned, 32, MPI_INT, ranks.next, 0, world, &requests[1]);
    MPI_Startall(2, requests), MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    write_ones();
    MPI_Startall(2, requests); // started_again: host-race
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]), MPI_Request_free(&requests[1]);
}

CASE(gathered) {
    Ranks ranks;
    write_ones();
    MPI_Gather(pinned, 32, MPI_INT, managed, 32, MPI_INT, 0, world); // gathered: host-race
}

CASE(scattered) {
    Ranks ranks;
    read_all<<<1, 32>>>(pinned, device);
    if (fixed) cudaDeviceSynchronize();
    MPI_Scatter(managed, 32, MPI_INT, pinned, 32, MPI_INT, 0, world); // scattered: host-race
}

CASE(written_while_sending) {
    Ranks ranks;
    MPI_Request requests[2];
    MPI_Irecv(managed, 32, MPI_INT, ranks.previous, 0, world, &requests[0]);
    MPI_Isend(pinned, 32, MPI_INT, ranks.next, 0, world, &requests[1]); // written_while_sending: host-race
    if (fixed) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    write_all<<<1, 32>>>(pinned);
    cudaDeviceSynchronize();
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

CASE(read_while_receiving) {
    Ranks ranks;
    MPI_Request request;
    MPI_Irecv(managed, 32, MPI_INT, ranks.previous, 0, world, &request); // read_while_receiving: host-race
    MPI_Send(pinned, 32, MPI_INT, ranks.next, 0, world);
    for (int done = !fixed; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    read_all<<<1, 32>>>(managed, device);
    cudaDeviceSynchronize();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

CASE(device_buffer) {
    Ranks ranks;
    MPI_Bcast(fixed ? pinned : device, 32, MPI_INT, 0, world); // device_buffer: device-pointer
}

// What arrives is initialised, though it is all zeros.
CASE(zeros_received) {
    Ranks ranks;
    int *fresh;
    cudaMallocManaged(&fresh, 32 * sizeof(int));
    if (ranks.rank == 0) memset(fresh, 0, 32 * sizeof(int));
    MPI_Bcast(fresh, 32, MPI_INT, 0, world);
    read_all<<<1, 32>>>(fresh, device);
}

// A column's gaps are not sent.
CASE(column) {
    Ranks ranks;
    MPI_Datatype column;
    MPI_Type_vector(8, 1, 64, MPI_INT, &column);
    MPI_Type_commit(&column);
    write_all<<<1, 32>>>(pinned + 1);
    MPI_Sendrecv(pinned, 1, column, ranks.next, 0, managed, 1, column, ranks.previous, 0, world,
                 MPI_STATUS_IGNORE);
}

CASE(no_neighbour) {
    Ranks ranks;
    write_all<<<1, 32>>>(pinned);
    MPI_Sendrecv(pinned, 32, MPI_INT, MPI_PROC_NULL, 0, pinned + WORDS, 32, MPI_INT, MPI_PROC_NULL,
                 0, world, MPI_STATUS_IGNORE);
}
