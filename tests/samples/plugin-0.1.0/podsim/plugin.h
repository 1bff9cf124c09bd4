/* podsim/plugin.h - all that a scheduling plugin and podsim know of each other
 *
 *     cc -shared -fPIC $(pkg-config --cflags podsim) -o mine.so mine.c
 *     podsim replay trace.h5 --plugin mine.so -p scheduler.yaml
 *
 * podsim-plugins(7) is a tutorial, and podsim-plugin(3) gives the rules in full.
 *
 * A built plugin keeps working in later releases: within one PODSIM_PLUGIN_VERSION, functions and constants
 * are only ever added, and struct podsim_plugin only grows at its end. */
#ifndef PODSIM_PLUGIN_H
#define PODSIM_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PODSIM_PLUGIN_VERSION 1

/* One instance of the plugin, in one profile of one run.  Instances may be on different threads, so keep what
 * changes in the state that `create` returns. */
typedef struct podsim_call podsim_call;

/* These may be kept for as long as the instance lasts, and compared by their ids, which are small numbers. */
typedef struct {
    uint32_t id;
} podsim_pod;
typedef struct {
    uint32_t id;
} podsim_node;

/* Volcano's; good only until the stage returns. */
typedef struct podsim_job podsim_job;
typedef struct podsim_queue podsim_queue;

/* Pods leave the queue by `first` and then `second`, lowest first, and then in order of creation. */
typedef struct {
    int64_t first, second;
} podsim_place;

typedef enum {
    PODSIM_SUCCESS,
    PODSIM_SKIP,          /* from pre_filter or pre_score: leave out the filter, or the score, for this pod */
    PODSIM_UNSCHEDULABLE, /* preempting other pods might help */
    PODSIM_UNRESOLVABLE,  /* it would not */
    PODSIM_WAIT,          /* from permit, by way of podsim_wait */
} podsim_status;

/* What the five stages from pre_filter to normalize read.  Their answers are cached for as long as that stays
 * the same; calling any other accessor from them fails the run. */
typedef enum {
    PODSIM_DEPENDS_ON_ANYTHING,
    PODSIM_DEPENDS_ON_NODE,  /* the node object, and podsim_pod_may_use */
    PODSIM_DEPENDS_ON_USAGE, /* the node object, podsim_pod_request, podsim_node_requested and _gpus */
} podsim_dependence;

/* Only `name` and one stage are needed. */
struct podsim_plugin {
    const char *name;
    podsim_dependence depends_on;

    void *(*create)(podsim_call *call); /* read the arguments here */
    void (*destroy)(void *state);

    /* kube-scheduler's stages, in the order that a pod meets them. */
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

    /* Volcano's.  An order is negative if `a` goes first, and 0 to leave it to the next plugin. */
    int (*job_order)(podsim_call *call, const podsim_job *a, const podsim_job *b);
    int (*queue_order)(podsim_call *call, const podsim_queue *a, const podsim_queue *b);
    double (*node_score)(podsim_call *call, podsim_pod pod, podsim_node node); /* -1000 to 1000 */

    /* One pass of the descheduler. */
    void (*deschedule)(podsim_call *call);

    /* Beside `score`, for a pod that shares a GPU: which it takes, as a position in podsim_node_gpus. */
    size_t (*choose_gpu)(podsim_call *call, podsim_pod pod, podsim_node node);
};

struct podsim_export {
    uint32_t version, size;
    const struct podsim_plugin *plugin;
};

__attribute__((visibility("default"))) extern const struct podsim_export podsim_export;

/* Once in the file: PODSIM_PLUGIN(.name = "Mine", .score = score); */
#define PODSIM_PLUGIN(...)                                                                                   \
    static const struct podsim_plugin podsim_this_plugin = { __VA_ARGS__ };                                  \
    const struct podsim_export podsim_export = { PODSIM_PLUGIN_VERSION, sizeof podsim_this_plugin,           \
                                                 &podsim_this_plugin }

/* The instance.  Every text that podsim gives lasts as long as it does. */

void *podsim_state(podsim_call *call);

/* Nested keys and positions in lists are joined by full stops, as in "zones.0.name".  NULL if it is absent.
 */
const char *podsim_arg(podsim_call *call, const char *key);
double podsim_arg_number(podsim_call *call, const char *key, double fallback);

/* End the run with this message once the stage has returned.  Nothing is stored. */
__attribute__((format(printf, 2, 3))) void podsim_fail(podsim_call *call, const char *format, ...);

/* For `return`.  A reason is copied, and reads well after a count of nodes: "node(s) were too hot". */
podsim_status podsim_unschedulable(podsim_call *call, const char *reason);
podsim_status podsim_unresolvable(podsim_call *call, const char *reason);
podsim_status podsim_wait(podsim_call *call, double at_most_seconds);

/* Amounts are millicores of CPU, bytes of memory and storage, and units of anything else. */

enum { PODSIM_CPU, PODSIM_MEMORY };

/* -1 if nothing in the trace has it; every amount of that is 0. */
int podsim_resource(podsim_call *call, const char *name);

/* Pods. */

const char *podsim_pod_name(podsim_call *call, podsim_pod pod);
const char *podsim_pod_namespace(podsim_call *call, podsim_pod pod);
const char *podsim_pod_label(podsim_call *call, podsim_pod pod, const char *key); /* or NULL */
int32_t podsim_pod_priority(podsim_call *call, podsim_pod pod);
double podsim_pod_created(podsim_call *call, podsim_pod pod); /* seconds from the trace's start */
int64_t podsim_pod_request(podsim_call *call, podsim_pod pod, int resource);
const char *podsim_pod_spec(podsim_call *call, podsim_pod pod); /* JSON */

/* Its node selector, required node affinity and tolerations allow the node. */
bool podsim_pod_may_use(podsim_call *call, podsim_pod pod, podsim_node node);

/* Nodes.  The first five give the node object. */

const char *podsim_node_name(podsim_call *call, podsim_node node);
const char *podsim_node_label(podsim_call *call, podsim_node node, const char *key); /* or NULL */
const char *podsim_node_taint(podsim_call *call, podsim_node node, const char *key); /* its value, or NULL */
int64_t podsim_node_allocatable(podsim_call *call, podsim_node node, int resource);
const char *podsim_node_json(podsim_call *call, podsim_node node); /* its spec and status */
int64_t podsim_node_requested(podsim_call *call, podsim_node node, int resource);

/* Each returns a count, and a list that lasts until the same function is next called. */
size_t podsim_nodes(podsim_call *call, const podsim_node **nodes);
size_t podsim_node_pods(podsim_call *call, podsim_node node, const podsim_pod **pods);

/* The thousandths that are free on each GPU that is shared, and then 1000 for each that is idle. */
size_t podsim_node_gpus(podsim_call *call, podsim_node node, const int32_t **room);

/* Acts. */

/* From post_filter, reserve, unreserve or permit: let a pod that waits at permit be bound, or send it back.
 */
void podsim_allow(podsim_call *call, podsim_pod pod);
void podsim_reject(podsim_call *call, podsim_pod pod);

/* From deschedule; or from post_filter, to preempt a pod of lower priority.  False if it is refused. */
bool podsim_evict(podsim_call *call, podsim_pod pod);

/* Volcano's jobs and queues. */

const char *podsim_job_name(const podsim_job *job);
const char *podsim_job_namespace(const podsim_job *job);
const char *podsim_job_queue(const podsim_job *job);
int32_t podsim_job_priority(const podsim_job *job);
double podsim_job_created(const podsim_job *job);
int32_t podsim_job_size(const podsim_job *job); /* pods, as are the next two */
int32_t podsim_job_minimum(const podsim_job *job);
int32_t podsim_job_placed(const podsim_job *job);

const char *podsim_queue_name(const podsim_queue *queue);
int32_t podsim_queue_priority(const podsim_queue *queue);
int32_t podsim_queue_weight(const podsim_queue *queue);
double podsim_queue_share(const podsim_queue *queue); /* the dominant share that it holds */

#ifdef __cplusplus
}
#endif

#endif
