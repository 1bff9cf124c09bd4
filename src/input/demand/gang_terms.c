/* gang_terms.c - a gang's minimum, queue, priority and limits, from whichever objects state them */
#include "base/text.h"
#include "input/demand/demand_builder.h"

struct terms {
    struct demand_builder *builder;
    struct decoder *decoder;
    struct gang *gang;
    struct gang_draft *draft;
};

static void note(const struct terms *terms, enum note_id kind, const char *text)
{
    struct trace *trace = terms->builder->trace;
    notes_add(&trace->demand_notes, kind, 1,
              catalog_full_name(&trace->catalog, terms->gang->namespace, terms->gang->name).text, text);
}

static struct value spec_of(const struct terms *terms, const struct write *write)
{
    return value_at(decode_json(terms->decoder, write->body), "spec");
}

static void set_role_minimum(const struct terms *terms, const char *role, int64_t minimum)
{
    EACH (part, terms->draft->parts)
        if (same(catalog_text(terms->decoder->catalog, part->role), role))
            part->role_minimum = (int32_t)MAX(0, MIN(minimum, MOST_REPLICAS));
}

static void read_queue_and_class(const struct terms *terms, struct value spec)
{
    const struct priority_class *class = map_pointer(
        &terms->builder->admission->classes, decode_symbol(terms->decoder, spec, "priorityClassName"));
    if (*text_at(spec, "queue") && !terms->gang->local_queue)
        terms->gang->queue = decode_symbol(terms->decoder, spec, "queue");
    if (class && *text_at(spec, "priorityClassName"))
        terms->gang->priority = class->value;
    else if (*text_at(spec, "priorityClassName"))
        note(terms, NOTE_MISSING_OBJECT,
             "gangs name a PriorityClass that is not in the input, and get their pods' priority; give the "
             "class "
             "beside them");
}

static void read_volcano_job(const struct terms *terms)
{
    struct value spec = spec_of(terms, terms->draft->owner);
    struct error err;
    terms->gang->minimum = (int32_t)MIN(volcano_job_minimum(spec), MOST_REPLICAS);
    read_queue_and_class(terms, spec);
    EACH_CHILD (task, value_at(spec, "tasks"))
        set_role_minimum(terms, text_at(task.value, "name"), volcano_task_minimum(task.value));
    if (*text_at(spec, "runningEstimate") &&
        duration_parse(text_at(spec, "runningEstimate"), &terms->gang->estimate, &err))
        note(terms, NOTE_WARNING,
             "Volcano Jobs have a runningEstimate that is no duration, which is ignored");
}

/* Volcano's controller also writes the names that a ResourceQuota uses, which no node has. */
static void read_min_resources(const struct terms *terms, struct value list)
{
    struct catalog *catalog = terms->decoder->catalog;
    VEC(struct amount) needs = { 0 };
    struct brief room;
    EACH_CHILD (entry, list) {
        if (starts_with(entry.key, "requests.") || starts_with(entry.key, "limits.") ||
            starts_with(entry.key, "count/"))
            continue;
        uint32_t resource = catalog_resource(catalog, entry.key);
        int64_t milli = decode_quantity(terms->decoder, entry.key, value_scalar(entry.value, &room));
        vec_push(needs, (struct amount){ resource, quantity_scale(resource, milli) });
    }
    arena_keep(&catalog->arena, terms->gang->min_resources, needs);
}

static void read_pod_group(const struct terms *terms, enum kind kind)
{
    struct gang *gang = terms->gang;
    const struct version *group = batch_object(&terms->builder->batch, kind, gang->namespace, gang->name);
    if (!group) {
        gang->minimum = gang->size;
        note(terms, NOTE_GUESS,
             "gangs' PodGroups are not in the input, so all their pods are taken to be needed; give the "
             "PodGroups "
             "beside it");
        return;
    }
    const struct write *write = terms->draft->declaration = group->write;
    gang->sla = MIN(gang->sla, gang_tags_of(&terms->builder->batch, write->labels, write->annotations)->sla);
    struct value spec = spec_of(terms, write);
    gang->minimum = decode_integer(terms->decoder, spec, "minMember", 0, 0, MOST_REPLICAS);
    gang->timeout = decode_seconds(terms->decoder, spec, "scheduleTimeoutSeconds", NEVER);
    read_queue_and_class(terms, spec);
    read_min_resources(terms, value_at(spec, "minResources"));
    EACH_CHILD (role, value_at(spec, "minTaskMember"))
        set_role_minimum(terms, role.key, value_integer(role.value, 0));
    if (value_exists(value_at(spec, "networkTopology")))
        note(terms, NOTE_WARNING, "gangs ask for a network topology, which podsim does not model");
}

static void read_task_groups(const struct terms *terms)
{
    struct value groups = { 0 };
    const char *text = catalog_text(terms->decoder->catalog, terms->draft->pod_tags->task_groups);
    int64_t minimum = 0;
    if (parser_parse(terms->decoder->parser, text, &groups) || value_type(groups) != VALUE_LIST) {
        terms->gang->minimum = terms->gang->size;
        note(terms, NOTE_GUESS,
             "YuniKorn gangs have no task-groups annotation that is a JSON list, so all their pods are taken "
             "to be "
             "needed");
        return;
    }
    EACH_CHILD (group, groups) {
        int64_t members = MAX(0, MIN(value_integer(value_at(group.value, "minMember"), 0), MOST_REPLICAS));
        set_role_minimum(terms, text_at(group.value, "name"), members);
        minimum += members;
    }
    terms->gang->minimum = (int32_t)MIN(minimum, MOST_REPLICAS);
}

static void read_kueue_workload(const struct terms *terms, const struct version *workload)
{
    struct gang *gang = terms->gang;
    struct value spec = spec_of(terms, workload->write);
    gang->queue = decode_symbol(terms->decoder, spec, "queueName");
    gang->local_queue = true;
    gang->priority = decode_integer(terms->decoder, spec, "priority", gang->priority, INT32_MIN, INT32_MAX);
    gang->estimate = decode_seconds(terms->decoder, spec, "maximumExecutionTimeSeconds", gang->estimate);
}

static void read_kueue_class(const struct terms *terms, sym name)
{
    const struct version *class = batch_object(&terms->builder->batch, KIND_KUEUE_PRIORITY_CLASS, 0, name);
    if (class)
        terms->gang->priority =
            decode_integer(terms->decoder, decode_json(terms->decoder, class->write->body), "value", 0,
                           INT32_MIN, INT32_MAX);
    else if (!terms->draft->admission)
        note(terms, NOTE_MISSING_OBJECT,
             "gangs name a WorkloadPriorityClass that is not in the input, and get their pods' priority; "
             "give the "
             "class beside them");
}

static void read_tags(const struct terms *terms, const struct gang_tags *tags)
{
    struct gang *gang = terms->gang;
    if (tags->queue && (tags->local_queue || !gang->local_queue)) {
        gang->queue = tags->queue;
        gang->local_queue = tags->local_queue;
    }
    gang->minimum = tags->minimum ? tags->minimum : gang->minimum;
    gang->timeout = MIN(gang->timeout, tags->timeout);
    gang->sla = MIN(gang->sla, tags->sla);
    gang->estimate = tags->estimate != NEVER ? tags->estimate : gang->estimate;
    if (tags->priority_class)
        read_kueue_class(terms, tags->priority_class);
    if (tags->unmodelled)
        notes_count(&terms->builder->trace->demand_notes, NOTE_WARNING,
                    catalog_full_name(terms->decoder->catalog, gang->namespace, gang->name).text,
                    "gangs ask for %s, which podsim does not model", tags->unmodelled);
}

static void start_from_pods(const struct terms *terms)
{
    struct gang *gang = terms->gang;
    const struct write *owner = terms->draft->owner;
    int64_t size = 0;
    usec longest = 0;
    gang->priority = INT32_MIN;
    EACH (part, terms->draft->parts) {
        size += part->count;
        gang->priority = MAX(gang->priority, part->shape->priority);
        longest = MAX(longest, part->shape->spec->deadline);
    }
    gang->size = (int32_t)MAX(1, MIN(size, MOST_REPLICAS));
    gang->timeout = gang->sla = NEVER;
    gang->estimate = longest;
    if (owner && owner->kind == KIND_JOB) {
        const struct workload_spec *spec = decode_body(terms->decoder, KIND_JOB, owner->body);
        gang->estimate = MIN(longest, spec->deadline);
    }
}

static void read_source(const struct terms *terms)
{
    struct gang *gang = terms->gang;
    if (gang->source == GANG_PLAIN && gang->minimum)
        gang->source = GANG_ANNOTATED;
    else if (gang->source == GANG_PLAIN && gang->local_queue && gang->batch)
        gang->source = GANG_KUEUE;
    if (gang->source == GANG_VOLCANO_JOB)
        read_volcano_job(terms);
    else if (gang->source == GANG_VOLCANO_GROUP || gang->source == GANG_COSCHEDULING)
        read_pod_group(terms, gang->source == GANG_COSCHEDULING ? KIND_COSCHEDULING_POD_GROUP
                                                                : KIND_VOLCANO_POD_GROUP);
    else if (gang->source == GANG_YUNIKORN)
        read_task_groups(terms);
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

/* In a cluster, the members that are missing may have come and gone before the input begins. */
static void check_minimum(const struct terms *terms, bool found_running)
{
    struct gang *gang = terms->gang;
    if (gang->minimum <= gang->size)
        return;
    if (found_running) {
        gang->minimum = gang->size;
        note(terms, NOTE_GUESS,
             "gangs are older than the input and have fewer pods than their minimum, which is lowered");
    } else {
        const struct place *place = places_find(terms->builder->places, terms->draft->declaration);
        struct text example = { 0 };
        text_format(&example, "%s",
                    catalog_full_name(terms->decoder->catalog, gang->namespace, gang->name).text);
        if (place)
            text_format(&example, " at %s:%zu", place->file, place->line);
        notes_count(&terms->builder->trace->demand_notes, NOTE_WARNING, text_string(&example),
                    "gangs have a minimum above their size (%d of %d pods), and can never start; lower it, "
                    "or add pods",
                    gang->minimum, gang->size);
        text_release(&example);
    }
}

void declare_gang(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft)
{
    struct terms terms = { builder, builder->admission->decoder, gang, draft };
    struct catalog *catalog = &builder->trace->catalog;
    start_from_pods(&terms);
    read_tags(&terms, draft->pod_tags);
    read_tags(&terms, draft->owner_tags);
    if (draft->admission)
        read_kueue_workload(&terms, draft->admission);
    read_source(&terms);
    check_minimum(&terms, draft->found_running);
    arena_keep(&catalog->arena, gang->parts, draft->parts);
    if (gang->source == GANG_VOLCANO_JOB)
        sum_min_resources(catalog, gang);
}
