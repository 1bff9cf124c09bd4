#include "policy/karpenter/offer_index.h"

#include "base/hash.h"

bool node_wishes_met(const struct node_wishes *wishes, const struct object *node)
{
    EACH (taint, node->node->taints)
        if ((taint->effect != EFFECT_PREFER_NO_SCHEDULE || wishes->minds_soft_taints) &&
            !node_rules_tolerate(wishes->rules, taint))
            return false;
    return selector_matches(&wishes->rules->selector, node->labels) &&
           (!wishes->required || node_term_matches(wishes->required, node)) &&
           (!wishes->preferred || node_term_matches(wishes->preferred, node));
}

/* Equal for the offers that differ only in their capacity type, which is their first label. */
static uint64_t key_without_capacity_type(const struct offer *offer)
{
    uint64_t key = offer->type->name;
    for (size_t i = 1; i < offer->node.labels->len; i++)
        key = hash_mix(key, key_pair(offer->node.labels->at[i].key, offer->node.labels->at[i].value));
    return key;
}

static void find_never_spot(struct offer_index *index)
{
    struct map as_spot = { 0 };
    EACH (offer, index->pool->offers)
        if (offer->is_spot)
            map_set(&as_spot, key_without_capacity_type(offer), 1);
    index->never_spot = NEW(uint64_t, index->words);
    for (size_t offer = 0; offer < index->pool->offers.len; offer++)
        offers_put(index->never_spot, offer,
                   !map_get(&as_spot, key_without_capacity_type(&index->pool->offers.at[offer])));
    map_release(&as_spot);
}

void offer_index_init(struct offer_index *index, const struct node_pool *pool, bool reference)
{
    *index = (struct offer_index){ .pool = pool, .reference = reference, .words = pool->offers.len / 64 + 1 };
    index->available = NEW(uint64_t, index->words);
    for (size_t offer = 0; offer < pool->offers.len; offer++)
        offers_put(index->available, offer, true);
    find_never_spot(index);
}

void offer_index_set_daemons(struct offer_index *index, shape_list daemons)
{
    EACH (room, index->rooms) {
        for (size_t level = 0; level < room->levels.len; level++)
            free(room->at_least[level]);
        free(room->at_least);
        free(room->by_offer);
        vec_release(room->levels);
    }
    vec_release(index->rooms);
    vec_release(index->daemons);
    index->daemons = daemons;
}

void offer_index_release(struct offer_index *index)
{
    offer_index_set_daemons(index, (shape_list){ 0 });
    EACH (slot, index->by_wishes)
        if (slot->value)
            free(map_pointer(&index->by_wishes, slot->key));
    EACH (slot, index->domains) {
        offer_domains *domains = slot->value ? map_pointer(&index->domains, slot->key) : NULL;
        if (!domains)
            continue;
        EACH (domain, *domains)
            free(domain->offers);
        vec_release(*domains);
        free(domains);
    }
    map_release(&index->by_wishes);
    map_release(&index->domains);
    free(index->available);
    free(index->never_spot);
}

int64_t daemon_overhead(const shape_list *daemons, const struct object *node, uint32_t resource)
{
    int64_t overhead = 0;
    EACH (daemon, *daemons) {
        const struct pod_spec *spec = (*daemon)->spec;
        if (node_rules_select(spec->node_rules, node) && node_rules_tolerate_node(spec->node_rules, node))
            overhead += amount_of(spec->requests->needs, resource);
    }
    return overhead;
}

const uint64_t *offers_wished(struct offer_index *index, const struct node_wishes *wishes)
{
    uint64_t key = hash_mix(key_pair(wishes->rules->id, wishes->minds_soft_taints),
                            hash_mix((uintptr_t)wishes->required, (uintptr_t)wishes->preferred));
    uint64_t *set = map_pointer(&index->by_wishes, key);
    if (set && !index->reference)
        return set;
    if (!set) {
        set = NEW(uint64_t, index->words);
        map_set_pointer(&index->by_wishes, key, set);
    }
    for (size_t offer = 0; offer < index->pool->offers.len; offer++)
        offers_put(set, offer, node_wishes_met(wishes, &index->pool->offers.at[offer].node));
    return set;
}

const offer_domains *offer_domains_of(struct offer_index *index, sym key)
{
    if (map_get(&index->domains, key))
        return map_pointer(&index->domains, key);
    offer_domains *domains = NEW(offer_domains, 1);
    struct map places = { 0 };
    for (size_t offer = 0; offer < index->pool->offers.len; offer++) {
        sym value = labels_get(index->pool->offers.at[offer].node.labels, key);
        if (value == NONE)
            continue;
        if (map_index(&places, value) == NONE) {
            map_set_index(&places, value, domains->len);
            vec_push(*domains, (struct offer_domain){ value, NEW(uint64_t, index->words) });
        }
        offers_put(vec_address(*domains, map_index(&places, value))->offers, offer, true);
    }
    map_release(&places);
    map_set_pointer(&index->domains, key, domains);
    return domains;
}

bool offers_keep(const struct offer_index *index, uint64_t *set, const uint64_t *kept)
{
    uint64_t any = 0;
    for (size_t word = 0; word < index->words; word++) {
        set[word] &= kept[word];
        any |= set[word];
    }
    return any;
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static int64_t room_on(const struct offer_index *index, size_t offer, uint32_t resource)
{
    const struct object *node = &index->pool->offers.at[offer].node;
    return amount_of(node->node->allocatable, resource) - daemon_overhead(&index->daemons, node, resource);
}

static struct offer_room *room_of(struct offer_index *index, uint32_t resource)
{
    vec_extend(index->rooms, (size_t)resource + 1);
    struct offer_room *room = vec_address(index->rooms, resource);
    if (room->by_offer)
        return room;
    struct map seen = { 0 };
    room->by_offer = NEW(int64_t, index->pool->offers.len + 1);
    for (size_t offer = 0; offer < index->pool->offers.len; offer++) {
        room->by_offer[offer] = room_on(index, offer, resource);
        if (map_add(&seen, (uint64_t)room->by_offer[offer], 1) == 1)
            vec_push(room->levels, room->by_offer[offer]);
    }
    map_release(&seen);
    vec_sort(room->levels, ascending);
    room->at_least = NEW(uint64_t *, room->levels.len + 1);
    return room;
}

bool offers_keep_with_room(struct offer_index *index, uint64_t *set, uint32_t resource, int64_t amount)
{
    if (index->reference) {
        EACH_OFFER (offer, index, set)
            offers_put(set, offer, room_on(index, offer, resource) >= amount);
        return offers_next(index, set, 0) != NONE;
    }
    struct offer_room *room = room_of(index, resource);
    size_t level = 0;
    for (size_t end = room->levels.len; level < end;) {
        size_t middle = (level + end) / 2;
        if (room->levels.at[middle] < amount)
            level = middle + 1;
        else
            end = middle;
    }
    if (level == room->levels.len) {
        memset(set, 0, index->words * sizeof *set);
        return false;
    }
    if (!room->at_least[level]) {
        room->at_least[level] = NEW(uint64_t, index->words);
        for (size_t offer = 0; offer < index->pool->offers.len; offer++)
            offers_put(room->at_least[level], offer, room->by_offer[offer] >= amount);
    }
    return offers_keep(index, set, room->at_least[level]);
}

/* Upstream counts the values that the remaining instance types have anywhere, so a pod that fixes its zone
 * does not break a minimum of zones. */
static bool has_enough_values(struct offer_index *index, const uint64_t *set,
                              const struct min_values *minimum)
{
    struct map values = { 0 };
    for (size_t offer = offers_next(index, set, 0); offer != NONE && values.count < (size_t)minimum->count;
         offer = offers_next(index, set, offer + 1)) {
        const struct instance_type *type = index->pool->offers.at[offer].type;
        if (labels_get(type->labels, minimum->key) == NONE)
            break;
        map_set(&values, labels_get(type->labels, minimum->key), 1);
    }
    size_t count = values.count ? values.count : offer_domains_of(index, minimum->key)->len;
    map_release(&values);
    return count >= (size_t)minimum->count || count == 0;
}

bool offers_meet_min_values(struct offer_index *index, const uint64_t *set)
{
    EACH (minimum, index->pool->spec->min_values)
        if (!has_enough_values(index, set, minimum))
            return false;
    return true;
}

bool offers_overlap(const struct offer_index *index, const uint64_t *a, const uint64_t *b)
{
    for (size_t word = 0; word < index->words; word++)
        if (a[word] & b[word])
            return true;
    return false;
}

size_t offers_next(const struct offer_index *index, const uint64_t *set, size_t from)
{
    for (size_t word = from / 64; word < index->words; word++) {
        uint64_t left = word == from / 64 ? set[word] & ~bits_below(from % 64) : set[word];
        if (left)
            return word * 64 + bits_lowest(left);
    }
    return NONE;
}

uint64_t *offers_copy(const struct offer_index *index, const uint64_t *set)
{
    return memcpy(NEW(uint64_t, index->words), set, index->words * sizeof *set);
}
