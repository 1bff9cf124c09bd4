/* calibration.h - what the control plane cost, measured from a recording */
#ifndef RUN_CALIBRATION_H
#define RUN_CALIBRATION_H

#include "model/trace.h"
#include "run/settings.h"

/* Put every cost that the trace shows into `settings`, as FROM_TRACE.  podsim-policy(5) gives the methods. */
void calibrate(const struct trace *trace, struct settings *settings);

#endif
