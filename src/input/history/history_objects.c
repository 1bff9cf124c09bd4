/* history_objects.c - builds the versions of every object except pods
 *
 * A write makes no new version if it changes no field that podsim keeps.  Most status updates are like
 * that. */
#include "decode/node_groups.h"
#include "input/history/history_builder.h"

struct versions_builder {
    struct trace *trace;
    struct decoder *decoder;
    struct map current; /* the index of each object's last version, by write_identity */
};

static void add_version(struct versions_builder *builder, const struct write *write, struct version version)
{
    struct history *history = &builder->trace->history;
    map_set_index(&builder->current, write_identity(write), history->versions.len);
    vec_push(history->versions, version);
}

static const struct object *make_object(struct versions_builder *builder, const struct write *write)
{
    return decode_object(builder->decoder, write->kind, (struct object_name){ write->namespace, write->name },
                         write->labels, write->body);
}

static const struct object *cordoned(struct versions_builder *builder, const struct write *node)
{
    json_t *body = json_loads(catalog_text(&builder->trace->catalog, node->body), 0, NULL);
    json_t *patch = json_pack("{s{sb}}", "spec", "unschedulable", true);
    json_object_update_recursive(body, patch);
    json_decref(patch);
    struct write changed = *node;
    changed.body = decode_intern(builder->decoder, body);
    return make_object(builder, &changed);
}

static bool changes_nothing(const struct version *last, const struct write *write)
{
    const struct write *before = last->write;
    return last->object->body == write->body && before->labels == write->labels &&
           before->revision == write->revision && before->phase == write->phase &&
           before->duration == write->duration &&
           (write->source != SOURCE_MANIFEST || before->deleted == write->deleted) &&
           (!kind_is_workload(write->kind) || last->replicas == last->object->workload->replicas);
}

static void warn_of_first_version(struct versions_builder *builder, const struct write *write,
                                  const struct object *object)
{
    const struct catalog *catalog = &builder->trace->catalog;
    if (kind_has(write->kind, KIND_NOT_MODELLED))
        notes_count(&builder->trace->history_notes, NOTE_WARNING,
                    catalog_full_name(catalog, write->namespace, write->name).text,
                    "objects of kind %s are kept in the trace, but podsim does not model their behaviour",
                    kind_qualified(write->kind).text);
    if (write->kind == KIND_NODE && amount_of(object->node->allocatable, RESOURCE_PODS) == 0)
        history_note(builder->trace, NOTE_WARNING, write,
                     "nodes have no `pods` in status.allocatable, so no pod fits on them; add pods: 110");
}

/* When a scenario gives a Job again, that is a new Job, unless the write suspends, resumes or scales the
 * existing one. */
static bool is_another_job(struct versions_builder *builder, const struct version *last,
                           const struct write *write)
{
    if (write->source != SOURCE_MANIFEST || write->time == last->time)
        return false;
    if (write->kind != KIND_JOB)
        return kind_has(write->kind, KIND_MAKES_PODS);
    const struct workload_spec *before = last->object->workload;
    const struct workload_spec *after = decode_body(builder->decoder, KIND_JOB, write->body);
    return !before->paused && !after->paused &&
           (before->replicas == after->replicas || last->write->revision != write->revision);
}

/* As with `kubectl apply`, a manifest without spec.replicas leaves the count as it is. */
static bool keeps_replicas(struct versions_builder *builder, const struct write *write)
{
    return write->source == SOURCE_MANIFEST && write->kind != KIND_JOB &&
           !value_exists(value_at(decode_json(builder->decoder, write->body), "spec.replicas"));
}

static void put(struct versions_builder *builder, const struct write *write, const struct version *last)
{
    struct trace *trace = builder->trace;
    bool present = last && !last->gone;
    if (present && is_another_job(builder, last, write)) {
        struct version end = *last;
        end.time = end.received = write->time;
        end.gone = true;
        add_version(builder, write, end);
        last = &vec_last(trace->history.versions);
        present = false;
    }
    if (present && changes_nothing(last, write))
        return;
    struct version version = {
        .time = MAX(0, trace_time(trace, write, write->time)),
        .received = trace_time(trace, write, write->received),
        .object = make_object(builder, write),
        .write = write,
        .found = !present && (write->verb != VERB_CREATE || write->source == SOURCE_SNAPSHOT),
    };
    if (present && write->source == SOURCE_MANIFEST && last->write->source == SOURCE_MANIFEST &&
        last->time == version.time)
        history_note(builder->trace, NOTE_WARNING, write, GIVEN_TWICE_NOTE);
    if (present)
        version.time = MAX(version.time, last->time);
    if (kind_is_workload(write->kind))
        version.replicas =
            present && keeps_replicas(builder, write) ? last->replicas : version.object->workload->replicas;
    if (!last)
        warn_of_first_version(builder, write, version.object);
    if (!last && write->source == SOURCE_LOG && version.found && !kind_makes_pods(write->kind)) {
        usec created = trace_time(trace, write, write->created);
        version.time = version.received = created == NEVER ? 0 : MAX(0, MIN(created, version.time));
        history_note(builder->trace, NOTE_GUESS, write,
                     "objects are older than the log, so podsim assumes that they started as the log first "
                     "shows them; add a snapshot from before the log");
    }
    add_version(builder, write, version);
}

static void apply_snapshot(struct versions_builder *builder, const struct write *write,
                           const struct version *last)
{
    const struct trace *trace = builder->trace;
    if (last)
        history_note(builder->trace, NOTE_SKIPPED, write,
                     "objects in a snapshot that the rest of the input already shows");
    else if (trace->log_events && write->created > trace->log_to)
        history_note(builder->trace, NOTE_WARNING, write,
                     "objects in a snapshot were created after the log ends, and are left out; to include "
                     "one, give it the annotation podsim/at");
    else
        put(builder, write, NULL);
}

static void apply_write(struct versions_builder *builder, const struct write *write)
{
    struct history *history = &builder->trace->history;
    uint32_t index = map_index(&builder->current, write_identity(write));
    const struct version *last = index == NONE ? NULL : vec_address(history->versions, index);
    if (write->source == SOURCE_SNAPSHOT) {
        apply_snapshot(builder, write, last);
        return;
    }
    /* An update that is logged late must not bring back a deleted object. */
    if ((write->flags & WRITE_WHOLE) && (!last || write->verb == VERB_CREATE || !last->gone))
        put(builder, write, last);
    index = map_index(&builder->current, write_identity(write));
    if (index == NONE || history->versions.at[index].gone ||
        write_is_superseded(write, history->versions.at[index].write))
        return;

    struct version next = history->versions.at[index];
    next.time = MAX(next.time, trace_time(builder->trace, write, write->time));
    next.received = trace_time(builder->trace, write, write->received);
    next.found = false;
    if (write->verb == VERB_DRAIN && write->kind == KIND_NODE) {
        vec_push(history->drains, (struct drain){ next.time, next.object->id });
        next.object = cordoned(builder, next.write);
        add_version(builder, write, next);
    } else if (write->verb == VERB_SCALE && kind_is_workload(write->kind)) {
        next.replicas = write->replicas;
        add_version(builder, write, next);
    } else if ((write->flags & WRITE_GONE) || (write->verb == VERB_DELETE && kind_makes_pods(write->kind))) {
        next.gone = true;
        next.orphans = write->flags & WRITE_ORPHANS;
        add_version(builder, write, next);
    }
}

void history_add_objects(struct trace *trace, const sorted_writes *sorted, struct decoder *decoder)
{
    struct versions_builder builder = { .trace = trace, .decoder = decoder };
    EACH (entry, *sorted)
        if ((*entry)->kind != KIND_POD && !is_node_group_template(&trace->catalog, *entry))
            apply_write(&builder, *entry);
    map_release(&builder.current);
}
