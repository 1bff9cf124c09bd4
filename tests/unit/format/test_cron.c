/* Schedules in time zones.  The C library is the reference for offsets; only a test may set its zone. */
#include <stdio.h>
#include <time.h>

#include "format/cron.h"
#include "tests/support/unit.h"

static const struct time_zone *zone_or_skip(struct arena *arena, const char *name)
{
    const struct time_zone *zone = time_zone_load(arena, name);
    if (!zone) {
        puts("this machine has no time zone database");
        skip();
    }
    return zone;
}

static const struct zone_row {
    const char *name;
} zones[] = { { "Europe/Berlin" },  { "America/New_York" }, { "Australia/Lord_Howe" },
              { "Asia/Kathmandu" }, { "America/Santiago" }, { "Europe/Dublin" },
              { "America/Nuuk" },   { "Africa/Casablanca" } };

static void check_zone(void **state)
{
    const struct zone_row *row = *state;
    struct arena arena = { 0 };
    const struct time_zone *zone = zone_or_skip(&arena, row->name);
    setenv("TZ", row->name, 1);
    tzset();
    /* From 2020 to 2045, which is past the last transition that any file lists. */
    for (time_t time = 1577836800; time < 2366841600; time += 9000) {
        struct tm local;
        localtime_r(&time, &local);
        assert_int_equal(time_zone_offset(zone, time * SECOND), local.tm_gmtoff * SECOND);
    }
    arena_release(&arena);
}

static const struct schedule_row {
    const char *name, *schedule, *after, *next;
} schedules[] = {
    { "in winter", "0 9 * * *", "2026-01-05T00:00:00Z", "2026-01-05T08:00:00Z" },
    { "in summer", "0 9 * * *", "2026-07-05T00:00:00Z", "2026-07-05T07:00:00Z" },
    { "a time that the clocks skip", "30 2 * * *", "2026-03-28T12:00:00Z", "2026-03-30T00:30:00Z" },
    { "a time that they repeat", "30 2 * * *", "2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z" },
    { "midnight after a short day", "0 0 * * mon", "2026-03-28T23:10:00Z", "2026-03-29T22:00:00Z" },
    { "a leap day", "0 0 29 2 *", "2026-01-01T00:00:00Z", "2028-02-28T23:00:00Z" },
};

static void check_schedule(void **state)
{
    const struct schedule_row *row = *state;
    struct arena arena = { 0 };
    struct cron cron;
    struct error err;
    usec after;
    assert_int_equal(cron_parse(row->schedule, &cron, &err), 0);
    assert_true(timestamp_parse(row->after, &after));
    cron.zone = zone_or_skip(&arena, "Europe/Berlin");
    assert_string_equal(timestamp_text(cron_next(&cron, after, after + LONGEST)).text, row->next);
    arena_release(&arena);
}

int main(void)
{
    return RUN_TABLE(zones, check_zone) + RUN_TABLE(schedules, check_schedule) != 0;
}
