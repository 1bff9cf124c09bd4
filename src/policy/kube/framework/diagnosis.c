/* diagnosis.c - every node's verdict on a pod, kept for pods like it
 *
 * In a backlog the same refusal is asked for again and again.  Where no filter looks at other nodes' pods, it
 * holds for every pod with those requests and node rules, and only the nodes that changed are judged again.
 */
#include "base/hash.h"
#include "policy/kube/framework/decider_internal.h"

enum { BUDGET = 64 << 20, CHEAP_TOUCHES = 64 };

void diagnoses_init(struct decider *decider)
{
    slots_init(&decider->diagnosis_slots, BUDGET,
               sizeof(struct diagnosis) + 2 * decider->lineup.capacity * sizeof(verdict));
    decider->diagnoses = NEW(struct diagnosis, decider->diagnosis_slots.count);
}

static void release(struct diagnosis *diagnosis)
{
    free(diagnosis->refusal.verdicts);
    free(diagnosis->futility.verdicts);
}

void diagnoses_release(struct decider *decider)
{
    for (size_t slot = 0; slot < MIN(decider->diagnosis_slots.next, decider->diagnosis_slots.count); slot++)
        release(&decider->diagnoses[slot]);
    free(decider->diagnoses);
    release(&decider->uncached);
    slots_release(&decider->diagnosis_slots);
}

void rejections_count(struct rejections *rejections, verdict marked, int delta)
{
    if (!marked)
        return;
    rejections->total += (uint32_t)delta;
    rejections->resolvable += marked & UNRESOLVABLE ? 0 : (uint32_t)delta;
    rejections->nodes[verdict_plugin(marked)] += (uint32_t)delta;
    EACH_BIT (reason, verdict_reasons(marked))
        rejections->by_reason[verdict_plugin(marked)][reason] += (uint32_t)delta;
}

static bool may_be_kept(const struct decider *decider)
{
    const struct cycle *cycle = &decider->cycle;
    bool is_personal =
        cycle->outside || cycle->pod->nominated != NONE || decider->has_opaque_filter || decider->sifted.len;
    return decider->mode != DECIDE_REFERENCE && (cycle->refusal || !is_personal);
}

static uint64_t class_key(const struct decider *decider)
{
    const struct shape *shape = decider->cycle.shape;
    uint64_t key = key_pair(decider->profile_index, (uint32_t)decider->cycle.pod->priority);
    if (decider->cycle.refusal) /* every node gets the same verdict, whatever the pod */
        return hash_mix(hash_mix(key, UINT64_MAX), decider->narrowed_by);
    if (decider->has_live_filter)
        return hash_mix(hash_mix(key, NONE), shape->id);
    return hash_mix(key, key_pair(shape->spec->requests->id, shape->spec->node_rules->id));
}

static void clear(const struct decider *decider, struct diagnosis *diagnosis)
{
    verdict *verdicts =
        diagnosis->refusal.verdicts ? diagnosis->refusal.verdicts : NEW(verdict, decider->lineup.capacity);
    *diagnosis = (struct diagnosis){ .refusal.verdicts =
                                         memset(verdicts, 0, decider->lineup.capacity * sizeof *verdicts),
                                     .revision = UINT64_MAX,
                                     .futility.verdicts = diagnosis->futility.verdicts };
}

static verdict judge(struct decider *decider, uint32_t node)
{
    const struct cycle *cycle = &decider->cycle;
    verdict narrowed = (verdict)decider->narrowed_by << VERDICT_PLUGIN_SHIFT;
    if (!decider->cluster->nodes[node])
        return 0;
    if (cycle->refusal)
        return narrowed | UNRESOLVABLE;
    return cycle->outside && !index_vec_has(&cycle->named, node) ? narrowed | cycle->outside
                                                                 : cycle_filter(decider, node);
}

static const struct refusal *bring_up_to_date(struct decider *decider, struct diagnosis *diagnosis)
{
    struct refusal *refusal = &diagnosis->refusal;
    decider->diagnosis = diagnosis;
    refusal->outright = decider->cycle.refusal;
    if (diagnosis->revision == decider->cluster->revision)
        return refusal;
    diagnosis->revision = decider->cluster->revision;
    diagnosis->has_cause = diagnosis->futility.is_current = false;
    if (decider->has_live_filter && !refusal->outright)
        diagnosis->cursor = 0;
    cluster_touched_since(decider->cluster, &diagnosis->cursor, &decider->touched);
    EACH (node, decider->touched)
        PREFETCH(&refusal->verdicts[*node]);
    EACH (node, decider->touched) {
        verdict found = judge(decider, *node);
        if (found == refusal->verdicts[*node])
            continue;
        rejections_count(&refusal->rejections, refusal->verdicts[*node], -1);
        rejections_count(&refusal->rejections, found, 1);
        refusal->verdicts[*node] = found;
    }
    EACH (sifted, decider->sifted) {
        refusal->verdicts[sifted->node] = sifted->marked;
        rejections_count(&refusal->rejections, sifted->marked, 1);
    }
    refusal->rejectors = 0;
    for (size_t plugin = 0; plugin < decider->profile->plugin_count; plugin++)
        refusal->rejectors |= refusal->rejections.nodes[plugin] ? BIT(plugin) : 0;
    return refusal;
}

const struct refusal *diagnose(struct decider *decider)
{
    if (!may_be_kept(decider)) {
        clear(decider, &decider->uncached);
        return bring_up_to_date(decider, &decider->uncached);
    }
    uint32_t slot = slots_find(&decider->diagnosis_slots, class_key(decider));
    if (slot == NONE) {
        slot = slots_claim(&decider->diagnosis_slots, class_key(decider));
        clear(decider, &decider->diagnoses[slot]);
    }
    return bring_up_to_date(decider, &decider->diagnoses[slot]);
}

const struct refusal *diagnose_if_cheap(struct decider *decider)
{
    const struct cluster *cluster = decider->cluster;
    uint32_t slot = decider->diagnosis_slots.next && may_be_kept(decider)
                        ? slots_find(&decider->diagnosis_slots, class_key(decider))
                        : NONE;
    if (slot == NONE)
        return NULL;
    struct diagnosis *diagnosis = &decider->diagnoses[slot];
    if (decider->has_live_filter ? diagnosis->revision != cluster->revision
                                 : cluster->touches - diagnosis->cursor > CHEAP_TOUCHES)
        return NULL;
    const struct refusal *refusal = bring_up_to_date(decider, diagnosis);
    return refusal->rejections.total == cluster->node_count ? refusal : NULL;
}
