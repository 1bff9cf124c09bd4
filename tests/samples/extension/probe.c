/* probe.c - a plugin with every stage, each of which does what the argument `does` names, or nothing */
#include <podsim/plugin.h>
#include <stdlib.h>
#include <string.h>

#ifndef DEPENDS_ON
#define DEPENDS_ON PODSIM_DEPENDS_ON_ANYTHING
#endif

struct probe {
    const char *does;
    podsim_pod waiting;
    int reserved, binds;
};

static void *create(podsim_call *call)
{
    struct probe *probe = calloc(1, sizeof *probe);
    probe->does = podsim_arg(call, "does");
    return probe;
}

static bool does(podsim_call *call, const char *what)
{
    const struct probe *probe = podsim_state(call);
    return probe->does && !strcmp(probe->does, what);
}

static bool is_pod(podsim_call *call, podsim_pod pod, const char *name)
{
    return !strcmp(podsim_pod_name(call, pod), name);
}

static bool is_node(podsim_call *call, podsim_node node, const char *name)
{
    return !strcmp(podsim_node_name(call, node), name);
}

static podsim_status pre_enqueue(podsim_call *call, podsim_pod pod)
{
    return does(call, "gate") && is_pod(call, pod, "p-1") ? PODSIM_UNRESOLVABLE : PODSIM_SUCCESS;
}

static podsim_place queue_sort(podsim_call *call, podsim_pod pod)
{
    return (podsim_place){ .first = does(call, "reverse") ? -(int64_t)pod.id : pod.id };
}

static podsim_status pre_filter(podsim_call *call, podsim_pod pod)
{
    if (does(call, "describe")) {
        const podsim_node *nodes;
        size_t count = podsim_nodes(call, &nodes);
        podsim_fail(call, "%s/%s app=%s %d %g %d %d; %zu %s %s %s %d %d %s", podsim_pod_namespace(call, pod),
                    podsim_pod_name(call, pod), podsim_pod_label(call, pod, "app"),
                    podsim_pod_priority(call, pod), podsim_pod_created(call, pod),
                    (int)podsim_pod_request(call, pod, PODSIM_CPU),
                    (int)podsim_pod_request(call, pod, podsim_resource(call, "x.io/none")), count,
                    podsim_node_name(call, nodes[2]), podsim_node_label(call, nodes[2], "rack"),
                    podsim_node_taint(call, nodes[2], "soft"),
                    (int)podsim_node_allocatable(call, nodes[2], podsim_resource(call, "pods")),
                    podsim_pod_may_use(call, pod, nodes[2]), podsim_pod_spec(call, pod));
    }
    return does(call, "bar") && is_pod(call, pod, "p-1") ? podsim_unresolvable(call, "it is barred")
                                                         : PODSIM_SUCCESS;
}

static podsim_status filter(podsim_call *call, podsim_pod pod, podsim_node node)
{
    if (does(call, "by-name") && is_pod(call, pod, "p-1"))
        return podsim_unschedulable(call, "node(s) dislike it");
    if (does(call, "bad-status"))
        return (podsim_status)77;
    if (does(call, "bad-act"))
        podsim_evict(call, pod);
    if (does(call, "bad-node"))
        podsim_node_name(call, (podsim_node){ 99 });
    return does(call, "odd-elsewhere") && is_node(call, node, "n1") ? PODSIM_UNRESOLVABLE : PODSIM_SUCCESS;
}

static void post_filter(podsim_call *call, podsim_pod pod)
{
    (void)pod;
    const podsim_node *nodes;
    const podsim_pod *pods;
    size_t count = podsim_nodes(call, &nodes);
    if (does(call, "preempt") && podsim_node_pods(call, nodes[count - 1], &pods))
        podsim_evict(call, pods[0]);
}

static int64_t score(podsim_call *call, podsim_pod pod, podsim_node node)
{
    (void)pod;
    if (does(call, "odd-elsewhere") || does(call, "overscore"))
        return is_node(call, node, "n1") ? 101 : 0;
    return does(call, "by-memory") ? podsim_node_allocatable(call, node, PODSIM_MEMORY) : 0;
}

#ifdef NORMALIZE
static void normalize(podsim_call *call, podsim_pod pod, const podsim_node *nodes, int64_t *scores,
                      size_t count)
{
    (void)call, (void)pod, (void)nodes;
    int64_t highest = 1;
    for (size_t i = 0; i < count; i++)
        highest = scores[i] > highest ? scores[i] : highest;
    for (size_t i = 0; i < count; i++)
        scores[i] = scores[i] == highest ? NORMALIZE : 0;
}
#else
static void (*const normalize)(podsim_call *, podsim_pod, const podsim_node *, int64_t *, size_t) = NULL;
#endif

static podsim_status reserve(podsim_call *call, podsim_pod pod, podsim_node node)
{
    (void)pod, (void)node;
    struct probe *probe = podsim_state(call);
    return ++probe->reserved > 4 && does(call, "quota") ? PODSIM_UNSCHEDULABLE : PODSIM_SUCCESS;
}

static void unreserve(podsim_call *call, podsim_pod pod, podsim_node node)
{
    (void)pod, (void)node;
    ((struct probe *)podsim_state(call))->reserved--;
}

static podsim_status permit(podsim_call *call, podsim_pod pod, podsim_node node)
{
    (void)node;
    struct probe *probe = podsim_state(call);
    if (does(call, "pair") && is_pod(call, pod, "p-0")) {
        probe->waiting = pod;
        return podsim_wait(call, 60);
    }
    if (does(call, "pair") && is_pod(call, pod, "late"))
        podsim_allow(call, probe->waiting);
    return PODSIM_SUCCESS;
}

static podsim_status bind(podsim_call *call, podsim_pod pod, podsim_node node)
{
    (void)pod, (void)node;
    struct probe *probe = podsim_state(call);
    return does(call, "never-bind") || (does(call, "bind-late") && probe->binds++ == 0) ? PODSIM_UNSCHEDULABLE
                                                                                        : PODSIM_SUCCESS;
}

static int job_order(podsim_call *call, const podsim_job *a, const podsim_job *b)
{
    return does(call, "last-job") ? strcmp(podsim_job_name(b), podsim_job_name(a)) : 0;
}

static int queue_order(podsim_call *call, const podsim_queue *a, const podsim_queue *b)
{
    return does(call, "last-queue") ? strcmp(podsim_queue_name(b), podsim_queue_name(a)) : 0;
}

static double node_score(podsim_call *call, podsim_pod pod, podsim_node node)
{
    (void)pod;
    if (does(call, "overscore"))
        return 1001;
    return does(call, "favour") && is_node(call, node, "n2") ? 1000 : 0;
}

static void deschedule(podsim_call *call)
{
    const podsim_node *nodes;
    const podsim_pod *pods;
    podsim_nodes(call, &nodes);
    for (size_t i = podsim_node_pods(call, nodes[0], &pods); does(call, "clear") && i-- > 0;)
        podsim_evict(call, pods[i]);
}

PODSIM_PLUGIN(.name = "Probe", .depends_on = DEPENDS_ON, .create = create, .destroy = free,
              .pre_enqueue = pre_enqueue, .queue_sort = queue_sort, .pre_filter = pre_filter,
              .filter = filter, .post_filter = post_filter, .score = score, .normalize = normalize,
              .reserve = reserve, .unreserve = unreserve, .permit = permit, .bind = bind,
              .job_order = job_order, .queue_order = queue_order, .node_score = node_score,
              .deschedule = deschedule);
