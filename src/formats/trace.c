// Chrome's trace events, which Perfetto opens: a process for each run, and a track for its commands
// and one for its layers.
#include "formats/json_file.h"
#include "formats/results_parts.h"

#include <math.h>

enum { TRACK_LAYERS = 1, TRACK_COMMANDS };

static void add_name(json_t *events, json_int_t process, int track, const char *name) {
    json_array_append_new(events, json_pack("{sssssIsis{so}}", "ph", "M", "name",
                                            track ? "thread_name" : "process_name", "pid", process,
                                            "tid", track, "args", "name", field_new_text(name)));
}

// From the start of `first` to the end of `last`, in microseconds. Whole nanoseconds keep
// neighbours from overlapping by a rounding.
static json_t *add_slice(json_t *events, json_int_t process, int track, const char *name,
                         const json_t *first, const json_t *last) {
    const double start = round(field_real(first, "start_ms") * 1e6),
                 end = round(field_real(last, "end_ms") * 1e6);
    json_t *args = json_object();
    json_t *event = json_pack("{sssssIsisfsfsO}", "ph", "X", "name", name, "pid", process, "tid",
                              track, "ts", start / 1e3, "dur", (end - start) / 1e3, "args", args);
    json_array_append_new(events, event);
    return args;
}

static void add_run(json_t *events, const json_t *run, json_int_t process) {
    const json_t *timeline = json_object_get(run, "timeline"), *layer_start = NULL;
    add_name(events, process, 0,
             label_of("run %lld: %s on %s", (long long)field_int(run, "id"),
                      field_text(run, "workload"),
                      field_text(json_object_get(run, "device"), "name"))
                 .text);
    add_name(events, process, TRACK_LAYERS, "layers");
    add_name(events, process, TRACK_COMMANDS, "commands");
    FOR_EACH_ITEM (command, timeline) {
        const char *layer = field_text(command, "layer");
        json_t *args = add_slice(events, process, TRACK_COMMANDS, field_text(command, "name"),
                                 command, command);
        json_object_update(args, command);
        json_object_del(args, "name");
        json_decref(args);
        layer_start = layer_start ? layer_start : command;
        if (field_is(json_array_get(timeline, command_at + 1), "layer", layer) && *layer)
            continue;
        if (*layer)
            json_decref(add_slice(events, process, TRACK_LAYERS, layer, layer_start, command));
        layer_start = NULL;
    }
}

bool trace_write(FILE *stream, json_t *runs, struct error *err) {
    json_t *events = json_array();
    FOR_EACH_ITEM (run, runs)
        if (json_array_size(json_object_get(run, "timeline")))
            add_run(events, run, (json_int_t)run_at + 1);
    json_t *document = json_pack("{ssso}", "displayTimeUnit", "ns", "traceEvents", events);
    if (json_array_size(events))
        json_file_write(stream, document);
    else
        error_set(err, ERROR_USAGE,
                  "a trace needs a good run that `clscope run` profiled; tunings have no timeline");
    json_decref(document);
    return !err->kind;
}
