// Properties of the kernels on a real driver: any valid configuration is right on any shape.
#include "shapes.h"

static const char *const FLOATS[] = {"fp32", "fp64", "fp16"};
static const char *const ALL[] = {"fp32", "i32", "fp16", "i64", "fp64"};

static struct device the_device(void) {
    struct device device;
    record_from_json(&DEVICE_TYPE, &device, at(clscope(0, "devices"), "devices.0"));
    return device;
}

// The simulator's tests cover every variant; PoCL takes too long to compile large GPU shapes.
static const char *own_variant(const struct device *device, const char *on_gpu) {
    return device_class(device) == DEVICE_CPU ? "cpu" : on_gpu;
}

static const char *gemm_variant(const struct device *device, size_t turn) {
    if (turn % 9 == 2 && device->nvidia_arch >= 80)
        return "tensor";
    if (turn % 9 == 5 && device->nvidia_arch == 90)
        return "hopper";
    if (turn % 3 == 1 && turn % 9 != 7 && device->nvidia_arch == 90)
        return "tensor_fp64";
    return own_variant(device, "gpu");
}

static const char *net_variant(const struct device *device, size_t turn) {
    if (turn % 4 == 1 && device->nvidia_arch == 90)
        return "hopper";
    if (turn % 8 == 3 && device->nvidia_arch >= 80)
        return "tensor";
    return own_variant(device, turn % 3 ? "gpu" : "rows");
}

static struct settings random_net(struct rng *rng, const char *precision) {
    struct settings options = SETTINGS_EMPTY;
    settings_set_text(&options, "threads", PICK(rng, "1", "2"));
    settings_set_text(&options, "batch", PICK(rng, "1", "3", "16"));
    settings_set_text(&options, "shape", PICK(rng, "2x19", "1x48", "1x130"));
    settings_set_text(&options, "moves", "A2 A1 B1 pass");
    settings_set_text(&options, "precision", precision);
    return options;
}

TEST(gemm_is_right) {
    const struct device device = the_device();
    struct rng rng = rng_make(1);
    for (size_t i = 0; i < rounds(9); i++)
        check_random_configuration("", &device, "gemm", random_gemm(&rng, FLOATS[i % 3], false),
                                   gemm_variant(&device, i), &rng);
}

TEST(hoppers_pipelines_are_right) {
    const struct device device = the_device();
    if (device.nvidia_arch != 90)
        skip();
    struct rng rng = rng_make(7);
    for (size_t i = 0; i < rounds(4); i++) {
        check_random_configuration("", &device, "gemm", random_gemm(&rng, "fp16", false), "bulk",
                                   &rng);
        check_random_configuration("", &device, "gemm", random_gemm(&rng, "fp64", false),
                                   "bulk_fp64", &rng);
        check_random_configuration("", &device, "net", random_net(&rng, "fp16"), "tower", &rng);
    }
}

// Random shapes seldom give a work-group a second tile, and only then are results held back.
TEST(hoppers_pipelines_are_right_over_several_rounds) {
    if (the_device().nvidia_arch != 90)
        skip();
    static const char *const PROBLEMS[] = {
        "--size 3100x3080x600 --transpose tn",
        "--size 2500x4104x256 --transpose nt --alpha -0.7 --beta 1.3",
        "--size 130x264x70 --batch 150",
        "--size 2100x2301x330 --transpose tt",
        "--size 4096x4096x200",  // short tiles, which end exactly with C
        "--size 3400x3336x3200", // the producers keep a beat
    };
    static const char *const CONFIGURATIONS[] = {
        "fp16 --params 'VARIANT=bulk TILE_M=128 TILE_N=256 TEAMS=2 RESIDENT=1 SPLIT_K=1'",
        "fp16 --params 'VARIANT=bulk TILE_M=192 TILE_N=256 TEAMS=2 RESIDENT=1 SPLIT_K=1'",
        "fp16 --params 'VARIANT=bulk TILE_M=192 TILE_N=256 TEAMS=2 RESIDENT=1 SPLIT_K=2'",
        "fp16 --params 'VARIANT=bulk TILE_M=256 TILE_N=128 TEAMS=2 RESIDENT=1 SPLIT_K=1'",
        "fp16 --params 'VARIANT=bulk TILE_M=256 TILE_N=192 TEAMS=2 RESIDENT=1 SPLIT_K=1'",
        "fp16 --params 'VARIANT=bulk TILE_M=64 TILE_N=64 TEAMS=1 RESIDENT=3 SPLIT_K=1'",
        "fp16 --params 'VARIANT=bulk TILE_M=128 TILE_N=128 TEAMS=2 RESIDENT=1 SPLIT_K=2'",
        "fp64 --params VARIANT=bulk_fp64",
    };
    for (size_t p = 0; p < COUNT_OF(PROBLEMS); p++)
        for (size_t c = 0; c < COUNT_OF(CONFIGURATIONS); c++) {
            const json_t *result = clscope(0, "run gemm %s --precision %s --samples 1 --no-store",
                                           PROBLEMS[p], CONFIGURATIONS[c]);
            assert_string_equal(text_at(result, "runs.0.verified"), "reference");
        }
}

TEST(reduce_is_right) {
    const struct device device = the_device();
    struct rng rng = rng_make(2);
    for (size_t i = 0; i < rounds(5); i++)
        check_random_configuration("", &device, "reduce", random_reduce(&rng, ALL[i % 5], false),
                                   own_variant(&device, "gpu"), &rng);
}

TEST(scan_is_right) {
    const struct device device = the_device();
    struct rng rng = rng_make(3);
    for (size_t i = 0; i < rounds(5); i++)
        check_random_configuration("", &device, "scan", random_scan(&rng, ALL[i % 5], false),
                                   own_variant(&device, i % 3 ? "chained" : "gpu"), &rng);
}

TEST(scan_keeps_the_order_of_operands) {
    const struct device device = the_device();
    struct rng rng = rng_make(4);
    for (size_t i = 0; i < rounds(1); i++) {
        check_random_configuration("", &device, "scan", affine_scan("300007"),
                                   own_variant(&device, "gpu"), &rng);
        check_random_configuration("", &device, "scan", affine_scan("300007"), "chained", &rng);
    }
}

TEST(su3_is_right) {
    const struct device device = the_device();
    struct rng rng = rng_make(5);
    for (size_t i = 0; i < rounds(2); i++) {
        const char *variant = own_variant(&device, PICK(&rng, "staged", "row", "element"));
        const struct settings options = sized_options(PICK(&rng, "1", "5", "7"), FLOATS[i % 2]);
        check_random_configuration("", &device, "su3", options, variant, &rng);
    }
}

TEST(net_is_right) {
    const struct device device = the_device();
    struct rng rng = rng_make(6);
    for (size_t i = 0; i < rounds(2); i++)
        check_random_configuration("", &device, "net", random_net(&rng, i % 2 ? "fp16" : "fp32"),
                                   net_variant(&device, i), &rng);
}

TEST(a_users_expression_is_checked) {
    const json_t *result = clscope(0, "run reduce --size 10007 --map 'x > 0 ? sqrt(x) * y : i %% "
                                      "3' --combine 'a + b' --init 0.5 --samples 1");
    assert_string_equal(text_at(result, "runs.0.problem.op"), "custom");
    assert_true(number_at(result, "runs.0.max_error") < number_at(result, "runs.0.tolerance"));
    assert_contains(text_at(clscope(2, "run reduce --combine 'a - b' --init 0"), "error.message"),
                    "not associative");
    assert_contains(text_at(clscope(2, "run reduce --combine b --init 0"), "error.message"),
                    "not commutative");
    assert_contains(text_at(clscope(2, "run reduce --map 'x); kernel'"), "error.message"),
                    "column 2");
}

TEST(sizes_past_the_limits_are_refused) {
    const json_t *result = clscope(1, "run reduce --size 4000G");
    assert_string_equal(text_at(result, "runs.0.status"), "skipped");
    assert_contains(text_at(result, "runs.0.message"), "the device's limit is");
}

RUN_TESTS(CASE(gemm_is_right), CASE(hoppers_pipelines_are_right),
          CASE(hoppers_pipelines_are_right_over_several_rounds), CASE(reduce_is_right),
          CASE(scan_is_right), CASE(scan_keeps_the_order_of_operands), CASE(su3_is_right),
          CASE(net_is_right), CASE(a_users_expression_is_checked),
          CASE(sizes_past_the_limits_are_refused))
