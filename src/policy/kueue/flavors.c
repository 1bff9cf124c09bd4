/* flavors.c - choose a flavor for each pod set and resource group, and find how well the job then fits
 *
 * Flavors are tried in the queue's order.  By default the first flavor that fits is taken, even if it needs
 * borrowing and a later flavor does not.  If none fits, the job takes the first flavor in which preemption
 * could make room. */
#include "base/bits.h"
#include "policy/kueue/controller.h"

struct search {
    struct kueue *kueue;
    struct cycle_entry *entry;
    const struct cluster_queue *queue;
    struct text *why; /* or NULL */
};

/* What one pod set requests from one resource group. */
struct want {
    const struct resource_group *group;
    const struct pod_set *set;
    int32_t pods;
};

struct flavor_result {
    enum flavor_fit fit;
    bool borrows;
};

static double amount_wanted(struct want want, size_t resource)
{
    return (double)want.pods * (double)amount_of(want.set->needs, want.group->resources.at[resource]);
}

static void begin_clause(const struct search *search)
{
    text_format(search->why, "%s", search->why->len ? "; " : "");
}

static void describe_lack(const struct search *search, uint32_t index, double amount)
{
    const struct quota_usage *quota_usage = &search->kueue->quota_usage;
    const struct catalog *catalog = search->kueue->run->catalog;
    const struct quota *quota = &search->kueue->setup->quotas.at[index];
    uint32_t resource = quota->resource;
    bool never = amount > quota_usage_ceiling(quota_usage, index);
    begin_clause(search);
    text_format(search->why, "queue %s %s %s in flavor %s: the job needs %s, and ",
                catalog_text(catalog, search->queue->name),
                never ? "can never have enough" : "has run out of", catalog_resource_name(catalog, resource),
                catalog_text(catalog, quota->flavor->name), quantity_text(resource, amount).text);
    if (never) {
        text_format(search->why, "the most that the queue can get is %s",
                    quantity_text(resource, quota_usage_ceiling(quota_usage, index)).text);
        return;
    }
    text_format(search->why, "%s is available (%s in use, nominal quota %s",
                quantity_text(resource, MAX(0, quota_usage_available(quota_usage, index))).text,
                quantity_text(resource, quota_usage->used[index]).text,
                quantity_text(resource, quota->nominal).text);
    if (search->queue->has_cohort)
        text_format(search->why, ", at most %s by borrowing from its cohort",
                    quantity_text(resource, quota_usage_ceiling(quota_usage, index)).text);
    text_format(search->why, ")");
}

/* How the amount would fit in this one quota if jobs were preempted. */
static enum flavor_fit fit_with_victims(const struct search *search, uint32_t quota, double amount)
{
    struct charge charge = { quota, amount, true };
    index_vec victims = { 0 };
    find_kueue_victims(search->kueue, search->entry->job, &(charges){ &charge, 1, 1 }, &victims);
    enum flavor_fit fit = victims.len ? FIT_BY_RECLAIM : FIT_AFTER_WAITING;
    EACH (victim, victims)
        if (queue_of(search->kueue, *victim) == search->queue)
            fit = FIT_BY_PREEMPTION;
    vec_release(victims);
    return fit;
}

static enum flavor_fit fit_of_quota(const struct search *search, struct want want, uint32_t quota,
                                    double amount)
{
    const struct quota_usage *quota_usage = &search->kueue->quota_usage;
    if (amount <= quota_usage_available(quota_usage, quota))
        return FIT_NOW;
    if (search->why)
        describe_lack(search, quota, amount);
    if (amount > quota_usage_ceiling(quota_usage, quota) ||
        (amount > search->kueue->setup->quotas.at[quota].nominal && !search->queue->preempts_to_borrow))
        return FIT_NEVER;
    return want.group->flavors.len > 1 ? fit_with_victims(search, quota, amount) : FIT_AFTER_WAITING;
}

/* The amounts include what the job's earlier pod sets have taken. */
static struct flavor_result try_flavor(const struct search *search, struct want want, size_t flavor)
{
    struct flavor_result result = { FIT_NOW, false };
    for (size_t resource = 0; resource < want.group->resources.len; resource++) {
        uint32_t quota = group_quota(want.group, flavor, resource);
        if (amount_wanted(want, resource) == 0)
            continue;
        double amount = amount_wanted(want, resource) + charges_amount(&search->entry->request, quota);
        enum flavor_fit fit = fit_of_quota(search, want, quota, amount);
        result.fit = MIN(result.fit, fit);
        result.borrows |=
            search->queue->has_cohort && quota_usage_would_borrow(&search->kueue->quota_usage, quota, amount);
    }
    return result;
}

static bool ends_search(const struct cluster_queue *queue, struct flavor_result result)
{
    return result.fit >= (queue->stops_at_preemption ? FIT_BY_PREEMPTION : FIT_NOW) &&
           (!result.borrows || queue->stops_at_borrowing);
}

static void add_charges(charges *list, struct want want, size_t flavor)
{
    for (size_t resource = 0; resource < want.group->resources.len; resource++)
        if (amount_wanted(want, resource) > 0)
            charges_entry(list, group_quota(want.group, flavor, resource))->amount +=
                amount_wanted(want, resource);
}

static uint8_t choose_flavor(const struct search *search, struct want want, uint64_t suitable)
{
    struct cycle_entry *entry = search->entry;
    struct flavor_result best = { FIT_NEVER, false };
    uint8_t chosen = NO_FLAVOR;
    size_t said = search->why ? search->why->len : 0;
    EACH_BIT (flavor, suitable) {
        struct flavor_result result = try_flavor(search, want, flavor);
        if (result.fit > best.fit || ends_search(search->queue, result)) {
            best = result;
            chosen = (uint8_t)flavor;
        }
        if (ends_search(search->queue, result))
            break;
    }
    if (search->why && best.fit == FIT_NOW && search->why->len > said)
        search->why->at[search->why->len = said] = '\0';
    entry->fit = MIN(entry->fit, best.fit);
    entry->borrows |= best.borrows;
    if (chosen != NO_FLAVOR)
        add_charges(&entry->request, want, chosen);
    return chosen;
}

static void refuse_outright(const struct search *search, const char *words, uint32_t resource,
                            const char *more)
{
    const struct catalog *catalog = search->kueue->run->catalog;
    search->entry->fit = FIT_NEVER;
    if (!search->why)
        return;
    begin_clause(search);
    text_format(search->why, "queue %s has no %s of %s%s", catalog_text(catalog, search->queue->name), words,
                catalog_resource_name(catalog, resource), more);
}

static void assign_set(const struct search *search, size_t index)
{
    uint32_t job = search->entry->job;
    const struct pod_set *set = &plan_of(search->kueue, job)->sets.at[index];
    struct flavor_choice *choice = &search->kueue->jobs[job].sets[index].flavors;
    if (set->uncovered != NONE)
        refuse_outright(search, "quota", set->uncovered, ", which the job asks for");
    for (size_t group = 0; group < search->queue->groups.len; group++) {
        struct want want = { &search->queue->groups.at[group], set, pods_to_run(search->kueue, job, index) };
        choice->at[group] = NO_FLAVOR;
        if (!pod_set_asks_of(set, want.group))
            continue;
        if (!set->flavors[group])
            refuse_outright(search, "flavor", want.group->resources.at[0],
                            " that suits the job's node selectors and tolerations");
        choice->at[group] = choose_flavor(search, want, set->flavors[group]);
    }
}

void cycle_entry_assign(struct kueue *kueue, struct cycle_entry *entry, struct text *why)
{
    struct search search = { kueue, entry, queue_of(kueue, entry->job), why };
    entry->fit = FIT_NOW;
    entry->borrows = false;
    entry->request.len = entry->victims.len = 0;
    for (size_t set = 0; set < plan_of(kueue, entry->job)->sets.len && entry->fit != FIT_NEVER; set++)
        assign_set(&search, set);
    if (entry->fit == FIT_NEVER || entry->fit == FIT_NOW)
        return;
    EACH (charge, entry->request)
        charge->lacking = charge->amount > quota_usage_available(&kueue->quota_usage, charge->quota);
    find_kueue_victims(kueue, entry->job, &entry->request, &entry->victims);
    entry->fit = entry->victims.len ? FIT_BY_PREEMPTION : FIT_AFTER_WAITING;
}

static bool has_labels_of(const struct object *node, const struct flavor *flavor)
{
    EACH (label, *flavor->labels)
        if (!node || labels_get(node->labels, label->key) != label->value)
            return false;
    return true;
}

/* The first flavor that suits both the pod set and the node.  Failing that, the first that suits the pod set,
 * or else the group's first flavor. */
static uint8_t flavor_of_node(const struct resource_group *group, uint64_t suitable,
                              const struct object *node)
{
    EACH_BIT (flavor, suitable)
        if (has_labels_of(node, group->flavors.at[flavor]))
            return (uint8_t)flavor;
    return suitable ? (uint8_t)bits_lowest(suitable) : 0;
}

void flavors_from_node(struct kueue *kueue, uint32_t job, const struct object *node)
{
    const struct cluster_queue *queue = queue_of(kueue, job);
    for (size_t index = 0; index < plan_of(kueue, job)->sets.len; index++) {
        const struct pod_set *set = &plan_of(kueue, job)->sets.at[index];
        for (size_t group = 0; group < queue->groups.len; group++)
            kueue->jobs[job].sets[index].flavors.at[group] =
                pod_set_asks_of(set, &queue->groups.at[group])
                    ? flavor_of_node(&queue->groups.at[group], set->flavors[group], node)
                    : NO_FLAVOR;
    }
}

void flavors_charge(const struct kueue *kueue, uint32_t job, charges *out)
{
    const struct cluster_queue *queue = queue_of(kueue, job);
    out->len = 0;
    for (size_t index = 0; index < plan_of(kueue, job)->sets.len; index++) {
        const struct flavor_choice *choice = &kueue->jobs[job].sets[index].flavors;
        for (size_t group = 0; group < queue->groups.len; group++) {
            struct want want = { &queue->groups.at[group], &plan_of(kueue, job)->sets.at[index],
                                 pods_to_run(kueue, job, index) };
            if (choice->at[group] != NO_FLAVOR)
                add_charges(out, want, choice->at[group]);
        }
    }
}
