#include "policy/common/gang_fit_error.h"

#include "engine/gangs.h"
#include "model/devices/claims.h"

static bool is_eligible(const struct cluster *view, const struct shape *shape, uint32_t id)
{
    const struct object *node = view->nodes[id];
    return node && !node->node->unschedulable && node_rules_select(shape->spec->node_rules, node) &&
           node_rules_tolerate_node(shape->spec->node_rules, node);
}

static struct free_room room_for(const struct cluster *view, const struct shape *shape, uint32_t resource,
                                 struct free_room *known)
{
    struct free_room room = { .rules = shape->spec->node_rules,
                              .revision = view->revision,
                              .resource = resource };
    if (known->rules == room.rules && known->revision == room.revision && known->resource == resource)
        return *known;
    for (uint32_t node = 0; node < view->node_slots; node++) {
        double spare = (double)cluster_spare(view, resource, node);
        if (spare <= 0 || !is_eligible(view, shape, node))
            continue;
        room.spare += spare;
        room.largest = MAX(room.largest, spare);
    }
    return *known = room;
}

static struct reason cause_alone(const struct cluster *view, const struct gang_fit_error *fit_error,
                                 int32_t missing, struct free_room *known)
{
    struct reason reason = fit_error->reason;
    if (reason.cause != CAUSE_FRAGMENTATION || missing == 1)
        return reason;
    EACH (need, fit_error->shape->spec->requests->needs) {
        const char *name = catalog_resource_name(view->catalog, need->resource);
        double wanted = (double)missing * (double)need->value;
        double capacity = view->capacity[need->resource];
        bool is_short = capacity > 0 && capacity - view->usage[need->resource] < wanted;
        if (name == fit_error->reason.detail &&
            (is_short || room_for(view, fit_error->shape, need->resource, known).spare < wanted))
            return (struct reason){ CAUSE_SHORTAGE, name, NEVER };
        if (is_short && reason.cause == CAUSE_FRAGMENTATION)
            reason = (struct reason){ CAUSE_SHORTAGE, name, NEVER };
    }
    return reason;
}

static void describe_need(const struct cluster *view, const struct gang_fit_error *fit_error,
                          enum cause cause, struct amount need, struct free_room *known, struct text *message)
{
    int32_t missing = MAX(1, fit_error->needed - fit_error->fitted);
    const char *name = catalog_resource_name(view->catalog, need.resource);
    struct brief each = quantity_text(need.resource, (double)need.value);
    if (cause == CAUSE_OVERSIZED) {
        text_format(message, "a member needs %s %s, so it is larger than any node that it may use", each.text,
                    name);
        return;
    }
    struct free_room room = room_for(view, fit_error->shape, need.resource, known);
    double wanted = (double)missing * (double)need.value;
    text_format(message, "%d more need%s %s %s, and %s is free", missing, missing == 1 ? "s" : "",
                quantity_text(need.resource, wanted).text, name,
                quantity_text(need.resource, room.spare).text);
    if (cause == CAUSE_FRAGMENTATION && room.largest < (double)need.value)
        text_format(message, ", but at most %s on one node, where a member needs %s",
                    quantity_text(need.resource, room.largest).text, each.text);
    else if (room.spare >= wanted)
        text_format(message, ", but not on a node that meets a member's other requirements");
}

/* Name the request that is not met, on the first node that has matching devices, or else on the first node.
 * A scheduler refuses gangs too often to look for the node that comes closest. */
static void describe_devices(const struct cluster *view, const struct shape *shape, struct text *message)
{
    uint32_t example = NONE;
    struct text lack = { 0 };
    for (uint32_t node = 0; node < view->node_slots; node++) {
        if (!is_eligible(view, shape, node))
            continue;
        bool has_matching = rank_by_supply(view, shape, node) > 0;
        struct text here = { 0 };
        if (has_matching || example == NONE)
            describe_unmet_claims(view, shape, node, &here);
        if (here.len == 0)
            continue;
        text_release(&lack);
        lack = here;
        example = node;
        if (has_matching)
            break;
    }
    if (example != NONE)
        text_format(message, ": %s, as on %s", text_string(&lack), catalog_node_name(view->catalog, example));
    text_release(&lack);
}

struct reason gang_fit_error_reason_reusing(const struct cluster *view,
                                            const struct gang_fit_error *fit_error, struct free_room *known,
                                            struct text *message)
{
    struct reason reason = cause_alone(view, fit_error, MAX(1, fit_error->needed - fit_error->fitted), known);
    if (!message)
        return reason;
    if (fit_error->needed > 1 && fit_error->fitted < fit_error->needed)
        text_format(message, "%d of its %d members fit; ", fit_error->fitted, fit_error->needed);
    EACH (need, fit_error->shape->spec->requests->needs) {
        if (reason.detail == catalog_resource_name(view->catalog, need->resource)) {
            describe_need(view, fit_error, reason.cause, *need, known, message);
            return reason;
        }
    }
    if (reason.cause == CAUSE_SHORTAGE) {
        text_format(message, "there is no node yet that its members may use");
        return reason;
    }
    text_format(message, "the next member fits on no node%s%s", reason.detail ? ", because of " : "",
                reason.detail ? reason.detail : "");
    if (reason.detail && same(reason.detail, "DynamicResources") && pod_needs_devices(view, fit_error->shape))
        describe_devices(view, fit_error->shape, message);
    return reason;
}

struct reason gang_fit_error_reason(const struct cluster *view, const struct gang_fit_error *fit_error,
                                    struct text *message)
{
    return gang_fit_error_reason_reusing(view, fit_error, &(struct free_room){ 0 }, message);
}

void describe_too_few_members(struct engine *engine, uint32_t gang, int32_t available, int32_t gated,
                              struct text *message)
{
    int32_t finished = engine_gang(engine, gang)->succeeded;
    text_format(message, "it has only %d of its minimum of %d pods", available,
                engine_run(engine)->gangs[gang].minimum);
    if (gated)
        text_format(message, "; scheduling gates hold back %d", gated);
    if (finished)
        text_format(message, "; the scheduler does not count finished pods, of which it has %d", finished);
}
