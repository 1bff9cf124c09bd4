#include "policy/hpa/replica_calculator.h"

#include <math.h>

#include "base/hash.h"
#include "base/text.h"

/* In thousandths, or NO_REQUEST.  A limit stands in for a missing request. */
static double stated_request(struct value holder, const char *resource)
{
    struct value value = value_get(value_at(holder, "resources.requests"), resource);
    struct error err;
    int64_t milli;
    if (!value_exists(value))
        value = value_get(value_at(holder, "resources.limits"), resource);
    return value_exists(value) && quantity_parse(value_text(value), &milli, &err) == 0 ? (double)milli
                                                                                       : NO_REQUEST;
}

/* Unlike a scheduler, the autoscaler counts neither overhead nor init containers, except for sidecars. */
static double sum_of_requests(struct value spec, const char *resource)
{
    static const char *const lists[] = { "containers", "initContainers" };
    double sum = 0;
    if (value_exists(value_get(value_at(spec, "resources.requests"), resource)))
        return stated_request(spec, resource);
    for (size_t list = 0; list < ARRAY_LEN(lists); list++) {
        EACH_CHILD (container, value_at(spec, lists[list])) {
            bool keeps_running = list == 0 || same(text_at(container.value, "restartPolicy"), "Always");
            double request = keeps_running ? stated_request(container.value, resource) : 0;
            if (request < 0)
                return NO_REQUEST;
            sum += request;
        }
    }
    return sum;
}

static int64_t request_of(struct replica_calculator *calculator, const struct shape *shape, uint32_t resource)
{
    enum { OFFSET = 1 - NO_REQUEST }; /* a map cannot hold 0 */
    uint64_t key = key_pair(shape->spec->text, resource);
    if (!map_get(&calculator->requests, key)) {
        struct value spec = { 0 };
        calculator->parser = calculator->parser ? calculator->parser : parser_create();
        parser_parse(calculator->parser, catalog_text(calculator->catalog, shape->spec->text), &spec);
        double milli = fmin(sum_of_requests(spec, catalog_resource_name(calculator->catalog, resource)),
                            (double)LARGEST_QUANTITY);
        map_set(&calculator->requests, key,
                OFFSET + (milli < 0 ? NO_REQUEST : quantity_scale(resource, (int64_t)milli)));
    }
    return map_get(&calculator->requests, key) - OFFSET;
}

struct pod_group {
    double pods, usage, requests;
};

struct pod_groups {
    struct pod_group measured, unready, missing;
};

/* Only for CPU is a pod that is still starting set aside. */
static struct pod_group *group_of(struct pod_groups *groups, enum pod_standing standing, uint32_t resource)
{
    if (standing == POD_IS_SILENT)
        return &groups->missing;
    bool is_unready = standing == POD_IS_PENDING || (standing == POD_IS_STARTING && resource == RESOURCE_CPU);
    return is_unready ? &groups->unready : &groups->measured;
}

/* Return 0, or a failure. */
static int group_pods(struct replica_calculator *calculator, const struct hpa_metric *metric, int64_t load,
                      struct pod_groups *groups)
{
    size_t ready = 0;
    EACH (pod, calculator->pods)
        ready += pod->standing == POD_IS_READY;
    EACH (pod, calculator->pods) {
        struct pod_group *group = group_of(groups, pod->standing, metric->resource);
        int64_t request = metric->is_utilization ? request_of(calculator, pod->shape, metric->resource) : 0;
        if (request == NO_REQUEST)
            return NO_REQUEST;
        group->pods++;
        group->requests += (double)request;
        if (pod->standing == POD_IS_READY)
            group->usage += (double)usage_of_pod(pod->shape, metric->resource, load, ready);
    }
    if (ready == 0)
        return NO_READY_PODS;
    return metric->is_utilization && groups->measured.requests == 0 ? NO_REQUEST : 0;
}

/* Upstream rounds the utilization down to a whole percent, and an average down to a thousandth. */
static double usage_ratio(const struct hpa_metric *metric, const struct pod_group *group)
{
    double current =
        metric->is_utilization ? group->usage * 100 / group->requests : group->usage / group->pods;
    return floor(current) / (double)metric->target;
}

static bool is_tolerated(const struct replica_calculator *calculator, double ratio)
{
    return 1 - calculator->tolerance_down <= ratio && ratio <= 1 + calculator->tolerance_up;
}

static int32_t replicas_at(double ratio, const struct pod_group *group)
{
    return (int32_t)fmin(ceil(ratio * group->pods), INT32_MAX);
}

static void include(struct pod_group *all, const struct pod_group *group, double usage)
{
    *all = (struct pod_group){ all->pods + group->pods, all->usage + usage, all->requests + group->requests };
}

/* Pods without a metric damp the change: they count as idle on the way up, and as full on the way down. */
static int32_t cautious_replicas(const struct replica_calculator *calculator, const struct hpa_metric *metric,
                                 const struct pod_groups *groups, double ratio)
{
    struct pod_group all = groups->measured;
    double full = metric->is_utilization ? groups->missing.requests * (double)MAX(100, metric->target) / 100
                                         : groups->missing.pods * (double)metric->target;
    if (ratio < 1)
        include(&all, &groups->missing, full);
    if (ratio > 1) {
        include(&all, &groups->missing, 0);
        include(&all, &groups->unready, 0);
    }
    double damped = usage_ratio(metric, &all);
    int32_t replicas = replicas_at(damped, &all);
    bool turns = (ratio < 1) != (damped < 1) ||
                 (damped < 1 ? replicas > calculator->current : replicas < calculator->current);
    return turns || is_tolerated(calculator, damped) ? calculator->current : replicas;
}

int32_t replicas_for_metric(struct replica_calculator *calculator, const struct hpa_metric *metric,
                            int64_t load)
{
    struct pod_groups groups = { 0 };
    int failure = group_pods(calculator, metric, load, &groups);
    if (failure)
        return failure;
    double ratio = usage_ratio(metric, &groups.measured);
    if (groups.missing.pods > 0 || (groups.unready.pods > 0 && ratio > 1))
        return cautious_replicas(calculator, metric, &groups, ratio);
    return is_tolerated(calculator, ratio) ? calculator->current : replicas_at(ratio, &groups.measured);
}

void replica_calculator_release(struct replica_calculator *calculator)
{
    vec_release(calculator->pods);
    parser_destroy(calculator->parser);
    map_release(&calculator->requests);
}
