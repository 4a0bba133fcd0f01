#include "support.h"

#include "store/store.h"

#include <sqlite3.h>
#include <unistd.h>

static void execute(const char *sql) {
    sqlite3 *db;
    assert_int_equal(sqlite3_open("test.db", &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

static json_t *save(const char *tag) {
    struct error err = {0};
    struct store *store = store_open("test.db", true, &err);
    struct run run;
    json_t *problem = json_pack("{si}", "size", 3);
    run_start(&run, "run", "su3", problem, &(struct device){.name = "'; DROP TABLE runs; --\xff"});
    json_array_append_new(run.tags, json_string(tag));
    run.median_ms = 0.1;
    field_set_text(run.more, "from_a_later_release", "kept");
    assert_true(store_save(store, &run, NULL, &err));
    json_t *saved = run_to_json(&run);
    run_release(&run);
    json_decref(problem);
    store_close(store);
    return saved;
}

TEST(a_run_comes_back_whole_by_every_selector) {
    json_t *first = save("it's \"odd\""), *second = save("new");
    struct error err = {0};
    struct store *store = store_open("test.db", false, &err);
    json_t *loaded = store_load(store, 1, DETAIL_WHOLE, &err);
    assert_true(json_equal(loaded, first));
    static const char *const CASES[][2] = {{"all", "1 2"}, {"last", "2"},         {"last~1", "1"},
                                           {"2", "2"},     {"it's \"odd\"", "1"}, {"last~2", "-"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        json_t *ids = store_select(store, CASES[i][0], &err);
        assert_string_equal(field_label(ids).text, CASES[i][1]);
        json_decref(ids);
    }
    store_close(store);
    json_decref(first);
    json_decref(second);
    json_decref(loaded);
}

TEST(a_newer_or_foreign_database_is_left_alone) {
    struct error err = {0};
    json_decref(save("a"));
    execute("PRAGMA user_version = 99");
    assert_null(store_open("test.db", true, &err));
    assert_contains(err.message, "newer clscope");
    shell(0, "rm test.db");
    execute("CREATE TABLE theirs (x)");
    const char *before = shell(0, "cksum test.db");
    assert_null(store_open("test.db", true, &err));
    assert_contains(err.message, "another program's");
    assert_string_equal(shell(0, "cksum test.db"), before);
}

TEST(an_empty_file_is_migrated_and_reading_makes_none) {
    struct error err = {0};
    store_close(store_open("test.db", false, &err));
    assert_int_not_equal(access("test.db", F_OK), 0);
    shell(0, ": > test.db");
    json_decref(save("a"));
    assert_int_equal(json_array_size(at(clscope(0, "history"), "runs")), 1);
}

RUN_TESTS(CASE(a_run_comes_back_whole_by_every_selector),
          CASE(a_newer_or_foreign_database_is_left_alone),
          CASE(an_empty_file_is_migrated_and_reading_makes_none))
