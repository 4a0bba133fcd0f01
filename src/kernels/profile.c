// The profile of one pass: by kernel, by layer and in order.
#include "kernels/harness.h"

enum { LONGEST_TIMELINE = 5000 };

static void add_to(json_t *row, const char *key, double amount) {
    field_set_real(row, key, json_number_value(json_object_get(row, key)) + amount);
}

static void count_under(json_t *rows, const char *name, const struct command *command) {
    json_t *row = NULL;
    FOR_EACH_ITEM (known, rows)
        row = field_is(known, "name", name) ? known : row;
    if (!row) {
        row = field_append_object(rows);
        field_set_text(row, "name", name);
    }
    field_set_int(row, "calls", field_int(row, "calls") + 1);
    add_to(row, "total_ms", command->end_ms - command->start_ms);
    add_to(row, "flops", command->flops);
    add_to(row, "bytes", command->bytes);
}

void profile_add(const struct plan *plan, json_t *reply) {
    json_t *kernels = json_array(), *layers = json_array(), *timeline = json_array();
    double gaps = 0, transfers = 0;
    const struct command *previous = NULL;
    for (const struct command *command = plan->commands; command < plan->commands + plan->count;
         command++) {
        if (command->transfer.witness_parts)
            continue;
        gaps += previous ? command->start_ms - previous->end_ms : 0;
        previous = command;
        if (command->beside)
            transfers += command->end_ms - command->start_ms;
        else
            count_under(kernels, command->name, command);
        if (*command->layer)
            count_under(layers, command->layer, command);
        if (json_array_size(timeline) == LONGEST_TIMELINE)
            continue;
        json_t *entry = field_append_object(timeline);
        field_set_text(entry, "name", command->name);
        field_set_text(entry, "layer", command->layer);
        field_set_real(entry, "queued_ms", command->queued_ms);
        field_set_real(entry, "submitted_ms", command->submitted_ms);
        field_set_real(entry, "start_ms", command->start_ms);
        field_set_real(entry, "end_ms", command->end_ms);
        field_set_real(entry, "flops", command->flops);
        field_set_real(entry, "bytes", command->bytes);
    }
    field_set_real(reply, "profiled_ms",
                   previous ? previous->end_ms - plan->commands[0].start_ms : 0);
    field_set_real(reply, "gaps_ms", gaps);
    field_set_real(reply, "transfers_ms", transfers);
    json_object_set_new(reply, "kernels", kernels);
    json_object_set_new(reply, "timeline", timeline);
    if (json_array_size(layers))
        json_object_set(reply, "layers", layers);
    json_decref(layers);
}
