/* instance_types.h - fill in a trace's instance types, from a file or from its own nodes */
#ifndef INPUT_INSTANCE_TYPES_INSTANCE_TYPES_H
#define INPUT_INSTANCE_TYPES_INSTANCE_TYPES_H

#include "model/trace.h"

/* `path` is a table, Node manifests, the JSON of Karpenter's KWOK provider, or the output of `aws ec2
 * describe-instance-types`. If it is NULL, the types are those of the trace's nodes.  Prices that the trace
 * already has come first; the file's other prices are added to the trace's.  Return 0, or -1 with err set. */
int instance_types_load(struct trace *trace, const char *path, struct error *err);

#endif
