#include "cli/batch.h"

#include "base/clock.h"
#include "base/mem.h"
#include "cli/output.h"
#include "formats/csv_file.h"
#include "formats/json_file.h"
#include "report/report.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    (void)number;
    interrupted = 1;
}

struct status_line {
    bool wanted, shown;
    double drawn;
};

static void clear_status(struct status_line *line) {
    if (line->shown)
        fputs("\r\033[K", stderr);
    line->shown = false;
}

static void draw_status(struct status_line *line, const struct progress *progress) {
    if (!line->wanted || clock_now() < line->drawn + 0.1 || !*progress->title.text)
        return;
    struct text text = {0};
    text_add_printable(&text, report_progress(progress).text, false);
    fprintf(stderr, "\r%.*s\033[K", (int)page_fit(text_get(&text), output_width(stderr) - 1),
            text_get(&text));
    text_free(&text);
    line->shown = true;
    line->drawn = clock_now();
}

static void drive(struct job *job, const struct invocation *invocation) {
    // The first signal ends the job in order; a second one has its usual effect.
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct status_line line = {.wanted = !invocation->quiet && isatty(STDERR_FILENO),
                               .drawn = clock_now()};
    for (bool done = false; !done;) {
        if (interrupted)
            job_cancel(job);
        done = job_step(job);
        FOR_EACH_ITEM (note, invocation->quiet ? NULL : job->notes) {
            clear_status(&line);
            output_message(json_string_value(note));
        }
        json_array_clear(job->notes);
        struct pollfd fds[CREW_MOST_FDS];
        if (!done) {
            draw_status(&line, &job->progress);
            poll(fds, job_fds(job, fds), job_wait_ms(job));
        }
    }
    clear_status(&line);
}

static void add_error(json_t *result, const struct error *err) {
    json_t *error = json_object();
    field_set_text(error, "message", err->message);
    json_object_set_new(result, "error", error);
}

int batch_refuse(const struct invocation *invocation, const struct error *err) {
    json_t *result = json_pack("{si}", "schema", 1);
    add_error(result, err);
    if (invocation->json)
        json_file_write(stdout, result);
    json_decref(result);
    output_message(err->message);
    return err->kind == ERROR_USAGE ? 2 : 1;
}

static bool has_content(const json_t *result) {
    FOR_EACH_KEY (key, result)
        if (json_array_size(json_object_get(result, key)))
            return true;
    return false;
}

int batch_run(const struct invocation *invocation) {
    const struct command *command = invocation->command;
    struct job *job = job_start(command->job, &invocation->request);
    drive(job, invocation);
    if (job->error.kind)
        add_error(job->result, &job->error);
    if (job->document) {
        fputs(job->document, stdout);
    } else if (invocation->json) {
        json_file_write(stdout, job->result);
    } else if (command->report && (!job->error.kind || has_content(job->result))) {
        struct page page = output_start_page(stdout);
        if (invocation->csv)
            csv_file_table(stdout, job->result, command->csv.rows, command->csv.columns);
        else
            command->report(&page, job->result);
        output_page(stdout, &page);
    }
    fflush(stdout);
    if (job->error.kind)
        output_message(job->error.message);
    const int status = job_exit_status(job);
    job_free(job);
    return status;
}
