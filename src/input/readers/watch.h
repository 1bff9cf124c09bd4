/* watch.h - reads the output of `kubectl get -w --output-watch-events` as a log in whole seconds
 *
 * A watch event has no timestamp.  A pod's event gets the latest time stated in the pod.  Any other event
 * gets the latest time seen in the stream so far.  Objects that exist when the watch begins are read as a
 * snapshot. */
#ifndef INPUT_READERS_WATCH_H
#define INPUT_READERS_WATCH_H

#include "input/objects/reader.h"

/* The state of one watch stream.  A zeroed watch is ready. */
struct watch {
    size_t events;
    usec clock;         /* the latest time seen so far */
    struct map unbound; /* pods that have no node yet, by namespace and name */
};

bool is_watch_event(struct value document);

/* Return 0, or -1 with the decoder's error set. */
int read_watch_event(struct reader *reader, struct watch *watch, struct value event);

void watch_release(struct watch *watch);

#endif
