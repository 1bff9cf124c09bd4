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

int flag_least_change(struct invocation *call, double *out)
{
    const char *text = flag_text(call, "min-change", NULL);
    char *unit = NULL;
    *out = text ? strtod(text, &unit) / 100 : DEFAULT_LEAST_CHANGE;
    if (text && (unit == text || !(*out >= 0 && *out <= 1) || !(same(unit, "%") || (!*unit && *out == 0))))
        return error_set(&call->err,
                         "--min-change is \"%s\"; write a percentage from 0%% to 100%%, such as 2%%", text);
    return 0;
}
