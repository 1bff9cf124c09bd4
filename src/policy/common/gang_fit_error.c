#include "policy/common/gang_fit_error.h"

static bool is_eligible(const struct cluster *view, const struct shape *shape, uint32_t id)
{
    const struct object *node = view->nodes[id];
    return node && !node->node->unschedulable && node_rules_select(shape->spec->node_rules, node) &&
           node_rules_tolerate_node(shape->spec->node_rules, node);
}

struct room {
    double spare, largest;
};

static struct room room_for(const struct cluster *view, const struct shape *shape, uint32_t resource)
{
    struct room room = { 0 };
    for (uint32_t node = 0; node < view->node_slots; node++) {
        double spare =
            is_eligible(view, shape, node) ? (double)MAX(0, cluster_spare(view, resource, node)) : 0;
        room.spare += spare;
        room.largest = MAX(room.largest, spare);
    }
    return room;
}

static struct reason cause_alone(const struct cluster *view, const struct gang_fit_error *fit_error,
                                 int32_t missing)
{
    struct reason reason = fit_error->reason;
    EACH (need, fit_error->shape->spec->requests->needs) {
        double wanted = (double)missing * (double)need->value;
        if (reason.cause == CAUSE_FRAGMENTATION && missing > 1 &&
            reason.detail == catalog_resource_name(view->catalog, need->resource) &&
            (view->capacity[need->resource] - view->usage[need->resource] < wanted ||
             room_for(view, fit_error->shape, need->resource).spare < wanted))
            reason.cause = CAUSE_SHORTAGE;
    }
    return reason;
}

struct reason gang_fit_error_reason(const struct cluster *view, const struct gang_fit_error *fit_error,
                                    struct text *message)
{
    struct reason reason = fit_error->reason;
    int32_t missing = MAX(1, fit_error->needed - fit_error->fitted);
    if (!message)
        return cause_alone(view, fit_error, missing);
    if (fit_error->needed > 1 && fit_error->fitted < fit_error->needed)
        text_format(message, "%d of its %d members fit; ", fit_error->fitted, fit_error->needed);
    EACH (need, fit_error->shape->spec->requests->needs) {
        const char *name = catalog_resource_name(view->catalog, need->resource);
        if (reason.detail != name || (reason.cause != CAUSE_SHORTAGE && reason.cause != CAUSE_FRAGMENTATION))
            continue;
        struct room room = room_for(view, fit_error->shape, need->resource);
        double wanted = (double)missing * (double)need->value;
        reason.cause = room.spare < wanted ? CAUSE_SHORTAGE : CAUSE_FRAGMENTATION;
        text_format(message, "%d more need%s %s %s, and %s is free", missing, missing == 1 ? "s" : "",
                    quantity_text(need->resource, wanted).text, name,
                    quantity_text(need->resource, room.spare).text);
        if (reason.cause == CAUSE_FRAGMENTATION && room.largest < (double)need->value)
            text_format(message, ", but at most %s on one node, where a member needs %s",
                        quantity_text(need->resource, room.largest).text,
                        quantity_text(need->resource, (double)need->value).text);
        else if (reason.cause == CAUSE_FRAGMENTATION)
            text_format(message, ", but not on a node that meets a member's other requirements");
        return reason;
    }
    text_format(message, "the next member fits on no node%s%s", reason.detail ? ", because of " : "",
                reason.detail ? reason.detail : "");
    return reason;
}
