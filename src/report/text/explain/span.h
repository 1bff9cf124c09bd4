/* span.h - who waited in a span of time, for how long and why */
#ifndef REPORT_TEXT_EXPLAIN_SPAN_H
#define REPORT_TEXT_EXPLAIN_SPAN_H

#include "report/text/explanation.h"

/* The explanation has a span, for which span_waits_compute has been called.  Errors are left in the database.
 */
void print_span(const struct explanation *explanation, struct explained subject);

#endif
