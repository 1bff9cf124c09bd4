/* config_conversion.h - configurations for earlier releases of kube-scheduler, rewritten for today's
 *
 * They are KubeSchedulerConfiguration v1alpha1 to v1beta2, and the Policy file of predicates and priorities.
 * Only the layout and the default weights are carried over: the plugins behave as in v1.34. */
#ifndef POLICY_CONFIG_CONVERSION_H
#define POLICY_CONFIG_CONVERSION_H

#include "decode/decode.h"

bool needs_conversion(struct value document);

/* A v1 document, which the caller owns.  Each step is told in `notes`; failure is the decoder's. */
json_t *convert_to_v1(struct decoder *decoder, struct notes *notes, struct value document);

#endif
