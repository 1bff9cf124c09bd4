/* remove_duplicates.c - evict the pods of an owner that exceed a node's even share of that owner's pods */
#include "policy/descheduler/pass.h"

struct args {
    struct choice_lists namespaces;
    symbol_list excluded_kinds;
};

static const struct field fields[] = { OBJECT("namespaces", choice_list_fields), TEXTS("excludeOwnerKinds"),
                                       ARGS_END };

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct args *args = ARGS_NEW(reading, struct args);
    args->namespaces = args_choice_lists(reading, value, "namespaces", false);
    args->excluded_kinds = args_symbols(reading, value_at(value, "excludeOwnerKinds"));
    return args;
}

static int by_owner_and_images(const struct pod_info *a, const struct pod_info *b)
{
    return a->controller != b->controller ? COMPARE(a->controller, b->controller)
                                          : COMPARE(a->facts->images, b->facts->images);
}

static int by_owner_images_and_node(const void *left, const void *right, void *context)
{
    const uint32_t *position = context;
    const struct pod_info *a = *(struct pod_info *const *)left;
    const struct pod_info *b = *(struct pod_info *const *)right;
    if (by_owner_and_images(a, b))
        return by_owner_and_images(a, b);
    return a->node != b->node ? COMPARE(position[a->node], position[b->node]) : pods_by_draw(left, right);
}

/* As upstream, cordons and free resources are ignored. */
static bool could_use(const struct pass *pass, const struct node_rules *rules, uint32_t node)
{
    return node_rules_select(rules, pass->cluster->nodes[node]) &&
           node_rules_tolerate_node(rules, pass->cluster->nodes[node]);
}

/* Count the nodes that any of the duplicates could use.  Counting stops at the number of pods. */
static size_t count_targets(const struct pass *pass, struct pod_info *const *duplicates, size_t count)
{
    VEC(const struct node_rules *) distinct = { 0 };
    for (size_t i = 1; i < count; i++)
        if (duplicates[i]->node == duplicates[i - 1]->node &&
            (distinct.len == 0 || vec_last(distinct) != duplicates[i]->shape->spec->node_rules))
            vec_push(distinct, duplicates[i]->shape->spec->node_rules);
    size_t targets = 0;
    for (size_t i = 0; distinct.len && i < pass->nodes.len && targets < count; i++) {
        bool usable = false;
        EACH (rules, distinct)
            usable = usable || could_use(pass, *rules, pass->nodes.at[i]);
        targets += usable;
    }
    vec_release(distinct);
    return targets;
}

/* `duplicates` have the same owner and images, and are sorted by node. */
static void find_surplus(const struct pass *pass, struct pod_info *const *duplicates, size_t count,
                         pod_info_list *surplus)
{
    size_t targets = count_targets(pass, duplicates, count);
    if (targets < 2)
        return;
    size_t share = (count + targets - 1) / targets;
    for (size_t i = share; i < count; i++)
        if (duplicates[i]->node == duplicates[i - share]->node)
            vec_push(*surplus, duplicates[i]);
}

/* Add the excess pods among `pods` to `surplus`.  All of `pods` belong to one workload. */
static void examine(const struct pass *pass, pod_info_list *pods, pod_info_list *surplus)
{
    if (pods->len < 2)
        return;
    vec_sort_with(*pods, by_owner_images_and_node, pass->position);
    for (size_t first = 0, end = 1; first < pods->len; first = end++) {
        while (end < pods->len && !by_owner_and_images(pods->at[first], pods->at[end]))
            end++;
        find_surplus(pass, pods->at + first, end - first, surplus);
    }
}

static bool shares_a_node(const struct group *group, uint64_t *marks, uint64_t mark)
{
    EACH (member, group->members) {
        if (marks[(*member)->node] == mark)
            return true;
        marks[(*member)->node] = mark;
    }
    return false;
}

static bool is_in_scope(const struct pass *pass, const struct args *args, const struct pod_info *info)
{
    return choice_lists_allow(&args->namespaces, info->shape->namespace) &&
           !symbol_list_has_text(pass->cluster->catalog, args->excluded_kinds,
                                 pod_index_owner_kind(&pass->pod_index, info).text);
}

static void run_pass(struct pass *pass, const void *args)
{
    pod_info_list pods = { 0 };
    pod_info_list surplus = { 0 };
    uint64_t *marks = NEW(uint64_t, pass->cluster->node_slots);
    EACH (live, pass->pod_index.live[BY_WORKLOAD]) {
        const struct group *group = *live;
        uint64_t workload = group->id;
        if (group->members.len < 2 || pass_is_clean(pass, workload, group->revision))
            continue;
        if (!shares_a_node(group, marks, workload + 1) || !is_in_scope(pass, args, group->members.at[0])) {
            pass_mark_clean(pass, workload);
            continue;
        }
        size_t found = surplus.len;
        pods.len = 0;
        EACH (member, group->members)
            if (pass_covers(pass, (*member)->node) && !pass_filter(pass, *member) &&
                !pass_prefilter(pass, *member))
                vec_push(pods, *member);
        examine(pass, &pods, &surplus);
        if (surplus.len == found && pass_filter_is_fixed(pass) && pass_prefilter_is_fixed(pass))
            pass_mark_clean(pass, workload);
    }
    pass_sort_by_node(pass, &surplus, pods_by_draw);
    pass_evict_each(pass, &surplus);
    vec_release(pods);
    vec_release(surplus);
    free(marks);
}

const struct deschedule_plugin remove_duplicates_plugin = {
    .name = "RemoveDuplicates",
    .point = POINT_BALANCE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
    .nothing_to_do = "no workload has more pods on one node than an even spread allows",
};
