/* spare_nodes.c - idle pools, and the idle or spare nodes of a pool */
#include "analysis/advise/money/money.h"
#include "decode/kinds/workloads/cron_job.h"

enum { MOST_DEPENDENTS_NAMED = 3 };

/* The workloads that have no pod on the pool's nodes, and could use no others. */
struct dependents {
    struct cost_plan *plan;
    const struct planned_pool *pool;
    node_list staying;
    struct map seen;
    VEC(struct full_name) names;
};

static void consider_dependent(struct dependents *dependents, const char *kind, struct object_name name,
                               const struct shape *shape)
{
    const struct trace *trace = dependents->plan->input.trace;
    if (!shape ||
        map_add(&dependents->seen, hash_mix(key_pair(name.namespace, name.name), shape->id), 1) > 1 ||
        !pool_suits_pod(dependents->plan, dependents->pool, shape))
        return;
    EACH (node, dependents->staying)
        if (pod_suits_node(trace, shape, *node))
            return;
    struct full_name text;
    snprintf(text.text, sizeof text.text, "%.30s %.280s", kind,
             catalog_full_name(&trace->catalog, name.namespace, name.name).text);
    vec_push(dependents->names, text);
}

static void consider_cron_jobs(struct dependents *dependents)
{
    struct trace *trace = dependents->plan->input.trace;
    struct decoder decoder;
    struct error err;
    decoder_init(&decoder, &trace->catalog, &err);
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        const struct cron_job_spec *spec = object->kind == KIND_CRON_JOB ? object->decoded : NULL;
        if (spec)
            consider_dependent(dependents, "CronJob", (struct object_name){ object->namespace, object->name },
                               decode_shape(&decoder, &(struct shape_parts){ .namespace = object->namespace,
                                                                             .labels = spec->template.labels,
                                                                             .spec = spec->template.spec }));
    }
    decoder_release(&decoder);
}

/* A replay does not show a suspended CronJob, or a workload that is scaled to 0. */
static void tell_dependents(struct money_item *item, const struct planned_pool *pool)
{
    const struct trace *trace = item->plan->input.trace;
    struct dependents dependents = { item->plan, pool, .staying = node_edits_ever(trace) };
    struct map removed = pool_first_nodes(pool, pool->change.count);
    size_t kept = 0;
    EACH (node, dependents.staying)
        if (!map_get(&removed, (*node)->id))
            dependents.staying.at[kept++] = *node;
    dependents.staying.len = kept;
    consider_cron_jobs(&dependents);
    EACH (workload, trace->demand.workloads)
        if (workload->kind != KIND_DAEMON_SET && !workload->cron_run.cron_job && workload->revisions.len)
            consider_dependent(&dependents, catalog_text(&trace->catalog, workload->kind_name),
                               (struct object_name){ workload->namespace, workload->name },
                               vec_last(workload->revisions).shape);
    if (dependents.names.len) {
        text_format(&item->drawback, " No node will be left for ");
        EACH (name, dependents.names)
            append_listed(&item->drawback, name->text, (size_t)(name - dependents.names.at),
                          dependents.names.len, MOST_DEPENDENTS_NAMED);
        text_format(&item->drawback, ", unless an autoscaler adds one.");
    } else if (pool->change.count == pool->nodes.len) {
        text_format(&item->drawback, " A pod that needs this pool later will have to wait for a new node.");
    }
    vec_release(dependents.staying);
    vec_release(dependents.names);
    map_release(&dependents.seen);
    map_release(&removed);
}

static void tell_fault(struct money_item *item, const struct planned_pool *pool)
{
    struct findings *findings = item->plan->adviser->findings;
    size_t count = pool->change.count;
    size_t unused = pool_unused_nodes(item->plan, pool);
    /* In a log, the nodes to go may be others than those that stayed empty. */
    for (size_t i = 0; i < count && !item->plan->input.trace->starts_at_snapshot; i++)
        unused = map_get(&item->plan->before.used_nodes, pool->nodes.at[i]->id) ? 0 : unused;
    const char *noun = pool->bill.gpus > 0 ? "GPU node" : "node";
    struct counted_noun nodes = counted((double)pool->nodes.len, noun);
    if (count == pool->nodes.len)
        item->advice.title = findings_text(findings, "Remove the idle pool %s", pool->name);
    else
        item->advice.title = findings_text(
            findings, "Remove %s from the pool %s",
            counted((double)count, findings_text(findings, "%s %s", count <= unused ? "idle" : "spare", noun))
                .text,
            pool->name);
    if (unused == pool->nodes.len)
        text_format(&item->text, " The pool %s has %s, and no pod runs there but those of DaemonSets.",
                    pool->name, nodes.text);
    else if (count <= unused)
        text_format(&item->text, " The pool %s has %s, and on %zu no pod runs but those of DaemonSets.",
                    pool->name, nodes.text, unused);
    else if (pool->bill.gpus > 0)
        text_format(&item->text, " The pool %s has %s, which is more than its pods need.", pool->name,
                    nodes.text);
    else
        text_format(&item->text, " The pool %s has %s, and pods request at most %.0f%% of its CPU or memory.",
                    pool->name, nodes.text, 100 * pool_fullness(&item->plan->before, pool->name));
    text_format(&item->text, " With %zu fewer, every pod still gets a node, and waits no longer.", count);
}

static void tell_empty_remainder(struct money_item *item, const struct planned_pool *pool)
{
    bool is_empty = pool->change.count < pool->nodes.len && item->plan->input.trace->starts_at_snapshot;
    EACH (node, pool->nodes)
        is_empty &= !map_get(&item->plan->occupied, (*node)->id);
    if (is_empty)
        text_format(
            &item->text,
            " The rest of the pool is idle now too, so an autoscaler that scales it to 0 would save more.");
}

static void advise_removal(struct cost_plan *plan, struct planned_pool *pool)
{
    struct money_item item = { plan, .advice.subject = pool->name };
    if (!item_confirm(&item, pool)) {
        cost_plan_undo(plan, pool, (struct pool_change){ 0 });
        return;
    }
    tell_fault(&item, pool);
    item_tell_saving(&item, NULL);
    if (pool->limit)
        text_format(&item.text, " Removing more would %s.", harm_text(pool->limit));
    tell_empty_remainder(&item, pool);
    item_count_moves(&item, pool, pool->change.count);
    tell_dependents(&item, pool);
    item_tell_drain(&item, pool, 0, pool->change.count);
    if (node_is_of_karpenter(&plan->input.trace->catalog, pool->nodes.at[0]))
        text_format(
            &item.how,
            " Karpenter owns these nodes, so `kubectl delete node` ends them. Look at spec.disruption of "
            "its NodePool to see why it has kept them.");
    item_advise(&item);
}

/* The replay of the input itself shows this, as it ends without the nodes that it starts with. */
static void advise_on_autoscaler(struct cost_plan *plan, const struct planned_pool *pool)
{
    struct findings *findings = plan->adviser->findings;
    struct money_item item = { plan, .advice.subject = pool->name, .saved = pool->idle,
                               .before = plan->before.bill };
    struct counted_noun nodes =
        counted(pool->idle.nodes, pool->idle.gpus > 0 ? "idle GPU node" : "idle node");
    bill_add(&item.before, &pool->idle, 1);
    item.advice.title = findings_text(findings, "Find out why the pool %s keeps %s", pool->name, nodes.text);
    item.advice.proof = (struct proof){ .command = "replay", .flags = "--verbose" };
    item.after.bill = item.before; /* no replay has the idle nodes at its end, so no sum is stated */
    item.advice.effects[0] =
        (struct effect){ "idle nodes in the pool",
                         findings_text(findings, "%s", count_text(pool->idle.nodes).text), "0" };
    text_format(&item.text,
                " The pool %s has %s, where no pod runs but those of DaemonSets. The policy's autoscaler "
                "removes every one in a replay, and the real one has not.",
                pool->name, nodes.text);
    item_tell_saving(&item, NULL);
    text_format(&item.drawback, " A pod that needs the room later will have to wait for a new node.");
    text_format(&item.how, " Check the pool's minimum size and its delay before a scale-down, or its "
                           "NodePool's spec.disruption.");
    item_advise(&item);
}

/* Whether the pod asks for such a node, even if it is too large for it or lacks a toleration for its GPUs. */
static bool is_meant_for(const struct catalog *catalog, const struct shape *shape, const struct object *node)
{
    bool wants_devices = false;
    EACH (need, shape->spec->requests->needs) {
        if (!is_extended_resource(catalog, need->resource))
            continue;
        if (amount_of(node->node->allocatable, need->resource) == 0)
            return false;
        wants_devices = true;
    }
    return node_rules_select(shape->spec->node_rules, node) &&
           (wants_devices || node_rules_tolerate_node(shape->spec->node_rules, node));
}

/* A pool may be idle only because something keeps its pods Pending.  Return such a pod, or NULL. */
static const struct run_pod *pod_that_awaits(const struct cost_plan *plan, const struct planned_pool *pool)
{
    const struct run *run = plan->input.run;
    struct map members = pool_first_nodes(pool, pool->nodes.len);
    struct map seen = { 0 };
    const struct run_pod *found = NULL;
    EACH (pod, run->pods) {
        if (found || !pod->shape || pod->only_node != NONE || !found_no_room(pod) ||
            map_add(&seen, suitability_key(pod->shape), 1) > 1)
            continue;
        bool has_choice[2] = { false, false };
        EACH (lifetime, run->node_costs.lifetimes)
            has_choice[map_get(&members, lifetime->node->id)] |=
                is_meant_for(run->catalog, pod->shape, lifetime->node);
        found = has_choice[1] && !has_choice[0] ? pod : NULL;
    }
    map_release(&members);
    map_release(&seen);
    return found;
}

static void remove_unused_nodes(struct cost_plan *plan, struct planned_pool *pool)
{
    cost_plan_select_pool(plan, pool);
    const struct run_pod *waiting =
        pool_unused_nodes(plan, pool) == pool->nodes.len ? pod_that_awaits(plan, pool) : NULL;
    if (waiting) {
        struct full_name room;
        pool->limit = HARM_UNPLACED;
        findings_gap(plan->adviser->findings, GAP_CANNOT_TELL, pool->name,
                     "No pod runs in the pool %s, but %s/%s is Pending and asks for its nodes. Ask `podsim "
                     "explain` why, before you remove the pool.",
                     pool->name, catalog_text(plan->input.run->catalog, waiting->namespace),
                     run_pod_name(plan->input.run, waiting, &room));
        return;
    }
    size_t count = MIN(pool_unused_nodes(plan, pool), pool_unpinned_nodes(plan, pool));
    size_t fewest = pool_fewest_idle(pool);
    if (count >= fewest && !cost_plan_search(plan, pool, NULL, fewest, count, 0) &&
        count == pool->nodes.len && (pool->limit == HARM_MAXIMA || (pool->bill.gpus > 0 && pool->limit)))
        findings_gap(plan->adviser->findings, GAP_NO_REMEDY, pool->name,
                     "No pod runs in the pool %s, but removing its nodes would %s.", pool->name,
                     harm_text(pool->limit));
}

static void remove_used_nodes(struct cost_plan *plan, struct planned_pool *pool)
{
    cost_plan_select_pool(plan, pool);
    size_t count = MIN(pool_removable_nodes(plan, pool), pool_unpinned_nodes(plan, pool));
    size_t fewest = MAX(pool->change.count + 1, pool_fewest_spare(pool));
    if (count >= fewest)
        cost_plan_search(plan, pool, NULL, fewest, count, 0);
    if (pool->lacks_requests)
        findings_gap(plan->adviser->findings, GAP_CANNOT_TELL, pool->name,
                     "Most pods of the pool %s request nothing, so podsim cannot tell how many nodes they "
                     "need. Give them requests.",
                     pool->name);
}

/* Unused nodes go first in every pool, before the pods of another pool can move to them. */
void check_spare_nodes(struct cost_plan *plan)
{
    double autoscaled = 0;
    struct text left_out = { 0 };
    EACH (pool, plan->pools)
        if (!pool->is_autoscaled && pool_has_slack(plan, pool))
            remove_unused_nodes(plan, pool);
    EACH (pool, plan->pools) {
        autoscaled += pool->is_autoscaled;
        if (pool->idle.nodes > 0)
            advise_on_autoscaler(plan, pool);
        if (!pool->is_autoscaled && !pool->limit && pool_has_slack(plan, pool))
            remove_used_nodes(plan, pool);
        if (pool->change.count)
            advise_removal(plan, pool);
    }
    if (autoscaled > 0)
        text_format(&left_out, ", and only the idle nodes of %s that the policy's autoscaler sizes",
                    counted(autoscaled, "pool").text);
    if (plan->pools_as_recorded)
        text_format(&left_out, "; not %s whose nodes come and go in the input",
                    counted((double)plan->pools_as_recorded, "pool").text);
    findings_looked_at(plan->adviser->findings, "%s, for more than ordinary headroom%s",
                       counted((double)plan->pools.len - autoscaled, "pool").text, text_string(&left_out));
    text_release(&left_out);
}
