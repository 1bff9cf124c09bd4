/* disruptions.h - the summary's lines on evictions, and on what became of the evicted pods */
#ifndef REPORT_TEXT_DISRUPTIONS_H
#define REPORT_TEXT_DISRUPTIONS_H

#include "report/text/metric_lines.h"

void print_disruptions(const struct summary *summary);

/* Parts of the same.  Each prints nothing if there is nothing to say. */
void print_loops(const struct summary *summary);             /* with their remedy */
void print_eviction_findings(const struct summary *summary); /* evictions, and what prevented others */

#endif
