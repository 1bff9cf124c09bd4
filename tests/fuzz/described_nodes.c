/* Any bytes as the rest of a text from `kubectl describe nodes`, whatever they would be recognised as alone.
 */
#include "base/text.h"
#include "input/load.h"
#include "tests/fuzz/fuzz.h"

#define FIRST_NODE "Name: first\nTaints: <none>\nAllocatable:\n  pods: 1\nEvents: <none>\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct text text = { 0 };
    struct error err = { 0 };
    text_format(&text, FIRST_NODE);
    text_append(&text, (const char *)data, size);
    struct load_options options = { .until = NEVER, .anonymize = size % 4 == 0 };
    struct trace *trace = trace_load_bytes("fuzz", text.at, text.len, &options, &err);
    assert(trace || starts_with(err.message, "fuzz"));
    trace_destroy(trace);
    text_release(&text);
    return 0;
}
