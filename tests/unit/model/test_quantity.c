/* Parsing quantities, durations and times, as people and the API server write them. */
#include "model/quantity.h"
#include "tests/support/unit.h"

enum { REFUSED = -1 };

struct row {
    const char *text;
    int64_t value;
};

static const struct row quantities[] = {
    { "2", 2000 },
    { "500m", 500 },
    { ".5", 500 },
    { "5.", 5000 },
    { " 1 ", 1000 },
    { "+1k", 1000000 },
    { "0.0001", 1 },
    { "1n", 1 },
    { "1.5Ki", 1536000 },
    { "1Gi", 1073741824000 },
    { "128M", 128000000000 },
    { "1E3", 1000000 },
    { "12e-1", 1200 },
    { "1503238553600m", 1503238553600 },
    { "1.0000000000000000000000001", 1001 },
    { "-0", 0 },
    { "4Pi", LARGEST_QUANTITY },
    { "", REFUSED },
    { "1K", REFUSED },
    { "1KB", REFUSED },
    { "1mi", REFUSED },
    { "1e3m", REFUSED },
    { "1,5", REFUSED },
    { "1 Gi", REFUSED },
    { "-1", REFUSED },
    { "1E", REFUSED },
    { "1e999", REFUSED },
    { ".", REFUSED },
};

static const struct row durations[] = {
    { "0", 0 },
    { "90s", 90 * SECOND },
    { "1h30m", 90 * MINUTE },
    { "1.5ms", 1500 },
    { ".5s", SECOND / 2 },
    { "2µs", 2 },
    { "1m0.25s", 60250000 },
    { "", REFUSED },
    { "10", REFUSED },
    { "1d12h", 36 * HOUR },
    { "1w", REFUSED },
    { "-1s", REFUSED },
    { "1e3s", REFUSED },
    { "1 s", REFUSED },
    { "infs", REFUSED },
    { "9999999h", REFUSED },
};

static const struct row timestamps[] = {
    { "1970-01-01T00:00:01Z", SECOND },
    { "1970-01-02T00:00:00.000123Z", 24 * HOUR + 123 },
    { "1970-01-01T00:00:00.123456789Z", 123456 },
    { "1970-01-01T02:00:00.5+01:00", HOUR + SECOND / 2 },
    { "1970-01-01T00:00:00-05:30", 330 * MINUTE },
    { "1970-01-01 00:00:01+00:00", SECOND },
    { "2024-02-29T23:59:59Z", 1709251199 * SECOND },
    { "2100-03-01T00:00:00Z", 4107542400 * SECOND },
    { "0001-01-01T00:00:00Z", -62135596800 * SECOND },
    { "1970-01-01T24:00:00Z", REFUSED },
    { "1970-01-01", REFUSED },
    { "1970-01-01T00:00:01", REFUSED },
    { "1970-13-01T00:00:00Z", REFUSED },
};

static void check_quantity(void **state)
{
    const struct row *row = *state;
    struct error err;
    int64_t milli = 0;
    assert_int_equal(quantity_parse(row->text, &milli, &err) ? REFUSED : milli, row->value);
}

static void check_duration(void **state)
{
    const struct row *row = *state;
    struct error err;
    usec duration = 0;
    assert_int_equal(duration_parse(row->text, &duration, &err) ? REFUSED : duration, row->value);
}

static void check_timestamp(void **state)
{
    const struct row *row = *state;
    usec time = 0;
    assert_int_equal(timestamp_parse(row->text, &time) ? time : REFUSED, row->value);
}

int main(void)
{
    int failures = RUN_TABLE(quantities, check_quantity);
    failures += RUN_TABLE(durations, check_duration);
    failures += RUN_TABLE(timestamps, check_timestamp);
    return failures != 0;
}
