/* sentences.h - what the formats of podsim fit say, as plain text
 *
 * Each function appends to `out`, and appends nothing if there is nothing to say. */
#ifndef REPORT_FIT_SENTENCES_H
#define REPORT_FIT_SENTENCES_H

#include "analysis/fit/fit.h"
#include "report/render/format.h"

/* To the second, since the delays behind it are no more exact. */
struct brief rounded_duration_text(usec duration);

/* How many copies of the manifests fit. */
void describe_copies(const struct headroom *headroom, struct text *out);

/* What the manifest does, as in "scaled from 3 to 5", and what comes of that. */
void describe_effect(const struct fit_item *item, struct text *out);
void describe_outcome(const struct fit_item *item, struct text *out);

/* The cause, with the amounts behind it. */
void describe_obstacle(const struct obstacle *obstacle, struct text *out);

/* Whether the item is left as it was, and is in order. */
bool item_is_untouched(const struct fit_item *item);

/* Whether the item lacks room, as it did before the change. */
bool item_was_already_short(const struct fit_item *item);

/* Call `say` for each further finding: added nodes, victims, autoscaled workloads, copies and the cluster. */
typedef void say_function(void *context, const char *label, const char *text);
void describe_consequences(const struct fit_result *fit, say_function *say, void *context);

#endif
