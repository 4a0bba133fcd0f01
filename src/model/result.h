// What a command gives: the record that --json prints and that the reports read.
#pragma once

#include "model/comparison.h"
#include "model/platform.h"
#include "model/readings.h"

// The latest rates of `peak` on a device; NaN where there is none.
struct measured_rates {
    double fp32_gflops, fp64_gflops, fp16_gflops, tensor_gflops, read_gbps, copy_gbps;
};

struct listed_device {
    struct device device;

    bool has_history; // in `devices`
    struct measured_rates measured;
    char last_status[16];     // the name of its latest run's status, or ""
    bool last_ran_users_code; // so a failure need not be the device's

    bool has_properties;        // in `info`
    struct settings properties; // the values, which `rows` then lack
    struct property_rows rows;
};

struct listed_devices {
    struct listed_device *items;
    size_t count;
};

// Each command fills some of the members, and sets the flags of those that it gives.
struct result {
    int64_t schema;
    bool has_platforms, has_devices, has_checks, has_runs, has_total, has_trends, has_pairs;
    bool has_already_stored, has_forgotten, has_readings;

    struct platforms platforms;
    struct listed_devices devices;
    struct text default_reason;
    struct checks checks;
    struct runs runs;
    uint64_t total;
    struct trends trends;
    struct pairs pairs;
    struct space_size size; // of `tune --count`
    uint64_t already_stored;
    struct integers forgotten;
    struct text file;     // that `init` wrote
    struct value problem; // its content
    struct application application;
    struct readings readings; // the latest round of `monitor`
};

extern const struct record_type LISTED_DEVICE_TYPE, RESULT_TYPE;

void result_init(struct result *result); // empty, and of this release's schema
void result_release(struct result *result);
