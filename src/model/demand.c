#include "model/demand.h"

#include "base/hash.h"
#include "base/text.h"

void demand_add_step(struct demand *demand, struct step step)
{
    step.order = (uint32_t)demand->steps.len;
    vec_push(demand->steps, step);
}

static int by_time(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

void demand_sort_steps(struct demand *demand)
{
    vec_sort(demand->steps, by_time);
}

const struct forbidden_spec *demand_forbidden_spec(const struct demand *demand, const struct shape *shape)
{
    return map_pointer(&demand->forbidden_specs, key_pair(shape->namespace, shape->spec->text));
}

void demand_release(struct demand *demand)
{
    EACH (workload, demand->workloads) {
        EACH (revision, workload->revisions)
            vec_release(revision->tasks);
        vec_release(workload->revisions);
    }
    vec_release(demand->workloads);
    vec_release(demand->steps);
    vec_release(demand->tasks);
    vec_release(demand->gangs);
    vec_release(demand->pvcs);
    vec_release(demand->outages);
    vec_release(demand->drain_requests);
    vec_release(demand->added_nodes);
    map_release(&demand->forbidden_specs);
    map_release(&demand->unseen_quota_use);
    vec_release(demand->implied_storage);
    vec_release(demand->what_ifs);
}

void workload_note_unmodelled(struct notes *notes, const struct catalog *catalog,
                              const struct workload *workload, sym field)
{
    if (!field)
        return;
    const char *kind = catalog_text(catalog, workload->operated->kind);
    int size = (int)strcspn(kind, ".");
    struct text example = { 0 };
    text_format(&example, "%.*s %s", size, kind,
                catalog_full_name(catalog, workload->namespace, workload->name).text);
    notes_count(notes, NOTE_UNMODELLED_FIELD, text_string(&example),
                "times an object of kind %.*s depends on its %s, which podsim does not model; give --ignore "
                "%.*s if that does not matter",
                size, kind, catalog_text(catalog, field), size, kind);
    text_release(&example);
}
