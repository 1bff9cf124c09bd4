/* hooks.c - a loaded plugin's stages for Volcano and the descheduler */
#include "policy/plugin_host/hooks.h"

#include <math.h>

#include "policy/component/policy.h"
#include "policy/plugin_host/instance.h"

struct podsim_job {
    struct job_facts facts;
};

struct podsim_queue {
    struct queue_facts facts;
};

static void *start(const struct plugin_hooks *self, const char *args, struct cluster *view, struct run *run)
{
    podsim_call *call = NEW(podsim_call, 1);
    const char *whole = (const char *)self - offsetof(struct loaded_plugin, hooks);
    instance_start(call, (const struct loaded_plugin *)whole, args, view, run);
    return call;
}

static void stop(void *state)
{
    instance_release(state);
    free(state);
}

static int job_order(void *state, const struct job_facts *a, const struct job_facts *b)
{
    podsim_call *call = state;
    return call->run->failed ? 0
                             : call->plugin->stages.job_order(call, &(podsim_job){ *a }, &(podsim_job){ *b });
}

static int queue_order(void *state, const struct queue_facts *a, const struct queue_facts *b)
{
    podsim_call *call = state;
    return call->run->failed
               ? 0
               : call->plugin->stages.queue_order(call, &(podsim_queue){ *a }, &(podsim_queue){ *b });
}

static double node_score(void *state, uint32_t pod, uint32_t node)
{
    podsim_call *call = state;
    double score = call->run->failed
                       ? 0
                       : call->plugin->stages.node_score(call, (podsim_pod){ pod }, (podsim_node){ node });
    if (fabs(score) <= NODE_SCORE_LIMIT)
        return score;
    podsim_fail(
        call,
        "its node_score of %g for the pod %s on the node %s is out of range; return a score from -%d to %d",
        score, instance_pod_name(call, pod).text, catalog_node_name(call->cluster->catalog, node),
        NODE_SCORE_LIMIT, NODE_SCORE_LIMIT);
    return 0;
}

static void deschedule(void *state, bool (*evict)(void *context, uint32_t pod), void *context)
{
    podsim_call *call = state;
    call->evict = evict;
    call->evict_context = context;
    if (!call->run->failed)
        call->plugin->stages.deschedule(call);
    call->evict = NULL;
}

void adapt_to_hooks(struct loaded_plugin *plugin)
{
    const struct podsim_plugin *stages = &plugin->stages;
    plugin->hooks =
        (struct plugin_hooks){ .name = stages->name,
                               .start = start,
                               .stop = stop,
                               .job_order = stages->job_order ? job_order : NULL,
                               .queue_order = stages->queue_order ? queue_order : NULL,
                               .node_score = stages->node_score || !plugin->library ? node_score : NULL,
                               .deschedule = stages->deschedule ? deschedule : NULL };
}

const struct plugin_hooks *policy_hooks(const struct policy *policy, const char *name)
{
    struct loaded_plugin *plugin = loaded_plugin_named(&policy->plugins, name);
    if (!plugin)
        return NULL;
    plugin->hooks_are_used = true;
    return &plugin->hooks;
}

const char *podsim_job_name(const podsim_job *job)
{
    return job->facts.name;
}

const char *podsim_job_namespace(const podsim_job *job)
{
    return job->facts.namespace;
}

const char *podsim_job_queue(const podsim_job *job)
{
    return job->facts.queue;
}

int32_t podsim_job_priority(const podsim_job *job)
{
    return job->facts.priority;
}

double podsim_job_created(const podsim_job *job)
{
    return seconds(job->facts.created);
}

int32_t podsim_job_size(const podsim_job *job)
{
    return job->facts.size;
}

int32_t podsim_job_minimum(const podsim_job *job)
{
    return job->facts.minimum;
}

int32_t podsim_job_placed(const podsim_job *job)
{
    return job->facts.placed;
}

const char *podsim_queue_name(const podsim_queue *queue)
{
    return queue->facts.name;
}

int32_t podsim_queue_priority(const podsim_queue *queue)
{
    return queue->facts.priority;
}

int32_t podsim_queue_weight(const podsim_queue *queue)
{
    return queue->facts.weight;
}

double podsim_queue_share(const podsim_queue *queue)
{
    return queue->facts.share;
}
