/* native_gang_spec.c - reads one of Kubernetes' own gangs from its PodGroup, its Workload or its Job */
#include "base/text.h"
#include "input/demand/demand_builder.h"

struct native_reader {
    struct demand_builder *builder;
    struct decoder *decoder;
    struct gang *gang;
    struct gang_draft *draft;
};

static void note(const struct native_reader *reader, enum note_id kind, const char *text)
{
    struct trace *trace = reader->builder->trace;
    notes_add(&trace->demand_notes, kind, 1,
              catalog_full_name(&trace->catalog, reader->gang->namespace, reader->gang->name).text, text);
}

static void note_unmodelled(const struct native_reader *reader, const char *word, const char *text)
{
    struct trace *trace = reader->builder->trace;
    struct text example = { 0 };
    text_format(&example, "%s %s", word,
                catalog_full_name(&trace->catalog, reader->gang->namespace, reader->gang->name).text);
    notes_add(&trace->demand_notes, NOTE_UNMODELLED_FIELD, 1, text_string(&example), text);
    text_release(&example);
}

/* A policy that is not `gang` is `basic`, under which pods start one by one. */
static void read_policy(const struct native_reader *reader, struct value policy)
{
    reader->gang->minimum =
        value_exists(value_at(policy, "gang"))
            ? decode_integer(reader->decoder, policy, "gang.minCount", reader->gang->size, 1, MOST_REPLICAS)
            : 1;
}

/* `spec` is a PodGroup's, or a Job's spec.scheduling. */
static void read_terms(const struct native_reader *reader, struct value spec)
{
    struct gang *gang = reader->gang;
    read_policy(reader, value_at(spec, "schedulingPolicy"));
    EACH_CHILD (constraint, value_at(spec, "schedulingConstraints.topology"))
        if (!gang->topology_key)
            gang->topology_key = decode_symbol(reader->decoder, constraint.value, "key");
    gang->is_preempted_whole = value_exists(value_at(spec, "disruptionMode.all")) ||
                               same(text_at(spec, "disruptionMode"), "PodGroup");
    if (*text_at(spec, "parentCompositePodGroupName"))
        note_unmodelled(reader, "parentCompositePodGroupName",
                        "PodGroups belong to a CompositePodGroup, which podsim does not model; each is "
                        "scheduled as a gang of its own");
    if (value_length(value_at(spec, "resourceClaims")))
        note_unmodelled(reader, "resourceClaims",
                        "PodGroups have resourceClaims that their pods share, which podsim does not model");
}

/* Admission gives a PodGroup its priority as it does a pod.  A class that the input lacks gives none to
 * compare with the pods'. */
static void read_priority(const struct native_reader *reader, struct value spec)
{
    struct gang *gang = reader->gang;
    sym name = decode_symbol(reader->decoder, spec, "priorityClassName");
    const struct priority_class *class = map_pointer(&reader->builder->admission->classes, name);
    if (name && !class && !value_exists(value_at(spec, "priority")))
        return;
    int32_t priority =
        decode_integer(reader->decoder, spec, "priority", class ? class->value : 0, INT32_MIN, INT32_MAX);
    EACH (part, reader->draft->parts)
        gang->has_priority_conflict |= part->shape->priority != priority;
    if (gang->has_priority_conflict)
        note(reader, NOTE_WARNING,
             "PodGroups have another priority than their pods, and from v1.37 kube-scheduler refuses such a "
             "group; give the PodGroup its pods' priorityClassName");
}

static bool read_pod_group(const struct native_reader *reader, sym name)
{
    const struct version *group =
        batch_object(&reader->builder->batch, KIND_NATIVE_POD_GROUP, reader->gang->namespace, name);
    if (!group)
        return false;
    struct value spec = value_at(decode_json(reader->decoder, group->write->body), "spec");
    reader->draft->declaration = group->write;
    read_terms(reader, spec);
    read_priority(reader, spec);
    return true;
}

static bool read_workload(const struct native_reader *reader, const struct pod_spec *member)
{
    struct decoder *decoder = reader->decoder;
    struct value reference = value_at(decode_json(decoder, member->text), "workloadRef");
    sym group_name = decode_symbol(decoder, reference, "podGroup");
    const struct version *workload =
        batch_object(&reader->builder->batch, KIND_NATIVE_WORKLOAD, reader->gang->namespace,
                     decode_symbol(decoder, reference, "name"));
    if (!workload)
        return false;
    EACH_CHILD (group, value_at(decode_json(decoder, workload->write->body), "spec.podGroups")) {
        if (decode_symbol(decoder, group.value, "name") == group_name) {
            reader->draft->declaration = workload->write;
            read_policy(reader, value_at(group.value, "policy"));
            return true;
        }
    }
    return false;
}

/* The Job controller makes a PodGroup only for a Job that has no owner. */
static bool read_job(const struct native_reader *reader)
{
    const struct write *job = reader->draft->owner;
    if (!job || job->kind != KIND_JOB || job->owner_kind)
        return false;
    struct value scheduling = value_at(decode_json(reader->decoder, job->body), "spec.scheduling");
    if (value_exists(scheduling))
        read_terms(reader, scheduling);
    return value_exists(scheduling);
}

bool read_native_gang(struct demand_builder *builder, struct gang *gang, struct gang_draft *draft)
{
    struct native_reader reader = { builder, builder->admission->decoder, gang, draft };
    const struct pod_spec *member = draft->native_member;
    if ((member && (read_pod_group(&reader, member->pod_group) || read_workload(&reader, member))) ||
        read_job(&reader))
        return true;
    if (!member)
        return false;
    guess_absent_pod_group(builder, gang, draft);
    return true;
}
