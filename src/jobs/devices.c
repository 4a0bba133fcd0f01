// `devices`: the listing, with what the database remembers of each device.
#include "jobs/common.h"
#include "jobs/listing.h"
#include "jobs/rates.h"

static void add_measured_rate(struct measured_rates *measured, const struct peak *peak) {
    const char *figure = settings_text(&peak->problem, "figure");
    if (text_equal(figure, "fp32"))
        measured->fp32_gflops = peak->rates.gflops;
    else if (text_equal(figure, "fp64"))
        measured->fp64_gflops = peak->rates.gflops;
    else if (text_equal(figure, "fp16"))
        measured->fp16_gflops = peak->rates.gflops;
    else if (text_equal(figure, "tensor"))
        measured->tensor_gflops = peak->rates.gflops;
    else if (text_equal(figure, "read"))
        measured->read_gbps = peak->rates.gbps;
    else if (text_equal(figure, "copy"))
        measured->copy_gbps = peak->rates.gbps;
}

static void add_last_status(struct store *store, struct listed_device *listed) {
    const struct label host = run_host_name();
    const struct run_filter filter = {
        .host = host.text, .device_id = listed->device.id, .limit = 1};
    struct runs latest = {0};
    struct error ignored = {0}; // the history is an extra; whoever writes reports a bad database
    store_list(store, &filter, &latest, &ignored);
    FOR_EACH (run, latest) {
        TEXT_COPY(listed->last_status, status_name(run->status));
        listed->last_ran_users_code =
            run->kind == RUN_KIND_TRACE || text_equal(run->workload, WORKLOAD_CUSTOM.name);
    }
    runs_release(&latest);
}

static void add_history(struct job *job, struct listed_device *listed) {
    listed->has_history = true;
    if (!job_try_store(job, false))
        return;
    struct peaks peaks = peaks_find(job, &listed->device);
    FOR_EACH (peak, peaks)
        add_measured_rate(&listed->measured, peak);
    peaks_release(&peaks);
    add_last_status(job->store, listed);
}

static bool step(struct job *job) {
    struct result *result = &job->result;
    result->has_platforms = true;
    result->has_devices = true;
    FOR_EACH (platform, job->listing.platforms) {
        record_copy(&PLATFORM_TYPE, LIST_PUSH(&result->platforms), platform);
        job->found_failure |= platform->status != STATUS_OK;
    }
    struct chosen_devices chosen = listing_choose(job, ALL_DEVICES);
    for (size_t i = 0; i < chosen.count; i++) {
        const struct device *device = chosen.items[i];
        add_history(job, listing_add_to_result(job, device));
        if (device->is_default)
            text_set(&result->default_reason,
                     device_default_reason(device, job->listing.devices.count).text);
    }
    chosen_devices_release(&chosen);
    return true;
}

const struct job_kind JOB_DEVICES = {.step = step};
