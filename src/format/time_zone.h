/* time_zone.h - a time zone's offset from UTC, read from the system's time zone database
 *
 * The C library knows only the zone of the whole process, and runs on several threads need different ones. */
#ifndef FORMAT_TIME_ZONE_H
#define FORMAT_TIME_ZONE_H

#include "base/arena.h"
#include "base/duration.h"

struct time_zone;

/* Read a zone such as Europe/Berlin from $TZDIR, or else from /usr/share/zoneinfo.  It lives in the arena.
 * Return NULL if the database has no such zone. */
const struct time_zone *time_zone_load(struct arena *arena, const char *name);

/* What the zone's clocks are ahead of UTC at an instant since 1970.  A NULL zone is UTC. */
usec time_zone_offset(const struct time_zone *zone, usec instant);

#endif
