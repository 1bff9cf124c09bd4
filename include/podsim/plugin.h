/* podsim/plugin.h - the whole interface between podsim and a scheduling plugin
 *
 *     cc -shared -fPIC $(pkg-config --cflags podsim) -o mine.so mine.c
 *     podsim replay trace.h5 --plugin mine.so -p scheduler.yaml
 *
 * podsim-plugins(7) is a tutorial, and podsim-plugin(3) gives the rules in full.
 *
 * A compiled plugin keeps working in later releases: within one PODSIM_PLUGIN_VERSION, functions and
 * constants are only ever added, and struct podsim_plugin only grows at its end. */
#ifndef PODSIM_PLUGIN_H
#define PODSIM_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PODSIM_PLUGIN_VERSION 1

/* One instance of the plugin, in one profile of one run.  Instances may be on different threads, so keep all
 * data that changes in the state that `create` returns. */
typedef struct podsim_call podsim_call;

/* Handles for pods and nodes.  A handle stays valid for as long as the instance lasts.  Compare handles by
 * their ids, which are small numbers. */
typedef struct {
    uint32_t id;
} podsim_pod;
typedef struct {
    uint32_t id;
} podsim_node;

/* Volcano's jobs and queues.  A pointer is valid only until the stage returns. */
typedef struct podsim_job podsim_job;
typedef struct podsim_queue podsim_queue;

/* A pod's sort key in the scheduling queue.  The lowest `first` is scheduled first.  Ties go to the lowest
 * `second`, and then to the oldest pod. */
typedef struct {
    int64_t first, second;
} podsim_place;

typedef enum {
    PODSIM_SUCCESS,
    PODSIM_SKIP,          /* from pre_filter or pre_score: skip the filter, or the score, for this pod */
    PODSIM_UNSCHEDULABLE, /* refuse the pod; preempting other pods might help */
    PODSIM_UNRESOLVABLE,  /* refuse the pod; preemption would not help */
    PODSIM_WAIT,          /* from permit: return podsim_wait() to get this status */
} podsim_status;

/* What pre_filter, filter, pre_score, score and normalize read.  podsim caches their results for as long as
 * that data stays the same.  If one of these stages calls any other accessor, the run fails. */
typedef enum {
    PODSIM_DEPENDS_ON_ANYTHING,
    PODSIM_DEPENDS_ON_NODE,  /* the node object, and podsim_pod_may_use */
    PODSIM_DEPENDS_ON_USAGE, /* the node object, podsim_pod_request, podsim_node_requested and _gpus */
} podsim_dependence;

/* A plugin needs `name` and at least one stage.  Every other field is optional. */
struct podsim_plugin {
    const char *name;
    podsim_dependence depends_on;

    void *(*create)(podsim_call *call); /* read the arguments here */
    void (*destroy)(void *state);

    /* kube-scheduler's extension points, in the order in which they are called for a pod. */
    podsim_status (*pre_enqueue)(podsim_call *call, podsim_pod pod);
    podsim_place (*queue_sort)(podsim_call *call, podsim_pod pod);
    podsim_status (*pre_filter)(podsim_call *call, podsim_pod pod);
    podsim_status (*filter)(podsim_call *call, podsim_pod pod, podsim_node node);
    void (*post_filter)(podsim_call *call, podsim_pod pod);
    podsim_status (*pre_score)(podsim_call *call, podsim_pod pod, const podsim_node *nodes, size_t count);
    int64_t (*score)(podsim_call *call, podsim_pod pod, podsim_node node); /* 0 to 100, once normalised */
    void (*normalize)(podsim_call *call, podsim_pod pod, const podsim_node *nodes, int64_t *scores,
                      size_t count);
    podsim_status (*reserve)(podsim_call *call, podsim_pod pod, podsim_node node);
    void (*unreserve)(podsim_call *call, podsim_pod pod, podsim_node node);
    podsim_status (*permit)(podsim_call *call, podsim_pod pod, podsim_node node);
    podsim_status (*bind)(podsim_call *call, podsim_pod pod, podsim_node node);

    /* Volcano's stages.  An order function returns a negative number if `a` goes first, a positive number if
     * `b` does, and 0 to let the next plugin decide. */
    int (*job_order)(podsim_call *call, const podsim_job *a, const podsim_job *b);
    int (*queue_order)(podsim_call *call, const podsim_queue *a, const podsim_queue *b);
    double (*node_score)(podsim_call *call, podsim_pod pod, podsim_node node); /* -1000 to 1000 */

    /* One pass of the descheduler. */
    void (*deschedule)(podsim_call *call);

    /* Choose the GPU for a pod that shares one: return an index into the list from podsim_node_gpus.  The
     * plugin must also have `score`. */
    size_t (*choose_gpu)(podsim_call *call, podsim_pod pod, podsim_node node);
};

struct podsim_export {
    uint32_t version, size;
    const struct podsim_plugin *plugin;
};

__attribute__((visibility("default"))) extern const struct podsim_export podsim_export;

/* Use this once in the file: PODSIM_PLUGIN(.name = "Mine", .score = score); */
#define PODSIM_PLUGIN(...)                                                                                   \
    static const struct podsim_plugin podsim_this_plugin = { __VA_ARGS__ };                                  \
    const struct podsim_export podsim_export = { PODSIM_PLUGIN_VERSION, sizeof podsim_this_plugin,           \
                                                 &podsim_this_plugin }

/* The instance.  Every string that podsim returns stays valid for as long as the instance lasts. */

void *podsim_state(podsim_call *call);

/* Read one of the plugin's arguments.  Join nested keys and list indexes with dots, as in "zones.0.name".
 * If the argument is absent, these return NULL and `fallback`. */
const char *podsim_arg(podsim_call *call, const char *key);
double podsim_arg_number(podsim_call *call, const char *key, double fallback);

/* Fail the run with this message, after the stage returns.  No results are stored. */
__attribute__((format(printf, 2, 3))) void podsim_fail(podsim_call *call, const char *format, ...);

/* Statuses for a stage to return.  podsim copies the reason, and prints it after a number of nodes, so word
 * it like "node(s) were too hot". */
podsim_status podsim_unschedulable(podsim_call *call, const char *reason);
podsim_status podsim_unresolvable(podsim_call *call, const char *reason);
podsim_status podsim_wait(podsim_call *call, double at_most_seconds);

/* Amounts are millicores of CPU, bytes of memory and storage, and units of anything else. */

enum { PODSIM_CPU, PODSIM_MEMORY };

/* The number of a resource, such as "nvidia.com/gpu", for the functions that take one.  It is -1 if the
 * trace never mentions the resource, and every amount of resource -1 is 0. */
int podsim_resource(podsim_call *call, const char *name);

/* Pods. */

const char *podsim_pod_name(podsim_call *call, podsim_pod pod);
const char *podsim_pod_namespace(podsim_call *call, podsim_pod pod);
const char *podsim_pod_label(podsim_call *call, podsim_pod pod, const char *key); /* or NULL */
int32_t podsim_pod_priority(podsim_call *call, podsim_pod pod);
double podsim_pod_created(podsim_call *call, podsim_pod pod); /* seconds from the trace's start */
int64_t podsim_pod_request(podsim_call *call, podsim_pod pod, int resource);
const char *podsim_pod_spec(podsim_call *call, podsim_pod pod); /* JSON */

/* Whether the pod's node selector, required node affinity and tolerations allow the node. */
bool podsim_pod_may_use(podsim_call *call, podsim_pod pod, podsim_node node);

/* Nodes.  The first five functions read the node object, which podsim_dependence always allows. */

const char *podsim_node_name(podsim_call *call, podsim_node node);
const char *podsim_node_label(podsim_call *call, podsim_node node, const char *key); /* or NULL */
const char *podsim_node_taint(podsim_call *call, podsim_node node, const char *key); /* its value, or NULL */
int64_t podsim_node_allocatable(podsim_call *call, podsim_node node, int resource);
const char *podsim_node_json(podsim_call *call, podsim_node node); /* its spec and status */
int64_t podsim_node_requested(podsim_call *call, podsim_node node, int resource);

/* All nodes, and the pods on one node.  Each function returns the length of a list.  The list stays valid
 * until the next call of the same function. */
size_t podsim_nodes(podsim_call *call, const podsim_node **nodes);
size_t podsim_node_pods(podsim_call *call, podsim_node node, const podsim_pod **pods);

/* The free room on each of the node's GPUs, in thousandths.  The shared GPUs come first, and then the idle
 * GPUs with 1000 each.  Returns the length of the list. */
size_t podsim_node_gpus(podsim_call *call, podsim_node node, const int32_t **room);

/* Actions. */

/* Let a pod that is waiting at permit be bound, or send it back to the queue.  Call these only from
 * post_filter, reserve, unreserve or permit. */
void podsim_allow(podsim_call *call, podsim_pod pod);
void podsim_reject(podsim_call *call, podsim_pod pod);

/* Evict a pod.  Call this from deschedule, or from post_filter to preempt a pod of lower priority.  Returns
 * false if the eviction is refused. */
bool podsim_evict(podsim_call *call, podsim_pod pod);

/* Volcano's jobs and queues. */

const char *podsim_job_name(const podsim_job *job);
const char *podsim_job_namespace(const podsim_job *job);
const char *podsim_job_queue(const podsim_job *job);
int32_t podsim_job_priority(const podsim_job *job);
double podsim_job_created(const podsim_job *job);
int32_t podsim_job_size(const podsim_job *job); /* a number of pods, as are the next two */
int32_t podsim_job_minimum(const podsim_job *job);
int32_t podsim_job_placed(const podsim_job *job);

const char *podsim_queue_name(const podsim_queue *queue);
int32_t podsim_queue_priority(const podsim_queue *queue);
int32_t podsim_queue_weight(const podsim_queue *queue);
double podsim_queue_share(const podsim_queue *queue); /* the queue's dominant resource share */

#ifdef __cplusplus
}
#endif

#endif
