#include "run/pooled_room.h"

#include <math.h>

#include "base/hash.h"
#include "model/cluster.h"
#include "model/storage/claims.h"

struct pod_class {
    const struct node_rules *rules;
    uint32_t only_node;
    VEC(struct volume_reach) volumes;
    index_vec sets; /* those that the fewest classes share come first, and are used first */
};

struct pooled_node {
    const struct object *object;
    uint32_t set;
};

struct taking {
    size_t cell;
    double amount;
};

/* Arrays of amounts are indexed by [set or node * resources + resource]. */
struct pooled_room {
    const struct run *run;
    size_t resources;
    struct cluster *storage; /* every claim with its last volume; NULL if there are no claims */
    struct map bindings;     /* by claim: the change that gave it that volume */
    VEC(struct pod_class) classes;
    struct map class_by_key, set_by_key;
    index_vec sharers; /* by set: the number of its classes */
    index_vec members; /* scratch: one node's classes */
    struct pooled_node *nodes;
    double *used;
    VEC(double) offered, spare, left;
    VEC(struct taking) takings;
};

static void follow_claims(struct pooled_room *room)
{
    const struct run *run = room->run;
    room->storage = cluster_create(run->catalog, run->trace->demand.pvcs.at, TOPOLOGY_COUNTS_NONE);
    EACH (logged, run->changes) {
        const struct change *change = &logged->change;
        const struct object *claim =
            change_is_object(change) && change->object->kind == KIND_PVC ? change->object : NULL;
        const struct object *before = claim ? cluster_object(room->storage, KIND_PVC, claim->id) : NULL;
        if (change->type == CHANGE_PVC_BOUND || (before && before->pvc->volume != claim->pvc->volume))
            map_set_pointer(&room->bindings, claim ? claim->id : change->id, logged);
        if (change->type == CHANGE_PVC_BOUND ||
            (change->type == CHANGE_PUT && (change_is_storage(change) || change_node(change))))
            cluster_apply(room->storage, change);
    }
}

struct pooled_room *pooled_room_create(const struct run *run)
{
    struct pooled_room *room = NEW(struct pooled_room, 1);
    size_t nodes = catalog_count(run->catalog, KIND_NODE);
    room->run = run;
    room->resources = run->catalog->resources.len;
    room->nodes = NEW(struct pooled_node, nodes);
    room->used = NEW(double, nodes * room->resources);
    if (catalog_count(run->catalog, KIND_PVC))
        follow_claims(room);
    return room;
}

void pooled_room_destroy(struct pooled_room *room)
{
    EACH (class, room->classes) {
        vec_release(class->volumes);
        vec_release(class->sets);
    }
    vec_release(room->classes);
    cluster_destroy(room->storage);
    map_release(&room->bindings);
    map_release(&room->class_by_key);
    map_release(&room->set_by_key);
    vec_release(room->sharers);
    vec_release(room->members);
    vec_release(room->offered);
    vec_release(room->spare);
    vec_release(room->left);
    vec_release(room->takings);
    free(room->nodes);
    free(room->used);
    free(room);
}

static struct volume_reach volume_at(const struct pooled_room *room, uint32_t pvc, usec time)
{
    const struct run_change *binding = map_pointer(&room->bindings, pvc);
    struct claim claim = cluster_claim(room->storage, pvc);
    if (!binding || binding->time <= time)
        return claim.reach;
    return (struct volume_reach){ .nodes = claim.reach.nodes, .zone = claim.reach.zone };
}

uint32_t pooled_room_class(struct pooled_room *room, const struct shape *shape, uint32_t only_node, usec time)
{
    uint64_t key = key_pair(shape->spec->node_rules->id, only_node);
    EACH (pvc, shape->pvcs) {
        struct volume_reach reach = volume_at(room, *pvc, time);
        key = hash_mix(key, reach_digest(room->run->catalog, &reach));
    }
    if (map_index(&room->class_by_key, key) == NONE) {
        struct pod_class class = { .rules = shape->spec->node_rules, .only_node = only_node };
        EACH (pvc, shape->pvcs)
            vec_push(class.volumes, volume_at(room, *pvc, time));
        map_set_index(&room->class_by_key, key, room->classes.len);
        vec_push(room->classes, class);
    }
    return map_index(&room->class_by_key, key);
}

static bool may_use(const struct catalog *catalog, const struct pod_class *class, const struct object *node)
{
    struct taint cordon = { catalog->cordon_key, 0, EFFECT_NO_SCHEDULE };
    if ((class->only_node != NONE && class->only_node != node->id) ||
        (node->node->unschedulable && !node_rules_tolerate(class->rules, &cordon)))
        return false;
    EACH (volume, class->volumes)
        if (!reach_includes(catalog, volume, node))
            return false;
    return node_rules_select(class->rules, node) && node_rules_tolerate_node(class->rules, node);
}

static uint32_t add_set(struct pooled_room *room)
{
    uint32_t set = (uint32_t)room->sharers.len;
    vec_push(room->sharers, (uint32_t)room->members.len);
    vec_extend(room->offered, room->sharers.len * room->resources);
    vec_extend(room->spare, room->offered.len);
    vec_extend(room->left, room->offered.len);
    EACH (member, room->members) {
        index_vec *sets = &vec_address(room->classes, *member)->sets;
        size_t place = sets->len;
        while (place > 0 && room->sharers.at[sets->at[place - 1]] > room->members.len)
            place--;
        vec_insert(*sets, place, set);
    }
    return set;
}

static uint32_t set_of(struct pooled_room *room, const struct object *node)
{
    uint64_t key = 0;
    room->members.len = 0;
    for (uint32_t class = 0; class < room->classes.len; class ++) {
        if (may_use(room->run->catalog, &room->classes.at[class], node)) {
            key = hash_mix(key, class);
            vec_push(room->members, class);
        }
    }
    if (map_index(&room->set_by_key, key) == NONE)
        map_set_index(&room->set_by_key, key, add_set(room));
    return map_index(&room->set_by_key, key);
}

static void count_node(struct pooled_room *room, uint32_t id, int sign)
{
    const struct pooled_node *node = &room->nodes[id];
    if (!node->object)
        return;
    size_t first = node->set * room->resources;
    EACH (amount, node->object->node->allocatable) {
        room->offered.at[first + amount->resource] += (double)(sign * amount->value);
        room->spare.at[first + amount->resource] += (double)(sign * amount->value);
    }
    for (size_t resource = 0; resource < room->resources; resource++)
        room->spare.at[first + resource] -= sign * room->used[id * room->resources + resource];
}

void pooled_room_set_node(struct pooled_room *room, uint32_t node, const struct object *object)
{
    const struct object *before = room->nodes[node].object;
    count_node(room, node, -1);
    if (object && !(before && before->labels == object->labels && node_taints_equal(before, object) &&
                    before->node->unschedulable == object->node->unschedulable))
        room->nodes[node].set = set_of(room, object);
    room->nodes[node].object = object;
    count_node(room, node, 1);
}

void pooled_room_use(struct pooled_room *room, uint32_t node, amounts needs, int sign)
{
    EACH (need, needs) {
        room->used[node * room->resources + need->resource] += (double)(sign * need->value);
        if (room->nodes[node].object)
            room->spare.at[room->nodes[node].set * room->resources + need->resource] -=
                (double)(sign * need->value);
    }
}

void pooled_room_begin_round(struct pooled_room *room)
{
    for (size_t cell = 0; cell < room->spare.len; cell++)
        room->left.at[cell] = room->spare.at[cell];
    room->takings.len = 0;
}

static double sum_of(const struct pooled_room *room, const double *cells, const index_vec *sets,
                     uint32_t resource)
{
    double sum = 0;
    EACH (set, *sets)
        sum += cells[*set * room->resources + resource];
    return sum;
}

static void hand_out(struct pooled_room *room, const index_vec *sets, struct amount need)
{
    double wanted = (double)need.value;
    for (size_t i = 0; i < sets->len && wanted > 0; i++) {
        size_t cell = sets->at[i] * room->resources + need.resource;
        double amount = MIN(wanted, MAX(0, room->left.at[cell]));
        room->left.at[cell] -= amount;
        wanted -= amount;
        vec_push(room->takings, (struct taking){ cell, amount });
    }
}

static uint32_t take_if_enough(struct pooled_room *room, const double *cells, uint32_t class, amounts needs,
                               uint32_t suspect)
{
    const index_vec *sets = &room->classes.at[class].sets;
    uint32_t lacking = NONE;
    EACH (need, needs)
        if ((lacking == NONE || need->resource == suspect) &&
            sum_of(room, cells, sets, need->resource) < (double)need->value &&
            sum_of(room, room->offered.at, sets, need->resource) > 0)
            lacking = need->resource;
    if (lacking == NONE)
        EACH (need, needs)
            hand_out(room, sets, *need);
    return lacking;
}

uint32_t pooled_room_take(struct pooled_room *room, uint32_t class, amounts needs, uint32_t suspect)
{
    return take_if_enough(room, room->left.at, class, needs, suspect);
}

double pooled_room_left(const struct pooled_room *room, uint32_t class, uint32_t resource)
{
    const index_vec *sets = &room->classes.at[class].sets;
    return sum_of(room, room->offered.at, sets, resource) > 0 ? sum_of(room, room->left.at, sets, resource)
                                                              : INFINITY;
}

bool pooled_room_keep(struct pooled_room *room, uint32_t class, amounts needs)
{
    return take_if_enough(room, room->spare.at, class, needs, NONE) == NONE;
}

void pooled_room_mark(struct pooled_room *room)
{
    room->takings.len = 0;
}

void pooled_room_give_back(struct pooled_room *room)
{
    EACH (taking, room->takings)
        room->left.at[taking->cell] += taking->amount;
    room->takings.len = 0;
}

size_t pooled_room_sets(const struct pooled_room *room)
{
    return room->sharers.len;
}
