/* cluster_queues.c - read ClusterQueues, Cohorts, ResourceFlavors and Topologies, and reject those that
 * Kueue's webhooks would reject */
#include <math.h>

#include "base/hash.h"
#include "policy/component/policy.h"
#include "policy/kueue/setup.h"

enum { MOST_COHORT_LEVELS = 100 };

/* clang-format off */
static const struct field topology_fields[] = { OBJECTS("levels", FIELDS(TEXT("nodeLabel"), DROP(""))), DROP("") };
static const struct field flavor_fields[] = {
    MAP("nodeLabels"), TEXT("topologyName"),
    OBJECTS("nodeTaints", FIELDS(TEXT("key"), TEXT("value"), TEXT("effect"), DROP("timeAdded"))),
    OBJECTS("tolerations", FIELDS(TEXT("key"), TEXT("operator"), TEXT("value"), TEXT("effect"),
                                  INTEGER("tolerationSeconds"), DROP(""))),
    DROP(""),
};

static const struct field quota_fields[] = {
    TEXT("name"), TEXT("nominalQuota"), TEXT("borrowingLimit"), TEXT("lendingLimit"), DROP(""),
};

static const struct field group_fields[] = {
    TEXTS("coveredResources"), OBJECTS("flavors", FIELDS(TEXT("name"), OBJECTS("resources", quota_fields), DROP(""))), DROP(""),
};

static const struct field preemption_fields[] = {
    TEXT("withinClusterQueue"), TEXT("reclaimWithinCohort"),
    OBJECT("borrowWithinCohort", FIELDS(TEXT("policy"), INTEGER("maxPriorityThreshold"), DROP(""))), DROP(""),
};

static const struct field queue_fields[] = {
    TEXT("cohort"), TEXT("cohortName"), TEXT("queueingStrategy"), TEXT("stopPolicy"),
    OBJECT("namespaceSelector", selector_fields), OBJECTS("resourceGroups", group_fields), OBJECT("preemption", preemption_fields),
    OBJECT("flavorFungibility", FIELDS(TEXT("whenCanBorrow"), TEXT("whenCanPreempt"), TEXT("preference"), DROP(""))),
    OBJECT("fairSharing", FIELDS(TEXT("weight"), DROP(""))), TEXTS("admissionChecks"),
    OBJECT("admissionChecksStrategy",
           FIELDS(OBJECTS("admissionChecks", FIELDS(TEXT("name"), TEXTS("onFlavors"), DROP(""))), DROP(""))),
    OBJECT("admissionScope", FIELDS(TEXT("admissionMode"), DROP(""))), DROP(""),
};
static const struct field cohort_fields[] = {
    TEXT("parent"), TEXT("parentName"), OBJECTS("resourceGroups", group_fields),
    OBJECT("fairSharing", FIELDS(TEXT("weight"), DROP(""))), DROP(""),
};
/* clang-format on */

struct reader {
    const struct component_reading *reading;
    struct decoder *decoder;
    struct catalog *catalog;
    const struct trace *trace;
    struct map flavors, cohorts, topologies; /* by name */
    VEC(struct cluster_queue) queues;
    bool reads_queues; /* and not Cohorts */
    holder_list holders;
    quota_list quotas;
};

static struct value read_spec(const struct reader *reader, const struct queue_object *object,
                              const struct field *fields, const char *what)
{
    return decode_leniently(reader->reading, value_at(decode_json(reader->decoder, object->body), "spec"),
                            fields, what, catalog_text(reader->catalog, object->name));
}

typedef SPAN(sym) level_list;

static void add_topology(struct reader *reader, const struct queue_object *object)
{
    level_list *kept = ARENA_NEW(&reader->catalog->arena, level_list, 1);
    VEC(sym) levels = { 0 };
    EACH_CHILD (level, value_at(read_spec(reader, object, topology_fields, "Topologies"), "levels"))
        vec_push(levels, decode_symbol(reader->decoder, level.value, "nodeLabel"));
    if (levels.len == 0)
        decode_fail(reader->decoder, "levels", "it has no levels; list at least one nodeLabel");
    arena_keep(&reader->catalog->arena, *kept, levels);
    map_set_pointer(&reader->topologies, object->name, kept);
}

static void link_topology(const struct reader *reader, struct flavor *flavor, sym topology)
{
    const level_list *levels = map_pointer(&reader->topologies, topology);
    if (levels) {
        flavor->levels.at = levels->at;
        flavor->levels.len = levels->len;
    } else if (topology) {
        flavor->has_unknown_topology = true;
        note_unmodelled_for_kueue(
            reader->reading, "Topology", catalog_text(reader->catalog, topology),
            "ResourceFlavors name a Topology that is in neither the input nor the policy, so "
            "their pods are placed without it; add its manifest");
    }
}

static struct flavor *add_flavor(struct reader *reader, sym name, struct value spec)
{
    struct flavor *flavor = ARENA_NEW(&reader->catalog->arena, struct flavor, 1);
    sym labels = 0;
    EACH_CHILD (label, value_at(spec, "nodeLabels"))
        labels = catalog_labels_with(reader->catalog, labels, label.key, value_text(label.value));
    flavor->name = name;
    flavor->index = (uint32_t)reader->flavors.count;
    link_topology(reader, flavor, decode_symbol(reader->decoder, spec, "topologyName"));
    flavor->labels = catalog_labels(reader->catalog, labels);
    flavor->rules = decode_node_rules(reader->decoder, spec);
    VEC(struct taint) taints = { 0 };
    EACH_CHILD (taint, value_at(spec, "nodeTaints"))
        vec_push(taints, (struct taint){ decode_symbol(reader->decoder, taint.value, "key"),
                                         decode_symbol(reader->decoder, taint.value, "value"),
                                         decode_effect(reader->decoder, taint.value, true) });
    arena_keep(&reader->catalog->arena, flavor->taints, taints);
    if (labels || value_length(value_at(spec, "tolerations")))
        flavor->additions =
            decode_intern(reader->decoder, field_filter_copy(spec, &(struct field)OBJECT("", flavor_fields)));
    map_set_pointer(&reader->flavors, name, flavor);
    return flavor;
}

static const struct flavor *flavor_named(struct reader *reader, sym name)
{
    const struct flavor *flavor = map_pointer(&reader->flavors, name);
    if (flavor)
        return flavor;
    struct flavor *assumed = add_flavor(reader, name, (struct value){ 0 });
    assumed->is_missing = assumed->has_unknown_topology = true;
    return assumed;
}

static double read_amount(const struct reader *reader, struct value quota, const char *key, uint32_t resource)
{
    if (!value_exists(value_at(quota, key)))
        return INFINITY;
    return (double)quantity_scale(resource, decode_quantity(reader->decoder, key, text_at(quota, key)));
}

static void add_quota(struct reader *reader, uint32_t holder, const struct flavor *flavor, uint32_t resource,
                      struct value listed)
{
    const char *name = catalog_resource_name(reader->catalog, resource);
    struct value value = { 0 };
    EACH_CHILD (entry, listed)
        if (same(text_at(entry.value, "name"), name))
            value = entry.value;
    struct quota quota = { holder, resource, .flavor = flavor };
    bool is_queue = reader->reads_queues;
    double lending_limit = read_amount(reader, value, "lendingLimit", resource);
    quota.nominal = read_amount(reader, value, "nominalQuota", resource);
    quota.borrowing_limit = read_amount(reader, value, "borrowingLimit", resource);
    if (isinf(quota.nominal))
        decode_fail(reader->decoder, name,
                    "the flavor %s has no nominalQuota for %s; give one, even if it is 0",
                    catalog_text(reader->catalog, flavor->name), name);
    if (reader->holders.at[holder].parent == NONE && !(isinf(lending_limit) && isinf(quota.borrowing_limit)))
        decode_fail(
            reader->decoder, name, "%s has a limit on borrowing or lending, and %s, or remove the limit",
            name, is_queue ? "the queue has no cohort; name a cohort" : "the Cohort has no parent; name one");
    if (is_queue && !isinf(lending_limit) && lending_limit > quota.nominal)
        decode_fail(reader->decoder, name, "the lendingLimit of %s is above its nominalQuota; lower it",
                    name);
    quota.lending_limit = lending_limit;
    vec_push(reader->quotas, quota);
}

/* Fail if the queue has already listed this resource or flavor.  `seen` holds the names listed so far. */
static void refuse_repeat(const struct reader *reader, struct map *seen, bool is_flavor, const char *name)
{
    if (map_add(seen, key_pair(is_flavor, catalog_intern(reader->catalog, name)), 1) > 1)
        decode_fail(reader->decoder, name, "the %s %s is listed twice in resourceGroups; keep one",
                    is_flavor ? "flavor" : "resource", name);
}

static struct resource_group read_group(struct reader *reader, uint32_t holder, struct value value,
                                        struct map *seen)
{
    struct resource_group group = { .first_quota = (uint32_t)reader->quotas.len };
    index_vec resources = { 0 };
    VEC(const struct flavor *) flavors = { 0 };
    EACH_CHILD (name, value_at(value, "coveredResources")) {
        refuse_repeat(reader, seen, false, value_text(name.value));
        vec_push(resources, catalog_resource(reader->catalog, value_text(name.value)));
    }
    EACH_CHILD (entry, value_at(value, "flavors")) {
        const char *name = text_at(entry.value, "name");
        struct value listed = value_at(entry.value, "resources");
        const struct flavor *flavor = flavor_named(reader, catalog_intern(reader->catalog, name));
        refuse_repeat(reader, seen, true, name);
        vec_push(flavors, flavor);
        EACH (resource, resources)
            add_quota(reader, holder, flavor, *resource, listed);
        if (value_length(listed) > resources.len)
            decode_fail(
                reader->decoder, name,
                "the flavor %s has a quota for a resource that is not among coveredResources; add it there",
                name);
    }
    if (resources.len == 0 || flavors.len == 0 || flavors.len > MOST_FLAVORS)
        decode_fail(reader->decoder, "resourceGroups",
                    "a resource group has %zu coveredResources and a list of flavors of length %zu; give it "
                    "at least one resource, and from 1 to %d flavors",
                    resources.len, flavors.len, MOST_FLAVORS);
    arena_keep(&reader->catalog->arena, group.resources, resources);
    arena_keep(&reader->catalog->arena, group.flavors, flavors);
    return group;
}

static void read_policies(struct decoder *decoder, struct cluster_queue *queue, struct value spec)
{
    static const enum victim_rule cohort_rules[] = { VICTIMS_NEVER, VICTIMS_LOWER, VICTIMS_ANY };
    queue->strict = decode_choice(decoder, spec, "queueingStrategy", "BestEffortFIFO StrictFIFO", 0);
    queue->stop = (enum stop_policy)decode_choice(decoder, spec, "stopPolicy", "None Hold HoldAndDrain", 0);
    queue->stops_at_borrowing = decode_choice(decoder, spec, "flavorFungibility.whenCanBorrow",
                                              "TryNextFlavor Borrow MayStopSearch", 1);
    queue->stops_at_preemption = decode_choice(decoder, spec, "flavorFungibility.whenCanPreempt",
                                               "TryNextFlavor Preempt MayStopSearch", 0);
    queue->prefers_preemption = decode_choice(decoder, spec, "flavorFungibility.preference",
                                              "BorrowingOverPreemption PreemptionOverBorrowing", 0);
    queue->orders_by_usage = decode_choice(decoder, spec, "admissionScope.admissionMode",
                                           "NoAdmissionFairSharing UsageBasedAdmissionFairSharing", 0);
    queue->within_queue = (enum victim_rule)decode_choice(decoder, spec, "preemption.withinClusterQueue",
                                                          "Never LowerPriority LowerOrNewerEqualPriority", 0);
    queue->within_cohort = cohort_rules[decode_choice(decoder, spec, "preemption.reclaimWithinCohort",
                                                      "Never LowerPriority Any", 0)];
    queue->preempts_to_borrow =
        decode_choice(decoder, spec, "preemption.borrowWithinCohort.policy", "Never LowerPriority", 0);
    queue->highest_victim_to_borrow = decode_integer(
        decoder, spec, "preemption.borrowWithinCohort.maxPriorityThreshold", INT32_MAX, INT32_MIN, INT32_MAX);
    if (queue->preempts_to_borrow && queue->within_cohort == VICTIMS_NEVER)
        decode_fail(decoder, "borrowWithinCohort",
                    "borrowWithinCohort is on and reclaimWithinCohort is Never; set reclaimWithinCohort to "
                    "LowerPriority or Any");
}

double read_fair_weight(struct decoder *decoder, struct value spec)
{
    struct brief room;
    struct value weight = value_at(spec, "fairSharing.weight");
    if (!value_exists(weight))
        return 1;
    return (double)decode_quantity(decoder, "fairSharing.weight", value_scalar(weight, &room)) / 1000;
}

/* A Cohort needs no manifest: naming it is enough. */
static uint32_t cohort_named(struct reader *reader, sym name)
{
    if (name && map_index(&reader->cohorts, name) == NONE) {
        map_set_index(&reader->cohorts, name, reader->holders.len);
        vec_push(reader->holders, (struct quota_holder){ .parent = NONE, .weight = 1 });
    }
    return map_index(&reader->cohorts, name);
}

static void link_holder(struct reader *reader, uint32_t holder, sym parent_name, struct value spec)
{
    uint32_t parent = cohort_named(reader, parent_name);
    *vec_address(reader->holders, holder) =
        (struct quota_holder){ .parent = parent, .weight = read_fair_weight(reader->decoder, spec) };
}

static void add_cohort(struct reader *reader, const struct queue_object *object)
{
    struct decoder *decoder = reader->decoder;
    struct value spec = read_spec(reader, object, cohort_fields, "Cohorts");
    uint32_t holder = cohort_named(reader, object->name);
    struct map seen = { 0 };
    link_holder(reader, holder,
                decode_symbol(decoder, spec, *text_at(spec, "parent") ? "parent" : "parentName"), spec);
    int levels = 0;
    for (uint32_t above = holder; above != NONE && levels <= MOST_COHORT_LEVELS; levels++)
        above = reader->holders.at[above].parent;
    if (levels > MOST_COHORT_LEVELS)
        decode_fail(decoder, "parentName",
                    "its parents form a cycle, or more than %d levels; correct a parentName",
                    MOST_COHORT_LEVELS);
    EACH_CHILD (group, value_at(spec, "resourceGroups"))
        read_group(reader, holder, group.value, &seen);
    map_release(&seen);
}

static void read_checks(const struct reader *reader, struct cluster_queue *queue, struct value spec)
{
    VEC(sym) flavors = { 0 };
    bool checks_all = value_length(value_at(spec, "admissionChecks")) > 0;
    EACH_CHILD (check, value_at(spec, "admissionChecksStrategy.admissionChecks")) {
        checks_all |= value_length(value_at(check.value, "onFlavors")) == 0;
        EACH_CHILD (flavor, value_at(check.value, "onFlavors"))
            vec_push(flavors, catalog_intern(reader->catalog, value_text(flavor.value)));
    }
    queue->has_checks = checks_all || flavors.len;
    flavors.len = checks_all ? 0 : flavors.len;
    arena_keep(&reader->catalog->arena, queue->checked_flavors, flavors);
}

static void find_topologies(struct cluster_queue *queue)
{
    bool has_plain_flavor = false;
    EACH (group, queue->groups) {
        EACH (flavor, group->flavors) {
            queue->has_topology |= (*flavor)->levels.len > 0;
            queue->has_unknown_topology |= (*flavor)->has_unknown_topology;
            has_plain_flavor |= (*flavor)->levels.len == 0;
        }
    }
    queue->has_only_topology = queue->has_topology && !has_plain_flavor;
}

/* A real cluster's queue is taken as it is.  In one that is written for podsim, two omissions are forgiven.
 */
static void forgive_omissions(const struct reader *reader, struct cluster_queue *queue)
{
    struct notes *notes = &reader->reading->policy->notes;
    if (reader->trace->starts_at_snapshot && !queue->is_of_policy)
        return;
    EACH (group, queue->groups)
        EACH (flavor, group->flavors)
            notes_add(
                notes, NOTE_GUESS, (*flavor)->is_missing, catalog_text(reader->catalog, (*flavor)->name),
                "flavors have no ResourceFlavor in the input or the policy, so podsim assumes that they "
                "suit every node; add their manifests");
    if (reader->trace->log_events && !queue->is_of_policy)
        return;
    notes_add(notes, NOTE_GUESS, queue->namespaces.matches_nothing,
              catalog_text(reader->catalog, queue->name),
              "ClusterQueues have no namespaceSelector, so Kueue would admit nothing, but podsim admits "
              "every namespace; add namespaceSelector: {} to do the same in Kueue");
    queue->namespaces.matches_nothing = false;
}

static void add_queue(struct reader *reader, const struct queue_object *object)
{
    struct decoder *decoder = reader->decoder;
    struct value spec = read_spec(reader, object, queue_fields, "ClusterQueues");
    sym cohort = decode_symbol(decoder, spec, *text_at(spec, "cohortName") ? "cohortName" : "cohort");
    struct cluster_queue queue = { object->name, .has_cohort = cohort, .is_of_policy = object->is_of_policy,
                                   .is_assumed = object->is_assumed };
    uint32_t holder = (uint32_t)reader->queues.len;
    link_holder(reader, holder, cohort, spec);
    read_checks(reader, &queue, spec);
    queue.namespaces = decode_selector(decoder, value_at(spec, "namespaceSelector"));
    read_policies(decoder, &queue, spec);
    VEC(struct resource_group) groups = { 0 };
    struct map seen = { 0 };
    EACH_CHILD (group, value_at(spec, "resourceGroups"))
        vec_push(groups, read_group(reader, holder, group.value, &seen));
    if (groups.len > MOST_GROUPS)
        decode_fail(decoder, "resourceGroups", "the queue has %zu resourceGroups; keep at most %d",
                    groups.len, MOST_GROUPS);
    map_release(&seen);
    arena_keep(&reader->catalog->arena, queue.groups, groups);
    find_topologies(&queue);
    forgive_omissions(reader, &queue);
    vec_push(reader->queues, queue);
}

static void add_stated_flavor(struct reader *reader, const struct queue_object *object)
{
    struct value spec = read_spec(reader, object, flavor_fields, "ResourceFlavors");
    add_flavor(reader, object->name, spec)->has_unknown_topology |= object->is_assumed;
}

static void read_each(struct reader *reader, const struct resolved_queues *resolved, const char *kind,
                      void (*add)(struct reader *, const struct queue_object *))
{
    EACH (object, resolved->objects) {
        if (reader->decoder->failed || !same(object->kind, kind))
            continue;
        add(reader, object);
        if (reader->decoder->failed)
            error_prepend(reader->decoder->err, "%s %s", kind, catalog_text(reader->catalog, object->name));
    }
}

/* Both kinds of fair sharing are switched on in the Configuration, which a snapshot does not include. */
static void note_missing_sections(const struct reader *reader, const struct kueue_setup *setup)
{
    struct notes *notes = &reader->reading->policy->notes;
    EACH (queue, reader->queues) {
        const char *name = catalog_text(reader->catalog, queue->name);
        notes_add(notes, NOTE_WARNING,
                  reader->holders.at[queue - reader->queues.at].weight != 1 && !setup->fair_sharing.enabled,
                  name,
                  "ClusterQueues have a fairSharing.weight, but the policy's Kueue has no fair sharing; if "
                  "yours has, give its Configuration with -p");
        notes_add(notes, NOTE_WARNING, queue->orders_by_usage && !setup->admission_fair_sharing.interval,
                  name,
                  "ClusterQueues ask for admission fair sharing, but the policy's Kueue has none; if yours "
                  "has, give its Configuration with -p");
    }
}

void read_cluster_queues(const struct component_reading *reading, struct kueue_setup *setup,
                         const struct trace *trace, const struct resolved_queues *resolved)
{
    struct reader reader = { reading, reading->decoder, reading->decoder->catalog, .trace = trace };
    EACH (object, resolved->objects)
        if (same(object->kind, "ClusterQueue"))
            vec_push(reader.holders, (struct quota_holder){ .parent = NONE });
    read_each(&reader, resolved, "Topology", add_topology);
    read_each(&reader, resolved, "ResourceFlavor", add_stated_flavor);
    read_each(&reader, resolved, "Cohort", add_cohort);
    reader.reads_queues = true;
    read_each(&reader, resolved, "ClusterQueue", add_queue);
    note_missing_sections(&reader, setup);
    EACH (queue, reader.queues) {
        setup->has_topology |= queue->has_topology;
        queue->orders_by_usage &= setup->admission_fair_sharing.interval > 0;
    }
    arena_keep(&reader.catalog->arena, setup->queues, reader.queues);
    if (reader.decoder->failed)
        reader.holders.len = reader.quotas.len = 0;
    build_cohort_trees(&reader.catalog->arena, &reader.holders, &reader.quotas, setup);
    map_release(&reader.flavors);
    map_release(&reader.cohorts);
    map_release(&reader.topologies);
}
