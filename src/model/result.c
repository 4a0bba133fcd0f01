#include "model/result.h"

#include "model/schema.h"

static const struct member MEASURED_RATES[] = {
    MEMBER(measured_rates, fp32_gflops, OPTIONAL),
    MEMBER(measured_rates, fp64_gflops, OPTIONAL),
    MEMBER(measured_rates, fp16_gflops, OPTIONAL),
    MEMBER(measured_rates, tensor_gflops, OPTIONAL),
    MEMBER(measured_rates, read_gbps, OPTIONAL),
    MEMBER(measured_rates, copy_gbps, OPTIONAL),
    {0},
};
static const struct record_type MEASURED_RATES_TYPE = RECORD_TYPE(measured_rates, MEASURED_RATES);

static const struct member LISTED_DEVICE[] = {
    PART_MEMBER(listed_device, device, DEVICE_TYPE),
    RECORD_MEMBER("measured", listed_device, measured, MEASURED_RATES_TYPE,
                  ONLY_IF(listed_device, has_history)),
    MEMBER(listed_device, last_status, ONLY_IF(listed_device, has_history)),
    MEMBER(listed_device, last_ran_users_code, ONLY_IF(listed_device, has_history)),
    MEMBER(listed_device, properties, ONLY_IF(listed_device, has_properties)),
    LIST_MEMBER("rows", listed_device, rows, PROPERTY_ROW_TYPE,
                ONLY_IF(listed_device, has_properties)),
    {0},
};
const struct record_type LISTED_DEVICE_TYPE = RECORD_TYPE(listed_device, LISTED_DEVICE);

static const struct member RESULT[] = {
    MEMBER(result, schema),
    LIST_MEMBER("platforms", result, platforms, PLATFORM_TYPE, ONLY_IF(result, has_platforms)),
    LIST_MEMBER("checks", result, checks, CHECK_TYPE, ONLY_IF(result, has_checks)),
    LIST_MEMBER("devices", result, devices, LISTED_DEVICE_TYPE, ONLY_IF(result, has_devices)),
    MEMBER(result, default_reason, OPTIONAL),
    LIST_MEMBER("runs", result, runs, RUN_TYPE, ONLY_IF(result, has_runs)),
    MEMBER(result, total, ONLY_IF(result, has_total)),
    LIST_MEMBER("trends", result, trends, TREND_TYPE, ONLY_IF(result, has_trends)),
    LIST_MEMBER("pairs", result, pairs, PAIR_TYPE, ONLY_IF(result, has_pairs)),
    PART_MEMBER(result, size, SPACE_SIZE_TYPE),
    MEMBER(result, already_stored, ONLY_IF(result, has_already_stored)),
    MEMBER(result, problem, OPTIONAL),
    MEMBER(result, file, OPTIONAL),
    PART_MEMBER(result, application, APPLICATION_TYPE),
    MEMBER(result, forgotten, ONLY_IF(result, has_forgotten)),
    LIST_MEMBER("readings", result, readings, READING_TYPE, ONLY_IF(result, has_readings)),
    {0},
};
const struct record_type RESULT_TYPE = RECORD_TYPE(result, RESULT);

void result_init(struct result *result) {
    record_init(&RESULT_TYPE, result);
    result->schema = SCHEMA_VERSION;
}

void result_release(struct result *result) {
    record_release(&RESULT_TYPE, result);
}
