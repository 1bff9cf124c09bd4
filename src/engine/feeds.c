/* feeds.c - changes on their way from the true cluster to each scheduler's view: lag and missed changes live
 * here */
#include "engine/engine_internal.h"

void feed_release(struct feed *feed)
{
    feed->scheduler->ops->destroy(feed->scheduler);
    vec_release(feed->delayed);
    vec_release(feed->missed);
}

void engine_record(struct engine *engine, const struct change *change)
{
    vec_push(engine->run->changes, (struct run_change){ engine->now, *change });
}

static void send(struct engine *engine, struct feed *feed, const struct change *change)
{
    usec lag = feed->scheduler->lag +
               (feed->scheduler->faulty ? setting_duration(&engine->run->settings, SET_CACHE_LAG) : 0);
    if (lag == 0) {
        feed->scheduler->ops->observe(feed->scheduler, change);
        return;
    }
    vec_push(feed->delayed, *change);
    engine_plan(engine, engine->now + lag, EVENT_DELIVER, (uint32_t)(feed - engine->feeds.at), 0);
    if (feed->scheduler->ops->fall_behind)
        feed->scheduler->ops->fall_behind(feed->scheduler, lag);
}

static void miss(struct engine *engine, struct feed *feed, uint32_t node)
{
    usec period = setting_duration(&engine->run->settings, SET_RESYNC);
    index_vec_remove(&feed->missed, node);
    vec_push(feed->missed, node);
    if (period && !feed->resync)
        feed->resync = engine_plan(engine, round_down(engine->now, period) + period, EVENT_RESYNC,
                                   (uint32_t)(feed - engine->feeds.at), 0);
    feed->scheduler->ops->fall_behind(feed->scheduler, NEVER);
}

void feeds_show(struct engine *engine, const struct change *change)
{
    EACH (feed, engine->feeds)
        send(engine, feed, change);
}

void engine_publish(struct engine *engine, struct change change)
{
    const struct settings *settings = &engine->run->settings;
    bool changes_node = change.type == CHANGE_PUT && change.object->kind == KIND_NODE &&
                        engine->cluster->nodes[change.object->id];
    bool missable = changes_node && setting_flag(settings, SET_MISS_NODE_CHANGES) &&
                    !setting_flag(settings, SET_INVALIDATE);
    if (change.type != CHANGE_RESERVED)
        cluster_apply(engine->cluster, &change);
    if (change.type >= CHANGE_POD_CREATED && engine->lives.at[change.id].withheld)
        return;
    if (change.type < CHANGE_POD_CREATED || change.type == CHANGE_POD_UPDATED)
        engine_record(engine, &change);
    EACH (feed, engine->feeds) {
        if (missable && feed->scheduler->faulty)
            miss(engine, feed, change.object->id);
        else
            send(engine, feed, &change);
    }
}

void feed_handle(struct engine *engine, struct event event)
{
    struct feed *feed = &engine->feeds.at[event.subject];
    if (event.type == EVENT_RESYNC) {
        EACH (node, feed->missed)
            if (engine->cluster->nodes[*node])
                send(engine, feed,
                     &(struct change){ .type = CHANGE_PUT, .object = engine->cluster->nodes[*node] });
        feed->missed.len = 0;
        feed->resync = 0;
        return;
    }
    feed->scheduler->ops->observe(feed->scheduler, &feed->delayed.at[feed->delivered++]);
    if (feed->delivered == feed->delayed.len)
        feed->delivered = feed->delayed.len = 0;
}
