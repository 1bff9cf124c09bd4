/* custom_priority.c - Koordinator's CustomPriority: move pods from each tier of nodes to the later tiers
 *
 * The plugin only chooses pods to evict.  It does not control where their replacements go, so they may return
 * to the same tier. */
#include "policy/descheduler/pass.h"
#include "run/node_history.h"

enum { MOST_MISSES_IN_ROW = 5 };

struct node_tier {
    sym name;
    struct selector nodes;
};

struct args {
    SPAN(struct node_tier) tiers;
    struct selector nodes;
    struct choice_lists namespaces;
    SPAN(struct selector) pods; /* a pod must match one of these, unless the list is empty */
    bool drains, cordons, node_fit, paused, dry_run;
};

/* clang-format off */
static const struct field fields[] = {
    OBJECTS("evictionOrder", FIELDS(TEXT("name"), OBJECT("nodeSelector", selector_fields), MAP("keepThreshold"),
                                    MAP("rejectThreshold"), DROP(""))),
    TEXT("mode"), FLAG("nodeFit"), FLAG("autoCordon"), OBJECT("evictableNamespaces", choice_list_fields),
    OBJECTS("podSelectors", FIELDS(TEXT("name"), OBJECT("selector", selector_fields), DROP(""))),
    OBJECT("nodeSelector", selector_fields), FLAG("paused"), FLAG("dryRun"), ARGS_END,
};
/* clang-format on */

static struct node_tier read_tier(const struct args_reading *reading, struct value value)
{
    struct node_tier tier = { .name = decode_symbol(reading->decoder, value, "name") };
    const char *name = text_at(value, "name");
    if (!tier.name)
        decode_fail(reading->decoder, "evictionOrder", "a tier in evictionOrder has no name; name each");
    if (!value_exists(value_at(value, "nodeSelector")))
        decode_fail(reading->decoder, name,
                    "the tier %s in evictionOrder has no nodeSelector; write one, or {} for every node",
                    name);
    if (value_exists(value_at(value, "keepThreshold")) || value_exists(value_at(value, "rejectThreshold")))
        args_warn(reading, "evictionOrder",
                  "have a keepThreshold or a rejectThreshold, which has no effect: Koordinator accepts both "
                  "fields and never uses them");
    struct error malformed;
    struct decoder lenient = { .catalog = reading->decoder->catalog, .err = &malformed };
    tier.nodes = decode_selector(&lenient, value_at(value, "nodeSelector"));
    tier.nodes.matches_nothing |= lenient.failed;
    if (lenient.failed)
        notes_count(
            reading->notes, NOTE_WARNING, name,
            "CustomPriority tiers have a malformed selector, so they match no node, as in Koordinator: %s",
            malformed.message);
    return tier;
}

static void read_tiers(const struct args_reading *reading, struct args *args, struct value list)
{
    VEC(struct node_tier) tiers = { 0 };
    if (value_length(list) < 2)
        decode_fail(reading->decoder, value_exists(list) ? "evictionOrder" : reading->name,
                    "evictionOrder has fewer than 2 tiers, so Koordinator would not start; list the tier to "
                    "empty first, and then the tier that should take its pods");
    EACH_CHILD (item, list) {
        struct node_tier tier = read_tier(reading, item.value);
        EACH (earlier, tiers)
            if (earlier->name == tier.name)
                decode_fail(reading->decoder, "evictionOrder",
                            "two tiers in evictionOrder are named %s; rename one",
                            text_at(item.value, "name"));
        vec_push(tiers, tier);
    }
    arena_keep(&reading->decoder->catalog->arena, args->tiers, tiers);
}

static const void *configure(const struct args_reading *reading, struct value value)
{
    struct args *args = ARGS_NEW(reading, struct args);
    const char *mode = text_at(value, "mode");
    read_tiers(reading, args, value_at(value, "evictionOrder"));
    args->nodes = args_selector(reading, value, "nodeSelector");
    args->namespaces = args_choice_lists(reading, value, "evictableNamespaces", true);
    VEC(struct selector) pods = { 0 };
    EACH_CHILD (item, value_at(value, "podSelectors"))
        if (value_exists(value_at(item.value, "selector")))
            vec_push(pods, args_selector(reading, item.value, "selector"));
    arena_keep(&reading->decoder->catalog->arena, args->pods, pods);
    args->drains = same(mode, "DrainNode");
    args->cordons = args_flag(value, "autoCordon", false);
    args->node_fit = args_flag(value, "nodeFit", true);
    args->paused = args_flag(value, "paused", false);
    args->dry_run = args_flag(value, "dryRun", false);
    if (*mode && !args->drains && !same(mode, "BestEffort"))
        args_warn(reading, "mode",
                  "name an unknown mode, which runs as BestEffort, as in Koordinator; write BestEffort or "
                  "DrainNode");
    if (args->cordons && !args->drains)
        args_warn(reading, "autoCordon", "have no effect without mode: DrainNode");
    if (args->drains && !args->node_fit)
        args_warn(reading, "nodeFit",
                  "turn nodeFit off, but DrainNode still checks CPU and memory, and then counts cordoned and "
                  "tainted nodes as available");
    return args;
}

/* NONE for a node that is neither a source nor a target. */
static uint32_t tier_of_node(const struct args *args, const struct object *node)
{
    for (uint32_t tier = 0; tier < args->tiers.len && selector_matches(&args->nodes, node->labels); tier++)
        if (selector_matches(&args->tiers.at[tier].nodes, node->labels))
            return tier;
    return NONE;
}

static enum skip_reason skip_reason_to(struct pass *pass, const struct args *args,
                                       const struct pod_info *info)
{
    bool selected = args->pods.len == 0;
    EACH (selector, args->pods)
        selected |= selector_matches(selector, info->shape->labels);
    selected = selected && choice_lists_allow(&args->namespaces, info->shape->namespace);
    return selected ? pass_filter(pass, info) : NOT_A_CANDIDATE;
}

static int smallest_first(const void *left, const void *right, void *context)
{
    struct pod_index *pod_index = context;
    const struct catalog *catalog = pod_index->cluster->catalog;
    struct pod_info *a = *(struct pod_info *const *)left;
    struct pod_info *b = *(struct pod_info *const *)right;
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++)
        if (a->facts->containers[resource] != b->facts->containers[resource])
            return COMPARE(a->facts->containers[resource], b->facts->containers[resource]);
    if (a->shape->namespace != b->shape->namespace)
        return strcmp(catalog_text(catalog, a->shape->namespace), catalog_text(catalog, b->shape->namespace));
    int by_name = strcmp(pod_index_name(pod_index, a), pod_index_name(pod_index, b));
    return by_name ? by_name : COMPARE(a->pod, b->pod);
}

/* The CPU and memory that a target node would have left after the planned moves. */
struct room {
    int64_t left[2];
};

/* The state while pods are moved out of one tier. */
struct source_tier {
    struct pass *pass;
    const struct args *args;
    struct destinations targets; /* the nodes of the later tiers, nearest tier first */
    VEC(struct room) spare_room; /* in the same order */
    pod_info_list candidates;
};

static void list_candidates(struct source_tier *source_tier, uint32_t node)
{
    struct pass *pass = source_tier->pass;
    pod_info_list *list = &source_tier->candidates;
    list->len = 0;
    if (pass_is_clean(pass, node, pass->pod_index.node_pods_revision.at[node]))
        return;
    /* With two filters, a temporary skip reason from the first could later hide a lasting one from the
     * second.  So the node is then never marked clean. */
    bool settled = !pass->profile->migration_filter || !pass->profile->default_filter;
    size_t kept = 0;
    pod_index_on_node(&pass->pod_index, node, list);
    EACH (info, *list) {
        enum skip_reason skip_reason = skip_reason_to(pass, source_tier->args, *info);
        settled &= skip_reason_lasts(skip_reason);
        if (pass_allows(pass, *info, skip_reason))
            list->at[kept++] = *info;
    }
    list->len = kept;
    if (settled)
        pass_mark_clean(pass, node);
    if (kept > 1)
        qsort_r(list->at, kept, vec_item_size(*list), smallest_first, &pass->pod_index);
}

/* Return false if the eviction is refused. */
static bool submit(const struct source_tier *source_tier, struct pod_info *info)
{
    if (source_tier->args->dry_run)
        pass_allows(source_tier->pass, info, DRY_RUN);
    return source_tier->args->dry_run || pass_evict(source_tier->pass, info) == EVICTED;
}

static void move_what_fits(struct source_tier *source_tier)
{
    struct pass *pass = source_tier->pass;
    int misses = 0;
    EACH (info, source_tier->candidates) {
        if (misses == MOST_MISSES_IN_ROW) {
            pass_allows(pass, *info, AFTER_FIVE_MISSES);
        } else if (source_tier->args->node_fit &&
                   !destinations_take(&source_tier->targets, pass->cluster, *info, pass->reference)) {
            pass_allows(pass, *info, FITS_NOWHERE);
            misses++;
        } else {
            submit(source_tier, *info);
            misses = 0;
        }
    }
}

static void charge(struct room *room, const struct pod_info *info, int64_t sign)
{
    room->left[RESOURCE_CPU] -= sign * info->facts->containers[RESOURCE_CPU];
    room->left[RESOURCE_MEMORY] -= sign * info->facts->containers[RESOURCE_MEMORY];
}

/* The position of the first target that takes the pod, or NONE. */
static uint32_t first_fit(const struct source_tier *source_tier, const struct pod_info *info)
{
    const int64_t *asks = info->facts->containers;
    for (uint32_t target = 0; target < source_tier->spare_room.len; target++) {
        const int64_t *left = source_tier->spare_room.at[target].left;
        if ((asks[RESOURCE_CPU] == 0 || asks[RESOURCE_CPU] <= left[RESOURCE_CPU]) &&
            (asks[RESOURCE_MEMORY] == 0 || asks[RESOURCE_MEMORY] <= left[RESOURCE_MEMORY]) &&
            (!source_tier->args->node_fit ||
             node_fits(source_tier->pass->cluster, info, source_tier->targets.nodes.at[target],
                       FIT_KOORDINATOR)))
            return target;
    }
    return NONE;
}

/* Assign every candidate to a target, and subtract its requests from that target's spare room.  If any
 * candidate does not fit, undo the assignments and return false. */
static bool assign_all(struct source_tier *source_tier)
{
    index_vec assigned = { 0 };
    EACH (info, source_tier->candidates) {
        uint32_t target = first_fit(source_tier, *info);
        if (target == NONE)
            break;
        charge(&source_tier->spare_room.at[target], *info, 1);
        vec_push(assigned, target);
    }
    bool all = assigned.len == source_tier->candidates.len;
    for (size_t i = 0; !all && i < assigned.len; i++)
        charge(&source_tier->spare_room.at[assigned.at[i]], source_tier->candidates.at[i], -1);
    for (size_t i = 0; !all && i < source_tier->candidates.len; i++)
        pass_allows(source_tier->pass, source_tier->candidates.at[i],
                    i == assigned.len ? FITS_NOWHERE : NODE_CANNOT_EMPTY);
    vec_release(assigned);
    return all;
}

static bool was_cordoned_by(const struct run *run, uint32_t node, const char *cause)
{
    for (size_t i = run->cordons.len; i-- > 0;)
        if (run->cordons.at[i].node == node)
            return run->cordons.at[i].cause == cause;
    return false;
}

static void drain(struct source_tier *source_tier, uint32_t node)
{
    struct pass *pass = source_tier->pass;
    const char *cause = pass->strategy->name;
    const char *name = catalog_node_name(pass->cluster->catalog, node);
    if (!assign_all(source_tier))
        return;
    bool was_open = !pass->cluster->nodes[node]->node->unschedulable;
    bool dry = source_tier->args->dry_run || pass_is_dry(pass);
    if (source_tier->args->cordons && was_open && dry)
        notes_add(&pass->run->notes, NOTE_WARNING, 1, name,
                  "nodes were cordoned in a dry run, because Koordinator applies autoCordon even then; turn "
                  "autoCordon off for dry runs");
    if (source_tier->args->cordons)
        engine_cordon(pass->engine, node, true, cause);
    EACH (info, source_tier->candidates) {
        if (!pass_allows(pass, *info, skip_reason_to(pass, source_tier->args, *info)) ||
            submit(source_tier, *info))
            continue;
        if (source_tier->args->cordons && !was_open && !was_cordoned_by(pass->run, node, cause))
            notes_add(&pass->run->notes, NOTE_WARNING, 1, name,
                      "cordons that CustomPriority did not make were lifted, because autoCordon uncordons a "
                      "node whenever an eviction from it is refused");
        if (source_tier->args->cordons)
            engine_cordon(pass->engine, node, false, cause);
        return;
    }
}

static void empty_tier(struct source_tier *source_tier, const index_vec *tiers, size_t source)
{
    const struct cluster *cluster = source_tier->pass->cluster;
    destinations_reset(&source_tier->targets);
    source_tier->spare_room.len = 0;
    for (size_t later = source + 1; later < source_tier->args->tiers.len; later++) {
        EACH (node, tiers[later]) {
            vec_push(source_tier->targets.nodes, *node);
            vec_push(source_tier->spare_room,
                     (struct room){ { cluster_spare(cluster, RESOURCE_CPU, *node),
                                      cluster_spare(cluster, RESOURCE_MEMORY, *node) } });
        }
    }
    for (size_t i = 0; source_tier->spare_room.len && i < tiers[source].len; i++) {
        list_candidates(source_tier, tiers[source].at[i]);
        if (!source_tier->args->drains)
            move_what_fits(source_tier);
        else if (source_tier->candidates.len)
            drain(source_tier, tiers[source].at[i]);
    }
}

static void run_pass(struct pass *pass, const void *given)
{
    const struct args *args = given;
    if (args->paused)
        return;
    index_vec *tiers = NEW(index_vec, args->tiers.len);
    EACH (node, pass->nodes) {
        uint32_t tier = tier_of_node(args, pass->cluster->nodes[*node]);
        if (tier != NONE)
            vec_push(tiers[tier], *node);
    }
    struct source_tier source_tier = { .pass = pass, .args = args, .targets.rules = FIT_KOORDINATOR };
    for (size_t source = 0; source < args->tiers.len; source++) {
        empty_tier(&source_tier, tiers, source);
        vec_release(tiers[source]);
    }
    destinations_release(&source_tier.targets);
    vec_release(source_tier.spare_room);
    vec_release(source_tier.candidates);
    free(tiers);
}

/* Record each node's tier as its group.  The results use the groups to show whether a replacement returned to
 * the same tier. */
static void finish(struct pass *pass, const void *given)
{
    struct run *run = pass->run;
    const struct args *args = given;
    const struct catalog *catalog = run->catalog;
    bool *has_nodes = NEW(bool, args->tiers.len);
    vec_extend(run->node_groups, catalog_count(catalog, KIND_NODE));
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);) {
        const struct object *node = at.node;
        uint32_t tier = at.present ? tier_of_node(args, node) : NONE;
        if (tier != NONE) {
            has_nodes[tier] = true;
            run->node_groups.at[node->id] = args->tiers.at[tier].name;
        }
    }
    for (size_t tier = 0; tier < args->tiers.len; tier++)
        notes_add(&run->notes, NOTE_WARNING, !has_nodes[tier],
                  catalog_text(catalog, args->tiers.at[tier].name),
                  "CustomPriority tiers never had a node, and pods move only between tiers that have nodes; "
                  "check the tier's nodeSelector");
    free(has_nodes);
}

const struct deschedule_plugin custom_priority_plugin = {
    .name = "CustomPriority",
    .point = POINT_BALANCE,
    .fields = fields,
    .configure = configure,
    .run = run_pass,
    .nothing_to_do = "no pod on a node of an earlier tier can move to a node of a later one",
    .finish = finish,
};
