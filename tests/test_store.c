#include "support.h"

#include "store/store.h"

#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/wait.h>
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

static const char *query(const char *sql) {
    static struct label found;
    sqlite3 *db;
    sqlite3_stmt *row;
    assert_int_equal(sqlite3_open("test.db", &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &row, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(row), SQLITE_ROW);
    found = label_of("%s", sqlite3_column_text(row, 0));
    sqlite3_finalize(row);
    sqlite3_close(db);
    return found.text;
}

// The fixture never changes: every release must read it whole, and go on writing to it.
TEST(a_database_and_an_export_of_schema_1_open_whole) {
    shell(0, "gunzip < \"$CLSCOPE_TEST_SOURCE/tests/samples/schema-1/runs.db.gz\" > test.db;"
             "gunzip < \"$CLSCOPE_TEST_SOURCE/tests/samples/schema-1/runs.json.gz\" > runs.json");
    json_t *export = json_load_file("runs.json", 0, NULL);
    clscope(0, "import runs.json --db imported.db");
    for (size_t i = 0; i < 2; i++) {
        const json_t *runs =
            at(clscope(0, "export all --db %s", i ? "imported.db" : "test.db"), "runs");
        FOR_EACH_ITEM (run, at(export, "runs"))
            FOR_EACH_KEY (key, run)
                assert_true(json_equal(json_object_get(run, key),
                                       json_object_get(json_array_get(runs, run_at), key)));
    }
    assert_int_equal(json_array_size(at(export, "runs")), 4);
    json_decref(export);
    json_decref(save("new"));
    assert_string_equal(query("SELECT tags FROM run_list WHERE positions_per_s > 0"), "before");
    assert_string_equal(query("SELECT group_concat(name) FROM layer_list WHERE max_error < 1e-4"),
                        "input,block 1a,block 1b,heads,policy,value");
    assert_string_equal(query("SELECT calls FROM kernel_list WHERE name = 'gemm'"), "3");
    assert_string_equal(query("SELECT count(*) FROM sample_list WHERE run = 1 AND ms > 0"), "3");
    assert_string_equal(
        query("SELECT json_extract(params, '$.x') FROM trial_list WHERE median_ms = 1.5"), "2");
}

TEST(a_damaged_read_only_or_full_database_is_named_and_kept) {
    // Root may write anywhere, unless it gives that right up.
    const char *as_user = geteuid() == 0 ? "setpriv --bounding-set -dac_override " : "";
    json_decref(save("a"));
    const char *before = shell(0, "chmod a-w test.db; cksum test.db");
    assert_contains(shell(1, "%sclscope run su3 --size 3 --samples 1", as_user), "Verified");
    assert_contains(last_errors(), "readonly");
    assert_contains(shell(0, "%sclscope history", as_user), "su3");
    shell(0, "chmod u+w test.db; (echo 'name;time;threads;X;'; seq 3000 | sed 's/.*/k;1;1;&;/') > "
             "many.csv");
    shell(1, "trap '' XFSZ; ulimit -f 400; clscope import many.csv");
    assert_contains(last_errors(), "free some space");
    clscope(0, "history");
    assert_string_equal(shell(0, "cksum test.db"), before);
    before = shell(0, "truncate -s 6000 test.db; cksum test.db");
    assert_contains(text_at(clscope(1, "tag 1 x"), "error.message"), "left as it is");
    assert_string_equal(shell(0, "cksum test.db"), before);
}

// Stores runs, and reports each one's id in a file once it is stored, as the program would print
// it.
static pid_t start_writer(size_t count) {
    const pid_t pid = fork();
    if (pid)
        return pid;
    const int reported = open("reported", O_WRONLY | O_APPEND | O_CREAT, 0644);
    for (size_t i = 0; i < count; i++)
        dprintf(reported, "%s\n", field_text(save("w"), "uid"));
    _exit(0);
}

static void check_reported(size_t fewest) {
    assert_true(strtoul(shell(0, "wc -l < reported"), NULL, 10) >= fewest);
    assert_string_equal(shell(0, "clscope export all | sed -n 's/.*\"uid\": \"\\(.*\\)\",/\\1/p' | "
                                 "sort > stored; sort reported | comm -23 - stored"),
                        "");
    assert_string_equal(query("PRAGMA integrity_check"), "ok");
    assert_string_equal(query("SELECT count(*) FROM runs WHERE id NOT IN (SELECT run FROM tags)"),
                        "0");
    shell(0, "rm reported");
}

TEST(eight_writers_at_once_lose_nothing) {
    for (size_t i = 0; i < 8; i++)
        start_writer(10);
    for (int status; wait(&status) > 0;)
        assert_int_equal(status, 0);
    check_reported(80);
    assert_string_equal(query("SELECT count(DISTINCT batch) FROM runs"), "80");
}

TEST(a_hundred_kills_lose_no_reported_run) {
    struct rng rng = rng_make(9);
    for (size_t i = 0; i < 100; i++) {
        const pid_t pid =
            start_writer(i % 10 ? 1000 : 1); // some end by themselves, however slow the disk
        usleep((useconds_t)rng_below(&rng, 30000));
        kill(pid, i % 10 ? SIGKILL : 0);
        waitpid(pid, NULL, 0);
    }
    check_reported(10);
}

RUN_TESTS(CASE(a_database_and_an_export_of_schema_1_open_whole),
          CASE(a_damaged_read_only_or_full_database_is_named_and_kept),
          CASE(eight_writers_at_once_lose_nothing), CASE(a_hundred_kills_lose_no_reported_run),
          CASE(a_run_comes_back_whole_by_every_selector),
          CASE(a_newer_or_foreign_database_is_left_alone),
          CASE(an_empty_file_is_migrated_and_reading_makes_none))
