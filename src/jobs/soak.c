// `doctor --soak`: goes round the stages, from plain transfers to the whole network, and verifies
// every pass. The stage that goes wrong first points at the part that is at fault.
#include "base/clock.h"
#include "base/mem.h"
#include "base/stats.h"
#include "jobs/doctor.h"

#include <math.h>

enum { FEWEST_ROUNDS = 3, USUAL_ROUNDS = 12 };

static const double SLOWDOWN_LIMIT = 1.15;

static const struct stage_spec {
    const char *name, *workload, *option, *value;
} STAGES[] = {
    {"transfer", "peak", "figure", "upload"}, {"arithmetic", "peak", "figure", "fp32"},
    {"memory", "su3", "size", "16"},          {"reduce", "reduce", "size", "16Mi"},
    {"scan", "scan", "size", "16Mi"},         {"gemm", "gemm", NULL, NULL},
    {"net", "net", "shape", "6x64"},
};

struct stage {
    struct task task;
    json_t *params; // NULL once it cannot go on
    struct worker *worker;
    double *medians;
    size_t rounds;
};

struct soak {
    struct job *job;
    const struct device *device;
    struct stage stages[COUNT_OF(STAGES)];
    size_t turn;
    double started;
    uint64_t passes, wrong;
    struct error first_fault;
};

struct soak *soak_start(struct job *job, const struct device *device) {
    struct soak *soak = mem_alloc(1, sizeof *soak);
    *soak = (struct soak){.job = job, .device = device, .started = clock_now()};
    for (size_t i = 0; i < COUNT_OF(STAGES); i++) {
        json_t *options = json_object();
        if (STAGES[i].option &&
            (device_class(device) != DEVICE_SIMULATOR || text_equal(STAGES[i].option, "figure")))
            field_set_text(options, STAGES[i].option, STAGES[i].value);
        struct task *tasks = NULL;
        size_t count = 0;
        struct error err = {0};
        if (workload_add_tasks(workload_find(STAGES[i].workload), options, device, &tasks, &count,
                               &err)) {
            soak->stages[i].task = tasks[0];
            soak->stages[i].params =
                task_fits(tasks, device, &err) ? task_params(tasks, device, NULL, &err) : NULL;
            soak->stages[i].worker = worker_create(job->crew, device->icd);
        }
        free(tasks);
        json_decref(options);
    }
    return soak;
}

static void take_reply(struct soak *soak, size_t index, const json_t *reply) {
    struct stage *stage = &soak->stages[index];
    const enum status status = status_of(reply);
    const char *fault = status == STATUS_SKIPPED
                            ? ""
                            : field_text(reply, status == STATUS_OK ? "first_wrong" : "message");
    soak->passes += field_size(reply, "passes");
    soak->wrong += field_size(reply, "wrong");
    if (*fault && !soak->first_fault.kind)
        error_set(&soak->first_fault, ERROR_FAILED, "first in stage %s, after %.0f s: %s",
                  STAGES[index].name, clock_now() - soak->started, fault);
    if (status == STATUS_OK) {
        *MEM_PUSH(stage->medians, stage->rounds) = field_real(reply, "median_ms");
    } else {
        json_decref(stage->params);
        stage->params = NULL;
    }
}

static void report(struct soak *soak) {
    json_t *checks = job_array(soak->job, "checks");
    const double seconds = clock_now() - soak->started;
    struct finding finding = {"soak", soak->first_fault.kind ? "fail" : "ok", NULL, soak->device,
                              "Errors that come and go point at hardware: undo any overclocking, "
                              "check cooling and power, and test the memory."};
    doctor_add(checks, finding, "%zu of %zu passes in %.0f s were wrong%s%s", (size_t)soak->wrong,
               (size_t)soak->passes, seconds, soak->first_fault.kind ? "; " : "",
               soak->first_fault.message);
    soak->job->found_wrong |= soak->wrong > 0;

    // The last third of each stage's rounds against its first; the middle stage speaks for all.
    double ratios[COUNT_OF(STAGES)];
    size_t count = 0;
    for (const struct stage *stage = soak->stages; stage < soak->stages + COUNT_OF(STAGES);
         stage++) {
        const size_t third = stage->rounds / 3;
        if (third)
            ratios[count++] = stats_median(stage->medians + stage->rounds - third, third) /
                              stats_median(stage->medians, third);
    }
    const double slowdown = stats_median(ratios, count);
    finding = (struct finding){"soak_speed", slowdown > SLOWDOWN_LIMIT ? "warn" : "ok", NULL,
                               soak->device,
                               "The device throttles or is shared: check its cooling and power "
                               "limit, and what else runs on it."};
    if (count)
        doctor_add(checks, finding, "passes took %.2f times as long at the end as at the start",
                   slowdown);
}

bool soak_step(struct soak *soak) {
    const size_t count = COUNT_OF(STAGES), index = soak->turn % count;
    struct stage *stage = &soak->stages[index];
    struct job *job = soak->job;
    const double left = job->request->soak - (clock_now() - soak->started);
    job->progress.title = label_of("%s: soak, %s, %.0f s left", soak->device->name,
                                   STAGES[index].name, fmax(left, 0));
    TEXT_COPY(job->progress.phase, worker_phase(stage->worker));
    if (job->cancelled ||
        (!worker_is_busy(stage->worker) && left <= 0 && soak->turn >= FEWEST_ROUNDS * count)) {
        report(soak);
        return true;
    }
    if (stage->params && !worker_is_busy(stage->worker)) {
        json_t *request = job_request(job, "soak", soak->device, &stage->task);
        json_object_set(request, "params", stage->params);
        field_set_real(request, "seconds",
                       fmin(job->request->soak / (double)(USUAL_ROUNDS * count), 5));
        worker_ask(stage->worker, request);
    }
    json_t *reply = stage->params ? worker_poll(stage->worker) : NULL;
    if (reply)
        take_reply(soak, index, reply);
    json_decref(reply);
    soak->turn += !worker_is_busy(stage->worker);
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= soak->stages[i].params != NULL;
    if (!any)
        report(soak);
    return !any;
}

void soak_free(struct soak *soak) {
    for (size_t i = 0; soak && i < COUNT_OF(STAGES); i++) {
        task_release(&soak->stages[i].task);
        json_decref(soak->stages[i].params);
        worker_free(soak->stages[i].worker);
        free(soak->stages[i].medians);
    }
    free(soak);
}
