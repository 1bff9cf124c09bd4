#include "analysis/explain/time_zone.h"

#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "base/text.h"

bool time_zone_parse_offset(const char *text, struct time_zone *out)
{
    bool is_utc = strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0;
    const char *rest = is_utc ? text + 3 : text;
    struct tm parsed = { 0 };
    int64_t hours = 0;
    if ((*rest == '+' || *rest == '-') && strlen(rest) == 2 && parse_integer(rest + 1, &hours))
        parsed.tm_gmtoff = (*rest == '-' ? -hours : hours) * (HOUR / SECOND);
    else if (!(is_utc && !*rest) && !same(rest, "z") && (!(rest = strptime(rest, "%z", &parsed)) || *rest))
        return false;
    *out = (struct time_zone){ .offset = parsed.tm_gmtoff * SECOND };
    return llabs(out->offset) < DAY;
}

/* tzset takes an unknown name for UTC in silence, so look for the zone's file. */
static bool is_installed(const char *name)
{
    const char *folder = getenv("TZDIR");
    struct text path = { 0 };
    struct stat file;
    text_format(&path, "%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", name);
    bool found = !strchr(name, '.') && stat(text_string(&path), &file) == 0 && S_ISREG(file.st_mode);
    text_release(&path);
    return found;
}

int time_zone_choose(const char *text, struct time_zone *out, struct error *err)
{
    if (time_zone_parse_offset(text, out))
        return 0;
    bool is_local = strcasecmp(text, "local") == 0;
    if (!is_local && (!is_installed(text) || setenv("TZ", text, 1)))
        return error_set(err,
                         "this system has no time zone \"%.60s\"; write an offset such as +02:00, local, or "
                         "a name such as Europe/Berlin, which needs the package tzdata",
                         text);
    tzset();
    *out = (struct time_zone){ .name = is_local ? "local time" : text };
    return 0;
}

static usec offset_at(struct time_zone zone, usec instant)
{
    time_t whole = instant / SECOND;
    struct tm civil;
    return zone.name && localtime_r(&whole, &civil) ? civil.tm_gmtoff * SECOND : zone.offset;
}

usec time_zone_civil(struct time_zone zone, usec instant)
{
    return instant + offset_at(zone, instant);
}

size_t time_zone_instants(struct time_zone zone, usec civil, usec instants[2])
{
    instants[0] = civil - offset_at(zone, civil - DAY);
    instants[1] = civil - offset_at(zone, civil + DAY);
    if (instants[0] == instants[1] || time_zone_civil(zone, instants[1]) != civil)
        return 1;
    if (time_zone_civil(zone, instants[0]) == civil)
        return 2;
    instants[0] = instants[1];
    return 1;
}

static void put_offset(char *out, size_t size, usec offset)
{
    snprintf(out, size, "%c%02d:%02d", offset < 0 ? '-' : '+', (int)(llabs(offset) / HOUR % 24),
             (int)(llabs(offset) / MINUTE % 60));
}

struct brief time_zone_timestamp(struct time_zone zone, usec instant)
{
    usec offset = offset_at(zone, instant);
    struct brief brief = timestamp_text(instant + offset);
    size_t mark = strcspn(brief.text, "Z");
    if (offset)
        put_offset(brief.text + mark, sizeof brief.text - mark, offset);
    return brief;
}

struct brief time_zone_text(struct time_zone zone)
{
    struct brief brief = { "UTC" };
    if (zone.name)
        snprintf(brief.text, sizeof brief.text, "%s", zone.name);
    else if (zone.offset)
        put_offset(brief.text + 3, sizeof brief.text - 3, zone.offset);
    return brief;
}
