/* reported_events.h - what the real scheduler and autoscalers said about pods and nodes, in Event objects
 *
 * Events are only quoted.  They change no replay, and their times do not count towards a trace's span. */
#ifndef MODEL_REPORTED_EVENTS_H
#define MODEL_REPORTED_EVENTS_H

#include "base/duration.h"
#include "base/symbols.h"

struct reported_event {
    usec time;           /* when it last happened, since 1970; 0 if unknown */
    uint64_t id;         /* a hash that all copies of one Event share */
    uint64_t uid;        /* a hash of the pod's UID, or 0 */
    sym namespace, name; /* of the pod; a node has no namespace */
    sym source, reason, message;
    int32_t count;
};

typedef VEC(struct reported_event) reported_events;

#endif
