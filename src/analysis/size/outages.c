#include "analysis/size/outages.h"

#include "analysis/survive/outage.h"
#include "base/text.h"

/* Each size that is tried takes a replay for each domain. */
enum { MOST_DOMAINS = 300 };

bool survives_each_node(const struct size_request *request)
{
    return request->survive && is_one_of(request->survive, "node " HOSTNAME_LABEL);
}

bool survives_each_zone(const struct size_request *request)
{
    return request->survive && is_one_of(request->survive, "zone " ZONE_LABEL);
}

const char *survived_label(const struct size_request *request)
{
    return survives_each_node(request) || survives_each_zone(request) ? NULL : request->survive;
}

static const char *label_key(const struct size_request *request)
{
    return survives_each_zone(request) ? ZONE_LABEL : request->survive;
}

/* NONE if the node lacks the label. */
static sym domain_of(const struct size_request *request, const struct object *node)
{
    if (survives_each_node(request))
        return node->name;
    return labels_get(node->labels, symbols_find(&request->trace->catalog.symbols, label_key(request)));
}

/* The set of domains at `time`, or ever.  NONE is in it if a node lacks the label. */
static struct map domains_at(const struct size_request *request, usec time)
{
    node_list nodes = time == NEVER ? node_edits_ever(request->trace) : node_edits_at(request->trace, time);
    struct map domains = { 0 };
    EACH (node, nodes)
        map_set(&domains, domain_of(request, *node), 1);
    vec_release(nodes);
    return domains;
}

int outages_check_request(const struct sizer *sizer)
{
    const struct size_request *request = sizer->request;
    struct map domains = domains_at(request, NEVER);
    size_t count = domains.count - (size_t)map_get(&domains, NONE);
    bool has_one = domains.count == 1 && !survives_each_node(request);
    map_release(&domains);
    if (count == 0)
        return error_set(sizer->err, "--survive: no node has the label %s; write zone, node or a label's key",
                         label_key(request));
    if (has_one)
        return error_set(sizer->err,
                         "--survive: all nodes have the same %s, so no size outlasts its loss; add a Node "
                         "manifest with another to the input",
                         label_key(request));
    if (count > MOST_DOMAINS)
        return error_set(sizer->err,
                         "--survive: there are %zu to lose in turn, and size can try %d; use --survive zone, "
                         "or test one size with `podsim survive`",
                         count, MOST_DOMAINS);
    return 0;
}

static bool is_of_service(const struct run *run, const struct run_pod *pod)
{
    const struct demand *demand = &run->trace->demand;
    return pod->workload != NONE && !demand->workloads.at[pod->workload].batch &&
           !is_daemon_set(demand, pod->workload);
}

static usec active_until(const struct run_pod *pod)
{
    return MIN(pod->stopping, pod->ended);
}

struct load_change {
    usec time;
    int64_t cpu;
};

static int by_time(const void *left, const void *right)
{
    const struct load_change *a = left;
    const struct load_change *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->cpu, b->cpu);
}

/* A pod that requests nothing still counts for a little. */
usec outages_time(const struct run *run)
{
    VEC(struct load_change) changes = { 0 };
    bool has_services = false;
    EACH (pod, run->pods)
        has_services |= is_of_service(run, pod);
    EACH (pod, run->pods) {
        if ((has_services && !is_of_service(run, pod)) || pod->scheduled == NEVER)
            continue;
        int64_t cpu = amount_of(pod->shape->spec->requests->needs, RESOURCE_CPU) + 1;
        vec_push(changes, (struct load_change){ MAX(0, pod->created), cpu });
        vec_push(changes, (struct load_change){ active_until(pod), -cpu });
    }
    vec_sort(changes, by_time);
    int64_t load = 0;
    int64_t peak = 0;
    usec start = 0;
    usec end = NEVER;
    EACH (change, changes) {
        if (change->cpu < 0 && load >= peak && change->time > 0) {
            peak = load;
            start = change > changes.at ? change[-1].time : 0;
            end = change->time;
        }
        load += change->cpu;
    }
    vec_release(changes);
    if (end == NEVER || run->trace->starts_at_snapshot)
        return run->end + 1;
    /* The pods of the peak need time to become ready, and the scale-down that ends it is asked for earlier.
     */
    return end - MAX(1, MIN((end - start) / 2, MINUTE));
}

static void add_failures(const struct catalog *catalog, const struct outage_case *outage,
                         const struct map *excused, waiting_list *failed)
{
    for (size_t i = 0; i < outage->unrecovered; i++) {
        const struct hit_workload *hit = &outage->workloads.at[i];
        uint64_t key = name_key(hit->kind, hit->namespace, hit->name);
        int64_t missing = MAX(1, MIN(hit->ready_before, hit->desired) - hit->ready_at_end);
        if (missing <= map_get(excused, key))
            continue;
        vec_push(*failed,
                 (struct waiting_pods){
                     .owner = key,
                     .count = missing,
                     .owner_name = mem_string(catalog_full_name(catalog, hit->namespace, hit->name).text),
                     .cause = CAUSE_UNOBSERVED,
                     .detail = mem_string(hit->cause),
                     .lost = mem_string(outage->lost),
                     .is_not_replaced = hit->awaits_node_deletion || !hit->kind,
                     .waited = NEVER });
    }
}

static bool has_domain_to_lose(const struct size_request *request, usec time)
{
    struct map domains = domains_at(request, time);
    bool has_some = domains.count > (size_t)map_get(&domains, NONE);
    map_release(&domains);
    return has_some;
}

int outages_replay(struct sizer *sizer, usec time, const struct map *excused, waiting_list *failed,
                   struct notes *notes)
{
    const struct size_request *request = sizer->request;
    if (!has_domain_to_lose(request, time))
        return 0;
    struct policy *policy = request->load_policy(request->context);
    if (!policy)
        return -1;
    struct survival_request question = { .trace = request->trace,
                                         .policy = policy,
                                         .each = survives_each_node(request) ? "node" : label_key(request),
                                         .at = time,
                                         .options = request->options,
                                         .processes = request->processes };
    struct survival survival;
    question.options.until = NEVER;
    int status = survival_find(&question, &survival, sizer->err);
    sizer->replays += (int64_t)survival.cases.len;
    EACH (outage, survival.cases) {
        add_failures(&request->trace->catalog, outage, excused, failed);
        if (outage->loses_control_plane && outage->workloads.len)
            notes_add(
                notes, NOTE_WHAT_IF_MISSED, 1, outage->lost,
                "outages take half of the control plane or more, which then could replace no pod; podsim "
                "supposes that it still works");
    }
    if (!notes_have_omission(notes))
        notes_merge_omissions(notes, &survival.notes);
    survival_release(&survival);
    policy_destroy(policy);
    return status;
}
