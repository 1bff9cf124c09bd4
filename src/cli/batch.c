#include "cli/batch.h"

#include "base/parallel.h"

enum { MOST_SEEDS = 10000, MOST_THREADS = 1024 };

int batch_options_read(struct invocation *call, int64_t default_seeds, struct batch_options *out)
{
    int64_t threads = (int64_t)parallel_processors();
    *out = (struct batch_options){ .replay = { .until = NEVER, .reschedule = flag_given(call, "reschedule") },
                                   .seeds = default_seeds };
    if (flag_integer(call, "seeds", 1, MOST_SEEDS, &out->seeds) ||
        flag_integer(call, "jobs", 1, MOST_THREADS, &threads) ||
        flag_duration(call, "until", &out->replay.until))
        return -1;
    out->threads = (size_t)threads;
    return 0;
}
