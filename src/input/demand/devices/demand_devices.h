/* demand_devices.h - turns the input's ResourceClaims and their templates into demand */
#ifndef INPUT_DEMAND_DEVICES_DEMAND_DEVICES_H
#define INPUT_DEMAND_DEVICES_DEMAND_DEVICES_H

#include "decode/decode.h"
#include "model/trace.h"

/* Call this once the tasks exist, and before the steps are sorted. */
void demand_build_devices(struct trace *trace, struct decoder *decoder);

#endif
