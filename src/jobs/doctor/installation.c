#include "jobs/doctor/installation.h"

#include "jobs/doctor/checks.h"
#include "jobs/doctor/drivers.h"
#include "jobs/doctor/loader_checks.h"
#include "jobs/doctor/machine.h"
#include "jobs/program/program.h"
#include "jobs/worker_requests.h"

#include <stdio.h>
#include <unistd.h>

// `healthy` names the libraries that work alone. Without a `folder`, the loader finds its own.
static void start_listing(struct job *job, struct joint_listing *listing, const char *folder,
                          const char *healthy) {
    struct worker_request request = worker_request_for(job->request, OPERATION_LIST, NULL);
    text_set(&request.libraries, healthy);
    listing->worker = worker_create(job->pool, folder);
    worker_see_all(listing->worker, healthy);
    worker_ask(listing->worker, &request);
}

static void poll_listing(struct joint_listing *listing) {
    if (!worker_poll(listing->worker, &listing->reply))
        return;
    listing->answered = true;
    worker_free(listing->worker);
    listing->worker = NULL;
}

static struct label icd_file(const struct installation *installation, size_t number) {
    return label_of("%s/%zu.icd", installation->folder, number);
}

static void register_driver(struct installation *installation, const char *library) {
    FILE *file = fopen(icd_file(installation, installation->healthy_drivers).text, "we");
    installation->healthy_drivers++;
    if (!file)
        return;
    fprintf(file, "%s\n", library);
    fclose(file);
}

static void start_cause_searches(struct job *job, struct installation *installation) {
    const struct platforms *platforms = &job->listing.platforms;
    installation->causes = mem_alloc(platforms->count, sizeof *installation->causes);
    installation->cause_count = platforms->count;
    for (size_t i = 0; i < platforms->count; i++) {
        const struct platform *platform = &platforms->items[i];
        if (!doctor_seeks_cause(&job->listing, platform))
            continue;
        struct worker_request request = worker_request_for(job->request, OPERATION_LIST, NULL);
        text_set(&request.path, platform->icd.data);
        cause_search_start(&installation->causes[i], platform->icd.data, request);
    }
}

void installation_start(struct job *job, struct installation *installation) {
    job->progress.title = label_of("Checking the installation");
    start_cause_searches(job, installation);
    TEXT_COPY(installation->folder, "/tmp/clscope-vendors-XXXXXX");
    if (!mkdtemp(installation->folder))
        *installation->folder = '\0';
    struct text libraries = {0};
    FOR_EACH (driver, job->listing.drivers) {
        if (driver->status != STATUS_OK || driver->repeat)
            continue;
        text_join(&libraries, ":", text_get(&driver->icd));
        if (*installation->folder)
            register_driver(installation, text_get(&driver->icd));
    }
    start_listing(job, &installation->by_loader, NULL, text_get(&libraries));
    if (installation->healthy_drivers > 1)
        start_listing(job, &installation->together, label_of("%s/", installation->folder).text,
                      text_get(&libraries));
    text_free(&libraries);
}

static void check_together(struct job *job, const struct installation *installation,
                           const char *advice) {
    const struct worker_reply *reply = &installation->together.reply;
    struct check_spec spec = {.name = "together", .advice = advice};
    if (reply->status != STATUS_OK) {
        spec.status = CHECK_FAIL;
        checks_add(&job->result.checks, &spec, "%zu drivers work alone, but not together: %s",
                   installation->healthy_drivers, reply->message);
        return;
    }
    size_t shown = 0;
    FOR_EACH (platform, reply->listing.platforms)
        shown += platform->devices.count;
    spec.status = shown >= job->listing.devices.count ? CHECK_OK : CHECK_WARN;
    checks_add(&job->result.checks, &spec,
               "%zu drivers loaded together show %zu of %zu devices%s%s",
               installation->healthy_drivers, shown, job->listing.devices.count,
               reply->listing.clash.length ? "; " : "", text_get(&reply->listing.clash));
}

static void check_tracer(struct checks *checks) {
    struct error missing = {0};
    free(program_find_tracer(&missing));
    const struct check_spec spec = {
        .name = "tracer",
        .status = CHECK_WARN,
        .advice = "Install clscope again. Until then it cannot trace or tune other programs."};
    if (missing.kind)
        checks_add(checks, &spec, "%s", missing.message);
}

bool installation_step(struct job *job, struct installation *installation) {
    poll_listing(&installation->by_loader);
    poll_listing(&installation->together);
    if (installation->by_loader.worker || installation->together.worker)
        return false;
    // One search runs at a time, so that they fit into the pool of workers.
    for (size_t i = 0; i < installation->cause_count; i++)
        if (!cause_search_step(job, &installation->causes[i]))
            return false;
    struct checks *checks = &job->result.checks;
    job->result.has_checks = true;
    doctor_check_loader(checks, &job->listing, &installation->by_loader.reply);
    doctor_check_drivers(checks, &job->listing, installation->causes);
    if (installation->together.answered) {
        struct text advice = {0};
        doctor_advise_on_clash(&installation->by_loader.reply.listing.loader,
                               text_get(&installation->together.reply.listing.clash), &advice);
        check_together(job, installation, advice.data);
        text_free(&advice);
    }
    doctor_check_machine(checks, &job->listing, "");
    check_tracer(checks);
    return true;
}

void installation_release(struct installation *installation) {
    for (size_t i = 0; i < installation->cause_count; i++)
        cause_search_release(&installation->causes[i]);
    free(installation->causes);
    for (size_t i = 0; i < installation->healthy_drivers; i++)
        unlink(icd_file(installation, i).text);
    if (*installation->folder)
        rmdir(installation->folder);
    if (installation->by_loader.answered)
        worker_reply_release(&installation->by_loader.reply);
    if (installation->together.answered)
        worker_reply_release(&installation->together.reply);
}
