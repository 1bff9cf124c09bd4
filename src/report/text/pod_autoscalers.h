/* pod_autoscalers.h - a summary's lines on pod autoscalers, and on the usage that they follow */
#ifndef REPORT_TEXT_POD_AUTOSCALERS_H
#define REPORT_TEXT_POD_AUTOSCALERS_H

#include "report/text/metric_lines.h"

/* Each prints nothing for a run that has nothing of the kind. */
void print_pod_autoscalers(const struct summary *summary);
void print_node_usage(const struct summary *summary);

#endif
