#include "analysis/advise/money/request_cuts.h"

#include "analysis/fit/items.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"

#define MARGIN 1.3 /* of a new request over the peak */

/* By resource: new requests are multiples of the first, and a workload must free the second in all. */
static const int64_t request_step[USAGE_RESOURCES] = { 10, (int64_t)16 * MEBIBYTE };
static const int64_t least_freed[USAGE_RESOURCES] = { 500, (int64_t)1024 * MEBIBYTE };

struct pod_count_change {
    usec time;
    int pods;
};

typedef VEC(struct pod_count_change) pod_count_changes;

static int earliest_first(const void *left, const void *right)
{
    return COMPARE(((const struct pod_count_change *)left)->time,
                   ((const struct pod_count_change *)right)->time);
}

/* Each load is shared by the pods that run at the end of its period, when an autoscaler has had its say. */
static void find_peaks(struct cut *cut, const struct usage_series *series, pod_count_changes *changes,
                       usec end)
{
    size_t next = 0;
    int64_t pods = 0;
    vec_sort(*changes, earliest_first);
    cut->peak[RESOURCE_CPU] = cut->peak[RESOURCE_MEMORY] = -1;
    EACH (sample, series->samples) {
        usec until = sample == &vec_last(series->samples) ? end : MAX(0, MIN(sample[1].time - 1, end));
        while (next < changes->len && changes->at[next].time <= until)
            pods += changes->at[next++].pods;
        int64_t sharing = pods > 0 ? pods : next == 0 ? MAX(1, cut->pods) : 1;
        for (size_t resource = 0; resource < USAGE_RESOURCES; resource++)
            if (sample->amounts[resource] != USAGE_UNKNOWN)
                cut->peak[resource] =
                    fmax(cut->peak[resource], (double)sample->amounts[resource] / (double)sharing);
    }
}

static int64_t request_of(const json_t *container, const char *resource, uint32_t number)
{
    const char *text = json_string_value(
        json_object_get(json_object_get(json_object_get(container, "resources"), "requests"), resource));
    int64_t milli = 0;
    struct error err;
    return text && quantity_parse(text, &milli, &err) == 0 ? quantity_scale(number, milli) : 0;
}

/* A template's own container, not one that a webhook has added to its pods. */
static void choose_container(const struct cost_plan *plan, struct cut *cut, sym spec_text)
{
    json_t *spec = json_loads(catalog_text(&plan->input.trace->catalog, spec_text), 0, NULL);
    const json_t *containers = json_object_get(spec, "containers");
    for (size_t i = 0; !json_object_get(spec, "resources") && i < json_array_size(containers); i++) {
        const json_t *container = json_array_get(containers, i);
        const char *name = json_string_value(json_object_get(container, "name"));
        int64_t cpu = request_of(container, "cpu", RESOURCE_CPU);
        int64_t memory = request_of(container, "memory", RESOURCE_MEMORY);
        if (!name || !is_plain_name(name) || cpu < cut->from[RESOURCE_CPU] ||
            (cpu == cut->from[RESOURCE_CPU] && memory <= cut->from[RESOURCE_MEMORY]))
            continue;
        cut->container = findings_text(plan->adviser->findings, "%s", name);
        cut->from[RESOURCE_CPU] = cpu;
        cut->from[RESOURCE_MEMORY] = memory;
    }
    json_decref(spec);
}

/* A target is a share of the request, so the peak must stay below that share of the new one.  Return 0 if the
 * autoscaler has a metric that podsim cannot follow. */
static double share_in_use(const struct object *autoscaler, uint32_t resource)
{
    const struct hpa_spec *spec = autoscaler ? autoscaler->decoded : NULL;
    double share = 1;
    for (size_t i = 0; spec && i < spec->metrics.len; i++) {
        const struct hpa_metric *metric = &spec->metrics.at[i];
        if (metric->resource == NONE)
            return 0;
        share = metric->resource == resource && metric->is_utilization
                    ? fmin(share, (double)metric->target / 100)
                    : share;
    }
    return share;
}

/* The least request that the namespace's LimitRanges allow; INT64_MAX if that depends on the limit. */
static int64_t least_allowed(const struct trace *trace, sym namespace, uint32_t resource)
{
    const char *name = catalog_resource_name(&trace->catalog, resource);
    int64_t least = 0;
    EACH (version, trace->history.versions) {
        if (version->object->kind != KIND_LIMIT_RANGE || version->object->namespace != namespace)
            continue;
        json_t *body = json_loads(catalog_text(&trace->catalog, version->object->body), 0, NULL);
        const json_t *limits = json_object_get(json_object_get(body, "spec"), "limits");
        for (size_t i = 0; i < json_array_size(limits); i++) {
            const char *text =
                json_string_value(json_object_get(json_object_get(json_array_get(limits, i), "min"), name));
            int64_t milli = 0;
            struct error err;
            if (text && quantity_parse(text, &milli, &err) == 0)
                least = MAX(least, quantity_scale(resource, milli));
            if (json_object_get(json_object_get(json_array_get(limits, i), "maxLimitRequestRatio"), name))
                least = INT64_MAX;
        }
        json_decref(body);
    }
    return least;
}

static void choose_requests(const struct cost_plan *plan, struct cut *cut, const struct object *autoscaler)
{
    for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++) {
        double share = share_in_use(autoscaler, resource);
        double step = (double)request_step[resource];
        double needed = share > 0 ? fmax(step, MARGIN * cut->peak[resource] / share) : INFINITY;
        if (cut->peak[resource] < 0 || 2 * needed > (double)cut->from[resource])
            continue;
        needed = fmax(needed, (double)least_allowed(plan->input.trace, cut->workload->namespace, resource));
        needed = ceil(needed / step - 1e-9) * step;
        double freed = ((double)cut->from[resource] - needed) * (double)cut->pods;
        if (2 * needed > (double)cut->from[resource] || freed < (double)least_freed[resource])
            continue;
        cut->to[resource] = (int64_t)needed;
        cut->worth += freed / (double)least_freed[resource];
        cut->is_autoscaled |= share < 1;
    }
}

static int largest_first(const void *left, const void *right)
{
    const struct cut *a = left;
    const struct cut *b = right;
    return islessgreater(a->worth, b->worth) ? COMPARE(b->worth, a->worth) : strcmp(a->name, b->name);
}

/* By workload: the pod spec of its latest template. */
static struct map templates_of(const struct trace *trace)
{
    struct map templates = { 0 };
    EACH (version, trace->history.versions)
        if (kind_is_workload(version->object->kind) && version->write)
            map_set(
                &templates,
                hash_mix(key_pair(version->object->namespace, version->object->name), version->object->kind),
                version->write->pod_spec);
    return templates;
}

static bool may_cut(const struct catalog *catalog, const struct cut *cut)
{
    const struct workload *workload = cut->workload;
    return cut->pods > 0 && !workload->batch && workload->kind != KIND_DAEMON_SET &&
           is_plain_name(catalog_text(catalog, workload->namespace)) &&
           is_plain_name(catalog_text(catalog, workload->name));
}

cut_list request_cuts_find(const struct cost_plan *plan)
{
    const struct trace *trace = plan->input.trace;
    const struct run *run = plan->input.run;
    struct map autoscalers = final_autoscalers(trace);
    struct map templates = templates_of(trace);
    pod_count_changes *changes = NEW(pod_count_changes, trace->demand.workloads.len);
    cut_list cuts = { 0 };
    size_t kept = 0;
    EACH (workload, trace->demand.workloads)
        vec_push(cuts, (struct cut){ .workload = workload });
    EACH (pod, run->pods) {
        if (!is_placed_work(run, pod) || pod->workload == NONE || pod->ready == NEVER)
            continue;
        struct cut *cut = vec_address(cuts, pod->workload);
        vec_push(changes[pod->workload], (struct pod_count_change){ pod->ready, 1 });
        vec_push(changes[pod->workload], (struct pod_count_change){ MIN(pod->stopping, pod->ended), -1 });
        cut->pods += MIN(pod->stopping, pod->ended) == NEVER;
        cut->shape = pod->shape;
    }
    EACH (cut, cuts) {
        const struct workload *workload = cut->workload;
        const struct usage_series *series = usage_series_of(&trace->usage, workload);
        if (series && may_cut(&trace->catalog, cut)) {
            sym template = (sym)map_get(
                &templates, hash_mix(key_pair(workload->namespace, workload->name), workload->kind));
            cut->name =
                findings_text(plan->adviser->findings, "%s",
                              catalog_full_name(&trace->catalog, workload->namespace, workload->name).text);
            cut->can_patch = template && !workload->operated &&
                             (workload->kind == KIND_DEPLOYMENT || workload->kind == KIND_STATEFUL_SET);
            find_peaks(cut, series, &changes[cut - cuts.at], run->end);
            choose_container(plan, cut, template ? template : cut->shape->spec->text);
            const struct version *autoscaler =
                map_pointer(&autoscalers, hpa_workload_key(&trace->catalog, workload));
            choose_requests(plan, cut, autoscaler ? autoscaler->object : NULL);
        }
        vec_release(changes[cut - cuts.at]);
        if (cut->worth > 0)
            cuts.at[kept++] = *cut;
    }
    cuts.len = kept;
    vec_sort(cuts, largest_first);
    free(changes);
    map_release(&autoscalers);
    map_release(&templates);
    return cuts;
}
