/* workload.h - what podsim takes from a Kueue Workload apart from its listed fields */
#ifndef DECODE_KINDS_KUEUE_WORKLOAD_H
#define DECODE_KINDS_KUEUE_WORKLOAD_H

#include "decode/decode.h"

/* The UID of the Workload for which this one was preempted, or empty.  Only a condition's message gives it,
 * and a trace keeps no such message, as some quote a job's output. */
sym decode_preemptor(struct decoder *decoder, struct value workload);

#endif
