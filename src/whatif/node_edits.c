#include "whatif/node_edits.h"

#include "base/hash.h"
#include "base/suggest.h"
#include "base/text.h"
#include "decode/selector_text.h"

enum { MOST_POOLS_NAMED = 12 };

static bool is_node_step(const struct step *step)
{
    return (step->type == STEP_PUT || step->type == STEP_DROP) && step->object->kind == KIND_NODE;
}

static int by_name(const void *left, const void *right, void *context)
{
    return strverscmp(catalog_text(context, (*(const struct object *const *)left)->name),
                      catalog_text(context, (*(const struct object *const *)right)->name));
}

static node_list latest_nodes(const struct trace *trace, usec time, bool include_removed)
{
    size_t slots = catalog_count(&trace->catalog, KIND_NODE);
    const struct object **latest = NEW(const struct object *, slots);
    node_list nodes = { 0 };
    EACH (step, trace->demand.steps)
        if (step->time <= time && is_node_step(step))
            latest[step->object->id] = step->type == STEP_PUT || include_removed ? step->object : NULL;
    for (size_t node = 0; node < slots; node++)
        if (latest[node])
            vec_push(nodes, latest[node]);
    free(latest);
    vec_sort_with(nodes, by_name, &trace->catalog);
    return nodes;
}

node_list node_edits_ever(const struct trace *trace)
{
    return latest_nodes(trace, NEVER, true);
}

node_list node_edits_at(const struct trace *trace, usec time)
{
    return latest_nodes(trace, time, false);
}

/* Write the names of the first few pools, and return how many there are. */
static size_t list_pools(struct catalog *catalog, const node_list *nodes, struct text *out)
{
    struct map named = { 0 };
    EACH (node, *nodes) {
        sym pool = catalog_intern(catalog, inferred_pool(catalog, *node).text);
        if (map_add(&named, pool, 1) == 1 && named.count <= MOST_POOLS_NAMED)
            text_format(out, "%s%s", out->len ? ", " : "", catalog_text(catalog, pool));
    }
    size_t count = named.count;
    map_release(&named);
    return count;
}

static int refuse_query(struct catalog *catalog, const node_list *nodes, const char *query, struct error *err)
{
    struct suggestion nearest = { 0 };
    struct text pools = { 0 };
    EACH (node, *nodes)
        suggestion_consider(&nearest, query, catalog_text(catalog, (*node)->name));
    list_pools(catalog, nodes, &pools);
    error_format(err, "no node matches \"%s\"; %swrite a label selector, a node's name or a pool: %s", query,
                 suggestion_text(&nearest).text, text_string(&pools));
    text_release(&pools);
    return -1;
}

struct node_query node_edits_query(struct decoder *decoder, const char *text)
{
    if (strpbrk(text, "=!("))
        return (struct node_query){ .labels = decode_selector_text(decoder, "the selector", text) };
    return (struct node_query){ .patterns = catalog_intern(decoder->catalog, text),
                                .labels.matches_nothing = true };
}

int node_edits_select(struct catalog *catalog, node_list *nodes, const char *query, struct error *err)
{
    struct decoder decoder;
    decoder_init(&decoder, catalog, err);
    struct node_query parsed = node_edits_query(&decoder, query);
    decoder_release(&decoder);
    if (decoder.failed)
        return -1;
    if (nodes->len == 0)
        return error_set(err, "the cluster has no nodes at that time; give a later time, or add the output "
                              "of `kubectl get nodes -o yaml` to the input");
    size_t kept = 0;
    EACH (node, *nodes)
        if (node_query_matches(catalog, &parsed, *node))
            nodes->at[kept++] = *node;
    if (kept == 0)
        return refuse_query(catalog, nodes, query, err);
    nodes->len = kept;
    return 0;
}

int node_edits_select_only_pool(struct catalog *catalog, node_list *nodes, struct error *err)
{
    struct text pools = { 0 };
    int status = node_edits_select(catalog, nodes, WORKERS, err);
    if (status == 0 && list_pools(catalog, nodes, &pools) > 1)
        status = error_set(err, "there are several pools; name one: %s", text_string(&pools));
    text_release(&pools);
    return status;
}

node_list node_edits_across_zones(const struct catalog *catalog, const node_list *nodes)
{
    VEC(node_list) turns = { 0 };
    struct map seen = { 0 };
    node_list ordered = { 0 };
    EACH (node, *nodes) {
        size_t turn = (size_t)map_add(&seen, labels_get((*node)->labels, catalog->zone_key), 1);
        vec_extend(turns, turn);
        node_list *list = vec_address(turns, turn - 1);
        vec_push(*list, *node);
    }
    EACH (turn, turns) {
        EACH (node, *turn)
            vec_push(ordered, *node);
        vec_release(*turn);
    }
    vec_release(turns);
    map_release(&seen);
    return ordered;
}

static json_t *load(const struct catalog *catalog, sym text)
{
    json_t *tree = json_loads(catalog_text(catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

static bool is_transient_taint(const char *key)
{
    return starts_with(key, "node.kubernetes.io/") || starts_with(key, "node.cloudprovider.kubernetes.io/") ||
           same(key, "karpenter.sh/unregistered") || is_autoscaler_taint(key);
}

static sym new_node_body(struct decoder *decoder, const struct object *original)
{
    bool transient = original->node->unschedulable;
    EACH (taint, original->node->taints)
        transient |= is_transient_taint(catalog_text(decoder->catalog, taint->key));
    if (!transient && original->node->images.len == 0)
        return original->body;
    json_t *body = load(decoder->catalog, original->body);
    json_t *taints = json_object_get(json_object_get(body, "spec"), "taints");
    json_object_del(json_object_get(body, "spec"), "unschedulable");
    json_object_del(json_object_get(body, "status"), "images"); /* a new node has no images yet */
    for (size_t i = json_array_size(taints); i-- > 0;) {
        const char *key = json_string_value(json_object_get(json_array_get(taints, i), "key"));
        if (key && is_transient_taint(key))
            json_array_remove(taints, i);
    }
    return decode_intern(decoder, body);
}

sym node_edits_with_csi_node(struct decoder *decoder, sym body, const struct object *original)
{
    struct catalog *catalog = decoder->catalog;
    if (original->node->csi_node || (catalog_find(catalog, KIND_CSI_NODE, 0, original->name) == NONE &&
                                     !catalog_count(catalog, KIND_RESOURCE_SLICE)))
        return body;
    json_t *tree = load(catalog, body);
    json_object_set_new(tree, "csiNode", json_string(catalog_text(catalog, original->name)));
    return decode_intern(decoder, tree);
}

const struct object *node_edits_copy(struct decoder *decoder, const struct object *original, sym name)
{
    struct catalog *catalog = decoder->catalog;
    sym host = labels_get(original->labels, catalog->hostname_key);
    sym labels =
        catalog_labels_with(catalog, original->labels->text, HOSTNAME_LABEL, catalog_text(catalog, name));
    struct full_name pool = inferred_pool(catalog, original);
    EACH (label, *original->labels)
        if ((label->value == original->name || label->value == host) && label->key != catalog->zone_key &&
            !same(catalog_text(catalog, label->value), pool.text))
            labels = catalog_labels_with(catalog, labels, catalog_text(catalog, label->key),
                                         catalog_text(catalog, name));
    return decode_object(decoder, KIND_NODE, (struct object_name){ 0, name }, labels,
                         node_edits_with_csi_node(decoder, new_node_body(decoder, original), original));
}

struct map node_edits_names(const struct trace *trace)
{
    struct map names = { 0 };
    EACH (step, trace->demand.steps)
        if (is_node_step(step))
            map_set(&names, step->object->name, 1);
    return names;
}

sym node_edits_new_name(struct trace *trace, const struct map *taken, const char *stem, uint32_t *serial)
{
    sym name = 0;
    do
        name = symbols_format(&trace->catalog.symbols, "%s-%u", stem, ++*serial);
    while (map_get(taken, name));
    return name;
}

static bool is_unmodelled_daemon(const struct demand *demand, const struct task *task)
{
    return task->workload != NONE && demand->workloads.at[task->workload].kind == KIND_DAEMON_SET &&
           !demand->workloads.at[task->workload].modelled;
}

/* The DaemonSet controller ties each pod to its node with required node affinity.  Remove that affinity, so
 * that the shape suits a new node. */
static const struct shape *without_required_affinity(struct decoder *decoder, const struct shape *shape)
{
    json_t *spec = load(decoder->catalog, shape->spec->text);
    json_object_del(json_object_get(json_object_get(spec, "affinity"), "nodeAffinity"), REQUIRED);
    struct shape_parts parts = { .namespace = shape->namespace,
                                 .labels = shape->labels->text,
                                 .spec = decode_intern(decoder, spec),
                                 .priority = shape->priority,
                                 .never_preempts = shape->never_preempts };
    return decode_shape(decoder, &parts);
}

/* A mirror pod's name ends with its node's name.  That suffix is removed here, and node_edits_add appends the
 * new node's name. */
static void add_static_pods(struct trace *trace, const struct object *original, task_list *out)
{
    struct map seen = { 0 };
    size_t suffix = strlen(catalog_text(&trace->catalog, original->name)) + 1;
    EACH (task, trace->demand.tasks) {
        if (!task->is_static || task->node == NONE || task->node != original->id ||
            map_add(&seen, task->name, 1) > 1)
            continue;
        const char *name = catalog_text(&trace->catalog, task->name);
        vec_push(*out, *task);
        if (strlen(name) > suffix)
            vec_last(*out).name = symbols_intern_bytes(&trace->catalog.symbols, name, strlen(name) - suffix);
        vec_last(*out).node = NONE;
        vec_last(*out).run_time = NEVER;
    }
    map_release(&seen);
}

/* The DaemonSet pods on the original node show best what a copy of it would run.  If the original has none,
 * each DaemonSet's node selector, affinity and tolerations decide. */
task_list node_edits_daemons(struct trace *trace, struct decoder *decoder, const struct object *original)
{
    const struct demand *demand = &trace->demand;
    const struct task **examples = NEW(const struct task *, demand->workloads.len);
    bool has_some = false;
    EACH (task, demand->tasks)
        has_some |= is_unmodelled_daemon(demand, task) && task->place == original->id;
    EACH (task, demand->tasks)
        if (is_unmodelled_daemon(demand, task) && task->place != NONE &&
            (task->place == original->id || !has_some))
            examples[task->workload] = task;
    task_list daemons = { 0 };
    for (size_t workload = 0; workload < demand->workloads.len; workload++) {
        if (!examples[workload])
            continue;
        struct task daemon = *examples[workload];
        daemon.name = demand->workloads.at[workload].name;
        daemon.shape = without_required_affinity(decoder, daemon.shape);
        daemon.node = daemon.place = NONE;
        daemon.run_time = NEVER;
        const struct node_rules *rules = daemon.shape->spec->node_rules;
        if (has_some || (node_rules_select(rules, original) && node_rules_tolerate_node(rules, original)))
            vec_push(daemons, daemon);
    }
    free(examples);
    add_static_pods(trace, original, &daemons);
    return daemons;
}

void node_edits_add(struct trace *trace, const struct object *node, const task_list *daemons, usec time)
{
    struct demand *demand = &trace->demand;
    demand_add_step(demand, (struct step){ .time = time, .type = STEP_PUT, .object = node });
    EACH (daemon, *daemons) {
        struct task task = *daemon;
        task.name = symbols_format(&trace->catalog.symbols, "%s-%s", catalog_text(&trace->catalog, task.name),
                                   catalog_text(&trace->catalog, node->name));
        task.node = node->id;
        task.place = task.is_static ? NONE : node->id;
        task.created = task.bound = task.started = time;
        task.ready = NEVER;
        task.is_stuck = false;
        demand_add_step(
            demand,
            (struct step){ .time = time, .type = STEP_ARRIVE, .subject = (uint32_t)demand->tasks.len });
        vec_push(demand->tasks, task);
    }
}

static const struct object *cordoned(struct catalog *catalog, const struct object *node)
{
    return node_with_cordon(&catalog->arena, node, catalog->cordon_key, true);
}

void node_edits_drain(struct trace *trace, const struct map *nodes, usec time)
{
    node_list present = node_edits_at(trace, time);
    EACH (step, trace->demand.steps)
        if (step->time > time && step->type == STEP_PUT && is_node_step(step) &&
            map_get(nodes, step->object->id))
            step->object = cordoned(&trace->catalog, step->object);
    /* Cordon all the nodes before draining any.  Otherwise evicted pods would move to a node that is drained
     * next. */
    EACH (node, present)
        if (map_get(nodes, (*node)->id))
            demand_add_step(
                &trace->demand,
                (struct step){ .time = time, .type = STEP_PUT, .object = cordoned(&trace->catalog, *node) });
    EACH (node, present)
        if (map_get(nodes, (*node)->id))
            demand_add_step(&trace->demand,
                            (struct step){ .time = time, .type = STEP_DRAIN, .subject = (*node)->id });
    vec_release(present);
}

static bool is_tied_to(const struct demand *demand, const struct step *step, const struct map *nodes)
{
    if (is_node_step(step))
        return map_get(nodes, step->object->id);
    if (step->type != STEP_ARRIVE)
        return step->type == STEP_DRAIN && map_get(nodes, step->subject);
    const struct task *task = &demand->tasks.at[step->subject];
    if (task->workload != NONE && demand->workloads.at[task->workload].kind == KIND_DAEMON_SET)
        return map_get(nodes, task->place);
    return task->is_static && map_get(nodes, task->node);
}

/* A pod that would have arrived on one of the nodes must be scheduled instead. */
void node_edits_freeze(struct trace *trace, const struct map *nodes, usec time)
{
    struct demand *demand = &trace->demand;
    size_t kept = 0;
    EACH (step, demand->steps) {
        if (step->time > time && is_tied_to(demand, step, nodes))
            continue;
        struct task *task = step->type == STEP_ARRIVE ? &demand->tasks.at[step->subject] : NULL;
        if (step->time > time && task && map_get(nodes, task->node)) {
            task->node = NONE;
            task->created = step->time;
        }
        step->order = (uint32_t)kept;
        demand->steps.at[kept++] = *step;
    }
    demand->steps.len = kept;
}

/* Add the nodes that would first have joined the domain after `time` to the set. */
static void add_later_nodes(const struct trace *trace, const struct node_query *domain, usec time,
                            struct map *nodes)
{
    struct map joined = { 0 };
    EACH (step, trace->demand.steps)
        if (step->type == STEP_PUT && is_node_step(step) && map_add(&joined, step->object->id, 1) == 1 &&
            step->time > time && node_query_matches(&trace->catalog, domain, step->object))
            map_set(nodes, step->object->id, 1);
    map_release(&joined);
}

typedef VEC(struct step) step_list;

/* The drains of these nodes after `time` that a what-if asked for, and the input does not record. */
static step_list later_what_if_drains(const struct trace *trace, const struct map *nodes, usec time)
{
    struct map recorded = { 0 };
    step_list drains = { 0 };
    EACH (drain, trace->history.drains)
        map_set(&recorded, hash_mix((uint64_t)drain->time, drain->node), 1);
    EACH (step, trace->demand.steps)
        if (step->type == STEP_DRAIN && step->time > time && map_get(nodes, step->subject) &&
            !map_get(&recorded, hash_mix((uint64_t)step->time, step->subject)))
            vec_push(drains, *step);
    map_release(&recorded);
    return drains;
}

void node_edits_lose(struct trace *trace, const struct map *nodes, const struct node_query *domain, usec time)
{
    step_list drains = later_what_if_drains(trace, nodes, time);
    struct outage outage = { .time = time, .domain = *domain };
    struct map lost = map_copy(nodes);
    index_vec ids = { 0 };
    EACH (slot, *nodes)
        if (slot->value)
            vec_push(ids, (uint32_t)slot->key);
    index_vec_sort(&ids);
    arena_keep(&trace->catalog.arena, outage.nodes, ids);
    vec_push(trace->demand.outages, outage);
    add_later_nodes(trace, domain, time, &lost);
    node_edits_freeze(trace, &lost, time);
    EACH (drain, drains)
        demand_add_step(&trace->demand, *drain);
    vec_release(drains);
    map_release(&lost);
}

void node_edits_erase(struct trace *trace, const struct map *nodes)
{
    node_edits_freeze(trace, nodes, INT64_MIN);
}

void node_edits_drop_terminating_pods(struct demand *demand, const struct map *vacated)
{
    struct map terminating = { 0 };
    size_t kept = 0;
    EACH (step, demand->steps)
        if (step->time <= 0 && step->type == STEP_DELETE)
            map_set(&terminating, step->subject, map_get(vacated, demand->tasks.at[step->subject].node));
    EACH (step, demand->steps) {
        if (step->type == STEP_ARRIVE && map_get(&terminating, step->subject))
            continue;
        step->order = (uint32_t)kept;
        demand->steps.at[kept++] = *step;
    }
    demand->steps.len = kept;
    map_release(&terminating);
}
