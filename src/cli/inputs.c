#include "cli/inputs.h"

#include "base/text.h"
#include "input/load.h"

struct trace *inputs_load(struct invocation *call, bool cuts)
{
    const char *from = flag_text(call, "from", NULL);
    struct load_options options = { .until = NEVER,
                                    .cuts = cuts,
                                    .anonymize = flag_given(call, "anonymize"),
                                    .one_thread = same(flag_text(call, "jobs", ""), "1"),
                                    .progress = call->progress };
    options.dated = from && timestamp_parse(from, &options.from);
    if (from && !options.dated && duration_parse(from, &options.from, &call->err)) {
        error_format(&call->err,
                     "--from is \"%.60s\"; write a duration such as 90m, or a time with its zone such as "
                     "2026-01-31T12:00:00Z",
                     from);
        return NULL;
    }
    if (flag_duration(call, "until", &options.until))
        return NULL;
    return trace_load_with(call->operands.at, call->operands.len, &options, &call->err);
}
