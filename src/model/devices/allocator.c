/* allocator.c - find devices for a pod's requests on one node, as upstream's structured allocator does
 *
 * Requests are met in order, each by its first alternative that leads to a solution, and from the first
 * devices that do.  A request for any GPU thus gives gpu-0 back if a later request can use only that one. */
#include "base/bits.h"
#include "model/devices/records_internal.h"

/* Upstream gives up after ten seconds. */
enum { MOST_STEPS = 1000000, MOST_PICKS = 1024 };

struct pick {
    const struct node_device *device;
    const struct device_need *need;
    const struct device_alternative *alternative;
};

struct allocator {
    const struct cluster *cluster;
    const struct node_devices *node;
    VEC(struct device_need) needs;
    VEC(struct pick) picks;
    index_vec
        candidates; /* a stack, with a run of the node's devices for each alternative that is being tried */
    struct map consumed; /* by counter_key */
    int64_t steps;
};

/* One alternative that is being tried.  Its candidates end at `end`. */
struct attempt {
    size_t need;
    const struct device_alternative *alternative;
    size_t end;
};

struct allocator *allocator_create(void)
{
    return NEW(struct allocator, 1);
}

void allocator_destroy(struct allocator *allocator)
{
    vec_release(allocator->needs);
    vec_release(allocator->picks);
    vec_release(allocator->candidates);
    map_release(&allocator->consumed);
    free(allocator);
}

static void add_extended_resources(struct allocator *allocator, const struct cluster *cluster,
                                   const struct pod_spec *spec, uint32_t node)
{
    EACH (amount, spec->requests->needs) {
        const struct object *class = map_pointer(&cluster->devices->classes_by_resource, amount->resource);
        if (class && cluster->allocatable[amount->resource][node] == 0)
            vec_push(
                allocator->needs,
                (struct device_need){ .claim = (uint32_t)spec->resource_claims.len,
                                      .extended = { .name = cluster->catalog->resources.at[amount->resource],
                                                    .class = class->name,
                                                    .count = (uint32_t)MIN(amount->value, INT32_MAX) } });
    }
}

device_needs allocator_needs(const struct cluster *cluster, const struct pod_claims *claims, uint32_t node)
{
    struct allocator *allocator = cluster->devices->allocator;
    allocator->needs.len = 0;
    EACH (claim, claims->claims)
        for (size_t i = 0; !claim->is_allocated && i < claim->spec->requests.len; i++)
            vec_push(allocator->needs, (struct device_need){ .request = &claim->spec->requests.at[i],
                                                             .spec = claim->spec,
                                                             .claim = claim->index });
    if (claims->has_extended_resources)
        add_extended_resources(allocator, cluster, claims->shape->spec, node);
    return (device_needs){ allocator->needs.at, allocator->needs.len };
}

static bool is_in_use(const struct cluster *cluster, const struct node_device *device)
{
    return !device->device->is_shareable && map_get(&cluster->devices->users, device->key);
}

/* Its bit in a device's `tested`, or 0 once the bits have run out. */
static uint64_t selection_bit(const struct cluster *cluster, device_selectors of_class,
                              device_selectors of_request)
{
    struct map *selections = &cluster->devices->selections;
    uint64_t key = 1;
    EACH (selector, of_class)
        key = hash_mix(key, (uintptr_t)*selector);
    EACH (selector, of_request)
        key = hash_mix(key, (uintptr_t)*selector);
    int64_t number = map_get(selections, key);
    if (!number && selections->count < 64)
        number = map_add(selections, key, (int64_t)selections->count + 1);
    return number ? BIT(number - 1) : 0;
}

/* Push the free devices onto `candidates`, unless it is NULL. */
static struct device_supply survey(const struct cluster *cluster, const struct node_devices *node,
                                   const struct device_alternative *alternative, index_vec *candidates)
{
    const struct object *object = named_object(cluster, KIND_DEVICE_CLASS, 0, alternative->class);
    const struct device_class *class = object ? object->decoded : NULL;
    struct device_supply supply = { 0 };
    if (!class || node->devices.len == 0)
        return supply;
    uint64_t selection = selection_bit(cluster, class->selectors, alternative->selectors);
    for (uint32_t i = 0; i < node->devices.len; i++) {
        struct node_device *each = &node->devices.at[i];
        if (!each->is_reachable)
            continue;
        bool is_selected = each->tested & selection
                               ? (each->selected & selection) != 0
                               : device_is_selected(cluster, each->device, class->selectors, NULL) &&
                                     device_is_selected(cluster, each->device, alternative->selectors, NULL);
        each->tested |= selection;
        each->selected |= is_selected ? selection : 0;
        if (!is_selected)
            continue;
        bool tolerated = device_is_tolerated(cluster, alternative, each);
        bool is_free = tolerated && (alternative->has_admin_access || !is_in_use(cluster, each));
        supply.selected++;
        supply.tolerated += tolerated;
        supply.free += is_free;
        if (is_free && candidates)
            vec_push(*candidates, i);
    }
    return supply;
}

struct device_supply allocator_supply(const struct cluster *cluster,
                                      const struct device_alternative *alternative, uint32_t node)
{
    return survey(cluster, node_devices(cluster, node), alternative, NULL);
}

/* How many devices the alternative takes, or 0 if the supply is too small. */
static uint32_t count_from(const struct allocator *allocator, const struct device_alternative *alternative,
                           struct device_supply supply)
{
    uint32_t count = alternative->count ? alternative->count : supply.selected;
    return count <= supply.free && (alternative->count || !allocator->node->has_incomplete_pool) ? count : 0;
}

/* 0 if the device lacks it. */
static uint64_t attribute_of(const struct node_device *device, sym name)
{
    EACH (attribute, device->device->attributes)
        if (attribute->name == name)
            return attribute->value;
    return 0;
}

static bool meets_constraint(const struct allocator *allocator, const struct pick *pick, uint64_t index)
{
    struct device_constraint constraint = pick->need->spec->constraints.at[index];
    uint64_t value = attribute_of(pick->device, constraint.attribute);
    EACH (other, allocator->picks)
        if (other->need->claim == pick->need->claim && (other->alternative->constraints & BIT(index)) &&
            (attribute_of(other->device, constraint.attribute) == value) == constraint.is_distinct)
            return false;
    return value != 0;
}

static void consume(struct allocator *allocator, const struct node_device *device, int64_t sign)
{
    EACH (counter, device->device->consumes) {
        uint64_t key = counter_key(device->slice, counter);
        /* A recorded allocation may overdraw a counter without bound. */
        if (sign < 0 || map_get(&allocator->consumed, key) <= LARGEST_QUANTITY)
            map_add(&allocator->consumed, key, sign * counter->amount);
    }
}

static bool may_pick(const struct allocator *allocator, const struct pick *pick)
{
    size_t in_claim = 0;
    EACH (other, allocator->picks) {
        bool is_same_claim = other->need->claim == pick->need->claim;
        in_claim += is_same_claim;
        if (other->device == pick->device && !pick->device->device->is_shareable &&
            (is_same_claim || !pick->alternative->has_admin_access))
            return false;
    }
    EACH (counter, pick->device->device->consumes) {
        uint64_t key = counter_key(pick->device->slice, counter);
        if (counter->amount > map_get(&allocator->node->counters, key) - map_get(&allocator->consumed, key))
            return false;
    }
    EACH_BIT (index, pick->alternative->constraints)
        if (!meets_constraint(allocator, pick, index))
            return false;
    return in_claim < MOST_DEVICES_IN_CLAIM;
}

static bool meet_from(struct allocator *allocator, size_t need);

static bool pick_from(struct allocator *allocator, const struct attempt *attempt, size_t first,
                      uint32_t count)
{
    if (count == 0)
        return meet_from(allocator, attempt->need + 1);
    if (allocator->picks.len == MOST_PICKS)
        allocator->steps = MOST_STEPS;
    for (size_t i = first; i + count <= attempt->end && ++allocator->steps < MOST_STEPS; i++) {
        struct pick pick = { vec_address(allocator->node->devices, allocator->candidates.at[i]),
                             &allocator->needs.at[attempt->need], attempt->alternative };
        if (!may_pick(allocator, &pick))
            continue;
        vec_push(allocator->picks, pick);
        consume(allocator, pick.device, 1);
        if (pick_from(allocator, attempt, i + 1, count - 1))
            return true;
        consume(allocator, pick.device, -1);
        allocator->picks.len--;
    }
    return false;
}

static bool meet_from(struct allocator *allocator, size_t need)
{
    if (need == allocator->needs.len)
        return true;
    size_t first = allocator->candidates.len;
    for (size_t i = 0; i < need_alternatives(&allocator->needs.at[need]); i++) {
        const struct device_alternative *alternative = need_alternative(&allocator->needs.at[need], i);
        uint32_t count =
            count_from(allocator, alternative,
                       survey(allocator->cluster, allocator->node, alternative, &allocator->candidates));
        allocator->steps += (int64_t)allocator->node->devices.len;
        if (count && pick_from(allocator, &(struct attempt){ need, alternative, allocator->candidates.len },
                               first, count))
            return true;
        allocator->candidates.len = first;
    }
    return false;
}

/* Most searches that fail do so for a plain reason, which would take backtracking long to find. */
static bool is_hopeless(const struct allocator *allocator)
{
    int64_t spare = 0;
    EACH (device, allocator->node->devices)
        spare += device->device->is_shareable ? MOST_PICKS : !is_in_use(allocator->cluster, device);
    EACH (need, allocator->needs) {
        uint32_t fewest = NONE;
        for (size_t i = 0; i < need_alternatives(need); i++) {
            const struct device_alternative *alternative = need_alternative(need, i);
            uint32_t count = count_from(allocator, alternative,
                                        survey(allocator->cluster, allocator->node, alternative, NULL));
            if (count)
                fewest = alternative->has_admin_access ? 0 : MIN(fewest, count);
        }
        spare -= fewest;
    }
    return spare < 0;
}

struct claims_fit allocator_search(const struct cluster *cluster, const struct pod_claims *claims,
                                   uint32_t node, device_list *found)
{
    struct allocator *allocator = cluster->devices->allocator;
    struct claims_fit fit = { CLAIMS_MET, 0 };
    allocator_needs(cluster, claims, node);
    allocator->cluster = cluster;
    allocator->node = node_devices(cluster, node);
    allocator->picks.len = allocator->candidates.len = 0;
    allocator->steps = 0;
    if (allocator->consumed.count)
        map_reset(&allocator->consumed);
    EACH (device, allocator->node->devices)
        if (device->device->consumes.len && is_in_use(cluster, device))
            consume(allocator, device, 1);
    if ((allocator->needs.len > 1 && is_hopeless(allocator)) || !meet_from(allocator, 0))
        return (struct claims_fit){ allocator->steps < MOST_STEPS ? CLAIMS_UNMET : CLAIMS_TOO_COMPLEX, 0 };
    EACH (pick, allocator->picks) {
        const struct node_device *device = pick->device;
        fit.score +=
            pick == allocator->picks.at || pick[-1].need != pick->need ? pick->alternative->score : 0;
        if (found)
            vec_push(*found, (struct allocated_device){ pick->need->claim, pick->alternative->name,
                                                        device->slice->driver, device->slice->pool,
                                                        device->device->name, device->copy,
                                                        pick->alternative->has_admin_access });
    }
    return fit;
}
