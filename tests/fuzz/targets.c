#include "targets.h"

#include "base/mem.h"
#include "formats/recorded.h"
#include "formats/results.h"
#include "formats/t1.h"
#include "formats/weights.h"
#include "jobs/comparison.h"
#include "report/report.h"
#include "tune/formula.h"
#include "worker/wire.h"

#include <unistd.h>

static struct label file_of(const uint8_t *bytes, size_t count) {
    const struct label name = label_of("input-%d", (int)getpid());
    unlink(name.text); // truncating it would make some file systems write it out
    FILE *file = fopen(name.text, "wb");
    if (!file || fwrite(bytes, 1, count, file) != count || fclose(file) != 0)
        abort();
    return name;
}

static void expressions(const uint8_t *bytes, size_t count) {
    static const char *const NAMES[] = {"x", "y", "i", "name", "ProblemSize"},
                             *const PRECISIONS[] = {"fp32", "i32", "i64"};
    const struct value sizes[] = {value_int(4096), value_int(INT64_MAX), value_int(INT64_MIN)};
    const struct value values[] = {value_int(-7),
                                   value_real(0.5),
                                   value_int(0),
                                   {.kind = VALUE_TEXT, .text = "a"},
                                   {.kind = VALUE_LIST, .count = 3, .items = sizes}};
    char *source = memcpy(mem_alloc(count + 1, 1), bytes, count);
    struct error err = {0};
    struct value result;
    struct expr *expr = expr_parse(source, NAMES, COUNT_OF(NAMES), &err);
    if (expr && expr_eval(expr, values, &result, &err) && result.kind != VALUE_LIST)
        json_decref(value_to_json(result));
    expr_free(expr);
    for (size_t i = 0; i < COUNT_OF(PRECISIONS); i++) {
        struct formula formula;
        struct text code = {0};
        err.kind = ERROR_NONE;
        if (!formula_parse(&formula, source, "xyi", precision_find(PRECISIONS[i]), &err))
            continue;
        formula_eval(&formula, (union number[]){{.whole = INT32_MIN}, {.whole = -1}, {.whole = 0}});
        formula_add_code(&formula, &code);
        text_free(&code);
        formula_release(&formula);
    }
    free(source);
}

static void problems(const uint8_t *bytes, size_t count) {
    const struct device device = {.max_group = 256, .local_bytes = 32768};
    struct error err = {0};
    struct t1 t1;
    if (t1_read(file_of(bytes, count).text, &t1, &err) && t1_read_kernels(&t1, &err) &&
        t1_limit(&t1, &device, &err)) {
        json_decref(t1_search(&t1, &err));
        if (space_is_valid(&t1.space, &t1.initial, NULL))
            json_decref(space_params(&t1.space, &t1.initial));
    }
    t1_release(&t1);
}

static void weights(const uint8_t *bytes, size_t count) {
    const struct label name = file_of(bytes, count);
    for (int shape_only = 0; shape_only < 2; shape_only++) {
        struct error err = {0};
        struct weights read;
        if (weights_read(name.text, shape_only, &read, &err))
            weights_release(&read);
    }
}

static void show(json_t *runs) {
    struct page page = {.width = 78, .height = 20, .glyphs = glyphs_choose(false)};
    json_t *result = json_pack("{sOs[{}]}", "runs", runs, "pairs"),
           *pair = json_array_get(json_object_get(result, "pairs"), 0);
    report_show(&page, result);
    report_results(&page, result);
    report_history(&page, result);
    verdict_set(pair, runs, runs);
    contrast_records(pair, runs, runs);
    report_compare(&page, result);
    FOR_EACH_ITEM (object, runs) {
        struct run run;
        run_from_json(&run, object);
        report_histogram(&page, &run, 20);
        report_roofline(&page, &run, 20);
        report_timeline(&page, json_object_get(object, "timeline"), (struct window){0, 1, 0});
        report_convergence(&page, &run, 20);
        report_trials(&page, &run, TRIALS_FASTEST);
        report_effects(&page, &run);
        run_release(&run);
    }
    page_release(&page);
    json_decref(result);
}

static void imports(const uint8_t *bytes, size_t count) {
    const struct label name = file_of(bytes, count);
    struct error err = {0};
    json_t *runs = results_read(name.text, &err);
    if (!runs)
        return;
    show(runs);
    FILE *nowhere = fopen("/dev/null", "w");
    char formats[] = RESULTS_FORMATS, *rest = formats;
    for (const char *format; nowhere && (format = strsep(&rest, " ")); err.kind = ERROR_NONE)
        results_write(nowhere, format, runs, &err);
    if (nowhere)
        fclose(nowhere);
    json_decref(runs);
    struct space space = {0};
    struct recorded recorded;
    recorded_read(name.text, &space, &recorded, &err);
    recorded_release(&recorded);
    space_release(&space);
}

// As the parent takes a worker's reply: into a run, a trial, a device, and their pages.
static void take_reply(const json_t *reply) {
    struct device device;
    device_from_json(&device, json_object_get(reply, "device"));
    device_list_complete(&device, 1);
    struct trial trial;
    trial_from_json(&trial, reply);
    json_decref(trial_to_json(&trial));
    trial_release(&trial);
    struct run run;
    run_start(&run, "run", "net", NULL, &device);
    run_merge(&run, reply);
    json_t *runs = json_pack("[o]", run_to_json(&run));
    show(runs);
    json_decref(runs);
    run_release(&run);
}

// The bytes as a stream, and then as the body of one message, since lengths are hard to guess.
static void messages(const uint8_t *bytes, size_t count) {
    for (int framed = 0; framed < 2; framed++) {
        struct text stream = {0};
        text_add_bytes(&stream, &(uint32_t){(uint32_t)count}, framed ? sizeof(uint32_t) : 0);
        text_add_bytes(&stream, bytes, count);
        for (json_t *message; wire_decode(&stream, &message) == WIRE_MESSAGE; json_decref(message))
            take_reply(message);
        text_free(&stream);
    }
}

const struct fuzz_target FUZZ_TARGETS[] = {{"expressions", expressions}, {"problems", problems},
                                           {"weights", weights},         {"imports", imports},
                                           {"messages", messages},       {0}};
