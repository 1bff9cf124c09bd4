/* flavors.c - choose a flavor for each pod set and resource group, and find how well the job then fits
 *
 * Flavors are tried in the queue's order.  By default the first flavor that fits is taken, even if it needs
 * borrowing and a later flavor does not.  If none fits, the job takes the first flavor in which preemption
 * could make room.  Topology is looked at last. */
#include "base/bits.h"
#include "policy/kueue/controller.h"

struct search {
    struct kueue *kueue;
    struct cycle_entry *entry;
    const struct cluster_queue *queue;
    struct text *why;            /* or NULL */
    struct flavor_choice *first; /* by pod set: where the search of each group begins; or NULL */
    bool *ended_early;           /* some search has left flavors untried, which `first` now points at */
};

/* What one pod set requests from one resource group. */
struct want {
    const struct resource_group *group;
    const struct pod_set *set;
    int32_t pods;
};

struct flavor_result {
    enum flavor_fit fit;
    int32_t borrowing;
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
    const struct catalog *catalog = search->kueue->catalog;
    const struct quota *quota = &search->kueue->setup->quotas.at[index];
    uint32_t resource = quota->resource;
    bool never = amount > quota_usage_ceiling(quota_usage, index);
    search->entry->lacks_quota = true;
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
static struct flavor_result fit_with_victims(const struct search *search, uint32_t quota, double amount)
{
    struct charge charge = { quota, amount, true };
    index_vec victims = { 0 };
    bool is_below_root;
    find_kueue_victims(search->kueue, search->entry->job, &(charges){ &charge, 1, 1 }, false, &victims);
    struct flavor_result result = { .fit = victims.len ? FIT_BY_RECLAIM : FIT_AFTER_WAITING };
    EACH (victim, victims)
        if (queue_of(search->kueue, *victim) == search->queue)
            result.fit = FIT_BY_PREEMPTION;
    jobs_apply_usage(search->kueue, &victims, -1);
    result.borrowing =
        quota_usage_borrowing_height(&search->kueue->quota_usage, quota, amount, &is_below_root);
    jobs_apply_usage(search->kueue, &victims, 1);
    vec_release(victims);
    return result;
}

static struct flavor_result fit_of_quota(const struct search *search, uint32_t quota, double amount)
{
    const struct kueue_setup *setup = search->kueue->setup;
    const struct quota_usage *quota_usage = &search->kueue->quota_usage;
    bool is_below_root;
    int32_t borrowing = quota_usage_borrowing_height(quota_usage, quota, amount, &is_below_root);
    if (amount <= quota_usage_available(quota_usage, quota))
        return (struct flavor_result){ FIT_NOW, borrowing };
    if (search->why)
        describe_lack(search, quota, amount);
    bool may_preempt = amount <= setup->quotas.at[quota].nominal || is_below_root ||
                       search->queue->preempts_to_borrow ||
                       (setup->fair_sharing.enabled && search->queue->within_cohort != VICTIMS_NEVER);
    if (!may_preempt || amount > quota_usage_ceiling(quota_usage, quota))
        return (struct flavor_result){ FIT_NEVER, 0 };
    return fit_with_victims(search, quota, amount);
}

static bool is_better(const struct cluster_queue *queue, struct flavor_result a, struct flavor_result b)
{
    if (a.fit == FIT_NEVER || b.fit == FIT_NEVER)
        return a.fit != FIT_NEVER;
    if ((a.fit == FIT_AFTER_WAITING) != (b.fit == FIT_AFTER_WAITING))
        return b.fit == FIT_AFTER_WAITING;
    bool by_borrowing = queue->prefers_preemption ? a.borrowing != b.borrowing : a.fit == b.fit;
    return by_borrowing ? a.borrowing < b.borrowing : a.fit > b.fit;
}

/* The result of the flavor's worst resource.  *highest is the most that any of them borrows.  The amounts
 * include what the job's earlier pod sets have taken. */
static struct flavor_result try_flavor(const struct search *search, struct want want, size_t flavor,
                                       int32_t *highest)
{
    struct flavor_result worst = { FIT_NOW, 0 };
    *highest = 0;
    for (size_t resource = 0; resource < want.group->resources.len; resource++) {
        uint32_t quota = group_quota(want.group, flavor, resource);
        if (amount_wanted(want, resource) == 0)
            continue;
        double amount = amount_wanted(want, resource) + charges_amount(&search->entry->request, quota);
        struct flavor_result result = fit_of_quota(search, quota, amount);
        worst = is_better(search->queue, worst, result) ? result : worst;
        *highest = MAX(*highest, result.borrowing);
    }
    return worst;
}

static bool ends_search(const struct cluster_queue *queue, struct flavor_result result)
{
    return result.fit >= (queue->stops_at_preemption ? FIT_BY_PREEMPTION : FIT_NOW) &&
           (!result.borrowing || queue->stops_at_borrowing);
}

static void add_charges(charges *list, struct want want, size_t flavor)
{
    for (size_t resource = 0; resource < want.group->resources.len; resource++)
        if (amount_wanted(want, resource) > 0)
            charges_entry(list, group_quota(want.group, flavor, resource))->amount +=
                amount_wanted(want, resource);
}

/* `first` is NULL, or the flavor at which to begin. */
static uint8_t choose_flavor(const struct search *search, struct want want, uint64_t suitable, uint8_t *first)
{
    struct cycle_entry *entry = search->entry;
    struct flavor_result best = { FIT_NEVER, 0 };
    int32_t borrowing = 0;
    uint8_t chosen = NO_FLAVOR;
    size_t said = search->why ? search->why->len : 0;
    bool lacked_quota = entry->lacks_quota;
    suitable &= first ? ~(BIT(*first) - 1) : UINT64_MAX;
    EACH_BIT (flavor, suitable) {
        int32_t highest;
        struct flavor_result result = try_flavor(search, want, flavor, &highest);
        if (is_better(search->queue, result, best) || ends_search(search->queue, result)) {
            best = result;
            borrowing = highest;
            chosen = (uint8_t)flavor;
        }
        if (!ends_search(search->queue, result))
            continue;
        if (first && suitable >> flavor > 1) {
            *first = (uint8_t)(flavor + 1);
            *search->ended_early = true;
        }
        break;
    }
    if (search->why && best.fit == FIT_NOW && search->why->len > said) {
        search->why->at[search->why->len = said] = '\0';
        entry->lacks_quota = lacked_quota;
    }
    entry->fit = MIN(entry->fit, best.fit);
    entry->borrowing = MAX(entry->borrowing, borrowing);
    if (chosen != NO_FLAVOR)
        add_charges(&entry->request, want, chosen);
    return chosen;
}

static void refuse_outright(const struct search *search, const char *words, uint32_t resource,
                            const char *more)
{
    const struct catalog *catalog = search->kueue->catalog;
    search->entry->fit = FIT_NEVER;
    if (!search->why)
        return;
    *(same(words, "quota") ? &search->entry->lacks_quota : &search->entry->lacks_flavor) = true;
    begin_clause(search);
    text_format(search->why, "queue %s has no %s of %s%s", catalog_text(catalog, search->queue->name), words,
                catalog_resource_name(catalog, resource), more);
}

static void assign_set(const struct search *search, size_t index)
{
    uint32_t job = search->entry->job;
    const struct pod_set *set = &plan_of(search->kueue, job)->sets.at[index];
    struct flavor_choice *choice = &search->kueue->jobs.at[job].sets[index].flavors;
    if (set->uncovered != NONE)
        refuse_outright(search, "quota", set->uncovered, ", which the job asks for");
    for (size_t group = 0; group < search->queue->groups.len; group++) {
        struct want want = { &search->queue->groups.at[group], set, pods_to_run(search->kueue, job, index) };
        choice->at[group] = NO_FLAVOR;
        if (!pod_set_asks_of(set, want.group))
            continue;
        uint64_t suitable = set->flavors[group];
        const struct job *state = &search->kueue->jobs.at[job];
        if (state->kind == JOB_OF_SCALE_UP)
            suitable = BIT(search->kueue->jobs.at[state->gang].sets[0].flavors.at[group]);
        if (!suitable)
            refuse_outright(search, "flavor", want.group->resources.at[0],
                            set->topology.mode || search->queue->has_topology
                                ? " that suits the job's node selectors, tolerations and topology request"
                                : " that suits the job's node selectors and tolerations");
        choice->at[group] =
            choose_flavor(search, want, suitable, search->first ? &search->first[index].at[group] : NULL);
    }
}

/* The job lacks quota or domains, but would have both in an empty cluster. */
static void find_victims(const struct search *search, bool needs_topology)
{
    struct kueue *kueue = search->kueue;
    struct cycle_entry *entry = search->entry;
    EACH (charge, entry->request)
        charge->lacking =
            needs_topology || charge->amount > quota_usage_available(&kueue->quota_usage, charge->quota);
    find_kueue_victims(kueue, entry->job, &entry->request, needs_topology, &entry->victims);
    entry->fit = entry->victims.len ? FIT_BY_PREEMPTION : FIT_AFTER_WAITING;
    if (needs_topology && entry->victims.len) {
        jobs_apply_usage(kueue, &entry->victims, -1);
        place_in_topology(kueue, entry->job, false, &entry->placements, NULL);
        jobs_apply_usage(kueue, &entry->victims, 1);
    }
}

/* The job has quota.  If it finds no domains, it keeps those that it would have in an empty cluster. */
static void place_now(const struct search *search)
{
    placements found = { 0 };
    if (place_in_topology(search->kueue, search->entry->job, false, &found, search->why)) {
        vec_release(search->entry->placements);
        search->entry->placements = found;
    } else {
        vec_release(found);
        find_victims(search, true);
    }
}

static void assign_once(const struct search *search)
{
    struct kueue *kueue = search->kueue;
    struct cycle_entry *entry = search->entry;
    entry->fit = FIT_NOW;
    entry->borrowing = 0;
    entry->count = kueue->jobs.at[entry->job].sets[0].count;
    entry->request.len = entry->victims.len = entry->placements.len = 0;
    for (size_t set = 0; set < plan_of(kueue, entry->job)->sets.len && entry->fit != FIT_NEVER; set++)
        assign_set(search, set);
    if (entry->fit == FIT_NEVER)
        return;
    bool needs_topology = job_needs_topology(kueue, entry->job);
    if (needs_topology && !place_in_topology(kueue, entry->job, true, &entry->placements, search->why))
        entry->fit = FIT_NEVER;
    else if (entry->fit != FIT_NOW)
        find_victims(search, needs_topology);
    else if (needs_topology)
        place_now(search);
}

/* A flavor with quota may have no room in its topology.  The search then goes on after that flavor. */
static bool assign_at_size(struct kueue *kueue, struct cycle_entry *entry, struct text *why)
{
    bool ended_early = false;
    struct search search = { kueue, entry, queue_of(kueue, entry->job), why, NULL, &ended_early };
    if (search.queue->has_topology)
        search.first = NEW(struct flavor_choice, plan_of(kueue, entry->job)->sets.len);
    do {
        ended_early = false;
        assign_once(&search);
    } while (ended_early && entry->fit < FIT_BY_PREEMPTION);
    free(search.first);
    return entry->fit >= FIT_BY_PREEMPTION;
}

void cycle_entry_assign(struct kueue *kueue, struct cycle_entry *entry, int32_t min_count, struct text *why)
{
    if (assign_at_size(kueue, entry, why) || min_count == 0)
        return;
    int32_t *count = &kueue->jobs.at[entry->job].sets[0].count;
    int32_t full = *count;
    int32_t fitting = min_count - 1;
    for (int32_t too_many = full; too_many - fitting > 1;) {
        *count = fitting + (too_many - fitting) / 2;
        *(assign_at_size(kueue, entry, NULL) ? &fitting : &too_many) = *count;
    }
    *count = fitting < min_count ? full : fitting;
    assign_at_size(kueue, entry, NULL);
    *count = full;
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
            kueue->jobs.at[job].sets[index].flavors.at[group] =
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
        const struct flavor_choice *choice = &kueue->jobs.at[job].sets[index].flavors;
        for (size_t group = 0; group < queue->groups.len; group++) {
            struct want want = { &queue->groups.at[group], &plan_of(kueue, job)->sets.at[index],
                                 pods_to_run(kueue, job, index) };
            if (choice->at[group] != NO_FLAVOR)
                add_charges(out, want, choice->at[group]);
        }
    }
}
