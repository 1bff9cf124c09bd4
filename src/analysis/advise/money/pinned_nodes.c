/* pinned_nodes.c - the pods and annotations that keep nodes which the cluster could do without
 *
 * A pin costs nothing while another node can go in its place.  So this check starts where the one on spare
 * nodes ran out of unpinned ones. */
#include "analysis/advise/money/money.h"
#include "analysis/advise/patches.h"
#include "run/described_pods.h"

enum { MOST_OWNERS_TOLD = 5 };

/* A workload, a pod without one, a budget or a node, with the first of its pins. */
struct pin_owner {
    const struct node_pin *pin;
    const struct workload *workload; /* or NULL */
    const char *name;
    int64_t pins;
};

typedef VEC(struct pin_owner) owner_list;

static struct pin_owner owner_of(const struct cost_plan *plan, const struct node_pin *pin)
{
    const struct trace *trace = plan->input.trace;
    const struct task *task = pin->task == NONE ? NULL : &plan->original.demand.tasks.at[pin->task];
    const struct workload *workload =
        task && task->workload != NONE ? &trace->demand.workloads.at[task->workload] : NULL;
    struct object_name name =
        !task         ? trace->catalog.names[KIND_NODE].at[pin->node]
        : pin->budget ? (struct object_name){ pin->budget->namespace, pin->budget->name }
                      : (struct object_name){ task->shape->namespace,
                                              workload && !workload->bare ? workload->name : task->name };
    return (
        struct pin_owner){ pin, workload,
                           findings_text(plan->adviser->findings, "%s",
                                         catalog_full_name(&trace->catalog, name.namespace, name.name).text),
                           0 };
}

static int most_pins_first(const void *left, const void *right)
{
    const struct pin_owner *a = left;
    const struct pin_owner *b = right;
    return a->pins != b->pins ? COMPARE(b->pins, a->pins) : strcmp(a->name, b->name);
}

static owner_list find_owners(const struct cost_plan *plan, const struct planned_pool *pool)
{
    struct map nodes = pool_first_nodes(pool, pool->change.count);
    struct map indices = { 0 };
    owner_list owners = { 0 };
    EACH (pin, plan->pins) {
        if (!map_get(&nodes, pin->node))
            continue;
        struct pin_owner owner = owner_of(plan, pin);
        if (map_index(&indices, hash_text(owner.name)) == NONE) {
            map_set_index(&indices, hash_text(owner.name), owners.len);
            vec_push(owners, owner);
        }
        vec_address(owners, map_index(&indices, hash_text(owner.name)))->pins++;
    }
    vec_sort(owners, most_pins_first);
    map_release(&nodes);
    map_release(&indices);
    return owners;
}

static void tell_pin(struct text *text, const struct pin_owner *owner)
{
    switch (owner->pin->reason) {
    case PIN_NODE_ANNOTATION:
        text_format(text, " The node %s is annotated %s.", owner->name, owner->pin->annotation);
        break;
    case PIN_POD_ANNOTATION:
        text_format(text, " %s forbids eviction with the annotation %s.", owner->name,
                    owner->pin->annotation);
        break;
    case PIN_BUDGET:
        text_format(text, " The budget %s lets no pod be evicted.", owner->name);
        break;
    case PIN_NO_CONTROLLER:
        text_format(text, " The pod %s has no controller to replace it.", owner->name);
        break;
    case PIN_NODE_NAME:
        text_format(text, " %s names its node in spec.nodeName.", owner->name);
        break;
    case PIN_LOCAL_STORAGE:
        text_format(text, " %s has an emptyDir or hostPath volume.", owner->name);
        break;
    }
}

/* NULL if no patch lifts the pin.  The check on budgets has the patch for a budget. */
static json_t *patch_for(const struct catalog *catalog, const struct pin_owner *owner)
{
    const struct workload *workload = owner->workload;
    enum pin_reason reason = owner->pin->reason;
    if ((reason != PIN_POD_ANNOTATION && reason != PIN_LOCAL_STORAGE) || !workload || !workload->modelled ||
        workload->operated || (workload->kind != KIND_DEPLOYMENT && workload->kind != KIND_STATEFUL_SET))
        return NULL;
    const char *key =
        reason == PIN_LOCAL_STORAGE ? AUTOSCALER_PREFIX "safe-to-evict" : owner->pin->annotation;
    json_t *patch = patch_of(workload->kind, catalog_text(catalog, workload->namespace),
                             catalog_text(catalog, workload->name));
    patch_set(patch, "spec.template.metadata.annotations",
              json_pack("{ss}", key, starts_with(key, AUTOSCALER_PREFIX) ? "true" : "false"));
    return patch;
}

static void add_remedy(struct money_item *item, const owner_list *owners)
{
    json_t *patches = json_array();
    bool is_whole = true;
    EACH (owner, *owners) {
        json_t *patch = patch_for(&item->plan->input.trace->catalog, owner);
        is_whole &= patch != NULL;
        if (patch)
            json_array_append_new(patches, patch);
    }
    const char *patch =
        json_array_size(patches) ? patches_text(item->plan->adviser->findings, patches) : NULL;
    item->advice.remedy.patch = patch && cost_plan_accepts_patch(item->plan, patch) ? patch : NULL;
    json_decref(patches);
    if (item->advice.remedy.patch)
        text_format(
            &item->how,
            " The patch lets the pods of Deployments and StatefulSets be evicted, and rolls them out.");
    if (!item->advice.remedy.patch || !is_whole)
        text_format(&item->how, " Lift %s by hand.",
                    item->advice.remedy.patch ? "the other pins"
                    : owners->len > 1         ? "the pins"
                                              : "the pin");
}

static void tell_risks(struct money_item *item, const owner_list *owners)
{
    uint64_t reasons = 0;
    EACH (owner, *owners)
        reasons |= BIT(owner->pin->reason);
    if (reasons & (BIT(PIN_POD_ANNOTATION) | BIT(PIN_BUDGET) | BIT(PIN_NODE_ANNOTATION)))
        text_format(&item->drawback, " Someone chose that protection, so ask why before you lift it.");
    if (reasons & BIT(PIN_LOCAL_STORAGE))
        text_format(&item->drawback, " A pod that moves loses what it has in local volumes.");
    if (reasons & BIT(PIN_NO_CONTROLLER))
        text_format(&item->drawback, " You must create a pod without a controller again yourself.");
}

static void advise_unpinning(struct money_item *item, struct planned_pool *pool, size_t earlier)
{
    struct findings *findings = item->plan->adviser->findings;
    owner_list owners = find_owners(item->plan, pool);
    const char **others = ARENA_NEW(&findings->arena, const char *, owners.len);
    struct counted_noun nodes = counted((double)(pool->change.count - earlier), "node");
    const struct pin_owner *first = vec_address(owners, 0);
    item->advice.subject = first->pin->task == NONE ? pool->name : first->name;
    item->advice.other_subjects.at = others;
    item->advice.title =
        findings_text(findings, "Unpin and remove %s of the pool %s", nodes.text, pool->name);
    text_format(&item->text, " The pool %s could do without %s, but for what pins %s.", pool->name,
                nodes.text, pool->change.count - earlier == 1 ? "it" : "them");
    EACH (owner, owners) {
        if (owner < owners.at + MOST_OWNERS_TOLD)
            tell_pin(&item->text, owner);
        if (owner != first && owner->pin->task != NONE)
            others[item->advice.other_subjects.len++] = owner->name;
    }
    if (owners.len > MOST_OWNERS_TOLD)
        text_format(&item->text, " There are %zu more such pins.", owners.len - MOST_OWNERS_TOLD);
    text_format(&item->text, " Without those nodes, every pod still gets a node, and waits no longer.");
    item_tell_saving(item, earlier ? "removing the pool's other spare nodes" : NULL);
    tell_risks(item, &owners);
    item_count_moves(item, pool, pool->change.count);
    add_remedy(item, &owners);
    item_tell_drain(item, pool, earlier, pool->change.count);
    item_advise(item);
    vec_release(owners);
}

static void check_pool(struct cost_plan *plan, struct planned_pool *pool)
{
    struct pool_change earlier = pool->change;
    struct money_item item = { .plan = plan };
    cost_plan_select_pool(plan, pool);
    size_t most = pool_removable_nodes(plan, pool);
    size_t unpinned = pool_unpinned_nodes(plan, pool);
    size_t fewest = MAX(MAX(unpinned, earlier.count) + 1, pool_fewest_spare(pool));
    if (most < fewest || !cost_plan_search(plan, pool, NULL, fewest, most, 0))
        return;
    pool->lifts_pins = item_confirm(&item, pool);
    if (pool->lifts_pins)
        advise_unpinning(&item, pool, earlier.count);
    else
        cost_plan_undo(plan, pool, earlier);
}

void check_pinned_nodes(struct cost_plan *plan)
{
    struct map pinned = { 0 };
    if (trace_has_described_pods(plan->input.trace)) {
        findings_looked_at(plan->adviser->findings,
                           "nothing, as `kubectl describe nodes` does not show which pods may be moved");
        return;
    }
    EACH (pin, plan->pins)
        map_set(&pinned, pin->node, 1);
    EACH (pool, plan->pools)
        if (pinned.count && !pool->limit && pool_has_slack(plan, pool))
            check_pool(plan, pool);
    findings_looked_at(plan->adviser->findings, "%s that an annotation, a budget or a pod keeps",
                       counted((double)pinned.count, "node").text);
    map_release(&pinned);
}
