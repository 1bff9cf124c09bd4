#include "input/stored_writes.h"

#include "decode/kinds/workloads/embedded_template.h"

void update_stored_writes(struct reader *reader, size_t first)
{
    struct decoder *decoder = &reader->decoder;
    for (size_t i = first; i < reader->trace->writes.len; i++) {
        struct write *write = &reader->trace->writes.at[i];
        if (write->kind != KIND_REPLICATION_CONTROLLER || !(write->flags & WRITE_WHOLE) || write->pod_spec)
            continue;
        struct value template = value_at(decode_json(decoder, write->body), "spec.template");
        struct embedded_template parts = decode_embedded_template(decoder, template);
        write->revision = value_digest(template, NULL);
        write->pod_labels = parts.labels;
        write->pod_spec = parts.spec;
    }
}
