/* calibration.h - what the control plane cost, measured from a recording */
#ifndef ENGINE_CALIBRATION_H
#define ENGINE_CALIBRATION_H

#include "engine/settings.h"
#include "model/trace.h"

/* Put every cost that the trace shows into `settings`, as FROM_TRACE.  podsim-policy(5) gives the methods. */
void calibrate(const struct trace *trace, struct settings *settings);

#endif
