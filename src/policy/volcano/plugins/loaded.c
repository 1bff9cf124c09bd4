/* loaded.c - a user's plugin in one of Volcano's tiers, where it can order jobs and queues, and score
 * nodes */
#include "policy/volcano/plugins/loaded.h"

#include "policy/volcano/plugins/drf.h"

struct args {
    const struct plugin_hooks *hooks;
    const char *json;
};

/* The arguments of the plugin's node score.  Each run has its own copy, whose `state` is the instance that
 * also orders jobs and queues. */
struct scorer {
    const struct args *args;
    const struct kube_config *config;
    void *state;
};

/* Outside a run, such as when a decision is explained, the node score starts its own instance of the
 * plugin. */
struct lone_instance {
    const struct plugin_hooks *hooks;
    void *state;
};

static const struct plugin_hooks *hooks_of(const struct volcano_call *call)
{
    return ((const struct args *)call->args)->hooks;
}

static void *instance_of(const struct call *call)
{
    const struct scorer *scorer = call->args;
    const struct plugin_hooks *hooks = scorer->args->hooks;
    struct lone_instance *lone = call->state;
    if (!scorer->state && !lone->state && call->cycle->run)
        *lone = (struct lone_instance){ hooks, hooks->start(hooks, scorer->args->json, call->cycle->cluster,
                                                            call->cycle->run) };
    return scorer->state ? scorer->state : lone->state;
}

static void release_lone(void *state)
{
    struct lone_instance *lone = state;
    if (lone->state)
        lone->hooks->stop(lone->state);
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    return instance_of(call) ? STAGE_RUN : STAGE_SKIP;
}

/* A node's total score must not be negative, so every score is raised by NODE_SCORE_LIMIT. */
static int64_t score(const struct call *call, uint32_t node)
{
    const struct scorer *scorer = call->args;
    double points = scorer->args->hooks->node_score(instance_of(call), call->cycle->pod_id, node);
    return llround((points + NODE_SCORE_LIMIT) * scorer->config->score_unit);
}

static void add_scores(struct profile_builder *builder, const void *args)
{
    struct kube_plugin *plugin = profile_builder_adapt(
        builder, &(struct kube_plugin){ .name = ((const struct args *)args)->hooks->name,
                                        .state_size = sizeof(struct lone_instance),
                                        .release = release_lone,
                                        .pre_score = pre_score,
                                        .score = score });
    struct scorer *scorer = ARENA_NEW(&builder->decoder.catalog->arena, struct scorer, 1);
    *scorer = (struct scorer){ args, builder->config, NULL };
    profile_builder_add_score(builder, (struct node_score){ plugin, scorer, 1, 2 * NODE_SCORE_LIMIT, true });
}

static void *start(const struct volcano_call *call)
{
    struct session *session = call->session;
    const struct args *args = call->args;
    void *state = args->hooks->start(args->hooks, args->json, session->view, session->run);
    for (struct profile *profile = session->profiles->profiles;
         profile < session->profiles->profiles + VOLCANO_PROFILES; profile++) {
        for (struct configured_plugin *entry = profile->plugins;
             entry < profile->plugins + profile->plugin_count; entry++) {
            if (entry->plugin->score != score || ((const struct scorer *)entry->args)->args != args)
                continue;
            struct scorer *own = arena_copy(&session->arena, entry->args, sizeof *own);
            own->state = state;
            entry->args = own;
            session->reuses_failures = false;
        }
    }
    return state;
}

static void stop(const struct volcano_call *call)
{
    hooks_of(call)->stop(call->state);
}

static struct job_facts job_facts(const struct session *session, const struct job_info *job)
{
    const struct catalog *catalog = session->view->catalog;
    return (struct job_facts){ .namespace = catalog_text(catalog, job->gang->namespace),
                               .name = catalog_text(catalog, job->gang->name),
                               .queue = catalog_text(catalog, job->queue->spec->name),
                               .priority = job->priority,
                               .created = job->gang->submitted,
                               .size = job->gang->size,
                               .minimum = job->minimum,
                               .placed = count_holding(&job->counts) };
}

static int job_order(const struct volcano_call *call, const struct job_info *a, const struct job_info *b)
{
    struct job_facts left = job_facts(call->session, a);
    struct job_facts right = job_facts(call->session, b);
    return hooks_of(call)->job_order(call->state, &left, &right);
}

static struct queue_facts queue_facts(const struct session *session, const struct volcano_queue *queue)
{
    return (struct queue_facts){ catalog_text(session->view->catalog, queue->spec->name),
                                 queue->spec->priority, queue->spec->weight,
                                 dominant_share(session, queue->allocated) };
}

static int queue_order(const struct volcano_call *call, const struct volcano_queue *a,
                       const struct volcano_queue *b)
{
    struct queue_facts left = queue_facts(call->session, a);
    struct queue_facts right = queue_facts(call->session, b);
    return hooks_of(call)->queue_order(call->state, &left, &right);
}

struct volcano_entry loaded_entry(struct decoder *decoder, const struct plugin_hooks *hooks,
                                  struct value arguments)
{
    struct args *args = ARENA_NEW(&decoder->catalog->arena, struct args, 1);
    struct volcano_plugin *plugin = ARENA_NEW(&decoder->catalog->arena, struct volcano_plugin, 1);
    sym json = value_exists(arguments)
                   ? decode_intern(decoder, field_filter_copy(arguments, &(struct field)ANY("")))
                   : 0;
    *args = (struct args){ hooks, catalog_text(decoder->catalog, json) };
    *plugin = (struct volcano_plugin){ .name = hooks->name,
                                       .start = start,
                                       .stop = stop,
                                       .job_order = hooks->job_order ? job_order : NULL,
                                       .queue_order = hooks->queue_order ? queue_order : NULL,
                                       .add_scores = hooks->node_score ? add_scores : NULL };
    return (struct volcano_entry){ .plugin = plugin, .args = args };
}
