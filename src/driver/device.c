#include "driver/device.h"

#include "base/resources.h"
#include "base/settings.h"
#include "engine/engine.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static Device devices[SETTINGS_MAX_DEVICES];
static int count;
static Heap host_heap;
static CUresult open_status;

Device *device_at(int ordinal) {
    return ordinal >= 0 && ordinal < count ? &devices[ordinal] : NULL;
}

int device_count(void) { return count; }

CUresult device_of_location(CUmemLocation location, Device **device) {
    *device = device_at(location.id);
    if (location.type > CU_MEM_LOCATION_TYPE_DEVICE)
        return call_refuse("pools and mappings of host memory");
    REQUIRE(location.type == CU_MEM_LOCATION_TYPE_DEVICE && *device);
    return CUDA_SUCCESS;
}

CUresult device_grant(const Device *owner, const CUmemAccessDesc *access, size_t entries,
                      DeviceSet *open_to) {
    REQUIRE(access);
    for (size_t i = 0; i < entries; i++) {
        Device *device;
        TRY(device_of_location(access[i].location, &device));
        int change = (access[i].flags != CU_MEM_ACCESS_FLAGS_PROT_NONE) -
                     (int)(*open_to >> device->ordinal & 1);
        if (change) *open_to ^= 1u << device->ordinal;
        device->open_pools[owner->ordinal] += change;
    }
    return CUDA_SUCCESS;
}

DeviceSet device_pool_peers(const Device *device) {
    DeviceSet peers = 0;
    for (int i = 0; i < count; i++) peers |= (DeviceSet)(device->open_pools[i] != 0) << i;
    return peers;
}

Heap *device_host_heap(void) { return &host_heap; }

/* As in CUDA, the list ends at its first entry that names no device, and a repeat spoils it. */
static CUresult choose_visible(const char *list, unsigned present) {
    if (!list) {
        for (; count < (int)present; count++) devices[count].number = count;
        return CUDA_SUCCESS;
    }
    for (unsigned seen = 0;;) {
        char *end;
        unsigned long number = strtoul(list, &end, 10);
        if (end == list || number >= present) break;
        if (seen & 1u << number) return CUDA_ERROR_INVALID_DEVICE;
        seen |= 1u << number;
        devices[count++].number = number;
        list = end + strspn(end, " ");
        if (*list++ != ',') break;
    }
    return count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

static void open_devices(void) {
    unsigned present = settings()->devices;
    open_status = choose_visible(getenv("CUDA_VISIBLE_DEVICES"), present);
    if (open_status == CUDA_SUCCESS && !engine_open()) open_status = CUDA_ERROR_OUT_OF_MEMORY;
    if (open_status != CUDA_SUCCESS) return;
    call_open();
    window_divide(count);

    /* Refusing an allocation is kinder than letting the system kill the process for it. */
    size_t total = resources_memory(), usable = resources_available_memory() / 8 * 7;
    /* Under `ulimit -v` the window is small, and guards and gaps take some of it. */
    if (usable > window_size() / 2) usable = window_size() / 2;
    host_heap = (Heap){.kind = WINDOW_MIRRORED, .capacity = usable};
    size_t share = usable / present, territory = (size_t)1 << window_territories.bits;
    if (count > 1 && share > territory / 8 * 7) share = territory / 8 * 7;
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    for (int i = 0; i < count; i++) {
        devices[i].ordinal = i;
        devices[i].launches_block = blocking && strtol(blocking, NULL, 10) == 1;
        devices[i].total_bytes = total / present;
        devices[i].heap =
            (Heap){.kind = WINDOW_DEVICE, .device = i, .capacity = share & -HEAP_PAGE};
    }
}

CUresult cpu_cuInit(unsigned flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    REQUIRE(flags == 0);
    if (call_in_forked_child()) return call_permitted();
    pthread_once(&once, open_devices);
    return open_status;
}

CUresult cpu_cuDeviceGetCount(int *result) {
    REQUIRE(result);
    *result = count;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceGet(CUdevice *result, int ordinal) {
    REQUIRE(result);
    FIND_DEVICE(device, ordinal);
    *result = device->ordinal;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceGetName(char *name, int capacity, CUdevice ordinal) {
    REQUIRE(name && capacity > 0);
    FIND_DEVICE(device, ordinal);
    SystemFact model = resources_processor_name();
    snprintf(name, capacity, *model.text ? "Heddle CPU (%s)" : "Heddle CPU%s", model.text);
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceGetUuid(CUuuid *uuid, CUdevice ordinal) {
    REQUIRE(uuid);
    FIND_DEVICE(device, ordinal);
    *uuid = (CUuuid){"Heddle CPU"};
    uuid->bytes[sizeof uuid->bytes - 1] = (char)device->number;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceTotalMem(size_t *bytes, CUdevice ordinal) {
    REQUIRE(bytes);
    FIND_DEVICE(device, ordinal);
    *bytes = device->total_bytes;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceComputeCapability(int *major, int *minor, CUdevice ordinal) {
    TRY(cpu_cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, ordinal));
    return cpu_cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, ordinal);
}

CUresult cpu_cuDeviceGetProperties(CUdevprop *properties, CUdevice ordinal) {
    REQUIRE(properties);
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } fields[] = {
        {&properties->maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&properties->maxThreadsDim[0], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
        {&properties->maxThreadsDim[1], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
        {&properties->maxThreadsDim[2], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
        {&properties->maxGridSize[0], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
        {&properties->maxGridSize[1], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
        {&properties->maxGridSize[2], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
        {&properties->sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
        {&properties->totalConstantMemory, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY},
        {&properties->SIMDWidth, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
        {&properties->memPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH},
        {&properties->regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
        {&properties->clockRate, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {&properties->textureAlign, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        TRY(cpu_cuDeviceGetAttribute(fields[i].value, fields[i].attribute, ordinal));
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceGetPCIBusId(char *id, int capacity, CUdevice ordinal) {
    int bus;
    REQUIRE(id && capacity > 0);
    TRY(cpu_cuDeviceGetAttribute(&bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, ordinal));
    REQUIRE(snprintf(id, capacity, "0000:%02X:00.0", bus) < capacity);
    return CUDA_SUCCESS;
}

/* id = [domain ":"] bus ":" device ["." function] */
CUresult cpu_cuDeviceGetByPCIBusId(CUdevice *result, const char *id) {
    REQUIRE(result && id && strchr(id, ':'));
    if (strchr(id, ':') != strrchr(id, ':')) id = strchr(id, ':') + 1;
    for (int i = 0, bus; i < count; i++) {
        TRY(cpu_cuDeviceGetAttribute(&bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, i));
        if (bus == strtol(id, NULL, 16)) return cpu_cuDeviceGet(result, i);
    }
    return CUDA_ERROR_INVALID_DEVICE;
}

CUresult cpu_cuDeviceCanAccessPeer(int *can, CUdevice ordinal, CUdevice peer_ordinal) {
    REQUIRE(can);
    FIND_DEVICE(device, ordinal);
    FIND_DEVICE(peer, peer_ordinal);
    *can = device != peer;
    return CUDA_SUCCESS;
}

CUresult cpu_cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice from,
                                     CUdevice to) {
    TRY(cpu_cuDeviceCanAccessPeer(value, from, to));
    if (!*value) return CUDA_ERROR_INVALID_DEVICE;
    REQUIRE(attribute >= CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
            attribute <= CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED);
    *value = attribute != CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
             attribute != CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED;
    return CUDA_SUCCESS;
}
