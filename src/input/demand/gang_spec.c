/* gang_spec.c - reads a gang's minimum, queue, priority and time limits from the objects that state them */
#include "base/text.h"
#include "input/demand/demand_builder.h"
#include "input/objects/applying.h"

struct gang_reader {
    struct demand_builder *builder;
    struct decoder *decoder;
    struct gang *gang;
    struct gang_draft *draft;
};

static void note(const struct gang_reader *reader, enum note_id kind, const char *text)
{
    struct trace *trace = reader->builder->trace;
    notes_add(&trace->demand_notes, kind, 1,
              catalog_full_name(&trace->catalog, reader->gang->namespace, reader->gang->name).text, text);
}

static struct value spec_of(const struct gang_reader *reader, const struct write *write)
{
    return value_at(decode_json(reader->decoder, write->body), "spec");
}

static void set_role_minimum(const struct gang_reader *reader, const char *role, int64_t minimum)
{
    EACH (part, reader->draft->parts)
        if (same(catalog_text(reader->decoder->catalog, part->role), role))
            part->role_minimum = (int32_t)MAX(0, MIN(minimum, MOST_REPLICAS));
}

static void read_queue_and_class(const struct gang_reader *reader, struct value spec)
{
    const struct priority_class *class = map_pointer(
        &reader->builder->admission->classes, decode_symbol(reader->decoder, spec, "priorityClassName"));
    if (*text_at(spec, "queue") && !reader->gang->local_queue)
        reader->gang->queue = decode_symbol(reader->decoder, spec, "queue");
    if (class && *text_at(spec, "priorityClassName"))
        reader->gang->priority = class->value;
    else if (*text_at(spec, "priorityClassName"))
        note(reader, NOTE_MISSING_OBJECT,
             "gangs name a PriorityClass that is not in the input, and get their pods' priority; add the "
             "PriorityClass to the input");
}

static void read_volcano_job(const struct gang_reader *reader)
{
    struct value spec = spec_of(reader, reader->draft->owner);
    struct error err;
    reader->gang->minimum = (int32_t)MIN(volcano_job_minimum(spec), MOST_REPLICAS);
    read_queue_and_class(reader, spec);
    EACH_CHILD (task, value_at(spec, "tasks"))
        set_role_minimum(reader, text_at(task.value, "name"), volcano_task_minimum(task.value));
    if (*text_at(spec, "runningEstimate") &&
        duration_parse(text_at(spec, "runningEstimate"), &reader->gang->estimate, &err))
        note(reader, NOTE_WARNING,
             "Volcano Jobs have a runningEstimate that is not a duration, so podsim ignores it; write it "
             "like 1h30m");
}

/* Volcano's controller also lists ResourceQuota names, such as requests.cpu.  Skip those, because nodes have
 * no such resources. */
static void read_min_resources(const struct gang_reader *reader, struct value list)
{
    struct catalog *catalog = reader->decoder->catalog;
    VEC(struct amount) needs = { 0 };
    struct brief room;
    EACH_CHILD (entry, list) {
        if (starts_with(entry.key, "requests.") || starts_with(entry.key, "limits.") ||
            starts_with(entry.key, "count/"))
            continue;
        uint32_t resource = catalog_resource(catalog, entry.key);
        int64_t milli = decode_quantity(reader->decoder, entry.key, value_scalar(entry.value, &room));
        vec_push(needs, (struct amount){ resource, quantity_scale(resource, milli) });
    }
    arena_keep(&catalog->arena, reader->gang->min_resources, needs);
}

/* A live gang has a PodGroup that the input merely leaves out, and an operator may create one.  Nothing
 * creates the PodGroup of any other new workload, and no gang scheduler starts its pods without it. */
void guess_absent_pod_group(struct demand_builder *builder, struct gang *gang, const struct gang_draft *draft)
{
    struct trace *trace = builder->trace;
    struct full_name name = catalog_full_name(&trace->catalog, gang->namespace, gang->name);
    const struct write *declaration = draft->declaration;
    gang->minimum = gang->size;
    if (declaration && write_is_applied(declaration) && declaration->kind != KIND_OPERATOR_WORKLOAD &&
        !draft->already_running)
        notes_count_unmodelled(&trace->demand_notes, "PodGroup", name.text,
                               "new gangs name a PodGroup that is not in the input, so they may stay "
                               "Pending; add the PodGroup to the manifests");
    else
        notes_add(&trace->demand_notes, NOTE_GUESS, 1, name.text,
                  "gangs' PodGroups are not in the input, so podsim assumes that each gang needs all its "
                  "pods; add the PodGroups to the input");
}

static void read_pod_group(const struct gang_reader *reader, enum kind kind)
{
    struct gang *gang = reader->gang;
    const struct version *group = batch_object(&reader->builder->batch, kind, gang->namespace, gang->name);
    struct trace *trace = reader->builder->trace;
    if (!group && kind == KIND_VOLCANO_POD_GROUP && trace->starts_at_snapshot &&
        !reader->draft->already_running && catalog_count(&trace->catalog, kind))
        notes_count_unmodelled(&trace->demand_notes, "PodGroup",
                               catalog_full_name(&trace->catalog, gang->namespace, gang->name).text,
                               "gangs name a PodGroup that is not among the input's, so Volcano may never "
                               "schedule them; add the PodGroup");
    if (!group) {
        guess_absent_pod_group(reader->builder, gang, reader->draft);
        return;
    }
    const struct write *write = reader->draft->declaration = group->write;
    gang->sla = MIN(gang->sla, gang_tags_of(&reader->builder->batch, write->labels, write->annotations)->sla);
    struct value spec = spec_of(reader, write);
    gang->minimum = decode_integer(reader->decoder, spec, "minMember", 0, 0, MOST_REPLICAS);
    gang->timeout = decode_seconds(reader->decoder, spec, "scheduleTimeoutSeconds", NEVER);
    read_queue_and_class(reader, spec);
    read_min_resources(reader, value_at(spec, "minResources"));
    EACH_CHILD (role, value_at(spec, "minTaskMember"))
        set_role_minimum(reader, role.key, value_integer(role.value, 0));
}

/* Koordinator needs no PodGroup if the pods state the minimum.  A PodGroup overrides them. */
static void read_coscheduling_group(const struct gang_reader *reader)
{
    struct gang *gang = reader->gang;
    const struct koordinator_tags *tags = &reader->draft->pod_tags->koordinator;
    if (!tags->minimum ||
        batch_object(&reader->builder->batch, KIND_COSCHEDULING_POD_GROUP, gang->namespace, gang->name)) {
        read_pod_group(reader, KIND_COSCHEDULING_POD_GROUP);
        return;
    }
    gang->minimum = tags->minimum;
    gang->timeout = tags->waiting_time;
}

static void read_task_groups(const struct gang_reader *reader)
{
    struct value groups = { 0 };
    const char *text = catalog_text(reader->decoder->catalog, reader->draft->pod_tags->task_groups);
    int64_t minimum = 0;
    if (parser_parse(reader->decoder->parser, text, &groups) || value_type(groups) != VALUE_LIST) {
        reader->gang->minimum = reader->gang->size;
        note(reader, NOTE_GUESS,
             "YuniKorn gangs have no valid task-groups annotation, so podsim assumes that each gang needs "
             "all its pods; write the annotation as a JSON list");
        return;
    }
    EACH_CHILD (group, groups) {
        int64_t members = MAX(0, MIN(value_integer(value_at(group.value, "minMember"), 0), MOST_REPLICAS));
        set_role_minimum(reader, text_at(group.value, "name"), members);
        minimum += members;
    }
    reader->gang->minimum = (int32_t)MIN(minimum, MOST_REPLICAS);
}

static void read_kueue_workload(const struct gang_reader *reader, const struct version *workload)
{
    struct gang *gang = reader->gang;
    struct value spec = spec_of(reader, workload->write);
    gang->queue = decode_symbol(reader->decoder, spec, "queueName");
    gang->local_queue = true;
    gang->priority = decode_integer(reader->decoder, spec, "priority", gang->priority, INT32_MIN, INT32_MAX);
    gang->estimate = decode_seconds(reader->decoder, spec, "maximumExecutionTimeSeconds", gang->estimate);
}

static void read_kueue_class(const struct gang_reader *reader, sym name)
{
    struct trace *trace = reader->builder->trace;
    const struct version *class = batch_object(&reader->builder->batch, KIND_KUEUE_PRIORITY_CLASS, 0, name);
    if (class)
        reader->gang->priority =
            decode_integer(reader->decoder, decode_json(reader->decoder, class->write->body), "value", 0,
                           INT32_MIN, INT32_MAX);
    else if (!reader->draft->admission && trace->starts_at_snapshot &&
             catalog_count(&trace->catalog, KIND_KUEUE_PRIORITY_CLASS))
        notes_count_unmodelled(
            &trace->demand_notes, "WorkloadPriorityClass",
            catalog_full_name(&trace->catalog, reader->gang->namespace, reader->gang->name).text,
            "jobs name a WorkloadPriorityClass that is not among the input's, so Kueue may "
            "never queue them; add the class");
    else if (!reader->draft->admission)
        note(reader, NOTE_MISSING_OBJECT,
             "gangs name a WorkloadPriorityClass that is not in the input, and get their pods' priority; add "
             "the WorkloadPriorityClass to the input");
}

static void read_tags(const struct gang_reader *reader, const struct gang_tags *tags)
{
    struct gang *gang = reader->gang;
    if (tags->queue && (tags->local_queue || !gang->local_queue)) {
        gang->queue = tags->queue;
        gang->local_queue = tags->local_queue;
    }
    gang->minimum = tags->minimum ? tags->minimum : gang->minimum;
    gang->timeout = MIN(gang->timeout, tags->timeout);
    gang->sla = MIN(gang->sla, tags->sla);
    gang->estimate = tags->estimate != NEVER ? tags->estimate : gang->estimate;
    if (tags->priority_class)
        read_kueue_class(reader, tags->priority_class);
}

static void start_from_pods(const struct gang_reader *reader)
{
    struct gang *gang = reader->gang;
    const struct write *owner = reader->draft->owner;
    int64_t size = 0;
    usec longest = 0;
    gang->priority = INT32_MIN;
    EACH (part, reader->draft->parts) {
        size += part->count;
        gang->priority = MAX(gang->priority, part->shape->priority);
        longest = MAX(longest, part->shape->spec->deadline);
    }
    gang->size = (int32_t)MAX(1, MIN(size, MOST_REPLICAS));
    gang->timeout = gang->sla = NEVER;
    gang->estimate = longest;
    if (owner && owner->kind == KIND_JOB) {
        const struct workload_spec *spec = decode_body(reader->decoder, KIND_JOB, owner->body);
        gang->estimate = MIN(longest, spec->deadline);
    }
}

static void read_source(const struct gang_reader *reader)
{
    struct gang *gang = reader->gang;
    if ((gang->source == GANG_PLAIN || gang->source == GANG_NATIVE) &&
        read_native_gang(reader->builder, gang, reader->draft))
        gang->source = GANG_NATIVE;
    else if (gang->source == GANG_PLAIN && gang->minimum)
        gang->source = GANG_ANNOTATED;
    else if (gang->source == GANG_PLAIN && gang->local_queue && gang->batch)
        gang->source = GANG_KUEUE;
    if (gang->source == GANG_VOLCANO_JOB)
        read_volcano_job(reader);
    else if (gang->source == GANG_VOLCANO_GROUP)
        read_pod_group(reader, KIND_VOLCANO_POD_GROUP);
    else if (gang->source == GANG_COSCHEDULING || gang->source == GANG_KOORDINATOR)
        read_coscheduling_group(reader);
    else if (gang->source == GANG_YUNIKORN)
        read_task_groups(reader);
    else if (!gang->minimum)
        gang->minimum = gang->source == GANG_KUEUE ? gang->size : 1;
}

static void sum_min_resources(struct catalog *catalog, struct gang *gang)
{
    double *sums = NEW(double, catalog->resources.len);
    VEC(struct amount) needs = { 0 };
    gang_add_requests(gang, gang->minimum, sums);
    for (uint32_t resource = 0; resource < catalog->resources.len; resource++)
        if (sums[resource] > 0)
            vec_push(needs, (struct amount){ resource, (int64_t)MIN(sums[resource], 0x1p62) });
    arena_keep(&catalog->arena, gang->min_resources, needs);
    free(sums);
}

/* Handle a gang that has fewer pods than its minimum.  If the gang was already running, the missing pods may
 * have finished before the input begins. */
static void check_minimum(const struct gang_reader *reader, bool already_running)
{
    struct gang *gang = reader->gang;
    if (gang->minimum <= gang->size)
        return;
    if (already_running) {
        gang->minimum = gang->size;
        note(reader, NOTE_GUESS,
             "gangs are older than the input and have fewer pods than their minimum, so podsim lowers the "
             "minimum to the number of pods");
    } else {
        const struct place *place = places_find(reader->builder->places, reader->draft->declaration);
        struct text example = { 0 };
        text_format(&example, "%s",
                    catalog_full_name(reader->decoder->catalog, gang->namespace, gang->name).text);
        if (place)
            text_format(&example, " at %s:%zu", place->file, place->line);
        notes_count(&reader->builder->trace->demand_notes, NOTE_WARNING, text_string(&example),
                    "gangs have a minimum above their size (%d of %d pod%s), and can never start; lower the "
                    "minimum, or add pods",
                    gang->minimum, gang->size, gang->size == 1 ? "" : "s");
        text_release(&example);
    }
}

/* What the gang's modelled operator asks for, or NULL. */
static const struct operator_spec *operated_of(const struct gang_reader *reader)
{
    const struct demand *demand = &reader->builder->trace->demand;
    const struct workload *workload =
        reader->gang->workload == NONE ? NULL : &demand->workloads.at[reader->gang->workload];
    return workload && workload->modelled && workload->kind == KIND_OPERATOR_WORKLOAD ? workload->operated
                                                                                      : NULL;
}

/* A gang cannot wait for pods that are created only once its other pods run, or have ended.  Return the
 * fewest pods that a stage has, or 0 if no pod comes later. */
static int32_t smallest_stage(const struct gang_reader *reader, const struct operator_spec *operated)
{
    const struct workload *workload = &reader->builder->trace->demand.workloads.at[reader->gang->workload];
    int32_t first = 0;
    int32_t last = 0;
    bool has_later = false;
    for (size_t role = 0; role < operated->roles.len; role++) {
        int32_t pods = workload->revisions.at[role].role.replicas;
        bool waits = false;
        EACH (dependency, operated->roles.at[role].after)
            waits |= workload->revisions.at[dependency->role].role.tasks > 0;
        first += waits ? 0 : pods;
        last += operated->roles.at[role].prepares ? 0 : pods;
        has_later |= waits;
    }
    return has_later ? MIN(first, last) : 0;
}

/* Pods that take turns do not need one another. */
static bool has_more_completions_than_pods(const struct operator_spec *operated)
{
    EACH (role, operated->roles)
        if (role->completions > role->parallelism)
            return true;
    return false;
}

static void read_minimum(const struct gang_reader *reader)
{
    struct gang *gang = reader->gang;
    const struct operator_spec *operated = operated_of(reader);
    int32_t stage = operated ? smallest_stage(reader, operated) : 0;
    int32_t wanted = operated && !has_more_completions_than_pods(operated) ? operated->gang_minimum : 0;
    if (!gang->minimum)
        gang->minimum = MAX(MIN(wanted, gang->size), stage > 0);
    read_source(reader);
    if (stage)
        gang->minimum = MIN(gang->minimum, stage);
}

void read_gang_spec(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft)
{
    struct gang_reader reader = { builder, builder->admission->decoder, gang, draft };
    struct catalog *catalog = &builder->trace->catalog;
    start_from_pods(&reader);
    read_tags(&reader, draft->pod_tags);
    read_tags(&reader, draft->owner_tags);
    if (draft->admission)
        read_kueue_workload(&reader, draft->admission);
    read_minimum(&reader);
    check_minimum(&reader, draft->already_running);
    arena_keep(&catalog->arena, gang->parts, draft->parts);
    read_volcano_terms(builder, gang, draft);
    if (gang->source == GANG_VOLCANO_JOB)
        sum_min_resources(catalog, gang);
}
