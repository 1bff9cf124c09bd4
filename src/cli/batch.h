/* batch.h - what the commands that make many runs share: seeds, threads and the horizon */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "analysis/common/run_batch.h"
#include "cli/command.h"

/* clang-format off */
#define BATCH_FLAGS \
    { "until", 0, "DURATION", "every run lasts exactly this long (until the slowest is done)" }, \
    { "reschedule", 0, NULL, "place afresh the pods that are found on a node" }, \
    { "jobs", 'j', "N", "threads (one a processor)" }
/* clang-format on */

struct batch_options {
    struct replay_options replay; /* but for the seed */
    int64_t seeds;
    size_t threads;
};

/* Read those flags and --seeds.  Return 0, or -1 with the error set. */
int batch_options_read(struct invocation *call, int64_t default_seeds, struct batch_options *out);

#endif
