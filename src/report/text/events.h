/* events.h - what the real scheduler and autoscalers said about a pod or a node, in the input's Events */
#ifndef REPORT_TEXT_EVENTS_H
#define REPORT_TEXT_EVENTS_H

#include <stdio.h>

#include "results/db/database.h"

/* For --json.  ?2 is the node's name, or the namespace with ?3 as the name of a pod or its owner, or NULL. */
#define EVENT_ROWS "SELECT name, time, source, reason, count, message FROM events WHERE run_id = ?1 AND "
#define NODE_EVENTS_QUERY EVENT_ROWS "namespace IS NULL AND name = ?2"
#define POD_EVENTS_QUERY                                                                                     \
    EVENT_ROWS "namespace = ?2 AND name IN (SELECT name FROM pods WHERE run_id = ?1 AND namespace = ?2 "     \
               "AND (?3 IS NULL OR ?3 IN (name, owner)))"

/* Each prints nothing if there is no Event. */
void print_events_of_pod(FILE *out, struct database *database, int64_t run_id, int64_t pod_id);
void print_events_of_node(FILE *out, struct database *database, int64_t run_id, const char *name);

#endif
