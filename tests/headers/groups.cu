/* Cooperative groups: ranks, collectives and copies, for each kind of group. */
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#include "expect.h"

namespace cg = cooperative_groups;

template <class Group> __device__ void collectives(const Group &group) {
    int rank = group.thread_rank(), size = group.size();
    EXPECT(cg::reduce(group, rank + 1, cg::plus<int>()) == size * (size + 1) / 2);
    EXPECT(cg::reduce(group, rank * 0.5, cg::greater<double>()) == (size - 1) * 0.5);
    EXPECT(cg::reduce(group, 5 - rank, cg::less<int>()) == 6 - size);
    EXPECT(cg::inclusive_scan(group, rank) == rank * (rank + 1) / 2);
    EXPECT(cg::inclusive_scan(group, rank, [](int later, int) { return later; }) == rank);
    EXPECT(cg::exclusive_scan(group, 2) == 2 * rank);
    EXPECT(group.shfl(rank * 3, size - 1) == (size - 1) * 3);
    EXPECT(group.any(rank == size - 1));
    EXPECT(!group.all(rank > 0));
    EXPECT(cg::invoke_one_broadcast(group, [](int x) { return x + 1; }, 41) == 42);
    group.sync();
}

template <class Group> __device__ void lane_collectives(const Group &group) {
    collectives(group);
    int rank = group.thread_rank(), size = group.size();
    unsigned everyone = ~0u >> (32 - size);
    EXPECT(group.ballot(rank % 2 == 0) == (0x55555555 & everyone));
    EXPECT(group.match_any(rank / 2) == (3u << (rank & ~1) & everyone));
    float3 above = group.shfl_down(make_float3(rank, 1, -rank), 1);
    EXPECT(rank + 1 == size || (above.x == rank + 1 && above.z == -above.x));
    int below = group.shfl_up(rank, 2);
    EXPECT(rank < 2 || below == rank - 2);
}

__device__ int sum_of_ranks(cg::thread_group group, int *workspace) {
    int rank = group.thread_rank(), total = 0;
    workspace[rank] = rank;
    group.sync();
    for (int i = 0; i < group.size(); i++) total += workspace[i];
    cg::sync(group);
    return total;
}

__global__ void tiles() {
    __shared__ int workspace[256];
    __shared__ cg::block_tile_memory<256> scratch;
    cg::thread_block block = cg::this_thread_block(scratch);
    int rank = block.thread_rank();
    EXPECT(block.size() == 256 && rank == (threadIdx.z * 4 + threadIdx.y) * 16 + threadIdx.x);
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    auto four = cg::tiled_partition<4>(warp);
    EXPECT(warp.meta_group_rank() == rank / 32 && warp.meta_group_size() == 8);
    EXPECT(four.meta_group_rank() == rank % 32 / 4 && four.meta_group_size() == 8);
    lane_collectives(warp);
    lane_collectives(four);
    auto alone = cg::this_thread();
    EXPECT(alone.size() == 1 && alone.meta_group_rank() == 0 && alone.meta_group_size() == 1);

    EXPECT(sum_of_ranks(block, workspace) == 255 * 128);
    EXPECT(sum_of_ranks(four, workspace + rank / 4 * 4) == 6);
    block.sync();
    EXPECT(sum_of_ranks(cg::tiled_partition(block, 16), workspace + rank / 16 * 16) == 120);

    auto wide = cg::tiled_partition<128>(block);
    collectives(wide);
    auto pair = cg::tiled_partition<64>(wide);
    EXPECT(pair.meta_group_rank() == rank / 64 % 2 && pair.thread_rank() == rank % 64);
    collectives(pair);
}

__global__ void partitions() {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int lane = warp.thread_rank();
    cg::coalesced_group third = cg::labeled_partition(warp, lane % 3);
    EXPECT(third.size() == (lane % 3 == 2 ? 10 : 11) && third.thread_rank() == lane / 3);
    lane_collectives(third);
    cg::coalesced_group quad = cg::tiled_partition(third, 4);
    EXPECT(quad.thread_rank() == lane / 3 % 4 && quad.meta_group_rank() == lane / 12);
    cg::coalesced_group side = cg::binary_partition(warp, lane > 20);
    EXPECT(side.size() == (lane > 20 ? 11 : 21));
    lane_collectives(side);
    EXPECT(cg::labeled_partition(warp, lane < 5).meta_group_rank() == (lane < 5));
    if (lane % 5 == 1) lane_collectives(cg::coalesced_threads());
}

__global__ void copies(const int *source) {
    __shared__ __align__(16) int tile[256];
    auto block = cg::this_thread_block();
    int rank = block.thread_rank();
    cg::memcpy_async(block, tile, source, 128 * sizeof(int));
    cg::memcpy_async(block, tile + 128, 127, source + 1, 200);
    cg::memcpy_async(block, (char *)(tile + 255), (const char *)(source + 7), 3);
    cg::wait(block);
    EXPECT(tile[rank] == rank && tile[128 + rank] == rank + 1 && *(char *)(tile + 255) == 7);
    block.sync();

    __pipeline_memcpy_async(tile + 4 * rank, source + 8, 16, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    EXPECT(tile[4 * rank + 2] == 10 && tile[4 * rank + 3] == 0);
}

__global__ void whole_grid(int *ring) {
    cg::grid_group grid = cg::this_grid();
    int rank = grid.thread_rank(), size = grid.size(), value = rank;
    EXPECT(grid.is_valid() && size == 6 * 40 && grid.block_rank() == rank / 40);
    for (int round = 0; round < 3; round++) {
        ring[rank] = value;
        grid.sync();
        value = ring[(rank + 50) % size];
        cg::sync(grid);
    }
    EXPECT(value == (rank + 150) % size);
}

__global__ void plain_grid() { EXPECT(!cg::this_grid().is_valid()); }

int main() {
    int *numbers = managed<int>(256), *ring = managed<int>(240);
    for (int i = 0; i < 256; i++) numbers[i] = i;
    tiles<<<2, dim3(16, 4, 4)>>>();
    partitions<<<1, 64>>>();
    copies<<<1, 64>>>(numbers);
    // First, since after a cooperative launch a GPU would still have its workspace.
    plain_grid<<<1, 1>>>();
    void *arguments[] = {&ring};
    EXPECT(!cudaLaunchCooperativeKernel((void *)whole_grid, dim3(3, 2), 40, arguments));
    return verdict();
}
