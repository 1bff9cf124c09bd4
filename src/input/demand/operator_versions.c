/* operator_versions.c - divides the versions of an operator's object among workloads
 *
 * Each group of an object is a workload of its own.  A manifest that only scales, suspends or resumes the
 * object changes that workload.  Any other manifest of the same name replaces it with a new one. */
#include "input/demand/operator_owners.h"
#include "input/demand/operator_roles.h"

static struct version *ended_at(struct demand_builder *builder, const struct version *last,
                                const struct version *cause)
{
    struct version *end = arena_copy(&builder->batch.arena, last, sizeof *last);
    end->time = cause->time;
    end->received = cause->received;
    end->gone = true;
    end->orphans = cause->orphans;
    return end;
}

static bool has_same_role_names(const struct operator_spec *a, const struct operator_spec *b)
{
    bool same_names = a->roles.len == b->roles.len;
    for (size_t i = 0; same_names && i < a->roles.len; i++)
        same_names = a->roles.at[i].name == b->roles.at[i].name;
    return same_names;
}

/* As with a Job, giving the same job again later submits it again. */
static bool is_edit(struct demand_builder *builder, const struct version *last, const struct version *version)
{
    const struct workload_spec *before = last->object->workload;
    const struct workload_spec *after = version->object->workload;
    return roles_are_alike(builder->admission->decoder, before->operated, after->operated) &&
           (!after->operated->is_job || before->paused || after->paused ||
            before->replicas != after->replicas || !last->gone);
}

bool operator_continues(struct demand_builder *builder, uint32_t index, const struct version *version)
{
    struct workload *workload = &builder->trace->demand.workloads.at[index];
    struct workload_history *history = &builder->workload_histories.at[index];
    const struct version *last = vec_last(history->versions);
    bool is_manifest = version->write->source == SOURCE_MANIFEST;
    /* The history ends an object at the instant at which a manifest gives it again. */
    bool is_given_again =
        is_manifest && last->gone && last->time == version->time && last->write->deleted != last->time;
    if (last->gone && !is_given_again)
        return false;
    if (!is_manifest) {
        if (has_same_role_names(workload->operated, operated_by(version)))
            vec_push(history->versions, version);
        return true;
    }
    if (!last->gone && history->versions.len == 1 && last->write->source == SOURCE_MANIFEST &&
        last->time == version->time) {
        history->versions.at[0] = version;
        workload->operated = operated_by(version);
        return true;
    }
    if (is_edit(builder, last, version)) {
        history->versions.len -= is_given_again;
        vec_push(history->versions, version);
        return true;
    }
    if (!last->gone)
        vec_push(history->versions, ended_at(builder, last, version));
    notes_add(&builder->trace->demand_notes, NOTE_WARNING, !workload->batch,
              catalog_full_name(&builder->trace->catalog, workload->namespace, workload->name).text,
              "operators' services get a new pod template, and podsim replaces all their pods at once, which "
              "their operator may not");
    return false;
}

void operator_ends(struct demand_builder *builder, uint32_t index, const struct version *cause)
{
    struct workload_history *history = &builder->workload_histories.at[index];
    const struct version *last = vec_last(history->versions);
    if (!last->gone)
        vec_push(history->versions,
                 cause->gone && cause->object == last->object ? cause : ended_at(builder, last, cause));
}
