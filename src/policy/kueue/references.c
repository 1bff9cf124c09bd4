/* references.c - follow a job to its LocalQueue, ClusterQueue and flavors, and find what is missing
 *
 * Kueue never admits a job whose chain is broken.  Only a snapshot can show that an object does not exist,
 * and only if it lists others of that kind.  If it lists none, podsim cannot tell. */
#include "policy/component/policy.h"
#include "policy/kueue/setup.h"

static const struct flavor *missing_flavor(const struct cluster_queue *queue)
{
    EACH (group, queue->groups)
        EACH (flavor, group->flavors)
            if ((*flavor)->is_missing)
                return *flavor;
    return NULL;
}

static void note_unlisted(const struct component_reading *reading, const struct gang *gang, enum kind kind)
{
    struct text note = { 0 };
    text_format(&note,
                "jobs go through a %s, and the snapshot has none; add `kubectl get "
                "clusterqueues,localqueues,resourceflavors -A -o yaml`",
                kind_name(kind));
    note_unmodelled_for_kueue(reading, kind_name(kind),
                              catalog_full_name(reading->decoder->catalog, gang->namespace, gang->name).text,
                              text_string(&note));
    text_release(&note);
}

/* The kind of the first object in the chain that podsim lacks, or KINDS.  `why` gets a clause about it. */
static enum kind first_missing(const struct catalog *catalog, const struct gang *gang,
                               const struct job_plan *plan, const struct cluster_queue *queue,
                               struct text *why)
{
    const char *name = catalog_text(catalog, queue->name);
    if (plan->local_queue == NONE && !gang->queue)
        text_format(why, "it names no queue, and its namespace has no LocalQueue default");
    else if (plan->local_queue == NONE)
        text_format(why, "its namespace has no LocalQueue %s", catalog_text(catalog, gang->queue));
    else if (queue->is_assumed)
        text_format(why, "its LocalQueue points to the ClusterQueue %s, which does not exist", name);
    else if (missing_flavor(queue))
        text_format(why, "queue %s is inactive, as its ResourceFlavor %s does not exist", name,
                    catalog_text(catalog, missing_flavor(queue)->name));
    else
        return KINDS;
    if (plan->local_queue == NONE)
        return KIND_KUEUE_LOCAL_QUEUE;
    return queue->is_assumed ? KIND_KUEUE_CLUSTER_QUEUE : KIND_KUEUE_FLAVOR;
}

sym find_broken_reference(const struct component_reading *reading, const struct gang *gang,
                          const struct job_plan *plan, const struct cluster_queue *queue)
{
    struct catalog *catalog = reading->decoder->catalog;
    if (queue->is_of_policy)
        return 0;
    struct text why = { 0 };
    enum kind kind = first_missing(catalog, gang, plan, queue, &why);
    sym reason =
        kind != KINDS && catalog_count(catalog, kind) ? catalog_intern(catalog, text_string(&why)) : 0;
    if (reason)
        notes_add(&reading->policy->notes, NOTE_WARNING, 1,
                  catalog_full_name(catalog, gang->namespace, gang->name).text,
                  "jobs cannot be admitted, as their LocalQueue, its ClusterQueue or one of its "
                  "ResourceFlavors does not exist; `podsim explain` says which");
    else if (kind != KINDS)
        note_unlisted(reading, gang, kind);
    text_release(&why);
    return reason;
}
