/* reasons.h - give each refusal text of an extender or a loaded plugin a bit in a filter status
 *
 * A zeroed table is empty and ready.  Once the table is full, all further texts share the last bit. */
#ifndef POLICY_KUBE_FRAMEWORK_REASONS_H
#define POLICY_KUBE_FRAMEWORK_REASONS_H

#include "policy/kube/framework/plugin.h"

struct reasons {
    char *at[MOST_REASONS - 1];
    size_t len;
};

/* The bit for this text.  The text is copied. */
filter_status reasons_status(struct reasons *reasons, const char *text);

/* Control characters are written as "?". */
void reasons_describe(const struct reasons *reasons, unsigned reason, struct text *out);

void reasons_release(struct reasons *reasons); /* leaves the table empty and ready */

#endif
