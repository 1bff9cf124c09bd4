#include "model/trace.h"

struct trace *trace_create(void)
{
    struct trace *trace = NEW(struct trace, 1);
    catalog_init(&trace->catalog);
    trace->log_from = NEVER;
    return trace;
}

void trace_destroy(struct trace *trace)
{
    if (!trace)
        return;
    catalog_release(&trace->catalog);
    vec_release(trace->writes);
    vec_release(trace->reported_events);
    usage_release(&trace->usage);
    history_release(&trace->history);
    demand_release(&trace->demand);
    notes_release(&trace->reading_notes);
    notes_release(&trace->history_notes);
    notes_release(&trace->demand_notes);
    free(trace);
}

usec trace_time(const struct trace *trace, const struct write *write, usec instant)
{
    return write->source == SOURCE_MANIFEST || instant == NEVER ? instant : instant - trace->origin;
}

size_t trace_node_count(const struct trace *trace)
{
    struct map seen = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE)
            map_set(&seen, version->object->id, 1);
    size_t count = seen.count;
    map_release(&seen);
    return count;
}

bool trace_records_pods(const struct trace *trace)
{
    EACH (pod, trace->history.pods)
        if (pod->source != SOURCE_MANIFEST || pod->bound != NEVER)
            return true;
    return false;
}
