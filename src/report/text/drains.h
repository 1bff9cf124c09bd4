/* drains.h - the lines of a summary on --upgrade and --drain */
#ifndef REPORT_TEXT_DRAINS_H
#define REPORT_TEXT_DRAINS_H

#include "report/text/metric_lines.h"

void print_drains(const struct summary *summary);

#endif
