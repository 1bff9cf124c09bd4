#include "run/described_pods.h"

#include "base/hash.h"

/* Such a pod is on a node, and has no UID, owner or labels. */
static struct map find_described_pods(const struct trace *trace)
{
    struct map described = { 0 };
    bool has_some = false;
    EACH (note, trace->reading_notes)
        has_some |= note->id == NOTE_DESCRIBED_PODS;
    if (!has_some)
        return described;
    EACH (pod, trace->history.pods)
        if (pod->first && pod->first->node && !pod->first->uid && !pod->first->owner_kind &&
            !pod->first->pod_labels)
            map_set(&described, key_pair(pod->namespace, pod->name), 1);
    return described;
}

bool trace_has_described_pods(const struct trace *trace)
{
    struct map described = find_described_pods(trace);
    bool has_some = described.count;
    map_release(&described);
    return has_some;
}

static bool is_described(const struct map *described, const struct run_pod *pod)
{
    return !pod->serial && map_get(described, key_pair(pod->namespace, pod->name));
}

/* What the run would have needed, or NULL. */
static const char *what_is_lacking(const struct run *run, const struct map *described)
{
    bool moves = false;
    bool has_others = false;
    bool has_rules = false;
    EACH (pod, run->pods) {
        if (is_described(described, pod)) {
            moves |= !pod->already_on_node || pod->removal != REMOVAL_NONE || pod->on_silent_node;
        } else {
            has_others = true;
            has_rules |= pod->shape && !pod->already_on_node &&
                         (pod->shape->spec->has_pod_rules || pod->shape->spec->ports.len);
        }
    }
    EACH (obstacle, run->obstacles)
        moves |= obstacle->pod != NONE && is_described(described, &run->pods.at[obstacle->pod]);
    if (moves)
        return "the owners and rules of pods that would have to move";
    if (has_rules)
        return "the labels and host ports that other pods' rules depend on";
    return has_others ? NULL : "whether any pod is Pending";
}

bool run_note_described_pods(struct run *run)
{
    struct map described = find_described_pods(run->trace);
    const char *lacking = described.count ? what_is_lacking(run, &described) : NULL;
    if (lacking)
        notes_count(
            &run->notes, NOTE_UNMODELLED_FIELD, "describe nodes",
            "inputs are the text of `kubectl describe nodes`, which does not show %s; give `kubectl get "
            "nodes,pods -A -o yaml`, or --ignore describe",
            lacking);
    map_release(&described);
    return lacking;
}
