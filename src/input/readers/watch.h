/* watch.h - `kubectl get -w --output-watch-events` as a log in whole seconds
 *
 * A watch event has no time.  A pod's is the latest that the pod states; any other object's is the latest
 * that the stream has stated so far.  What exists when the watch begins is an inventory. */
#ifndef INPUT_READERS_WATCH_H
#define INPUT_READERS_WATCH_H

#include "input/objects/reader.h"

/* Of one stream.  A zeroed watch is ready. */
struct watch {
    size_t events;
    usec clock;
    struct map unbound; /* pods, by namespace and name */
};

bool is_watch_event(struct value document);

/* Return 0, or -1 with the decoder's error set. */
int read_watch_event(struct reader *reader, struct watch *watch, struct value event);

void watch_release(struct watch *watch);

#endif
