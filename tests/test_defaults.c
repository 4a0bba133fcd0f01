// The defaults and the PTX of NVIDIA's GPUs, which need no such GPU to be checked.
#include "shapes.h"

#include "jobs/limits.h"
#include "model/params.h"
#include "probe/hopper_ptx.h"
#include "workload/gemm_grid.h"

static struct device gpu_of(uint64_t nvidia_arch) {
    return (struct device){.type = "GPU",
                           .compute_units = 132,
                           .max_group = 1024,
                           .vector_floats = 1,
                           .local_bytes = 48 << 10,
                           .global_bytes = 80ULL << 30,
                           .max_alloc = 20ULL << 30,
                           .nvidia_arch = nvidia_arch,
                           .fp64 = true};
}

// `options` is written like parameters. The caller releases the task.
static struct task task_of(const char *workload, const char *options, const struct device *device) {
    struct settings given = SETTINGS_EMPTY;
    struct tasks tasks = {0};
    struct error err = {0};
    const struct task_order order = {.options = &given};
    assert_true(params_parse(options, &given, &err));
    assert_true(workload_add_tasks(workload_find(workload), &order, device, &tasks, &err));
    const struct task task = task_copy(&tasks.items[0]);
    tasks_release(&tasks);
    settings_release(&given);
    return task;
}

// The parameters that a run on Hopper gets, or why it gets none.
static struct label choice_of(const char *workload, const char *options, const char *changes) {
    const struct device device = gpu_of(90);
    struct task task = task_of(workload, options, &device);
    struct settings given = SETTINGS_EMPTY;
    struct settings params = {0};
    struct error err = {0};
    const bool ok = (!*changes || params_parse(changes, &given, &err)) &&
                    task_params(&task, &device, &given, &params, &err);
    const struct label choice = ok ? settings_label(&params) : label_of("%s", err.message);
    settings_release(&params);
    settings_release(&given);
    task_release(&task);
    return choice;
}

TEST(the_default_follows_the_shape) {
    static const char *const CASES[][2] = {
        {"size=4096", "gpu TILE_M=128 TILE_N=128"},
        {"size=4096 precision=fp16", "bulk TILE_M=192 TILE_N=256"},
        {"size=8192 precision=fp16", "bulk TILE_M=192 TILE_N=256"},
        {"size=3072 precision=fp16", "bulk TILE_M=128 TILE_N=192"},
        {"size=2048x2048x8192 precision=fp16", "bulk TILE_M=128 TILE_N=256"},
        {"size=2048x4096x4096 precision=fp16", "bulk TILE_M=128 TILE_N=256"},
        {"size=4096 precision=fp64", "bulk_fp64 TILE_M=128 TILE_N=128"},
        {"size=1x8192x8192", "TILE_M=8 "},
        {"size=8 batch=20000", "REG_M=4 REG_N=4"},
        {"size=372x198x35 batch=409 transpose=tn precision=fp64", "tensor_fp64"},
        {"size=184x120x200 batch=500 precision=fp16", "bulk TILE_M=192 TILE_N=128"},
        {"size=64x64x200000", "SPLIT_K=256"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(choice_of("gemm", CASES[i][0], "").text, CASES[i][1]);
    assert_contains(choice_of("net", "precision=fp16", "").text, "tower TILE_M=64 TILE_N=32");
    assert_contains(choice_of("net", "precision=fp16 batch=64", "").text, "tower TILE_M=192");
}

// The default variants that a run on Hopper tries while every build fails, without repeats.
static struct label variants_stepped_through(const char *options) {
    const struct device device = gpu_of(90);
    const struct worker_reply refusal = {.status = STATUS_BUILD_FAILED};
    struct task task = task_of("gemm", options, &device);
    struct device limits = device;
    struct label variants = {""};
    do {
        struct settings params = {0};
        struct error err = {0};
        assert_true(task_params(&task, &limits, NULL, &params, &err));
        if (!text_has_word(variants.text, params_variant(&params)))
            variants = label_of("%s%s ", variants.text, params_variant(&params));
        settings_release(&params);
    } while (limits_lower(&limits, &device, &refusal));
    task_release(&task);
    return variants;
}

TEST(an_older_driver_keeps_hoppers_tensor_cores) {
    assert_string_equal(variants_stepped_through("size=4096 precision=fp16").text,
                        "bulk hopper tensor gpu ");
    assert_string_equal(variants_stepped_through("size=4096 precision=fp64").text,
                        "bulk_fp64 tensor_fp64 gpu ");
}

static uint64_t random_size(struct rng *rng, size_t most_bits) {
    return 1 + rng_below(rng, (size_t)1 << rng_below(rng, most_bits + 1));
}

// It deals the tiles out as the kernel does.
TEST(uneven_rows_cover_c_and_their_busiest_group_is_known) {
    const struct uneven_grid square = gemm_grid_uneven(4096, 16, 132);
    assert_int_equal(square.groups, 128);
    assert_int_equal(square.full_rows, 16);
    assert_int_equal(square.short_rows, 8);
    struct rng rng = rng_make(2);
    for (size_t i = 0; i < rounds(2000); i++) {
        const uint64_t m = random_size(&rng, 15);
        const uint64_t tiles_in_row = random_size(&rng, 7);
        const uint64_t units = 1 + rng_next(&rng) % 144;
        const struct uneven_grid grid = gemm_grid_uneven(m, tiles_in_row, units);
        assert_in_range(192 * grid.full_rows + 128 * grid.short_rows, m, m + 127);
        const uint64_t tiles = (grid.full_rows + grid.short_rows) * tiles_in_row;
        assert_in_range(grid.groups, 1, MIN(tiles, units));
        uint64_t first_groups_blocks = 0;
        for (uint64_t tile = 0; tile < tiles; tile += grid.groups)
            first_groups_blocks += tile < grid.full_rows * tiles_in_row ? 3 : 2;
        assert_int_equal(first_groups_blocks, 3 * grid.full_rounds + 2 * grid.short_rounds);
        assert_true(first_groups_blocks <= 3 * ceil_div(ceil_div(m, 192) * tiles_in_row, units));
    }
}

TEST(every_shape_has_a_default_that_a_search_would_try) {
    static const uint64_t ARCHITECTURES[] = {90, 80};
    struct rng rng = rng_make(1);
    for (size_t i = 0; i < rounds(150); i++) {
        const struct device device = gpu_of(ARCHITECTURES[i % 2]);
        const size_t m = random_size(&rng, 14);
        const size_t n = random_size(&rng, 14);
        const size_t k = random_size(&rng, 18);
        const size_t batch = random_size(&rng, 12);
        const char *precision = device.nvidia_arch == 90 ? PICK(&rng, "fp16", "fp64") : "fp32";
        const struct label options =
            label_of("size=%zux%zux%zu batch=%zu precision=%s", m, n, k, batch, precision);
        struct task task = task_of("gemm", options.text, &device);
        struct settings params = {0};
        struct space space = {0};
        struct point point;
        struct error err = {0};
        if (!task_params(&task, &device, NULL, &params, &err) ||
            !task_space(&task, &device, SPACE_TO_SEARCH, NULL, &space, &point, &err) ||
            !space_find(&space, &params, &point, &err))
            fail_msg("%s: %s", options.text, err.message);
        space_release(&space);
        settings_release(&params);
        task_release(&task);
    }
}

TEST(parameters_of_earlier_defaults_still_apply) {
    assert_contains(choice_of("gemm", "precision=fp16", "VARIANT=hopper TILE_M=128").text,
                    "hopper TILE_M=128 TILE_N=128 TILE_K=32");
    assert_contains(choice_of("gemm", "precision=fp16", "STAGES=2").text, "VARIANT=hopper");
    assert_contains(choice_of("gemm", "precision=fp64", "REG_M=4").text, "VARIANT=tensor_fp64");
    assert_contains(choice_of("net", "precision=fp16", "WARPS=8").text, "hopper WARPS=8");
    assert_contains(choice_of("gemm", "precision=fp16", "UNROLL=2").text, "no parameter UNROLL");
}

TEST(hidden_ptx_is_uncovered) {
    static const char COMPILED[] = ".target sm_90, texmode_independent\n"
                                   ".entry plain()\n{\n\tret;\n}\n"
                                   ".entry pipeline()\n{\n"
                                   "\t//sm_90a_entry .maxnreg 168\n"
                                   "\t//sm_90a wgmma.fence.sync.aligned;\n}";
    struct text ptx = {0};
    assert_true(hopper_ptx_uncover(COMPILED, &ptx));
    assert_string_equal(ptx.data, ".target sm_90a, texmode_independent\n"
                                  ".entry plain()\n{\n\tret;\n}\n"
                                  ".entry pipeline()\n .maxnreg 168\n{\n"
                                  "\t//sm_90a_entry .maxnreg 168\n"
                                  "\t wgmma.fence.sync.aligned;\n}");
    assert_false(hopper_ptx_uncover(".target sm_80\n", &ptx));
    text_free(&ptx);
}

RUN_TESTS(CASE(the_default_follows_the_shape), CASE(an_older_driver_keeps_hoppers_tensor_cores),
          CASE(uneven_rows_cover_c_and_their_busiest_group_is_known),
          CASE(every_shape_has_a_default_that_a_search_would_try),
          CASE(parameters_of_earlier_defaults_still_apply), CASE(hidden_ptx_is_uncovered))
