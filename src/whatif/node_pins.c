#include "whatif/node_pins.h"

#include "base/hash.h"
#include "base/text.h"
#include "whatif/node_room.h"

/* A node's versions do not track its annotations, so the annotations of its last write apply to the whole
 * run. */
sym *last_node_annotations(const struct trace *trace)
{
    sym *annotations = NEW(sym, catalog_count(&trace->catalog, KIND_NODE));
    EACH (write, trace->writes) {
        uint32_t node = write->kind == KIND_NODE && (write->flags & WRITE_WHOLE)
                            ? catalog_find(&trace->catalog, KIND_NODE, 0, write->name)
                            : NONE;
        if (node != NONE)
            annotations[node] = write->annotations;
    }
    return annotations;
}

bool pod_waives_local_storage(const struct catalog *catalog, const struct shape *shape,
                              const char *annotations)
{
    if (!strstr(annotations, AUTOSCALER_PREFIX "safe-to-evict-local-volumes") &&
        !JSON_SAYS(catalog_text(catalog, shape->spec->text), "medium", "Memory"))
        return false;
    json_t *marks = json_loads(annotations, 0, NULL);
    json_t *spec = json_loads(catalog_text(catalog, shape->spec->text), 0, NULL);
    const char *listed =
        json_string_value(json_object_get(marks, AUTOSCALER_PREFIX "safe-to-evict-local-volumes"));
    char *names = mem_string(listed ? listed : "");
    for (char *comma = names; (comma = strchr(comma, ','));)
        *comma = ' ';
    bool waived = true;
    const json_t *volumes = json_object_get(spec, "volumes");
    for (size_t i = 0; i < json_array_size(volumes); i++) {
        const json_t *volume = json_array_get(volumes, i);
        const char *name = json_string_value(json_object_get(volume, "name"));
        const json_t *empty_dir = json_object_get(volume, "emptyDir");
        const char *medium = json_string_value(json_object_get(empty_dir, "medium"));
        if ((empty_dir && !(medium && same(medium, "Memory"))) || json_object_get(volume, "hostPath"))
            waived &= name && is_one_of(name, names);
    }
    free(names);
    json_decref(marks);
    json_decref(spec);
    return waived;
}

/* Manifests that are given with a snapshot take effect just after its instant. */
static bool is_at_start(const struct step *step)
{
    return step->time < SECOND;
}

struct budget_use {
    const struct object *budget;
    int32_t pods, healthy;
};

struct pin_search {
    const struct trace *trace;
    struct budget_use *budgets; /* by id */
    size_t budget_count;
    struct map budgets_covering,
        a_budget_covering; /* by pod_identity: how many, and the struct budget_use of one */
    struct map templates;  /* by workload: the index of its revision at the start */
    struct map karpenter_nodes;
    struct map with_node_name; /* workloads, by namespace and name */
};

/* All that a budget sees of a pod. */
static uint64_t pod_identity(const struct shape *shape)
{
    return key_pair(shape->namespace, shape->labels->text);
}

static bool allows_eviction(const struct budget_use *use)
{
    const struct pdb_spec *spec = use->budget->pdb;
    int32_t expected = use->pods + spec->unseen_expected;
    int32_t limit = int_or_percent_of(spec->limit, expected, true);
    return spec->has_limit && use->healthy + spec->unseen_healthy >
                                  (spec->limits_unavailable ? MAX(0, expected - limit) : limit);
}

/* The history has the pods where the input shows them, whatever what-ifs have done to the demand. */
static void count_covered_pods(struct pin_search *search)
{
    struct map pods = { 0 };
    struct map healthy = { 0 };
    VEC(const struct shape *) shapes = { 0 };
    EACH (pod, search->trace->history.pods) {
        if (!pod->shape || pod->created > 0 || MIN(pod->deleted, pod->ended) <= 0)
            continue;
        if (map_add(&pods, pod_identity(pod->shape), 1) == 1)
            vec_push(shapes, pod->shape);
        map_add(&healthy, pod_identity(pod->shape), pod->node != NONE && pod->ready != NEVER);
    }
    EACH (each, shapes) {
        const struct shape *shape = *each;
        for (size_t id = 0; id < search->budget_count; id++) {
            struct budget_use *use = &search->budgets[id];
            if (!use->budget || use->budget->namespace != shape->namespace ||
                !selector_matches(&use->budget->pdb->selector, shape->labels))
                continue;
            use->pods += (int32_t)map_get(&pods, pod_identity(shape));
            use->healthy += (int32_t)map_get(&healthy, pod_identity(shape));
            map_add(&search->budgets_covering, pod_identity(shape), 1);
            map_set_pointer(&search->a_budget_covering, pod_identity(shape), use);
        }
    }
    vec_release(shapes);
    map_release(&pods);
    map_release(&healthy);
}

static const char *pod_annotation_against_eviction(const char *annotations)
{
    if (JSON_SAYS(annotations, "karpenter.sh/do-not-disrupt", "true"))
        return "karpenter.sh/do-not-disrupt";
    if (JSON_SAYS(annotations, "karpenter.sh/do-not-evict", "true"))
        return "karpenter.sh/do-not-evict";
    return JSON_SAYS(annotations, AUTOSCALER_PREFIX "safe-to-evict", "false") ||
                   JSON_SAYS(annotations, AUTOSCALER_PREFIX "safe-to-evict", "on-completion")
               ? AUTOSCALER_PREFIX "safe-to-evict"
               : NULL;
}

static const char *node_annotation_against_removal(const char *annotations)
{
    if (JSON_SAYS(annotations, "karpenter.sh/do-not-disrupt", "true"))
        return "karpenter.sh/do-not-disrupt";
    return JSON_SAYS(annotations, AUTOSCALER_PREFIX "scale-down-disabled", "true") ? AUTOSCALER_PREFIX
               "scale-down-disabled"
                                                                                   : NULL;
}

/* A pod that a rollout is about to replace is judged by the new template. */
static sym annotations_of(const struct pin_search *search, const struct task *task)
{
    uint32_t revision = task->workload == NONE ? NONE : map_index(&search->templates, task->workload);
    return revision == NONE || revision == task->revision ||
                   search->trace->demand.workloads.at[task->workload].batch
               ? task->annotations
               : search->trace->demand.workloads.at[task->workload].revisions.at[revision].annotations;
}

/* Karpenter, unlike Cluster Autoscaler, evicts a pod with local storage. */
static bool find_pin_of_pod(const struct pin_search *search, const struct task *task, struct node_pin *pin)
{
    const struct trace *trace = search->trace;
    const char *annotations = catalog_text(&trace->catalog, annotations_of(search, task));
    const struct budget_use *use = map_pointer(&search->a_budget_covering, pod_identity(task->shape));
    pin->annotation = pod_annotation_against_eviction(annotations);
    if (pin->annotation) {
        pin->reason = PIN_POD_ANNOTATION;
    } else if (use &&
               (map_get(&search->budgets_covering, pod_identity(task->shape)) > 1 || !allows_eviction(use))) {
        pin->reason = PIN_BUDGET;
        pin->budget = use->budget;
    } else if (task->workload == NONE || trace->demand.workloads.at[task->workload].bare) {
        pin->reason = PIN_NO_CONTROLLER;
    } else if (map_get(&search->with_node_name,
                       key_pair(task->shape->namespace, trace->demand.workloads.at[task->workload].name))) {
        pin->reason = PIN_NODE_NAME;
    } else if (task->shape->spec->local_storage && !map_get(&search->karpenter_nodes, task->node) &&
               !JSON_SAYS(annotations, AUTOSCALER_PREFIX "safe-to-evict", "true") &&
               !pod_waives_local_storage(&trace->catalog, task->shape, annotations)) {
        pin->reason = PIN_LOCAL_STORAGE;
    } else {
        return false;
    }
    return true;
}

static void read_steps(struct pin_search *search, struct map *terminating)
{
    const struct catalog *catalog = &search->trace->catalog;
    EACH (step, search->trace->demand.steps) {
        if (step_node(step))
            map_set(&search->karpenter_nodes, step->object->id, node_is_of_karpenter(catalog, step->object));
        if (!is_at_start(step))
            continue;
        if (step->type == STEP_PUT && step->object->kind == KIND_PDB)
            search->budgets[step->object->id].budget = step->object;
        else if (step->type == STEP_WORKLOAD)
            map_set_index(&search->templates, step->subject, step->workload.revision);
        else if (step->type == STEP_DELETE)
            map_set(terminating, step->subject, 1);
    }
}

pin_list node_pins_find(const struct trace *trace)
{
    const struct demand *demand = &trace->demand;
    size_t budgets = catalog_count(&trace->catalog, KIND_PDB);
    struct pin_search search = { trace, NEW(struct budget_use, budgets), .budget_count = budgets };
    struct map terminating = { 0 };
    sym *annotations = last_node_annotations(trace);
    pin_list pins = { 0 };
    read_steps(&search, &terminating);
    count_covered_pods(&search);
    EACH (write, trace->writes)
        if (kind_is_workload(write->kind) && write->node)
            map_set(&search.with_node_name, key_pair(write->namespace, write->name), 1);
    for (uint32_t node = 0; node < catalog_count(&trace->catalog, KIND_NODE); node++) {
        const char *key = node_annotation_against_removal(catalog_text(&trace->catalog, annotations[node]));
        if (key)
            vec_push(pins, (struct node_pin){ node, PIN_NODE_ANNOTATION, NONE, key, NULL });
    }
    EACH (task, demand->tasks) {
        struct node_pin pin = { .node = task->node, .task = (uint32_t)(task - demand->tasks.at) };
        if (task->node != NONE && !task_follows_node(demand, task) && !map_get(&terminating, pin.task) &&
            find_pin_of_pod(&search, task, &pin))
            vec_push(pins, pin);
    }
    free(annotations);
    free(search.budgets);
    map_release(&terminating);
    map_release(&search.budgets_covering);
    map_release(&search.a_budget_covering);
    map_release(&search.templates);
    map_release(&search.with_node_name);
    map_release(&search.karpenter_nodes);
    return pins;
}

bool node_is_of_karpenter(const struct catalog *catalog, const struct object *node)
{
    return labels_get(node->labels, symbols_find(&catalog->symbols, "karpenter.sh/nodepool")) != NONE ||
           labels_get(node->labels, symbols_find(&catalog->symbols, "karpenter.sh/provisioner-name")) != NONE;
}
