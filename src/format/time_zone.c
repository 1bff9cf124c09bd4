/* time_zone.c - reads the TZif format of RFC 8536, from version 2 on */
#include "format/time_zone.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"

enum {
    HEADER_SIZE = 44,
    TYPE_SIZE = 6,
    LARGEST_FILE = 1 << 16,
    SECONDS_IN_HOUR = 3600,
    SECONDS_IN_DAY = 86400
};

/* All times in this file are in seconds. */
struct transition {
    int64_t time, offset;
};

/* The clocks change on this weekday in this week of the month, where week 5 is the last. */
struct yearly_change {
    long month, week, weekday;
    int64_t time_of_day;
};

struct time_zone {
    int64_t first_offset;
    SPAN(struct transition) transitions;
    /* The rule for the years after the last transition, if the clocks still change then. */
    bool has_rule;
    int64_t standard, summer;
    struct yearly_change to_summer, to_standard;
};

struct header {
    size_t times, types;
    size_t size; /* of the header and its data */
};

static int64_t big_endian(const unsigned char *bytes, size_t size)
{
    uint64_t value = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return (int64_t)value;
}

static bool read_header(const unsigned char *bytes, size_t size, size_t time_size, struct header *header)
{
    const size_t item_sizes[] = { 1, 1, time_size + 4, time_size + 1, TYPE_SIZE, 1 };
    size_t counts[ARRAY_LEN(item_sizes)];
    if (size < HEADER_SIZE || memcmp(bytes, "TZif", 4) != 0)
        return false;
    header->size = HEADER_SIZE;
    for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
        counts[i] = MIN((uint32_t)big_endian(bytes + 20 + 4 * i, 4), LARGEST_FILE);
        header->size += counts[i] * item_sizes[i];
    }
    header->times = counts[3];
    header->types = counts[4];
    return header->size <= size && header->types > 0;
}

static long take_number(const char **text)
{
    char *end;
    long number = strtol(*text, &end, 10);
    *text = end;
    return MAX(0, MIN(number, 200));
}

static bool take(const char **text, char sign)
{
    bool found = **text == sign;
    *text += found;
    return found;
}

/* [+-]HH[:MM[:SS]] */
static int64_t take_time(const char **text)
{
    bool negative = take(text, '-');
    int64_t time = take_number(text) * SECONDS_IN_HOUR;
    for (int64_t unit = 60; unit && take(text, ':'); unit /= 60)
        time += take_number(text) * unit;
    return negative ? -time : time;
}

static void skip_abbreviation(const char **text)
{
    if (take(text, '<'))
        *text += strcspn(*text, ">");
    while (isalpha((unsigned char)**text) || **text == '>')
        ++*text;
}

/* ,Mm.w.d[/TIME] */
static bool take_change(const char **text, struct yearly_change *change)
{
    if (!take(text, ',') || !take(text, 'M'))
        return false;
    change->month = take_number(text);
    change->week = take(text, '.') ? take_number(text) : 0;
    change->weekday = take(text, '.') ? take_number(text) : 0;
    change->time_of_day = take(text, '/') ? take_time(text) : (int64_t)2 * SECONDS_IN_HOUR;
    return true;
}

/* A rule as in POSIX's TZ, such as CET-1CEST,M3.5.0,M10.5.0/3.  Its offsets count westwards. */
static void read_rule(struct time_zone *zone, const char *text)
{
    skip_abbreviation(&text);
    zone->standard = -take_time(&text);
    skip_abbreviation(&text);
    zone->summer = *text == ',' ? zone->standard + SECONDS_IN_HOUR : -take_time(&text);
    zone->has_rule = take_change(&text, &zone->to_summer) && take_change(&text, &zone->to_standard);
}

/* `bytes` has a NUL after its `size` bytes. */
static const struct time_zone *parse(struct arena *arena, const unsigned char *bytes, size_t size)
{
    struct header old;
    struct header header;
    if (!read_header(bytes, size, 4, &old) || !read_header(bytes + old.size, size - old.size, 8, &header))
        return NULL;
    const unsigned char *times = bytes + old.size + HEADER_SIZE;
    const unsigned char *indices = times + 8 * header.times;
    const unsigned char *types = indices + header.times;
    const char *footer = (const char *)bytes + old.size + header.size;
    struct time_zone *zone = ARENA_NEW(arena, struct time_zone, 1);
    struct transition *transitions = ARENA_NEW(arena, struct transition, header.times);
    for (size_t i = 0; i < header.times; i++)
        transitions[i] =
            (struct transition){ big_endian(times + 8 * i, 8),
                                 big_endian(types + TYPE_SIZE * MIN(indices[i], header.types - 1), 4) };
    zone->first_offset = big_endian(types, 4);
    zone->transitions.at = transitions;
    zone->transitions.len = header.times;
    if (take(&footer, '\n'))
        read_rule(zone, footer);
    return zone;
}

const struct time_zone *time_zone_load(struct arena *arena, const char *name)
{
    if (is_one_of(name, "UTC Etc/UTC GMT Etc/GMT")) /* these need no database */
        return ARENA_NEW(arena, struct time_zone, 1);
    if (*name == '/' || strchr(name, '.'))
        return NULL;
    const char *folder = getenv("TZDIR");
    struct text path = { 0 };
    text_format(&path, "%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", name);
    FILE *file = fopen(text_string(&path), "re");
    text_release(&path);
    if (!file)
        return NULL;
    unsigned char *bytes = NEW(unsigned char, LARGEST_FILE + 1);
    const struct time_zone *zone = parse(arena, bytes, fread(bytes, 1, LARGEST_FILE, file));
    free(bytes);
    fclose(file);
    return zone;
}

/* The local time of the change, counted as if the zone were UTC. */
static int64_t local_time_of(const struct yearly_change *change, int year)
{
    struct tm first = { .tm_year = year, .tm_mon = (int)change->month - 1, .tm_mday = 1 };
    struct tm next = { .tm_year = year, .tm_mon = (int)change->month, .tm_mday = 1 };
    int64_t day = timegm(&first);
    day += ((change->weekday - first.tm_wday + 7) % 7 + 7 * (change->week - 1)) * SECONDS_IN_DAY;
    return (day < timegm(&next) ? day : day - (int64_t)7 * SECONDS_IN_DAY) + change->time_of_day;
}

static int64_t offset_by_rule(const struct time_zone *zone, int64_t time)
{
    time_t local = time + zone->standard;
    struct tm civil;
    gmtime_r(&local, &civil);
    int64_t begins = local_time_of(&zone->to_summer, civil.tm_year) - zone->standard;
    int64_t ends = local_time_of(&zone->to_standard, civil.tm_year) - zone->summer;
    bool is_summer = begins < ends ? time >= begins && time < ends : time >= begins || time < ends;
    return is_summer ? zone->summer : zone->standard;
}

usec time_zone_offset(const struct time_zone *zone, usec instant)
{
    if (!zone)
        return 0;
    int64_t time = round_down(instant, SECOND) / SECOND;
    size_t passed = 0;
    for (size_t end = zone->transitions.len; passed < end;) {
        size_t middle = (passed + end) / 2;
        if (zone->transitions.at[middle].time <= time)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == zone->transitions.len && zone->has_rule)
        return offset_by_rule(zone, time) * SECOND;
    return (passed ? zone->transitions.at[passed - 1].offset : zone->first_offset) * SECOND;
}
