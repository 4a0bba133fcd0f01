// `explain`: its verdicts, kernels' resources, and the sensors' part in runs, tunings and
// comparisons.
#include "jobs/explain/verdict.h"
#include "probe/compiler_notes.h"
#include "support.h"

// A millisecond on a GPU of 132 units, in which nothing is near a limit.
static struct run idle_run(void) {
    const struct device gpu = {.type = "GPU", .compute_units = 132};
    struct run run;
    run_start(&run, RUN_KIND_RUN, "custom", &SETTINGS_EMPTY, &gpu);
    run.is_users_kernel = true;
    run.measurement.median_ms = 1;
    run.rates.bytes = 4e7;
    run.rates.ceiling.gbps = 4000;
    struct profile_sum *kernel = RECORD_PUSH(&PROFILE_SUM_TYPE, &run.profile.kernels);
    kernel->calls = 1;
    kernel->total_ms = 1;
    kernel->resources.work_items = 1 << 20;
    kernel->resources.group_items = 256;
    kernel->resources.group_multiple = 32;
    return run;
}

static struct resources *resources_of(const struct run *run) {
    return &run->profile.kernels.items->resources;
}

// Leaves an idle run again.
static void assert_verdict(struct run *run, const char *bound, const char *words) {
    explain_run(
        run, (struct device_limits){.latency_ms = 0.02, .real_gflops = 6e4, .integer_gops = 3e4});
    assert_string_equal(run->findings.items->name, bound);
    assert_contains(text_get(&run->findings.items->detail), words);
    assert_true(run->findings.items->advice.length > 0 && run->explanation.evidence.count > 0);
    run_release(run);
    *run = idle_run();
}

TEST(each_cause_has_its_verdict) {
    struct run run = idle_run();
    assert_verdict(&run, "unclear", "nothing that was measured");
    run.rates.bytes = 3e9;
    assert_verdict(&run, "memory", "75%");
    run.counters.memory = 0.7;
    assert_verdict(&run, "memory", "does not need");
    run.counters.fp64 = 0.9;
    assert_verdict(&run, "arithmetic", "90%");
    run.explanation.estimate.real_operations = 6e9;
    run.explanation.estimate.global_bytes = 4e7;
    assert_verdict(&run, "arithmetic", "only 10%");
    run.explanation.estimate.real_operations = 6e9;
    run.explanation.estimate.global_bytes = 2e9;
    assert_verdict(&run, "memory", "more than by arithmetic");
    run.profile.kernels.items->calls = 100;
    assert_verdict(&run, "latency", "too little work");
    resources_of(&run)->work_items = 4096;
    assert_verdict(&run, "work_items", "has 4096");
    resources_of(&run)->group_items = 8;
    assert_verdict(&run, "work_items", "8 of 32 lanes");
    resources_of(&run)->spill_bytes = 512;
    assert_verdict(&run, "registers", "spills 512 B");
    resources_of(&run)->registers = 200;
    resources_of(&run)->local_bytes = 0;
    resources_find_occupancy(resources_of(&run), 90);
    assert_verdict(&run, "registers", "occupancy is 12%");
    run_release(&run);
}

TEST(an_unknown_share_of_the_ceiling_is_not_named) {
    struct run run = idle_run();
    run.rates.ceiling.gbps = NAN;
    run.counters.memory = 0.4;
    explain_run(&run, (struct device_limits){.latency_ms = 0.02});
    assert_string_equal(text_get(&run.findings.items->detail),
                        "it is bound by memory more than by arithmetic");
    run_release(&run);
}

TEST(a_cap_counts_only_where_it_lowers_a_clock_that_matters) {
    static const struct {
        const char *cause;
        double clock_mhz, bytes;
        const char *bound;
    } CASES[] = {{THROTTLED_POWER, 1400, 4e7, "power"},
                 {THROTTLED_THERMAL, 1400, 4e7, "thermal"},
                 {THROTTLED_POWER, 1970, 4e7, "unclear"},
                 {THROTTLED_POWER, 1400, 3.6e9, "memory"}};
    struct run run = idle_run();
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        strings_add(&run.sensors.throttled, CASES[i].cause);
        run.sensors.clock_mhz = CASES[i].clock_mhz;
        run.sensors.top_clock_mhz = 1980;
        run.rates.bytes = CASES[i].bytes;
        assert_verdict(&run, CASES[i].bound, "bound by");
    }
    run_release(&run);
}

TEST(occupancy_names_its_limit) {
    static const struct {
        uint64_t arch;
        double registers, group, local_bytes, occupancy, max_group;
        enum occupancy_limit limit;
    } CASES[] = {{90, 32, 512, 2048, 1, 1024, LIMIT_NONE},
                 {90, 33, 256, 0, 0.75, 1024, LIMIT_REGISTERS},
                 {90, 255, 128, 0, 0.125, 256, LIMIT_REGISTERS},
                 {90, 16, 32, 0, 0.5, 1024, LIMIT_GROUP_SIZE},
                 {86, 16, 128, 49152, 1 / 6.0, 1024, LIMIT_LOCAL_MEMORY}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct resources resources = {.registers = CASES[i].registers,
                                      .group_items = CASES[i].group,
                                      .local_bytes = CASES[i].local_bytes};
        resources_find_occupancy(&resources, CASES[i].arch);
        assert_near(resources.occupancy, CASES[i].occupancy, 1e-9);
        assert_near(resources.max_group, CASES[i].max_group, 0);
        assert_int_equal(resources.occupancy_limit, CASES[i].limit);
    }
}

TEST(compilers_notes_are_read_for_the_right_kernel) {
    static const char LOG[] =
        "ptxas info    : Compiling entry function 'sum2' for 'sm_90'\n"
        "ptxas         .     608 bytes stack frame, 1280 bytes spill stores, 1300 bytes spill "
        "loads\n"
        "ptxas info    : Used 255 registers, used 0 barriers\n"
        "ptxas info    : Compiling entry function 'sum' for 'sm_90'\n"
        "ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Used 12 registers\n";
    struct resources resources;
    record_init(&RESOURCES_TYPE, &resources);
    assert_false(notes_read_nvidia(LOG, "su", &resources));
    assert_true(notes_read_nvidia(LOG, "sum", &resources));
    assert_true(resources.registers == 12 && resources.spill_bytes == 0);
    assert_true(notes_read_nvidia(LOG, "sum2", &resources));
    assert_true(resources.registers == 255 && resources.spill_bytes == 1280 &&
                resources.private_bytes == 608);

    static const char METADATA[] =
        "\xa7.symbol\xa7sum2.kd\xab.vgpr_count\x07\xb1.vgpr_spill_count\x00"
        "\xa7.symbol\xa6sum.kd\xab.vgpr_count\xcd\x01\x00\xb1.vgpr_spill_count\xcc\x90..";
    const struct text binary = {.data = (char *)METADATA, .length = sizeof METADATA};
    assert_true(notes_read_amd(&binary, "sum", &resources));
    assert_true(resources.registers == 256 && resources.spill_bytes == 4 * 144);
    assert_false(notes_read_amd(&binary, "um", &resources));
}

static const json_t *explain(const char *kernel, const char *options) {
    return at(clscope(0,
                      "explain $CLSCOPE_TEST_SOURCE/examples/slow.cl --timeout 5m --kernel %s %s",
                      kernel, options),
              "runs.0");
}

TEST(memory_arithmetic_and_latency_are_told_apart_on_a_real_device) {
    clscope(0, "run peak --figure latency");
    assert_string_equal(text_at(explain("stream", "--global 2Mi"), "bound"), "memory");
    const json_t *run = explain("polynomial", "--global 16Ki");
    assert_string_equal(text_at(run, "bound"), "arithmetic");
    assert_near(number_at(run, "estimate.real_operations") / (16384.0 * 2048 * 8), 1, 0.01);
    assert_near(number_at(run, "kernels.0.resources.work_items"), 16384, 0);
    assert_true(json_is_null(at(run, "kernels.0.resources.registers")));

    run = explain("tiny", "--global 64 --assembly");
    assert_string_equal(text_at(run, "findings.0.name"), "latency");
    assert_contains(text_at(run, "assembly"), "<_pocl_kernel_tiny");
    assert_contains(shell(0, "clscope show last"), "Verdict     it is bound by launch latency");
    assert_null(at(clscope(0, "show last"), "runs.0.assembly"));
    assert_contains(text_at(clscope(2, "explain peak"), "error.message"), "ceilings");
}

#define SAXPY "$CLSCOPE_TEST_SOURCE/examples/saxpy.cl --global n --set n=64Ki --set a=2"

TEST(runs_and_traces_keep_what_the_sensors_read) {
    assert_true(json_is_null(at(clscope(0, "run " SAXPY), "runs.0.sensors")));
    add_fake_nvml("power=690 clock=1400 reasons=4 gpm fp32=80 memory=10", "");
    const json_t *run = at(clscope(0, "explain reduce --size 1Mi"), "runs.0");
    assert_near(number_at(run, "sensors.power_w"), 690, 100);
    assert_near(number_at(run, "sensors.clock_mhz"), 1400, 1e-6);
    assert_string_equal(text_at(run, "sensors.throttled.0"), "power");
    assert_in_range(100 * number_at(run, "counters.fp32"), 79, 100);
    assert_true(number_at(run, "sensors.energy_j") > 0.3 * number_at(run, "median_ms"));
    assert_contains(shell(0, "clscope show last"), "1400 MHz, 55 C; power-capped");

    shell(0, "clscope trace -- sh -c 'sleep 1; $CLSCOPE_TEST_BUILD/../ripple 64 2; sleep 1'");
    run = at(clscope(0, "show last"), "runs.0");
    assert_near(number_at(run, "sensors.energy_j") / number_at(run, "wall_ms"), 0.69, 0.1);

    add_fake_nvml("hang", "");
    assert_true(json_is_null(at(clscope(0, "run " SAXPY), "runs.0.sensors")));
}

TEST(a_comparison_names_a_clock_as_its_cause) {
    store_times("cool", "'sensors': {'clock_mhz': 1980, 'power_limit_w': 700, 'watched_s': 1}",
                "10 10 10");
    store_times("hot",
                "'sensors': {'clock_mhz': 1320, 'power_limit_w': 700, 'watched_s': 1, 'throttled': "
                "['thermal']}",
                "15 15 15");
    store_times("other", "'sensors': {'clock_mhz': 1900, 'watched_s': 1}", "20 20 20");
    assert_contains(shell(0, "clscope compare cool hot"),
                    "the clock went from 1980 to 1320 MHz; B was throttled by heat");
    assert_null(at(clscope(0, "compare cool other"), "pairs.0.cause"));
}

// At a constant power, the least energy is that of the least time.
TEST(a_tuning_can_minimise_energy) {
    write_file("spin.cl", "#ifndef TURNS\n#define TURNS 4000\n#endif\n"
                          "kernel void spin(global int *out) { volatile int x = 0;\n"
                          "for (int i = 0; i < TURNS; i++) x = 1; out[get_global_id(0)] = x; }\n");
    static const char COMMAND[] =
        "tune spin.cl --global 4096 --local 64 --vary TURNS=4000,40 --objective energy";
    assert_contains(text_at(clscope(1, COMMAND), "error.message"), "cannot be read");
    add_fake_nvml("power=200", "");
    const json_t *tuning = at(clscope(0, COMMAND), "runs.0");
    assert_near(number_at(tuning, "params.TURNS"), 40, 0);
    assert_true(number_at(tuning, "finalists.0.energy_j") <
                number_at(tuning, "finalists.1.energy_j"));
    assert_near(number_at(tuning, "trials.0.resources.group_items"), 64, 0);
    assert_contains(shell(0, "clscope show last"), "the winner is also the fastest");
    assert_true(
        json_is_true(at(clscope(0, "tune --resume last"), "runs.0.search.minimises_energy")));
}

RUN_TESTS(CASE(each_cause_has_its_verdict), CASE(an_unknown_share_of_the_ceiling_is_not_named),
          CASE(a_cap_counts_only_where_it_lowers_a_clock_that_matters),
          CASE(occupancy_names_its_limit), CASE(compilers_notes_are_read_for_the_right_kernel),
          CASE(memory_arithmetic_and_latency_are_told_apart_on_a_real_device),
          CASE(runs_and_traces_keep_what_the_sensors_read),
          CASE(a_comparison_names_a_clock_as_its_cause), CASE(a_tuning_can_minimise_energy))
