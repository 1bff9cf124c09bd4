/* config_conversion.h - convert configurations for earlier releases of kube-scheduler to v1
 *
 * This covers KubeSchedulerConfiguration v1alpha1 to v1beta2, and the Policy file of predicates and
 * priorities.  Only the layout and the default weights are converted: the plugins behave as in the
 * release that kubernetes.version gives. */
#ifndef POLICY_CONFIG_CONVERSION_H
#define POLICY_CONFIG_CONVERSION_H

#include "decode/decode.h"

bool needs_conversion(struct value document);

/* Return the document as v1; the caller owns it.  Each conversion step gets a note in `notes`.  Errors are
 * reported through the decoder. */
json_t *convert_to_v1(struct decoder *decoder, struct notes *notes, struct value document);

#endif
