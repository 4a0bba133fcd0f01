// A device as the parent knows it: who it is, where a worker finds it, and its limits.
#pragma once

#include "model/record.h"

struct device_score {
    int64_t vendor, gpu, version, total;
};

// It owns no memory, so it is copied by assignment.
struct device {
    int64_t index;
    char id[16];
    char name[160], vendor[96], type[48], platform[96], platform_version[160];
    char driver[96], version[128];
    char model[160];                     // the name without the parts that change with the driver
    char icd[512];                       // the driver's library
    char uuid[40], pci[24];              // "" where the driver does not tell
    uint64_t platform_slot, device_slot; // places in that driver's own lists
    uint64_t compute_units, clock_mhz, max_group, vector_floats, base_align;
    uint64_t local_bytes, global_bytes, max_alloc, cache_bytes;
    uint64_t nvidia_arch; // 90 for compute capability 9.0; 0 where inline PTX is not to be used
    // Only a failed build shows that a driver is too old for tensor maps, so this is not stored.
    bool lacks_tensor_maps;
    bool fp64, fp16, host_memory;
    uint64_t gemm_mflops, gemm_fp64_mflops; // from a calibration; 0 without one
    struct device_score score;
    bool is_default;
    int64_t duplicate_of; // the index of the same hardware under another driver, or -1
};

struct devices {
    struct device *items;
    size_t count;
};

enum device_class { DEVICE_GPU, DEVICE_CPU, DEVICE_SIMULATOR };

extern const struct record_type DEVICE_TYPE;

// Which kernel shapes and problem sizes suit it. Accelerators count as GPUs.
enum device_class device_class(const struct device *device);
bool device_is_gpu(const struct device *device); // its type is GPU and nothing else
bool device_is_pocl(const struct device *device);
bool device_is_nvidias(const struct device *device); // under NVIDIA's own driver
bool device_check_version(const struct device *device, struct error *err); // OpenCL 1.2 or later
// `what` is the subject of the error's sentence.
bool device_check_buffer(const struct device *device, const char *what, double bytes,
                         struct error *err);
struct device_score device_score(const struct device *device);

// Gives each device its index, model, id and score, and marks duplicates and the default.
void device_list_complete(struct device *devices, size_t count);
void device_set_id(struct device *device, uint64_t hash);
struct label device_default_reason(const struct device *chosen, size_t count);

// Whether `selector` (an index, an id, cpu, gpu, all or part of a name) means this device.
bool device_matches(const struct device *device, const char *selector);
// The platforms that people call by this name, though their own names lack it.
struct strings device_platforms_nicknamed(const char *nickname);
