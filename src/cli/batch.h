/* batch.h - what the commands that make many runs share: seeds, threads and the length of the runs */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "analysis/common/run_batch.h"
#include "cli/command.h"

/* clang-format off */
#define BATCH_FLAGS \
    { "min-change", 0, "PERCENT", "the smallest change that counts as better or worse (default: 5%)" }, \
    { "until", 0, "DURATION", "make every run last this long (default: as long as the slowest)" }, \
    { "reschedule", 0, NULL, "also schedule the pods that are already on nodes" }, \
    { "jobs", 'j', "N", "use this many threads (default: one for each processor)" }
/* clang-format on */

struct batch_options {
    struct replay_options replay; /* its seed is ignored */
    int64_t seeds;
    size_t threads;
};

/* Read those flags and --seeds.  Return 0, or -1 with the error set. */
int batch_options_read(struct invocation *call, int64_t default_seeds, struct batch_options *out);

/* Read --min-change as a fraction.  Return 0, or -1 with the error set. */
int flag_least_change(struct invocation *call, double *out);

#endif
