/* services.h - the summary's lines on services that lack ready pods, and on pods that could not be created */
#ifndef REPORT_TEXT_SERVICES_H
#define REPORT_TEXT_SERVICES_H

#include "report/text/metric_lines.h"

void print_services(const struct summary *summary);

#endif
