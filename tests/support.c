#include "support.h"

#include "base/clock.h"
#include "base/files.h"

#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/clscope-test-XXXXXX";
static json_t *kept; // what the current test has been given
static struct text errors;

static const char *keep_text(const char *text) {
    json_t *string = json_stringn_nocheck(text, strlen(text));
    json_array_append_new(kept, string);
    return json_string_value(string);
}

static const char *formatted(const char *format, va_list args) {
    char *text = NULL;
    assert_true(vasprintf(&text, format, args) >= 0);
    const char *kept_text = keep_text(text);
    free(text);
    return kept_text;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    if (!value)
        fail_msg("%s is not set; run the tests with scripts/test", name);
    return value ? value : "";
}

int support_begin(void **state) {
    (void)state;
    kept = json_array();
    if (!mkdtemp(folder) || chdir(folder) != 0 || symlink(variable("CLSCOPE"), "clscope") != 0)
        return -1;
    struct text value = {0};
    text_addf(&value, "%s:%s", folder, variable("PATH"));
    setenv("PATH", value.data, 1);
    text_free(&value);
    text_addf(&value, "%s/pocl-cache", variable("CLSCOPE_TEST_BUILD"));
    setenv("POCL_CACHE_DIR", value.data, 0);
    text_free(&value);
    setenv("CLSCOPE_DB", label_of("%s/test.db", folder).text, 1);
    setenv("CLSCOPE_LOCK_DIR", folder, 1);
    setenv("XDG_CACHE_HOME", label_of("%s/cache", folder).text, 1);
    // Large buffers would otherwise cost seconds, most of all when meson has malloc fill them.
    setenv("POCL_MEMORY_LIMIT", "3", 1);
    unsetenv("MALLOC_PERTURB_");
    setenv("LC_ALL", "C.UTF-8", 1);
    // CLSCOPE_TEST_ICD names another driver to test the kernels on.
    setenv("OCL_ICD_VENDORS",
           getenv("CLSCOPE_TEST_ICD") ? variable("CLSCOPE_TEST_ICD")
                                      : label_of("%s/vendors", folder).text,
           1);
    unsetenv("OCL_ICD_FILENAMES");
    return 0;
}

int support_reset(void **state) {
    (void)state;
    json_array_clear(kept);
    shell(0, "rm -rf test.db vendors && mkdir vendors && echo libpocl.so.2 > vendors/pocl.icd");
    return 0;
}

int support_end(void **state) {
    (void)state;
    json_decref(kept);
    text_free(&errors);
    return system(label_of("rm -rf %s", folder).text);
}

void support_assert_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("'%s' is not in:\n%s\n", part, text);
        _fail(file, line);
    }
}

void support_assert_near(double got, double want, double within, const char *file, int line) {
    if (!(fabs(got - want) <= within)) {
        print_error("%.10g is not within %g of %.10g\n", got, within, want);
        _fail(file, line);
    }
}

static const char *run_command(int status, const char *command) {
    struct text whole = {0}, output = {0};
    struct error err;
    text_addf(&whole, "(%s) >stdout.txt 2>stderr.txt </dev/null", command);
    const int ended = system(whole.data);
    text_free(&errors);
    files_read_text("stdout.txt", 1 << 28, &output, &err);
    files_read_text("stderr.txt", 1 << 28, &errors, &err);
    const char *text = keep_text(text_get(&output));
    text_free(&whole);
    text_free(&output);
    if (status >= 0 && (!WIFEXITED(ended) || WEXITSTATUS(ended) != status)) {
        fprintf(stderr, "%.6000s\n%.3000s\n", text, text_get(&errors));
        fail_msg("`%s` exited with %d, not %d", command, WEXITSTATUS(ended), status);
    }
    return text;
}

const char *shell(int status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *command = formatted(format, args);
    va_end(args);
    return run_command(status, command);
}

const char *last_errors(void) {
    return text_get(&errors);
}

static json_t *parse_result(const char *text) {
    json_t *result = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    if (field_int(result, "schema") != 1)
        fail_msg("not clscope's JSON: %.500s", text);
    json_array_append_new(kept, result);
    return result;
}

json_t *clscope(int status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *arguments = formatted(format, args);
    va_end(args);
    return parse_result(shell(status, "clscope %s --json", arguments));
}

pid_t start_clscope(const char *arguments) {
    struct text command = {0};
    text_addf(&command, "exec clscope %s --json >background.json 2>background.txt", arguments);
    const pid_t pid = fork();
    if (pid == 0)
        _exit(execl("/bin/sh", "sh", "-c", command.data, (char *)NULL));
    text_free(&command);
    return pid;
}

json_t *finish_clscope(pid_t pid, int status) {
    int ended;
    assert_int_equal(waitpid(pid, &ended, 0), pid);
    if (status < 0)
        return NULL;
    assert_true(WIFEXITED(ended));
    assert_int_equal(WEXITSTATUS(ended), status);
    return parse_result(shell(0, "cat background.json"));
}

void wait_until(const char *command) {
    for (const double until = clock_now() + 120; system(command) != 0; usleep(50000))
        if (clock_now() > until)
            fail_msg("still false after two minutes: %s", command);
}

size_t count_workers(void) {
    return strtoul(
        shell(
            -1,
            "for p in $(pgrep -x clscope-worker); do grep -alsF %s /proc/$p/environ; done | wc -l",
            folder),
        NULL, 10);
}

json_t *at(const json_t *value, const char *path) {
    char *copy = mem_strdup(path), *rest = copy;
    for (const char *key; (key = strsep(&rest, "."));)
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    free(copy);
    return (json_t *)value;
}

const char *text_at(const json_t *value, const char *path) {
    return json_is_string(at(value, path)) ? json_string_value(at(value, path)) : "";
}

double number_at(const json_t *value, const char *path) {
    return json_is_number(at(value, path)) ? json_number_value(at(value, path)) : NAN;
}

static void write_text(const char *name, const char *format, va_list args, bool requote) {
    char *text = mem_strdup(formatted(format, args));
    for (char *quote = text; requote && (quote = strchr(quote, '\''));)
        *quote = '"';
    FILE *file = fopen(name, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    free(text);
}

void write_file(const char *name, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_text(name, format, args, false);
    va_end(args);
}

void write_json(const char *name, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_text(name, format, args, true);
    va_end(args);
}

void write_weights(const char *name, const struct weights *weights) {
    struct text text = {0};
    for (const struct tensor *tensor = weights->tensors;
         tensor < weights->tensors + weights->tensor_count; tensor++)
        for (size_t i = 0; i < tensor->count; i++)
            text_addf(&text, "%.9g%c", tensor->values[i], i + 1 < tensor->count ? ' ' : '\n');
    write_file(name, "1\n%s", text_get(&text));
    text_free(&text);
}

void store_times(const char *tag, const char *members, const char *times) {
    json_t *runs = json_array();
    char *end;
    for (double ms; (ms = strtod(times, &end)) != 0; times = end) {
        write_json("run.json",
                   "{'uid': '%llx', 'kind': 'run', 'source': 'clscope', 'workload': 'a', "
                   "'problem': {}, 'kernels': [],"
                   " 'status': 'ok', 'started': '2026-01-01T00:00:00Z', 'median_ms': %.9g, 'tags': "
                   "['%s']%s%s}",
                   (unsigned long long)rng_entropy(), ms, tag, *members ? ", " : "", members);
        assert_int_equal(json_array_append_new(runs, json_load_file("run.json", 0, NULL)), 0);
    }
    json_t *document = json_pack("{siso}", "schema", 1, "runs", runs);
    json_dump_file(document, "run.json", 0);
    json_decref(document);
    clscope(0, "import run.json");
}

void add_faulty_driver(const char *name, const char *faults) {
    shell(0, "rm -f %s.so*; cp '%s' %s.so && echo %s/%s.so > vendors/%s.icd", name,
          variable("CLSCOPE_TEST_FAULTY"), name, folder, name, name);
    write_file(label_of("%s.so.faults", name).text, "%s", faults);
}

const char *shared_file(const char *name) {
    struct text path = {0};
    text_addf(&path, "%s/../shared/data/%s", variable("CLSCOPE_TEST_SOURCE"), name);
    const char *kept_path = keep_text(path.data);
    text_free(&path);
    if (access(kept_path, R_OK) != 0) {
        print_message("skipped: there is no ../shared/data/%s\n", name);
        skip();
    }
    return kept_path;
}

static json_t *random_params(const struct task *task, const struct device *device,
                             const char *variant, struct rng *rng) {
    struct space space;
    struct point point, initial;
    struct error err = {0};
    assert_true(task_space(task, device, SPACE_TO_RUN, variant, &space, &initial, &err) &&
                space_count(&space, &err));
    for (size_t i = 0; i < space.variant_count; i++)
        space.variants[i].size = i == initial.variant ? space.size : 0;
    assert_true(space_random(&space, rng, &point));
    json_t *params = space_params(&space, &point);
    space_release(&space);
    return params;
}

void check_random_configuration(const char *launcher, const struct device *device,
                                const char *workload, json_t *options, const char *variant,
                                struct rng *rng) {
    struct task *tasks = NULL;
    size_t count = 0;
    struct error err = {0};
    if (!workload_add_tasks(workload_find(workload), options, device, &tasks, &count, &err))
        fail_msg("%s", err.message);
    json_t *params = random_params(tasks, device, variant, rng);
    struct text arguments = {0};
    FOR_EACH_KEY (name, options)
        text_addf(&arguments, *field_text(options, name) ? " --%s '%s'" : " --%s", name,
                  field_text(options, name));
    text_add(&arguments, " --params '");
    field_describe(&arguments, params);
    const char *command = keep_text(arguments.data);
    text_free(&arguments);
    json_decref(params);
    json_decref(options);
    task_release(tasks);
    free(tasks);

    const json_t *result =
        parse_result(shell(0, "%s clscope run %s%s' --samples 1 --no-store --json --seed %zu",
                           launcher, workload, command, rng_below(rng, 1000)));
    assert_string_equal(text_at(result, "runs.0.status"), "ok");
    assert_string_equal(text_at(result, "runs.0.verified"), "reference");
    // This is how a simulator reports races and bad accesses.
    if (strstr(last_errors(), "Kernel:") || strstr(last_errors(), "OCLGRIND"))
        fail_msg("%s%s': %.600s", workload, command, last_errors());
}
