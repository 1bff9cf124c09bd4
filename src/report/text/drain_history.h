/* drain_history.h - what explain says of a node or a workload that --upgrade or --drain touched
 *
 * Each function prints nothing if the run had neither, or left its subject alone. */
#ifndef REPORT_TEXT_DRAIN_HISTORY_H
#define REPORT_TEXT_DRAIN_HISTORY_H

#include <stdio.h>

#include "analysis/explain/explained.h"

void print_drain_of_node(FILE *out, struct database *database, int64_t run_id, const char *name);

/* For a namespace, this gives only the refused evictions. */
void print_drain_of_workload(FILE *out, struct database *database, int64_t run_id, struct explained subject);

#endif
