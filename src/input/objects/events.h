/* events.h - keeps the Events in which schedulers and node autoscalers speak of pods and nodes
 *
 * No other Event is kept, because a kubelet's may quote a command or its output. */
#ifndef INPUT_OBJECTS_EVENTS_H
#define INPUT_OBJECTS_EVENTS_H

#include "format/value.h"
#include "model/trace.h"

bool is_scheduling_event(const char *source, const char *reason);

/* Add an Event of the core API or of events.k8s.io to the trace.  Return false if it is not one to keep. */
bool capture_event(struct trace *trace, struct value event);

/* Once all writes are there: keep the latest copy of each Event, drop those about an earlier pod of the same
 * name, and put the rest in order. */
void events_finish(struct trace *trace);

/* Copy the Events up to `until`, which counts from 1970. */
void events_copy(const struct trace *from, struct trace *to, usec until);

#endif
