/* resize_status.h - what a pod holds of its node while a resize is pending or in progress
 *
 * The scheduler counts each container as the most that its spec, its running state or the kubelet's
 * allocation asks.  If the kubelet has found the resize infeasible, the spec does not count. */
#ifndef DECODE_RESIZE_STATUS_H
#define DECODE_RESIZE_STATUS_H

#include "decode/decode.h"

/* Return `spec` with those requests, or unchanged if the pod's `status` shows no resize. */
sym spec_during_resize(struct decoder *decoder, sym spec, struct value status);

#endif
