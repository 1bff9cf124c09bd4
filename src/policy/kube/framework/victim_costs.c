/* victim_costs.c - remember what preemption on a node would cost, for as long as that cannot change
 *
 * A preemption weighs a hundred nodes or more and changes one, so the next mostly weighs the same nodes
 * again. If only room matters, a node's cost follows from its pods, their budgets, the preemptor's priority,
 * and the amounts that the node lacks.  Preemptors that differ only in a resource that is not scarce
 * therefore share costs. */
#include "model/devices/claims.h"
#include "model/selection/selecting_objects.h"
#include "policy/kube/framework/framework_internal.h"
#include "policy/kube/framework/preemption.h"

enum { MOST_COSTS_OF_NODE = 16 };

struct known_allowance {
    uint32_t pdb;
    int32_t allowance;
};

struct known_cost {
    uint64_t key; /* see preemptor_key */
    struct candidate candidate;
};

/* A node's costs, and the state that they hold for. */
struct weighed_node {
    uint64_t touch, pdbs_revision;
    VEC(struct known_allowance) allowances;
    VEC(struct known_cost) costs;
};

void victim_costs_release(struct framework *framework)
{
    EACH (node, framework->weighed_nodes) {
        vec_release(node->allowances);
        vec_release(node->costs);
    }
    vec_release(framework->weighed_nodes);
}

bool victim_costs_apply(const struct framework *framework)
{
    EACH (index, framework->filters) {
        const struct kube_plugin *plugin = framework->call[*index].plugin;
        if (plugin != &resources_fit_plugin && (plugin->dependence != DEPENDS_ON_NODE || plugin->opaque))
            return false;
    }
    return !catalog_shares_gpus(framework->cluster->catalog) &&
           !pod_needs_devices(framework->cluster, framework->cycle.shape);
}

static uint64_t preemptor_key(const struct framework *framework, uint32_t node)
{
    const struct pod_spec *spec = framework->cycle.shape->spec;
    uint64_t key =
        hash_mix(cache_key(framework, (uint32_t)framework->cycle.pod->priority), spec->node_rules->id);
    EACH (need, spec->requests->needs) {
        int64_t lacking = need->value - cluster_spare(framework->cluster, need->resource, node);
        if (lacking > 0)
            key = hash_mix(hash_mix(key, need->resource), (uint64_t)lacking);
    }
    return key;
}

static bool is_current(const struct weighed_node *known, const struct cluster *cluster, uint32_t node)
{
    if (known->touch != cluster->last_touch[node] || known->pdbs_revision != pdb_selectors_revision(cluster))
        return false;
    EACH (budget, known->allowances)
        if (budget->allowance != cluster->allowance[budget->pdb])
            return false;
    return true;
}

const struct candidate *victim_costs_find(struct framework *framework, uint32_t node)
{
    vec_extend(framework->weighed_nodes, (size_t)node + 1);
    struct weighed_node *known = &framework->weighed_nodes.at[node];
    if (known->costs.len && !is_current(known, framework->cluster, node))
        known->costs.len = 0;
    uint64_t key = preemptor_key(framework, node);
    EACH (cost, known->costs)
        if (cost->key == key)
            return &cost->candidate;
    return NULL;
}

static void note_state(struct weighed_node *known, const struct cluster *cluster, uint32_t node)
{
    known->touch = cluster->last_touch[node];
    known->pdbs_revision = pdb_selectors_revision(cluster);
    known->allowances.len = 0;
    EACH (pod, cluster->pods_on_node[node]) {
        object_ids pdbs = pdbs_selecting(cluster, cluster->pods.at[*pod].shape);
        EACH (pdb, pdbs)
            vec_push(known->allowances, (struct known_allowance){ *pdb, cluster->allowance[*pdb] });
    }
}

void victim_costs_add(struct framework *framework, const struct candidate *candidate)
{
    struct weighed_node *known = vec_address(framework->weighed_nodes, candidate->node);
    /* Nominated pods take room from some preemptors only, so the key would not say what the node lacks. */
    if (framework->cluster->nominated_pods[candidate->node].len)
        return;
    if (known->costs.len == 0)
        note_state(known, framework->cluster, candidate->node);
    if (known->costs.len == MOST_COSTS_OF_NODE)
        vec_remove(known->costs, 0);
    vec_push(known->costs, (struct known_cost){ preemptor_key(framework, candidate->node), *candidate });
    vec_last(known->costs).candidate.victim_count = 0;
}
