// The helpers that everything else stands on.
#include "support.h"

#include "base/half.h"
#include "base/stats.h"
#include "base/units.h"
#include "report/table.h"
#include "worker/wire.h"

TEST(quantities_are_read_as_typed) {
    uint64_t count;
    double seconds;
    struct error err = {0};
    assert_true(units_parse_count("64Mi", &count, &err) && count == 1 << 26);
    assert_true(units_parse_count("1.5K", &count, &err) && count == 1500);
    assert_true(units_parse_time("500ms", &seconds, &err) && seconds == 0.5);
    assert_true(units_parse_time("2h", &seconds, &err) && seconds == 7200);
    assert_string_equal(units_share(0.004).text, "under 1%");
    assert_string_equal(units_share(0.126).text, "13%");
    static const char *const BAD[] = {"", "-1", "1.5", "1,000", "0x10", "nan", "1e30", "3 dogs"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        error_clear(&err);
        assert_false(units_parse_count(BAD[i], &count, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
    }
    assert_string_equal(units_ms(0.01234).text, "12.3 us");
    assert_string_equal(units_rate(51200, "FLOP/s").text, "51.2 TFLOP/s");
    assert_string_equal(units_ms(NAN).text, "-");
}

TEST(an_error_keeps_its_first_cause) {
    struct error err = {0};
    error_set(&err, ERROR_USAGE, "the cause");
    error_set(&err, ERROR_FAILED, "its consequence");
    error_prefix(&err, "line %d", 3);
    assert_int_equal(err.kind, ERROR_USAGE);
    assert_string_equal(err.message, "line 3: the cause");
    error_clear(&err);
    error_set(&err, ERROR_FAILED, "another");
    assert_int_equal(err.kind, ERROR_FAILED);
    assert_string_equal(err.message, "another");
}

TEST(any_bytes_become_valid_printable_text) {
    struct rng rng = rng_make(1);
    for (size_t round = 0; round < 5000; round++) {
        char bytes[12] = {0}, cut[7];
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)rng_next(&rng);
        struct text text = {0};
        text_add_printable(&text, bytes, false);
        TEXT_COPY(cut, text_get(&text));
        json_t *both = json_pack("[ss]", text_get(&text), cut); // which refuses invalid UTF-8
        assert_non_null(both);
        for (size_t i = 0; i < text.length; i++)
            assert_true((uint8_t)text.data[i] >= ' ' && text.data[i] != 0x7f);
        json_decref(both);
        text_free(&text);
    }
}

TEST(every_half_survives_and_midpoints_round_to_even) {
    for (uint16_t half = 0; half < 0x7c00; half++) {
        assert_int_equal(half_from_float(half_to_float(half)), half);
        if (half < 0x7bff)
            assert_int_equal(half_from_float((half_to_float(half) + half_to_float(half + 1)) / 2),
                             half + half % 2);
    }
    assert_near(half_to_float(0xc500), -5, 0);
    assert_true(isnan(half_to_float(0xffff)) && half_from_float(1e6F) == 0x7c00);
}

TEST(statistics_match_known_values) {
    const double values[] = {9, 1, 4, 2};
    assert_near(stats_median(values, 4), 3, 0);
    assert_near(stats_variance(values, 4), 38.0 / 3, 1e-12);
    assert_near(stats_t95(6), 2.447, 0.005);
    assert_near(stats_t95(30), 2.042, 0.005);
    assert_true(isnan(stats_median(values, 0)));
}

TEST(messages_wait_for_their_end_and_nonsense_is_refused) {
    struct text whole = {0}, stream = {0};
    json_t *sent = json_pack("{ss}", "phase", "run"), *received = NULL;
    wire_encode(&whole, sent);
    for (size_t i = 0; i < whole.length; i++) {
        assert_int_equal(wire_decode(&stream, &received), WIRE_INCOMPLETE);
        text_add_bytes(&stream, whole.data + i, 1);
    }
    assert_int_equal(wire_decode(&stream, &received), WIRE_MESSAGE);
    assert_true(json_equal(sent, received));
    json_decref(received);
    text_add(&stream, "a driver wrote here");
    assert_int_equal(wire_decode(&stream, &received), WIRE_GARBLED);
    json_decref(sent);
    text_free(&whole);
    text_free(&stream);
}

TEST(tables_and_text_fit_their_width) {
    struct page page = {.width = 24, .glyphs = glyphs_choose(false)};
    struct table table = table_start("~Name|Unused|>Time");
    table_row(&table, STYLE_PLAIN, 4);
    table_cell(&table, "a name that is much too long");
    table_cell(&table, "%s", "");
    table_cell(&table, "1 s");
    table_end(&table, &page);
    page_wrap(&page, STYLE_PLAIN, "fix: ", "words wrap under their own start");
    assert_string_equal(page.lines[1].text, "a name that~o long   1 s");
    assert_string_equal(page.lines[3].text, "     their own start");
    page_release(&page);
}

RUN_TESTS(CASE(quantities_are_read_as_typed), CASE(an_error_keeps_its_first_cause),
          CASE(any_bytes_become_valid_printable_text),
          CASE(every_half_survives_and_midpoints_round_to_even),
          CASE(statistics_match_known_values),
          CASE(messages_wait_for_their_end_and_nonsense_is_refused),
          CASE(tables_and_text_fit_their_width))
