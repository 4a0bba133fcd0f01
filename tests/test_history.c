// compare and history, on runs with chosen times.
#include "support.h"

#include "base/rng.h"
#include "jobs/compare/verdict.h"

TEST(compare_gives_honest_verdicts) {
    store_times("base", "'params': {'P': 1}", "10 10.1 9.9 10 10");
    store_times("same", "", "10.05 9.95 10 10 10");
    store_times("slow", "'params': {'P': 2}", "15 15.1 14.9 15 15");
    store_times("disturbed", "", "15 15.1 14.9 15 45");
    store_times("noisy", "", "7 10 14");
    store_times("lone", "", "10.9");
    store_times("bad", "'status': 'wrong', 'median_ms': null", "1 1");
    store_times("other", "'workload': 'b'", "10 10");
    static const struct {
        const char *tag, *verdict;
        int status;
    } CASES[] = {{"same", "same", 0},     {"slow", "slower", 4},  {"disturbed", "slower", 4},
                 {"noisy", "unclear", 0}, {"lone", "unclear", 0}, {"bad", "broken", 4},
                 {"other", "missing", 4}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const json_t *result =
            clscope(CASES[i].status, "compare base %s --fail-slower 5", CASES[i].tag);
        assert_string_equal(text_at(result, "pairs.0.verdict"), CASES[i].verdict);
    }
    const json_t *pair = at(clscope(0, "compare slow base"), "pairs.0");
    assert_string_equal(field_text(pair, "verdict"), "faster");
    assert_near(number_at(pair, "speedup"), 1.5, 0.01);
    assert_string_equal(text_at(pair, "differences.0.name"), "params.P");
    assert_contains(text_at(clscope(2, "compare base other"), "error.message"),
                    "nothing to compare");
}

TEST(only_like_runs_are_pooled_and_paired) {
    store_times("a", "'params': {'P': 1}", "2 2 2");
    store_times("a", "'params': {'P': 2}", "1 1 1");
    store_times("b", "'params': {'P': 2}", "1.5 1.5 1.5");
    assert_int_equal(number_at(clscope(4, "compare a b --fail-slower 5"), "pairs.0.left_out"), 3);
    for (size_t i = 0; i < 2; i++) {
        const char *host = i ? "ci2" : "ci1";
        store_times(host, label_of("'host': '%s', 'device': {'id': 'g', 'model': 'G'}", host).text,
                    "1 1");
        store_times(host, label_of("'host': '%s', 'device': {'id': 'c', 'model': 'C'}", host).text,
                    "50 50");
    }
    assert_int_equal(count_at(clscope(0, "compare ci1 ci2 --fail-slower 5"), "pairs"), 2);
}

enum { REPEATS = 5 };

// Gives the runs times that scatter about `ms`, and groups them.
static struct run_group noisy_group(struct run runs[REPEATS], double ms, struct rng *rng) {
    struct run_group group = {0};
    for (size_t i = 0; i < REPEATS; i++) {
        record_init(&RUN_TYPE, &runs[i]);
        runs[i].status = STATUS_OK;
        runs[i].measurement.median_ms = ms * exp(0.05 * rng_normal(rng));
        run_group_add(&group, &runs[i]);
    }
    return group;
}

TEST(the_interval_covers_the_truth) {
    enum { PAIRS = 2000 };
    struct rng rng = rng_make(7);
    size_t covered = 0;
    for (size_t i = 0; i < PAIRS; i++) {
        struct run runs_a[REPEATS], runs_b[REPEATS];
        struct run_group a = noisy_group(runs_a, 12, &rng);
        struct run_group b = noisy_group(runs_b, 10, &rng);
        struct pair pair;
        record_init(&PAIR_TYPE, &pair);
        verdict_set(&pair, &a, &b);
        assert_int_equal(pair.interval.count, 2);
        if (pair.interval.items[0] <= 1.2 && pair.interval.items[1] >= 1.2)
            covered++;
        record_release(&PAIR_TYPE, &pair);
        run_group_release(&a);
        run_group_release(&b);
    }
    assert_in_range(covered, PAIRS * 94 / 100, PAIRS * 99 / 100);
}

TEST(compare_names_what_moved_and_flags_methods) {
    store_times("a",
                "'device': {'driver': '1'}, 'layers': [{'name': 'in', 'total_ms': 4}, {'name': "
                "'out', 'total_ms': 6}]",
                "10 10");
    store_times("b",
                "'device': {'driver': '2'}, 'clock': 'host', 'layers': [{'name': 'in', 'total_ms': "
                "4.1}, {'name': 'out', 'total_ms': 11}]",
                "15 15");
    const json_t *pair = at(clscope(0, "compare a b"), "pairs.0");
    assert_string_equal(text_at(pair, "differences.0.name"), "driver");
    assert_true(json_is_true(at(pair, "methods_differ")));
    assert_true(json_is_false(at(pair, "layers.0.moved")));
    assert_true(json_is_true(at(pair, "layers.1.moved")));
    assert_contains(shell(0, "clscope compare a b | grep -A 2 'Layers that moved'"), "out");
    assert_contains(shell(0, "clscope compare a b"), "different methods");
}

TEST(among_many_hosts_the_outlier_stands_out) {
    for (size_t host = 0; host < 6; host++) {
        store_times("before", label_of("'host': 'node%zu'", host).text,
                    label_of("10.%zu 10.1", host).text);
        store_times("after", label_of("'host': 'node%zu'", host).text,
                    host == 4 ? "13 13" : "9 9.1");
    }
    const json_t *pairs = at(clscope(0, "compare before after"), "pairs");
    assert_int_equal(json_array_size(pairs), 6);
    FOR_EACH_ITEM (pair, pairs)
        assert_int_equal(*field_text(pair, "outlier") != '\0', field_is(pair, "host", "node4"));
    assert_contains(shell(0, "clscope compare after after"), "Outlier: node4");
    assert_null(strstr(shell(0, "clscope compare before before"), "Outlier"));
}

TEST(two_tunings_are_compared_on_the_configurations_that_both_tried) {
    store_times("a",
                "'kind': 'tune', 'trials': ["
                "{'params': {'X': 1, 'Y': 1}, 'status': 'ok', 'median_ms': 6},"
                "{'params': {'X': 2, 'Y': 1}, 'status': 'ok', 'median_ms': 4},"
                "{'params': {'X': 3, 'Y': 1}, 'status': 'interrupted'}]",
                "4");
    store_times("b",
                "'kind': 'tune', 'trials': ["
                "{'params': {'Y': 1, 'X': 1}, 'status': 'ok', 'median_ms': 2},"
                "{'params': {'Y': 1, 'X': 3}, 'status': 'ok', 'median_ms': 3}]",
                "2");
    const json_t *tuning = at(clscope(0, "compare a b"), "pairs.0.tuning");
    assert_int_equal(count_at(tuning, "common"), 1);
    assert_near(number_at(tuning, "common_speedup"), 3, 1e-9);
    assert_int_equal(count_at(tuning, "a.convergence"), 2);
}

TEST(a_trend_marks_changes_of_driver) {
    store_times("x", "'device': {'driver': 'old'}", "10 10.2");
    store_times("x", "'device': {'driver': 'new'}, 'started': '2026-02-01T00:00:00Z'", "20.2");
    store_times("y", "'problem': {'n': 2}", "1");
    assert_int_equal(count_at(clscope(0, "history --trend"), "trends"), 2);
    const json_t *points = at(clscope(0, "history 1 --trend"), "trends.0.points");
    assert_int_equal(json_array_size(points), 3);
    assert_true(json_is_false(at(points, "1.driver_changed")));
    assert_true(json_is_true(at(points, "2.driver_changed")));
    assert_contains(shell(0, "clscope history 1 --trend"), "2.00x as slow");
    const json_t *trend = at(clscope(0, "history 1 --trend"), "trends.0");
    assert_near(number_at(trend, "run_count"), 3, 0);
    assert_near(number_at(trend, "latest_ms"), 20.2, 1e-9);
    assert_near(number_at(trend, "best_ms"), 10, 1e-9);
}

TEST(a_list_marks_disturbed_runs) {
    store_times("quiet", "", "3");
    assert_null(strchr(shell(0, "clscope history"), '*'));
    store_times("busy", "'disturbed': 'its samples drift', 'disturbed_by': 2", "7");
    const char *list = shell(0, "clscope history");
    assert_contains(list, "*7.00 ms");
    assert_contains(list, " 3.00 ms");
    assert_contains(list, "* The run was disturbed");
}

TEST(a_list_shows_the_given_parameters_that_vary) {
    store_times("a", "'params_from': 'given', 'params': {'LOCAL_X': 64, 'UNROLL': 2}", "3");
    assert_contains(shell(0, "clscope history"), "given");
    store_times("b", "'params_from': 'given', 'params': {'LOCAL_X': 256, 'UNROLL': 2}", "3");
    store_times("c", "'params_from': 'default', 'params': {'LOCAL_X': 0, 'UNROLL': 2}", "3");
    store_times("d", "'params_from': 'given', 'params': {'UNROLL': 8}, 'problem': {'size': 9}",
                "3");
    const char *list = shell(0, "clscope history");
    assert_contains(list, "LOCAL_X=64");
    assert_contains(list, "LOCAL_X=256");
    assert_contains(list, "default");
    assert_null(strstr(list, "UNROLL"));
}

TEST(history_filters_and_sorts) {
    store_times("50%", "'host': 'Beta', 'problem': {'size': 4096}", "3");
    store_times("nightly", "'host': 'alpha', 'started': '2026-03-01T00:00:00Z'", "5 1");
    static const char *const CASES[][2] = {{"", "3 2 1 "},
                                           {"--sort fastest", "3 1 2 "},
                                           {"--sort oldest --offset 1", "2 3 "},
                                           {"--host alpha --limit 1", "3 "},
                                           {"--match 'beta 4096'", "1 "},
                                           {"--match 'beta night'", ""},
                                           {"--match %", "1 "},
                                           {"--since 2026-02", "3 2 "},
                                           {"--tag nightly --sort slowest", "2 3 "}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(
            shell(0, "clscope history %s --csv | tail -n +2 | cut -d, -f1 | tr '\\n' ' '",
                  CASES[i][0]),
            CASES[i][1]);
    assert_int_equal(field_int(clscope(0, "history --limit 1 --count"), "total"), 3);
    clscope(0, "tag 1 nightly --move");
    assert_int_equal(count_at(clscope(0, "show nightly"), "runs"), 1);
}

RUN_TESTS(CASE(compare_gives_honest_verdicts), CASE(only_like_runs_are_pooled_and_paired),
          CASE(the_interval_covers_the_truth), CASE(compare_names_what_moved_and_flags_methods),
          CASE(among_many_hosts_the_outlier_stands_out), CASE(a_trend_marks_changes_of_driver),
          CASE(two_tunings_are_compared_on_the_configurations_that_both_tried),
          CASE(a_list_marks_disturbed_runs), CASE(a_list_shows_the_given_parameters_that_vary),
          CASE(history_filters_and_sorts))
