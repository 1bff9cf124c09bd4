/* time_zone.h - convert between instants and the times that a clock in some zone shows
 *
 * An instant counts from 1970 in UTC.  A civil time counts from 1970 on the zone's own clock. */
#ifndef ANALYSIS_EXPLAIN_TIME_ZONE_H
#define ANALYSIS_EXPLAIN_TIME_ZONE_H

#include "base/duration.h"

#define DAY (24 * HOUR)

/* A zeroed zone is UTC. */
struct time_zone {
    const char *name; /* of a zone whose rules the C library knows; NULL for a fixed offset */
    usec offset;
};

/* Parse the whole of `text` as Z, UTC, GMT or an offset such as +02:00. */
bool time_zone_parse_offset(const char *text, struct time_zone *out);
/* The same, or a name such as Europe/Berlin, or `local`.  The C library keeps one named zone for the whole
 * process, so call this once, before any thread starts.  Return 0, or -1 with err set. */
int time_zone_choose(const char *text, struct time_zone *out, struct error *err);

usec time_zone_civil(struct time_zone zone, usec instant);
/* Return how many instants have this civil time: 2 in the hour that a clock repeats, and otherwise 1.  A time
 * that the clock skips is read as if it had not yet been put forward. */
size_t time_zone_instants(struct time_zone zone, usec civil, usec instants[2]);

/* RFC 3339 with the zone's offset, to the second. */
struct brief time_zone_timestamp(struct time_zone zone, usec instant);
/* "UTC", "UTC+02:00" or the zone's name. */
struct brief time_zone_text(struct time_zone zone);

#endif
