/* custom_events.c - keeps the audit events about custom kinds that may turn out to be operators' workloads */
#include "input/objects/operators/custom_objects.h"
#include "input/readers/audit.h"

/* The whole object, or an absent value. */
static struct value object_of(const struct audit_event *event)
{
    if (value_exists(value_at(event->response, "spec")) && !same(text_at(event->response, "kind"), "Scale"))
        return event->response;
    bool sends_object = is_one_of(event->verb, "create update") && !same(event->subresource, "scale");
    return sends_object && value_exists(value_at(event->request, "spec")) ? event->request
                                                                          : (struct value){ 0 };
}

bool is_custom_workload_event(struct reader *reader, const struct audit_event *event)
{
    if (!group_is_custom(event->group) || same(event->verb, "deletecollection") || event->code < 200 ||
        event->code > 299 || (*event->subresource && !is_one_of(event->subresource, "status scale")))
        return false;
    if (description_of_resource(&reader->custom.descriptions, event->resource, event->group) ||
        same(event->verb, "delete") || same(event->subresource, "scale"))
        return true;
    struct value object = object_of(event);
    return value_exists(object) ? holds_template_or_requests(value_at(object, "spec"))
                                : value_exists(value_at(event->request, "spec"));
}

/* Whether an event without the whole object leaves all that podsim reads of it as it was. */
static bool changes_nothing(const struct audit_event *event)
{
    return same(event->subresource, "status") ||
           (same(event->verb, "patch") && value_type(event->request) == VALUE_OBJECT &&
            !value_exists(value_at(event->request, "spec")));
}

static int64_t replicas_of(const struct audit_event *event)
{
    struct value scale = value_exists(value_at(event->response, "spec")) ? event->response : event->request;
    return value_integer(value_at(scale, "spec.replicas"), same(text_at(scale, "kind"), "Scale") ? 0 : -1);
}

int read_custom_event(struct reader *reader, const struct audit_event *event, struct write write)
{
    struct value object = object_of(event);
    struct brief room;
    write.namespace = catalog_intern(&reader->trace->catalog, event->namespace);
    write.name = write.name ? write.name : decode_symbol(&reader->decoder, object, "metadata.name");
    write.version = strtoull(value_scalar(value_at(object, "metadata.resourceVersion"), &room), NULL, 10);
    write.verb = same(event->verb, "create") || event->code == 201 ? VERB_CREATE : VERB_UPDATE;
    if (same(event->verb, "delete")) {
        write.verb = VERB_DELETE;
        write.flags =
            WRITE_GONE | (same(text_at(event->request, "propagationPolicy"), "Orphan") ? WRITE_ORPHANS : 0);
    } else if (same(event->subresource, "scale") && replicas_of(event) >= 0) {
        write.verb = VERB_SCALE;
        write.replicas = (int32_t)MIN(replicas_of(event), MOST_REPLICAS);
    }
    if (!write.name || (write.verb == VERB_UPDATE && !value_exists(object) && changes_nothing(event)))
        reader_note(reader, NOTE_SKIPPED, "", UNNEEDED_WRITES_NOTE);
    else
        custom_objects_add_event(reader, write, event->resource, event->group, object);
    return 0;
}
