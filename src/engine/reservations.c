#include "engine/reservations.h"

#include "engine/actions.h"
#include "engine/state_internal.h"

struct reservation {
    const struct shape *shape;
    uint64_t controller;
    uint32_t node, claimant;
};

struct reservations {
    VEC(struct reservation) all;
    index_vec open; /* reservations that still hold resources, oldest first */
};

static void publish(struct engine *engine, const struct reservation *reservation, int delta)
{
    engine_publish(engine, (struct change){ .type = CHANGE_RESERVED,
                                            .node = reservation->node,
                                            .shape = reservation->shape,
                                            .value = delta });
}

uint32_t engine_reserve(struct engine *engine, uint32_t model, uint32_t node)
{
    if (!engine->reservations)
        engine->reservations = NEW(struct reservations, 1);
    struct reservations *reservations = engine->reservations;
    uint32_t id = (uint32_t)reservations->all.len;
    vec_push(reservations->all, (struct reservation){ cluster_pod(engine->cluster, model)->shape,
                                                      engine_pod_controller(engine, model), node, NONE });
    vec_push(reservations->open, id);
    publish(engine, &reservations->all.at[id], 1);
    return id;
}

void engine_unreserve(struct engine *engine, uint32_t reservation)
{
    if (index_vec_remove(&engine->reservations->open, reservation))
        publish(engine, &engine->reservations->all.at[reservation], -1);
}

uint32_t engine_claimant(const struct engine *engine, uint32_t reservation)
{
    return engine->reservations->all.at[reservation].claimant;
}

void reservations_offer(struct engine *engine, uint32_t pod)
{
    uint64_t controller = engine->reservations ? engine_pod_controller(engine, pod) : NO_CONTROLLER;
    if (controller == NO_CONTROLLER || pod_row(engine, pod)->already_on_node)
        return;
    EACH (id, engine->reservations->open) {
        struct reservation *reservation = &engine->reservations->all.at[*id];
        if (reservation->controller != controller)
            continue;
        struct change nomination = { .type = CHANGE_POD_NOMINATED, .id = pod, .node = reservation->node };
        reservation->claimant = pod;
        engine_unreserve(engine, *id);
        engine_publish(engine, nomination);
        engine_record(engine, &nomination);
        return;
    }
}

void reservations_destroy(struct reservations *reservations)
{
    if (!reservations)
        return;
    vec_release(reservations->all);
    vec_release(reservations->open);
    free(reservations);
}
