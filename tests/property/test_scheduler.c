/* What must hold of every run, on seeded random clusters.  PODSIM_SEEDS=N tries more of them. */
#include "tests/support/properties.h"
#include "tests/support/random_scenario.h"

/* Whether a pod held its room at the instant that the scheduler decided on another. */
static bool was_there(const struct run_pod *pod, usec time)
{
    return pod->node != NONE && pod->choice.decided < time && pod->ended > time;
}

static const struct object *node_at(const struct run *run, uint32_t node, usec time)
{
    const struct object *found = NULL;
    EACH (logged, run->changes)
        if (logged->time <= time && logged->change.type <= CHANGE_DROP &&
            logged->change.object->kind == KIND_NODE && logged->change.object->id == node)
            found = logged->change.type == CHANGE_PUT ? logged->change.object : NULL;
    return found;
}

static void check_room(const struct run *run, const struct run_pod *pod, const struct object *node)
{
    EACH (need, pod->shape->spec->requests->needs) {
        int64_t used = 0;
        EACH (other, run->pods)
            if (other->node == pod->node && other->scheduled <= pod->scheduled &&
                other->ended > pod->scheduled)
                used += amount_of(other->shape->spec->requests->needs, need->resource);
        assert_true(used <= amount_of(node->node->allocatable, need->resource));
    }
}

/* Terms that select namespaces by label are left to the comparison with recordings. */
static bool forbids(const struct run_pod *holder, const struct object *here, const struct run_pod *other,
                    const struct object *there)
{
    EACH (term, holder->shape->terms) {
        sym domain = labels_get(here->labels, term->topology);
        if (term->kind == TERM_FORBIDDEN && domain != NONE &&
            domain == labels_get(there->labels, term->topology) &&
            pod_matcher_matches(&term->pods, other->shape, &(struct labels){ 0 }))
            return true;
    }
    return false;
}

static void check_spread(const struct run *run, const struct run_pod *pod, const struct object *const *nodes,
                         const struct spread_rule *rule)
{
    const struct node_rules *rules = pod->shape->spec->node_rules;
    struct map counts = { 0 }; /* one more than the pods in each eligible domain */
    for (uint32_t id = 0; id < catalog_count(&run->trace->catalog, KIND_NODE); id++) {
        sym domain = nodes[id] ? labels_get(nodes[id]->labels, rule->topology) : NONE;
        bool selected = domain != NONE && node_rules_select(rules, nodes[id]) &&
                        (pod->extras->only_node == NONE || pod->extras->only_node == id);
        if (domain == NONE || (rule->honours_affinity && !selected) ||
            (rule->honours_taints && !node_rules_tolerate_node(rules, nodes[id])))
            continue;
        map_add(&counts, domain, !map_get(&counts, domain));
        EACH (other, run->pods)
            map_add(&counts, domain,
                    other->node == id && was_there(other, pod->choice.decided) &&
                        other->stopping > pod->choice.decided &&
                        pod_matcher_matches(&rule->pods, other->shape, &(struct labels){ 0 }));
    }
    int64_t least = INT32_MAX;
    EACH (slot, counts)
        least = slot->value ? MIN(least, slot->value) : least;
    sym own = labels_get(nodes[pod->node]->labels, rule->topology);
    assert_true(own != NONE &&
                map_get(&counts, own) + selector_matches(&rule->pods.labels, pod->shape->labels) - least <=
                    rule->max_skew);
    map_release(&counts);
}

static void check_filters(const struct run *run, const struct run_pod *pod, bool all_landed)
{
    size_t count = catalog_count(&run->trace->catalog, KIND_NODE);
    const struct object **nodes = NEW(const struct object *, count);
    EACH (logged, run->changes)
        if (logged->time <= pod->choice.decided && logged->change.type <= CHANGE_DROP &&
            logged->change.object->kind == KIND_NODE)
            nodes[logged->change.object->id] =
                logged->change.type == CHANGE_PUT ? logged->change.object : NULL;
    const struct object *node = nodes[pod->node];
    const struct node_rules *rules = pod->shape->spec->node_rules;
    struct taint cordon = { symbols_find(&run->trace->catalog.symbols, "node.kubernetes.io/unschedulable"), 0,
                            EFFECT_NO_SCHEDULE };
    assert_true(node && node_rules_select(rules, node) && node_rules_tolerate_node(rules, node) &&
                (!node->node->unschedulable || node_rules_tolerate(rules, &cordon)));
    assert_true(pod->extras->only_node == NONE || pod->extras->only_node == pod->node);
    EACH (other, run->pods) {
        if (!was_there(other, pod->choice.decided) || !nodes[other->node] || !node)
            continue;
        assert_false(other->node == pod->node &&
                     host_ports_conflict(release_of(DEFAULT_VERSION), other->shape->spec, pod->shape->spec));
        assert_false(forbids(pod, node, other, nodes[other->node]) ||
                     forbids(other, nodes[other->node], pod, node));
    }
    EACH (rule, pod->shape->spread)
        if (rule->hard && all_landed)
            check_spread(run, pod, nodes, rule);
    free(nodes);
}

static void check_bindings(const struct run *run, bool has_faults)
{
    /* A pod that was given a node and never reached it counted towards a skew for a while, and leaves no
     * trace. */
    bool all_landed = true;
    EACH (pod, run->pods)
        all_landed &= pod->choice.decided == NEVER || pod->node != NONE;
    EACH (pod, run->pods) {
        const struct object *node = pod->node == NONE ? NULL : node_at(run, pod->node, pod->scheduled);
        if (node && pod->ended > pod->scheduled)
            check_room(run, pod, node);
        if (node && !has_faults)
            check_filters(run, pod, all_landed);
    }
}

static bool has_faults(uint64_t seed)
{
    return seed % 5 == 3;
}

static void check_run(const struct run *run)
{
    check_bindings(run, has_faults(run->seed));
    assert_no_rows(run, "SELECT name FROM jobs j WHERE outcome = 'succeeded' AND size <> (SELECT sum(outcome "
                        "= 'succeeded') FROM pods WHERE job = j.name)");
    size_t bare = 0;
    EACH (pod, run->pods)
        bare += pod->workload == NONE;
    assert_int_equal(bare, run->trace->demand.tasks.len);
}

static void check_seed(uint64_t seed)
{
    struct text manifests = { 0 };
    struct text policy = { 0 };
    random_manifests(seed, &manifests);
    random_policy(seed, has_faults(seed), &policy);
    check_both_paths(text_string(&manifests), text_string(&policy), seed, check_run);
    text_release(&manifests);
    text_release(&policy);
}

int main(void)
{
    return run_seeds("random clusters", 40, check_seed) != 0;
}
