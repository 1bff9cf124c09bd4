/* informers.c - deliver changes in the true cluster to each controller
 *
 * This is also where a scheduler's view is made to lag, or to miss changes. */
#include "engine/state_internal.h"

void informer_release(struct informer *informer)
{
    if (informer->controller->ops->destroy)
        informer->controller->ops->destroy(informer->controller);
    else
        free(informer->controller);
    vec_release(informer->delayed);
    vec_release(informer->missed);
}

void engine_record(struct engine *engine, const struct change *change)
{
    vec_push(engine->run->changes, (struct run_change){ engine->now, *change });
}

static void deliver(const struct informer *informer, const struct change *change)
{
    if (informer->controller->ops->observe)
        informer->controller->ops->observe(informer->controller, change);
}

static bool is_faulty(const struct informer *informer)
{
    return informer->scheduler && informer->scheduler->faulty;
}

static void fall_behind(const struct informer *informer, usec lag)
{
    if (informer->scheduler->fall_behind)
        informer->scheduler->fall_behind(informer->scheduler, lag);
}

static void send(struct engine *engine, struct informer *informer, const struct change *change)
{
    usec lag = (informer->scheduler ? informer->scheduler->lag : 0) +
               (is_faulty(informer) ? setting_duration(&engine->run->settings, SET_CACHE_LAG) : 0);
    if (lag == 0) {
        deliver(informer, change);
        return;
    }
    vec_push(informer->delayed, *change);
    engine_plan(engine, engine->now + lag, EVENT_DELIVER, (uint32_t)(informer - engine->informers.at), 0);

    fall_behind(informer, lag);
}

static void miss(struct engine *engine, struct informer *informer, uint32_t node)
{
    usec period = setting_duration(&engine->run->settings, SET_RESYNC);
    index_vec_remove(&informer->missed, node);
    vec_push(informer->missed, node);
    if (period && !informer->resync)
        informer->resync = engine_plan(engine, round_down(engine->now, period) + period, EVENT_RESYNC,
                                       (uint32_t)(informer - engine->informers.at), 0);
    fall_behind(informer, NEVER);
}

void informers_notify(struct engine *engine, const struct change *change)
{
    EACH (informer, engine->informers)
        send(engine, informer, change);
}

void engine_publish(struct engine *engine, struct change change)
{
    const struct settings *settings = &engine->run->settings;
    bool changes_node = change.type == CHANGE_PUT && change.object->kind == KIND_NODE &&
                        cluster_object(engine->cluster, KIND_NODE, change.object->id);
    bool missable = changes_node && setting_flag(settings, SET_MISS_NODE_CHANGES) &&
                    !setting_flag(settings, SET_INVALIDATE);
    if (change.type != CHANGE_RESERVED)
        cluster_apply(engine->cluster, &change);
    if (change_is_pod(&change) && pod_state(engine, change.id)->withheld)
        return;
    if (!change_is_pod(&change) || change.type == CHANGE_POD_UPDATED)
        engine_record(engine, &change);
    EACH (informer, engine->informers) {
        if (missable && is_faulty(informer))
            miss(engine, informer, change.object->id);
        else
            send(engine, informer, &change);
    }
}

void informer_handle(struct engine *engine, struct event event)
{
    struct informer *informer = &engine->informers.at[event.subject];
    if (event.type == EVENT_RESYNC) {
        EACH (node, informer->missed)
            if (engine->cluster->nodes[*node])
                send(engine, informer,
                     &(struct change){ .type = CHANGE_PUT, .object = engine->cluster->nodes[*node] });
        informer->missed.len = 0;
        informer->resync = 0;
        return;
    }
    deliver(informer, &informer->delayed.at[informer->delivered++]);
    if (informer->delivered == informer->delayed.len)
        informer->delivered = informer->delayed.len = 0;
}
