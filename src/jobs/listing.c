// Asks every driver for its devices, each in a worker of its own and all at once.
#include "base/mem.h"
#include "jobs/common.h"
#include "worker/drivers.h"

const char NO_DEVICE_ADVICE[] =
    "Install your GPU's OpenCL driver (Debian, Ubuntu: nvidia-opencl-icd, intel-opencl-icd or "
    "mesa-opencl-icd), or pocl-opencl-icd to use the CPU";

static void start(struct job *job) {
    struct listing *listing = &job->listing;
    listing->drivers = drivers_list(job->request->icds);
    listing->workers = mem_alloc(json_array_size(listing->drivers), sizeof(struct worker *));
    job->progress = (struct progress){.title = label_of("Looking for devices"), .phase = "probe"};
    FOR_EACH_ITEM (driver, listing->drivers) {
        if (!*field_text(driver, "icd"))
            field_set_text(driver, "status", "failed");
        FOR_EACH_ITEM (platform, job->request->bad_platforms)
            if (field_is(platform, "icd", field_text(driver, "icd")) &&
                status_of(platform) != STATUS_OK && !*field_text(platform, "name")) {
                field_set_text(driver, "status", field_text(platform, "status"));
                field_set_text(driver, "message", field_text(platform, "message"));
            }
        if (json_object_get(driver, "status"))
            continue;
        json_t *request = job_request(job, "list", NULL, NULL);
        field_set_text(request, "library", field_text(driver, "icd"));
        listing->workers[driver_at] = worker_create(job->crew, field_text(driver, "icd"));
        worker_ask(listing->workers[driver_at], request);
    }
}

// One library can be registered under two names, such as by an .icd file and by a variable.
static bool is_repeat(const json_t *drivers, size_t index) {
    json_t *driver = json_array_get(drivers, index);
    char *path = realpath(field_text(driver, "path"), NULL);
    field_set_text(driver, "path", path);
    free(path);
    for (size_t i = 0; i < index; i++)
        if (*field_text(driver, "path") &&
            field_is(json_array_get(drivers, i), "path", field_text(driver, "path")))
            return true;
    return false;
}

static void add_platform(struct listing *listing, const json_t *driver, const json_t *found) {
    json_t *platform = field_append_object(listing->platforms);
    const json_t *devices = json_object_get(found, "devices");
    const char *message = field_text(found ? found : driver, "message");
    field_set_text(platform, "name", field_text(found, "name"));
    field_set_text(platform, "icd", field_text(driver, "icd"));
    field_set_text(platform, "status", *message && found ? "failed" : field_text(driver, "status"));
    field_set_text(platform, "message", message);
    field_set_text(platform, "origin", field_text(driver, "origin"));
    field_set_text(platform, "vendor", field_text(found, "vendor"));
    field_set_text(platform, "version", field_text(found, "version"));
    json_t *indices = json_array();
    FOR_EACH_ITEM (object, devices) {
        json_array_append_new(indices, field_new_size(listing->count));
        struct device *device = MEM_PUSH(listing->devices, listing->count);
        device_from_json(device, object);
        TEXT_COPY(device->icd, field_text(driver, "icd"));
    }
    json_object_set_new(platform, "devices", indices);
}

bool listing_step(struct job *job) {
    struct listing *listing = &job->listing;
    if (!listing->drivers)
        start(job);
    bool waiting = false;
    FOR_EACH_ITEM (driver, listing->drivers) {
        struct worker **worker = &listing->workers[driver_at];
        json_t *reply = *worker ? worker_poll(*worker) : NULL;
        if (reply) {
            json_object_update_new(driver, reply);
            worker_free(*worker);
            *worker = NULL;
        }
        waiting |= *worker != NULL;
    }
    if (waiting)
        return false;
    listing->platforms = json_array();
    FOR_EACH_ITEM (driver, listing->drivers) {
        const json_t *platforms = json_object_get(driver, "platforms");
        field_set_flag(driver, "repeat", is_repeat(listing->drivers, driver_at));
        for (size_t i = 0; !field_flag(driver, "repeat") && i < MAX(json_array_size(platforms), 1);
             i++)
            add_platform(listing, driver, json_array_get(platforms, i));
    }
    device_list_complete(listing->devices, listing->count);
    return listing->done = true;
}

void listing_release(struct listing *listing) {
    json_decref(listing->drivers);
    json_decref(listing->platforms);
    free(listing->devices);
    free(listing->workers);
}

void listing_warn(struct job *job) {
    FOR_EACH_ITEM (platform, job->listing.platforms)
        if (status_of(platform) != STATUS_OK)
            job_note(job, "driver %s is left out: %s",
                     field_text_or(platform, "icd", field_text(platform, "origin")),
                     field_text(platform, "message"));
}

size_t *listing_select(struct job *job, bool all_by_default, size_t *count) {
    const struct listing *listing = &job->listing;
    const char *selector = job->request->device;
    size_t *chosen = mem_alloc(listing->count, sizeof *chosen);
    *count = 0;
    for (size_t i = 0; i < listing->count; i++)
        if (selector ? device_matches(&listing->devices[i], selector)
                     : all_by_default || listing->devices[i].is_default)
            chosen[(*count)++] = i;
    if (!listing->count && !json_array_size(listing->drivers))
        error_set(&job->error, ERROR_FAILED, "no OpenCL driver is installed. %s", NO_DEVICE_ADVICE);
    else if (!listing->count)
        error_set(&job->error, ERROR_FAILED,
                  "no OpenCL driver offers a device; `clscope doctor` tells why. %s",
                  NO_DEVICE_ADVICE);
    else if (!*count)
        error_set(&job->error, ERROR_FAILED, "no device matches '%s'; `clscope devices` lists them",
                  selector);
    return chosen;
}
