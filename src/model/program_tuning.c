#include "model/program_tuning.h"

#include "model/outputs.h"
#include "model/params.h"

static const struct member WINNER[] = {
    MEMBER(winner, local, ONLY_IF(winner, known)),
    MEMBER(winner, macros, ONLY_IF(winner, known)),
    MEMBER(winner, relaxed_math, ONLY_IF(winner, known)),
    MEMBER(winner, takes_any_local, ONLY_IF(winner, known)),
    MEMBER(winner, takes_any_global, ONLY_IF(winner, known)),
    {0},
};
const struct record_type WINNER_TYPE = RECORD_TYPE(winner, WINNER);

static const struct member TUNED_KERNEL[] = {
    MEMBER(tuned_kernel, name),
    MEMBER(tuned_kernel, program),
    MEMBER(tuned_kernel, model),
    MEMBER(tuned_kernel, platform),
    MEMBER(tuned_kernel, global),
    MEMBER(tuned_kernel, local),
    MEMBER(tuned_kernel, offset, OPTIONAL),
    MEMBER(tuned_kernel, share),
    MEMBER(tuned_kernel, tuning),
    MEMBER(tuned_kernel, before_ms),
    MEMBER(tuned_kernel, after_ms),
    MEMBER(tuned_kernel, gain),
    RECORD_MEMBER("winner", tuned_kernel, winner, WINNER_TYPE, OR_NULL),
    MEMBER(tuned_kernel, note),
    {0},
};
const struct record_type TUNED_KERNEL_TYPE = RECORD_TYPE(tuned_kernel, TUNED_KERNEL);

static const char *const VERDICTS[] = {[WHOLE_FASTER] = "faster",
                                       [WHOLE_UNCLEAR] = "unclear",
                                       [WHOLE_SLOWER] = "slower",
                                       [WHOLE_BROKEN] = "broken"};
static const struct enum_names VERDICT_NAMES = ENUM_NAMES(VERDICTS, WHOLE_UNTIMED);

static const char *const OUTPUTS[] = {[OUTPUT_SAME] = "same",
                                      [OUTPUT_EMPTY] = "empty",
                                      [OUTPUT_VARIES] = "varies",
                                      [OUTPUT_DIFFERS] = "differs"};
static const struct enum_names OUTPUT_NAMES = ENUM_NAMES(OUTPUTS, OUTPUT_UNCHECKED);

static const struct member WHOLE_PROGRAM[] = {
    ENUM_MEMBER("verdict", whole_program, verdict, VERDICT_NAMES),
    ENUM_MEMBER("output", whole_program, output, OUTPUT_NAMES),
    MEMBER(whole_program, gain),
    MEMBER(whole_program, gain_low),
    MEMBER(whole_program, gain_high),
    MEMBER(whole_program, plain_ms),
    MEMBER(whole_program, applied_ms),
    MEMBER(whole_program, note),
    {0},
};
static const struct record_type WHOLE_PROGRAM_TYPE = RECORD_TYPE(whole_program, WHOLE_PROGRAM);

static const struct member PROGRAM_TUNING[] = {
    LIST_MEMBER("tuned_kernels", program_tuning, kernels, TUNED_KERNEL_TYPE,
                ONLY_IF(program_tuning, known)),
    RECORD_MEMBER("whole_program", program_tuning, whole, WHOLE_PROGRAM_TYPE,
                  ONLY_IF(program_tuning, known)),
    {0},
};
const struct record_type PROGRAM_TUNING_TYPE = RECORD_TYPE(program_tuning, PROGRAM_TUNING);

static const struct member APPLIED_WINNER[] = {
    MEMBER(applied_winner, kernel),
    MEMBER(applied_winner, model),
    MEMBER(applied_winner, run),
    MEMBER(applied_winner, change),
    MEMBER(applied_winner, changed),
    MEMBER(applied_winner, unfit),
    MEMBER(applied_winner, other_launches),
    MEMBER(applied_winner, failed_builds),
    {0},
};
const struct record_type APPLIED_WINNER_TYPE = RECORD_TYPE(applied_winner, APPLIED_WINNER);

static const struct member APPLICATION[] = {
    MEMBER(application, exit_status, ONLY_IF(application, known)),
    MEMBER(application, stored_winners, ONLY_IF(application, known)),
    MEMBER(application, processes, ONLY_IF(application, known)),
    LIST_MEMBER("applied", application, winners, APPLIED_WINNER_TYPE, ONLY_IF(application, known)),
    {0},
};
const struct record_type APPLICATION_TYPE = RECORD_TYPE(application, APPLICATION);

bool winner_keeps_local(const struct tuned_kernel *kernel) {
    return text_equal(launch_sides(&kernel->local, "x").text,
                      launch_sides(&kernel->winner.local, "x").text);
}

void winner_add_options(const struct winner *winner, struct text *options) {
    struct text defines = {0};
    params_add_defines(&defines, &winner->macros);
    if (defines.length)
        text_join(options, " ", text_trim(defines.data));
    if (winner->relaxed_math)
        text_join(options, " ", RELAXED_MATH_OPTION);
    text_free(&defines);
}

void winner_describe(const struct tuned_kernel *kernel, struct text *text) {
    struct text options = {0};
    winner_add_options(&kernel->winner, &options);
    if (!winner_keeps_local(kernel))
        text_addf(text, "local size %s in place of %s%s",
                  launch_local_name(&kernel->winner.local).text,
                  launch_local_name(&kernel->local).text, options.length ? ", " : "");
    text_add(text, text_get(&options));
    text_free(&options);
}
