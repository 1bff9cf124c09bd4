#include "analysis/size/outages.h"

#include "base/text.h"
#include "run/node_costs.h"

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

int outages_check_request(const struct sizer *sizer)
{
    const struct size_request *request = sizer->request;
    node_list nodes = node_edits_ever(request->trace);
    struct map domains = { 0 };
    EACH (node, nodes)
        map_set(&domains, domain_of(request, *node), 1);
    size_t count = domains.count - (size_t)map_get(&domains, NONE);
    bool has_one = domains.count == 1 && !survives_each_node(request);
    vec_release(nodes);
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
static usec end_of_peak(const struct run *run)
{
    VEC(struct load_change) changes = { 0 };
    EACH (pod, run->pods) {
        if (!is_of_service(run, pod) || pod->scheduled == NEVER)
            continue;
        int64_t cpu = amount_of(pod->shape->spec->requests->needs, RESOURCE_CPU) + 1;
        vec_push(changes, (struct load_change){ MAX(0, pod->created), cpu });
        vec_push(changes, (struct load_change){ active_until(pod), -cpu });
    }
    vec_sort(changes, by_time);
    int64_t load = 0;
    int64_t peak = 0;
    usec end = NEVER;
    EACH (change, changes) {
        if (change->cpu < 0 && load >= peak && change->time > 0) {
            peak = load;
            end = change->time;
        }
        load += change->cpu;
    }
    vec_release(changes);
    return end == NEVER || run->trace->starts_at_snapshot ? run->end + 1 : end - 1;
}

struct outage_cases outages_plan(const struct sizer *sizer, const struct run *run)
{
    struct outage_cases cases = { .time = end_of_peak(run) };
    struct map seen = { 0 };
    EACH (pod, run->pods) {
        if (!is_of_service(run, pod) || pod->scheduled > cases.time || active_until(pod) <= cases.time ||
            pod->node >= catalog_count(&run->trace->catalog, KIND_NODE))
            continue;
        const struct node_lifetime *host = node_lifetime_at(run, pod->node, cases.time);
        sym domain = host ? domain_of(sizer->request, host->node) : NONE;
        if (domain != NONE && map_add(&seen, domain, 1) == 1)
            vec_push(cases.values, domain);
    }
    index_vec_sort(&cases.values);
    map_release(&seen);
    return cases;
}

/* What the trace asks for afterwards is left out, so that a later scale-down hides no failure. */
static void lose_domain(struct sizer *sizer, sym domain, usec time)
{
    struct trace *trace = sizer->request->trace;
    struct node_query query = { .labels.matches_nothing = true };
    struct map lost = { 0 };
    node_list nodes = node_edits_at(trace, time);
    EACH (node, nodes)
        map_set(&lost, (*node)->id, domain_of(sizer->request, *node) == domain);
    if (!survives_each_node(sizer->request)) {
        struct requirement *requirement = ARENA_NEW(&trace->catalog.arena, struct requirement, 1);
        *requirement =
            (struct requirement){ .key = catalog_intern(&trace->catalog, label_key(sizer->request)),
                                  .op = OP_IN,
                                  .values = { arena_copy(&trace->catalog.arena, &domain, sizeof domain),
                                              1 } };
        query.labels = (struct selector){ .at = requirement, .len = 1 };
    }
    while (trace->demand.steps.len && vec_last(trace->demand.steps).time > time)
        trace->demand.steps.len--;
    node_edits_lose(trace, &lost, &query, time);
    demand_sort_steps(&trace->demand);
    vec_release(nodes);
    map_release(&lost);
}

/* By workload.  The caller frees the result. */
static int32_t *ready_counts(const struct run *run, usec time)
{
    int32_t *counts = NEW(int32_t, run->trace->demand.workloads.len);
    struct map unready = { 0 };
    EACH (change, run->readiness_changes)
        if (change->time <= time)
            map_set(&unready, change->pod, !change->ready);
    EACH (pod, run->pods)
        if (is_of_service(run, pod) && pod->ready <= time && active_until(pod) > time &&
            !map_get(&unready, (uint64_t)(pod - run->pods.at)))
            counts[pod->workload]++;
    map_release(&unready);
    return counts;
}

/* A rollout's surge is not expected to return. */
static int32_t *missing_pods(const struct run *run, usec time)
{
    size_t workloads = run->trace->demand.workloads.len;
    int32_t *missing = ready_counts(run, time);
    int32_t *at_end = ready_counts(run, run->end);
    struct map desired = { 0 };
    EACH (scaling, run->scalings)
        map_set(&desired, scaling->workload, scaling->replicas + 1);
    for (size_t i = 0; i < workloads; i++) {
        int32_t stated = (int32_t)map_get(&desired, i) - 1;
        missing[i] = (stated < 0 ? missing[i] : MIN(missing[i], stated)) - at_end[i];
    }
    map_release(&desired);
    free(at_end);
    return missing;
}

static void add_failures(const struct sizer *sizer, const struct outage_test *test, const struct run *run,
                         sym domain, waiting_list *failed)
{
    int32_t *missing = missing_pods(run, test->cases->time);
    waiting_list unserved = waiting_pods_unserved(run, &sizer->resizing, test->plan->pool.type);
    struct map places = { 0 };
    EACH (pods, unserved)
        map_set_index(&places, pods->owner, (size_t)(pods - unserved.at));
    for (uint32_t workload = 0; workload < run->trace->demand.workloads.len; workload++) {
        uint64_t owner = owner_key(workload, 0, 0);
        uint32_t place = map_index(&places, owner);
        if (missing[workload] <= 0 || map_get(test->excused, owner))
            continue;
        vec_push(*failed, place == NONE ? waiting_pods_of(run, workload, 0)
                                        : waiting_pods_copy(vec_address(unserved, place)));
        vec_last(*failed).count = missing[workload];
        vec_last(*failed).lost = mem_string(catalog_text(run->catalog, domain));
    }
    map_release(&places);
    waiting_list_release(&unserved);
    free(missing);
}

int outages_replay(struct sizer *sizer, const struct outage_test *test, waiting_list *failed,
                   struct notes *notes)
{
    int status = 0;
    EACH (domain, test->cases->values) {
        struct replay replay;
        sizer_arrange(sizer, test->plan);
        lose_domain(sizer, *domain, test->cases->time);
        status = sizer_replay(sizer, NEVER, &replay);
        if (status == 0)
            add_failures(sizer, test, replay.run, *domain, failed);
        if (status == 0 && !notes_have_omission(notes))
            notes_merge_omissions(notes, &replay.run->notes);
        replay_release(&replay);
        if (status || (test->stops_early && failed->len))
            break;
    }
    return status;
}
