// `doctor`: the installation first, then each device's checks in a worker.
#include "jobs/doctor.h"

#include "base/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define DRIVER_FIX                                                                                 \
    "Update the driver, or use another device or driver; `clscope devices` lists them."

static const struct device_check {
    const char *name, *passed, *fix;
    bool vital; // the later checks cannot work without it
} CHECKS[] = {
    {"context", "a context and a queue open",
     "Close programs that hold the device (`nvidia-smi`, `fuser -v /dev/dri/*`), or "
     "reboot. " DRIVER_FIX,
     true},
    {"compiler", "the compiler builds a kernel",
     "Reinstall the driver with its compiler package, and delete its cache (~/.cache/pocl, "
     "~/.nv/ComputeCache).",
     true},
    {"result", "a small kernel gives the right result",
     "Do not trust this device. Undo any overclocking, and reinstall the driver. " DRIVER_FIX,
     false},
    {"long_loop", "a loop of 200,000 steps runs to its end",
     "This driver cuts long loops short, as Mesa's llvmpipe does. For a CPU, use PoCL "
     "(pocl-opencl-icd). " DRIVER_FIX,
     false},
    {"barriers", "barriers and local memory work", DRIVER_FIX, false},
    {"atomics", "local and global atomics work", DRIVER_FIX, false},
    {"large_buffer", "",
     "Free the device's memory, and keep buffers smaller than this. " DRIVER_FIX, false},
    {"clock", "event times agree with the host's clock",
     "clscope uses the host's clock here; do not trust other tools' event times on this "
     "driver. " DRIVER_FIX,
     false},
    {"fp16", "", "Avoid half arithmetic on this device. " DRIVER_FIX, false},
    {"fp64", "", "Avoid double precision on this device. " DRIVER_FIX, false},
};

enum stage { STAGE_START, STAGE_INSTALLATION, STAGE_DEVICES, STAGE_SOAK };

struct doctor {
    enum stage stage;
    struct worker *system, *together, *worker;
    json_t *system_reply, *together_reply;
    char folder[64]; // of .icd files for every healthy driver
    size_t healthy;
    size_t *chosen, count, at, check;
    struct soak *soak;
};

void doctor_add(json_t *checks, struct finding finding, const char *format, ...) {
    char detail[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(detail, sizeof detail, format, args);
    va_end(args);
    json_t *check = field_append_object(checks);
    field_set_text(check, "name", finding.name);
    field_set_text(check, "icd", finding.device ? finding.device->icd : finding.icd);
    json_object_set_new(check, "device",
                        finding.device ? json_integer(finding.device->index) : json_null());
    field_set_text(check, "status", finding.status);
    field_set_text(check, "detail", detail);
    field_set_text(check, "fix", text_equal(finding.status, "ok") ? NULL : finding.fix);
}

static struct worker *start_listing(struct job *job, const char *vendors, const char *libraries) {
    struct worker *worker = worker_create(job->crew, vendors);
    worker_see_all(worker, libraries);
    worker_ask(worker, job_request(job, "list", NULL, NULL));
    return worker;
}

static void start(struct job *job, struct doctor *doctor) {
    job->progress.title = label_of("Checking the installation");
    doctor->system = start_listing(job, NULL, "");
    TEXT_COPY(doctor->folder, "/tmp/clscope-vendors-XXXXXX");
    if (!mkdtemp(doctor->folder))
        return;
    struct text libraries = {0};
    FOR_EACH_ITEM (driver, job->listing.drivers) {
        if (status_of(driver) != STATUS_OK || field_flag(driver, "repeat"))
            continue;
        text_join(&libraries, ":", field_text(driver, "icd"));
        FILE *file = fopen(label_of("%s/%zu.icd", doctor->folder, doctor->healthy++).text, "we");
        if (file) {
            fprintf(file, "%s\n", field_text(driver, "icd"));
            fclose(file);
        }
    }
    if (doctor->healthy > 1)
        doctor->together = start_listing(job, doctor->folder, text_get(&libraries));
    text_free(&libraries);
}

static void check_together(struct job *job, const struct doctor *doctor) {
    struct finding finding = {.name = "together",
                              .status = "fail",
                              .fix = "Other OpenCL programs load every driver at once. Give them "
                                     "only the one they need, with "
                                     "OCL_ICD_VENDORS=/etc/OpenCL/vendors/NAME.icd, or remove the "
                                     "driver that you do not use."};
    size_t devices = 0;
    FOR_EACH_ITEM (platform, json_object_get(doctor->together_reply, "platforms"))
        devices += json_array_size(json_object_get(platform, "devices"));
    json_t *checks = job_array(job, "checks");
    if (status_of(doctor->together_reply) != STATUS_OK) {
        doctor_add(checks, finding, "%zu drivers work alone, but not together: %s", doctor->healthy,
                   field_text(doctor->together_reply, "message"));
        return;
    }
    finding.status = devices >= job->listing.count ? "ok" : "warn";
    doctor_add(checks, finding, "%zu drivers loaded together show %zu of %zu devices",
               doctor->healthy, devices, job->listing.count);
}

static bool check_installation(struct job *job, struct doctor *doctor) {
    if (!doctor->system_reply)
        doctor->system_reply = worker_poll(doctor->system);
    if (doctor->together && !doctor->together_reply)
        doctor->together_reply = worker_poll(doctor->together);
    if (!doctor->system_reply || worker_is_busy(doctor->together))
        return false;
    worker_free(doctor->system);
    worker_free(doctor->together);
    json_t *checks = job_array(job, "checks");
    doctor_check_loader(checks, &job->listing, doctor->system_reply);
    doctor_check_drivers(checks, &job->listing);
    if (doctor->together_reply)
        check_together(job, doctor);
    doctor_check_machine(checks, &job->listing, "");
    if (job->listing.count)
        doctor->chosen = listing_select(job, true, &doctor->count);
    for (size_t i = 0; i < doctor->count; i++)
        json_array_append_new(job_array(job, "devices"),
                              device_to_json(&job->listing.devices[doctor->chosen[i]]));
    return true;
}

// After the last check comes the release, which is a check of its own only if it fails.
static bool check_device(struct job *job, struct doctor *doctor, const struct device *device) {
    static const struct device_check RELEASE = {
        "release", NULL, "Programs may crash or hang as they end. " DRIVER_FIX, true};
    const struct device_check *check =
        doctor->check < COUNT_OF(CHECKS) ? &CHECKS[doctor->check] : &RELEASE;
    if (!doctor->worker)
        doctor->worker = worker_create(job->crew, device->icd);
    if (!worker_is_busy(doctor->worker)) {
        json_t *request = job_request(job, check == &RELEASE ? "release" : "check", device, NULL);
        field_set_text(request, "check", check->name);
        worker_ask(doctor->worker, request);
    }
    json_t *reply = worker_poll(doctor->worker);
    job->progress = (struct progress){.title = label_of("%s: %s", device->name, check->name),
                                      .done = doctor->at,
                                      .total = doctor->count};
    TEXT_COPY(job->progress.phase, worker_phase(doctor->worker));
    if (!reply)
        return false;
    const enum status status = status_of(reply);
    const char *warning = field_text(reply, "warning");
    const struct finding finding = {.name = check->name,
                                    .device = device,
                                    .fix = check->fix,
                                    .status = status != STATUS_OK && check != &RELEASE ? "fail"
                                              : status != STATUS_OK || *warning        ? "warn"
                                                                                       : "ok"};
    if (status != STATUS_OK)
        doctor_add(job_array(job, "checks"), finding, "%s%s",
                   status == STATUS_WRONG ? "wrong result: " : "", field_text(reply, "message"));
    else if (check != &RELEASE)
        doctor_add(job_array(job, "checks"), finding, "%s",
                   *warning ? warning : field_text_or(reply, "detail", check->passed));
    job->found_wrong |= status == STATUS_WRONG;
    json_decref(reply);
    doctor->check++;
    // Each further check of a device that hangs would cost a whole deadline.
    return check == &RELEASE || status == STATUS_TIMEOUT || (status != STATUS_OK && check->vital);
}

static bool step(struct job *job) {
    struct doctor *doctor = job->state;
    if (doctor->stage == STAGE_START) {
        start(job, doctor);
        doctor->stage = STAGE_INSTALLATION;
    } else if (doctor->stage == STAGE_INSTALLATION) {
        doctor->stage = check_installation(job, doctor) ? STAGE_DEVICES : STAGE_INSTALLATION;
    } else if (doctor->stage == STAGE_SOAK) {
        if (soak_step(doctor->soak)) {
            soak_free(doctor->soak);
            doctor->soak = NULL;
            doctor->stage = STAGE_DEVICES;
        }
    } else if (doctor->at == doctor->count) {
        return true;
    } else if (check_device(job, doctor, &job->listing.devices[doctor->chosen[doctor->at]])) {
        worker_free(doctor->worker);
        if (job->request->soak > 0 && doctor->check > COUNT_OF(CHECKS)) {
            doctor->soak = soak_start(job, &job->listing.devices[doctor->chosen[doctor->at]]);
            doctor->stage = STAGE_SOAK;
        }
        doctor->worker = NULL;
        doctor->check = 0;
        doctor->at++;
    }
    return job->cancelled && doctor->stage != STAGE_SOAK;
}

static void release(struct job *job) {
    struct doctor *doctor = job->state;
    FOR_EACH_ITEM (check, job_array(job, "checks"))
        job->found_failure |= field_is(check, "status", "fail");
    for (size_t i = 0; i < doctor->healthy; i++)
        unlink(label_of("%s/%zu.icd", doctor->folder, i).text);
    rmdir(doctor->folder);
    soak_free(doctor->soak);
    json_decref(doctor->system_reply);
    json_decref(doctor->together_reply);
    free(doctor->chosen);
}

const struct job_kind JOB_DOCTOR = {
    .state_bytes = sizeof(struct doctor), .step = step, .release = release};
