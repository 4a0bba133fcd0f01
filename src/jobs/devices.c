// `devices` and `info`.
#include "base/mem.h"
#include "jobs/common.h"
#include "jobs/rates.h"

static void add_last_status(struct job *job, json_t *object, const struct device *device) {
    const struct label host = run_host_name();
    const struct run_filter filter = {.host = host.text, .device_id = device->id, .limit = 1};
    struct error ignored = {0}; // as for the rates
    json_t *runs = job->store ? store_list(job->store, &filter, &ignored) : NULL;
    field_set_text(object, "last_status", field_text(json_array_get(runs, 0), "status"));
    json_decref(runs);
}

static bool devices_step(struct job *job) {
    const struct listing *listing = &job->listing;
    json_object_set(job->result, "platforms", listing->platforms);
    json_t *devices = job_array(job, "devices");
    size_t count;
    size_t *chosen = listing_select(job, true, &count);
    for (size_t i = 0; i < count; i++) {
        const struct device *device = &listing->devices[chosen[i]];
        json_t *object = device_to_json(device), *measured = json_object();
        json_t *peaks = rates_peaks(job, job_try_store(job, false), device);
        FOR_EACH_ITEM (peak, peaks) {
            const char *figure = field_text(json_object_get(peak, "problem"), "figure");
            const bool bytes = field_is(peak, "rate_unit", "B/s");
            if (text_has_word("fp32 fp64 fp16 tensor read copy", figure))
                field_set_real(measured, label_of("%s_%s", figure, bytes ? "gbps" : "gflops").text,
                               field_real(peak, bytes ? "gbps" : "gflops"));
        }
        json_decref(peaks);
        json_object_set_new(object, "measured", measured);
        add_last_status(job, object, device);
        json_array_append_new(devices, object);
        if (device->is_default)
            field_set_text(job->result, "default_reason",
                           device_default_reason(device, listing->count).text);
    }
    FOR_EACH_ITEM (platform, listing->platforms)
        job->found_failure |= status_of(platform) != STATUS_OK;
    free(chosen);
    return true;
}

const struct job_kind JOB_DEVICES = {.step = devices_step};

struct info {
    size_t *chosen, count, at;
    struct worker *worker;
    bool live; // the table has been read, and the properties that need a context are being
    json_t *device;
};

bool job_property_matches(const json_t *row, const char *pattern) {
    return !pattern || strcasestr(field_text(row, "name"), pattern) ||
           strcasestr(field_text(row, "group"), pattern) ||
           strcasestr(field_text(row, "text"), pattern);
}

static void add_rows(struct job *job, json_t *device, const json_t *rows) {
    FOR_EACH_ITEM (row, rows) {
        if (!job_property_matches(row, job_argument(job, 0)))
            continue;
        json_t *value = json_object_get(row, "value");
        json_object_set(json_object_get(device, "properties"), field_text(row, "name"),
                        value ? value : json_null());
        json_object_del(row, "value");
        json_object_set(row, "device", json_object_get(device, "index"));
        json_array_append(json_object_get(device, "rows"), row);
    }
}

static bool info_step(struct job *job) {
    struct info *info = job->state;
    if (!info->chosen) {
        job_array(job, "devices");
        listing_warn(job);
        info->chosen = listing_select(job, true, &info->count);
    }
    if (info->at == info->count || job->cancelled)
        return true;
    const struct device *device = &job->listing.devices[info->chosen[info->at]];
    if (!info->worker) {
        job->progress.title = label_of("Reading %s", device->name);
        info->device = device_to_json(device);
        json_object_update_new(info->device, json_pack("{s{}s[]}", "properties", "rows"));
        json_array_append_new(job_array(job, "devices"), info->device);
        info->worker = worker_create(job->crew, device->icd);
        worker_ask(info->worker, job_request(job, "properties", device, NULL));
    }
    json_t *reply = worker_poll(info->worker);
    if (!reply)
        return false;
    add_rows(job, info->device, json_object_get(reply, "rows"));
    if (status_of(reply) != STATUS_OK) {
        job_note(job, "%s properties of %s are missing: %s", info->live ? "some" : "the",
                 device->name, field_text(reply, "message"));
        job->found_failure = true;
    }
    info->live = !info->live && status_of(reply) == STATUS_OK;
    if (info->live) {
        worker_ask(info->worker, job_request(job, "live_properties", device, NULL));
    } else {
        worker_free(info->worker);
        info->worker = NULL;
        info->at++;
    }
    json_decref(reply);
    return false;
}

static void info_release(struct job *job) {
    free(((struct info *)job->state)->chosen);
}

const struct job_kind JOB_INFO = {
    .state_bytes = sizeof(struct info), .step = info_step, .release = info_release};
