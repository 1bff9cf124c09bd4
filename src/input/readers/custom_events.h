/* custom_events.h - keeps the audit events about custom kinds that may turn out to be operators' workloads */
#ifndef INPUT_READERS_CUSTOM_EVENTS_H
#define INPUT_READERS_CUSTOM_EVENTS_H

#include "input/readers/audit.h"

/* Whether the event's kind has a description, or the event would matter if a later file gave one. */
bool is_custom_workload_event(struct reader *reader, const struct audit_event *event);

/* `write` has the event's times, id, name and client.  Return 0. */
int read_custom_event(struct reader *reader, const struct audit_event *event, struct write write);

#endif
