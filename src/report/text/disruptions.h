/* disruptions.h - the summary's lines on evictions, and on what became of the evicted pods */
#ifndef REPORT_TEXT_DISRUPTIONS_H
#define REPORT_TEXT_DISRUPTIONS_H

#include "report/text/metric_lines.h"

void print_disruptions(const struct summary *summary);

#endif
