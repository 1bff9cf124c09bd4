/* case_message.h - a case's result as bytes, on its way from the process that ran it */
#ifndef ANALYSIS_SURVIVE_CASE_MESSAGE_H
#define ANALYSIS_SURVIVE_CASE_MESSAGE_H

#include "analysis/survive/cases.h"
#include "base/text.h"

/* `failure` is the run's error, or NULL. */
void case_message_write(const struct outage_case *outage, const struct notes *notes,
                        const struct error *failure, struct text *out);

/* Fill in the case's workloads and figures, and add the notes.  Return 0, or -1 with err set to the failure.
 */
int case_message_read(const struct text *message, struct outage_case *outage, struct notes *notes,
                      struct error *err);

#endif
