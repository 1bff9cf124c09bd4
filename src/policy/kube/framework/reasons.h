/* reasons.h - refusals in somebody else's words, as the bits of a verdict
 *
 * A zeroed table is empty and ready.  Reasons that come when it is full share its last bit. */
#ifndef POLICY_KUBE_FRAMEWORK_REASONS_H
#define POLICY_KUBE_FRAMEWORK_REASONS_H

#include "policy/kube/framework/plugin.h"

struct reasons {
    char *at[MOST_REASONS - 1];
    size_t len;
};

/* The text is copied. */
filter_status reasons_status(struct reasons *reasons, const char *text);

/* Control characters are written as "?". */
void reasons_describe(const struct reasons *reasons, unsigned reason, struct text *out);

void reasons_release(struct reasons *reasons); /* leaves it empty and ready */

#endif
