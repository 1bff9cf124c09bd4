/* pod_group.h - the fields and checks that Volcano's PodGroup shares with Coscheduling's PodGroup */
#ifndef DECODE_KINDS_SCHEDULING_POD_GROUP_H
#define DECODE_KINDS_SCHEDULING_POD_GROUP_H

#include "decode/decode.h"

extern const struct field pod_group_fields[];
extern const struct field network_topology_fields[];

void check_pod_group(struct decoder *decoder, struct value object);

#endif
