#include "base/mem.h"
#include "embedded.h"
#include "kernels/data.h"
#include "model/params.h"

#include <inttypes.h>
#include <math.h>

enum { SITE = 80, LINKS = 72, CHUNK_SITES = DATA_CHUNK / SITE };

struct su3 {
    struct buffer *a, *b, *c;
    uint64_t sites;
};

static void su3_open(struct bench *bench) {
    struct su3 *su3 = bench->state;
    const uint64_t side = field_size(bench->problem, "size"), bytes = bench->precision->bytes;
    su3->sites = side * side * side * side;
    su3->a = bench_buffer(bench, "A", su3->sites * SITE * bytes, BUFFER_INPUT);
    su3->b = bench_buffer(bench, "B", LINKS * bytes, BUFFER_INPUT);
    su3->c = bench_buffer(bench, "C", su3->sites * SITE * bytes, BUFFER_OUTPUT);
}

// No kernel reads the coordinates, so they are as random as the links.
static void su3_fill(struct bench *bench) {
    const struct su3 *su3 = bench->state;
    const struct stream a = data_stream(bench, 0), b = data_stream(bench, 1);
    data_write_stream(bench, su3->a, &a);
    data_write_stream(bench, su3->b, &b);
}

static void su3_plan(struct bench *bench, const json_t *params, struct plan *plan) {
    const struct su3 *su3 = bench->state;
    const char *scheme = field_text(params, PARAMS_VARIANT);
    uint64_t groups =
        MIN(su3->sites, bench->device->compute_units * field_size(params, "GROUPS_PER_UNIT"));
    const uint64_t at_once = field_size(params, "SITES");
    if (at_once)
        groups = ceil_div(su3->sites, at_once * MAX(field_size(params, "ROUNDS"), 1));
    json_t *defines = json_deep_copy(params);
    json_object_del(defines, "GROUPS_PER_UNIT");
    field_set_size(defines, label_of("SCHEME_%s", scheme).text, 1);
    plan_add_launch(
        plan,
        &(struct launch){.program = bench_program(bench, SOURCES(CL_SU3), defines),
                         .kernel = "su3",
                         .groups = {groups},
                         .items = {at_once * (text_equal(scheme, "element") ? 36 : 12)},
                         .flops = 864 * (double)su3->sites,
                         .bytes = (double)(su3->sites * 2 * LINKS * bench->precision->bytes),
                         ARGUMENTS(ARG_BUFFER(su3->a), ARG_BUFFER(su3->b), ARG_BUFFER(su3->c),
                                   ARG_U64(su3->sites))},
        bench->err);
}

// False once it has found a fault.
static bool check_site(struct bench *bench, const struct stream *stream, const double *b,
                       uint64_t site, const union number *got, struct verdict *verdict) {
    for (size_t row = 0; row < 12; row++) {
        double want[6] = {0};
        for (size_t k = 0; k < 3; k++) {
            const double re = data_at(stream, site * SITE + row * 6 + k * 2);
            const double im = data_at(stream, site * SITE + row * 6 + k * 2 + 1);
            const double *other = b + row / 3 * 18 + k * 6;
            for (size_t j = 0; j < 6; j += 2) {
                want[j] += re * other[j] - im * other[j + 1];
                want[j + 1] += re * other[j + 1] + im * other[j];
            }
        }
        for (size_t j = 0; j < 6; j++)
            if (!verdict_add(verdict, got[row * 6 + j].real, want[j], 1)) {
                data_report_wrong(bench,
                                  label_of("real %zu of site %" PRIu64, row * 6 + j, site).text,
                                  got[row * 6 + j].real, want[j]);
                return false;
            }
    }
    for (size_t i = LINKS; i < SITE; i++)
        if (!isnan(got[i].real)) {
            data_fail(bench, ERROR_WRONG, "the coordinates of site %" PRIu64 " were overwritten",
                      site);
            return false;
        }
    return true;
}

static void check_sites(struct bench *bench, struct chunk *chunk, void *b) {
    const struct su3 *su3 = bench->state;
    const struct stream a = data_stream(bench, 0);
    data_read(bench, su3->c, bench->precision, chunk->first * SITE, chunk->count * SITE,
              chunk->room);
    for (size_t i = 0; i < chunk->count; i++)
        if (!check_site(bench, &a, b, chunk->first + i, chunk->room + i * SITE, &chunk->verdict))
            return;
}

static void su3_check(struct bench *bench, struct verdict *verdict) {
    const struct su3 *su3 = bench->state;
    const struct stream shared = data_stream(bench, 1);
    double b[LINKS];
    for (size_t i = 0; i < LINKS; i++)
        b[i] = data_at(&shared, i);
    verdict->tolerance = bench->data == DATA_EXACT ? 0 : data_tolerance(bench, 6);
    data_for_chunks(bench, su3->sites, CHUNK_SITES, verdict, check_sites, b);
}

const struct kernel_ops KERNELS_SU3 = {
    .name = "su3",
    .sources = SOURCES(CL_SU3),
    .has_exact = true,
    .state_bytes = sizeof(struct su3),
    .open = su3_open,
    .fill = su3_fill,
    .plan = su3_plan,
    .check = su3_check,
};
