#include "input/readers/dump_lists.h"

enum { LISTS_OF_A_NAMESPACE = 7 };

void dump_lists_add(struct dump_lists *dump, const struct reader *reader, const char *kind)
{
    const struct trace *trace = reader->trace;
    if (dump->lists++ == 0)
        dump->starts_with_nodes = !same(kind, "List") && trace->writes.len > vec_last(reader->files).first &&
                                  vec_last(trace->writes).kind == KIND_NODE;
    dump->typed_lists += *kind != '\0';
    dump->pod_lists += same(kind, "PodList");
    dump->has_events |= same(kind, "EventList");
    dump->empty_in_a_row = reader->recognised == dump->recognised ? dump->empty_in_a_row + 1 : 0;
    dump->most_empty_in_a_row = MAX(dump->most_empty_in_a_row, dump->empty_in_a_row);
    dump->recognised = reader->recognised;
}

enum dump_scope dump_lists_scope(const struct dump_lists *dump)
{
    if (!dump->starts_with_nodes ||
        !(dump->has_events || dump->pod_lists > 1 || (!dump->typed_lists && dump->lists > 2)))
        return NOT_A_DUMP;
    return dump->most_empty_in_a_row >= (size_t)2 * LISTS_OF_A_NAMESPACE ? DUMP_OF_ALL : DUMP_OF_SOME;
}
