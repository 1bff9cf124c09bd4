/* Any bytes as Prometheus' text or as its API's answers, through the store and the rebuilding of objects. The
 * first line makes sure that the bytes are taken for one of those. */
#include "base/text.h"
#include "input/load.h"
#include "tests/fuzz/fuzz.h"

/* A StatefulSet may rightly have millions of replicas, which would only slow the search.  So look for a value
 * of more than two characters. */
static bool asks_for_many(const char *text, size_t size)
{
    for (const char *at = text; (at = memmem(at, size - (size_t)(at - text), "kube_statefulset", 16)); at++)
        for (const char *end = at; end + 5 < text + size && *end != '\n'; end++)
            if (*end == '}' && !memchr(end + 2, ' ', 3) && !memchr(end + 2, '\n', 3) &&
                !memmem(at, (size_t)(end - at), "created", 7))
                return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_json = size > 2 && data[0] == '{' && memmem(data, size, "\"metric\"", strlen("\"metric\""));
    struct text text = { 0 };
    struct error err = { 0 };
    if (asks_for_many((const char *)data, size))
        return 0;
    text_format(&text, "%s\n", is_json ? "{\"resultType\":\"matrix\"}" : "up{job=\"fuzz\"} 1");
    text_append(&text, (const char *)data, size);
    struct trace *trace =
        trace_load_bytes("fuzz", text.at, text.len, &(struct load_options){ .until = HOUR }, &err);
    assert(trace || starts_with(err.message, "fuzz"));
    trace_destroy(trace);
    text_release(&text);
    return 0;
}
