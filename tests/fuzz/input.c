/* Any bytes as an input file, through every reader and the building of history and demand.  The size picks
 * the options. */
#include "base/text.h"
#include "input/load.h"
#include "input/readers/trace_file.h"
#include "tests/fuzz/fuzz.h"

/* A few bytes may rightly ask for millions of objects, which would only slow the search. */
static bool asks_for_many(const char *text, size_t size)
{
    static const char *const words[] = { "podsim/count", "replicas", "MaxProcs", "MaxNodes", "@every" };
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        for (const char *at = text; (at = memmem(at, size - (size_t)(at - text), words[i], strlen(words[i])));
             at++)
            for (size_t k = 0, digits = 0; k < 32 && at + k < text + size; k++)
                if ((digits = at[k] >= '0' && at[k] <= '9' ? digits + 1 : 0) > 3)
                    return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    struct load_options options = { .from = size % 3 == 0 ? 2 * SECOND : 0,
                                    .until = HOUR,
                                    .anonymize = size % 4 == 0 };
    struct error err = { 0 };
    if (starts_trace_file(text, size) || asks_for_many(text, size))
        return 0;
    struct trace *trace = trace_load_bytes("fuzz", text, size, &options, &err);
    assert(trace || starts_with(err.message, "fuzz"));
    trace_destroy(trace);
    return 0;
}
