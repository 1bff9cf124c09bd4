/* calibration.h - measure the control plane's timings from a recording */
#ifndef RUN_CALIBRATION_H
#define RUN_CALIBRATION_H

#include "model/trace.h"
#include "run/settings.h"

/* Put every timing that the trace shows into `settings`, as FROM_TRACE.  podsim-policy(5) describes the
 * methods. */
void calibrate(const struct trace *trace, struct settings *settings);

#endif
