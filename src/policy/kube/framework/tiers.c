#include "policy/kube/framework/tiers.h"

#include "base/text.h"

enum { MOST_TIERS = 10000 };

const struct field tier_fields[] = { TEXT("name"),  TEXTS("priorityClasses"), TEXTS("namespaces"),
                                     MAP("labels"), FLAG("preempt"),          MAP("reserve"),
                                     DROP("") };

typedef VEC(struct tier) tier_list;

static struct reserve decode_reserve(struct decoder *decoder, const char *resource, const char *text)
{
    struct reserve reserve = { .resource = catalog_resource(decoder->catalog, resource),
                               .percent = strchr(text, '%') };
    char *end;
    if (!reserve.percent) {
        reserve.amount = (double)quantity_scale(reserve.resource, decode_quantity(decoder, resource, text));
        return reserve;
    }
    reserve.amount = strtod(text, &end);
    if (end == text || !same(end, "%") || !(reserve.amount >= 0 && reserve.amount <= 100))
        decode_fail(decoder, text,
                    "the reserve of %s is \"%s\"; write a quantity, or a percentage up to 100%%", resource,
                    text);
    return reserve;
}

static struct tier decode_tier(struct decoder *decoder, struct value value)
{
    struct catalog *catalog = decoder->catalog;
    struct tier tier = { .name = decode_symbol(decoder, value, "name") };
    if (!tier.name)
        decode_fail(decoder, "tiers", "a tier has no name; give it one");
    tier.labels = decode_label_map(decoder, value_at(value, "labels"));
    tier.preempts = !value_exists(value_at(value, "preempt")) || value_flag(value_at(value, "preempt"));
    VEC(sym) names = { 0 };
    EACH_CHILD (name, value_at(value, "priorityClasses"))
        vec_push(names, catalog_intern(catalog, value_text(name.value)));
    arena_keep(&catalog->arena, tier.classes, names);
    EACH_CHILD (name, value_at(value, "namespaces"))
        vec_push(names, catalog_intern(catalog, value_text(name.value)));
    arena_keep(&catalog->arena, tier.namespaces, names);
    VEC(struct reserve) reserves = { 0 };
    EACH_CHILD (entry, value_at(value, "reserve"))
        vec_push(reserves, decode_reserve(decoder, entry.key, value_text(entry.value)));
    arena_keep(&catalog->arena, tier.reserves, reserves);
    return tier;
}

static int highest_first(const void *a, const void *b)
{
    return COMPARE(((const struct tier *)b)->priority, ((const struct tier *)a)->priority);
}

static void list_priorities(const struct catalog *catalog, tier_list *list)
{
    struct map seen = { 0 };
    EACH (shape, catalog->shapes)
        if ((*shape)->priority < SYSTEM_PRIORITY && map_add(&seen, (uint32_t)(*shape)->priority, 1) == 1)
            vec_push(*list, (struct tier){ .name = (*shape)->spec->priority_class,
                                           .priority = (*shape)->priority,
                                           .preempts = true });
    map_release(&seen);
    vec_sort(*list, highest_first);
}

const struct tiers *decode_tiers(struct decoder *decoder, struct value value)
{
    struct tiers *tiers = ARENA_NEW(&decoder->catalog->arena, struct tiers, 1);
    tier_list list = { 0 };
    EACH_CHILD (item, value) {
        struct tier tier = decode_tier(decoder, item.value);
        tier.priority = (int32_t)(value_length(value) - list.len);
        EACH (earlier, list)
            if (earlier->name == tier.name)
                decode_fail(decoder, "tiers", "two tiers are named %s; rename one",
                            catalog_text(decoder->catalog, tier.name));
        vec_push(list, tier);
    }
    tiers->by_priority = list.len == 0;
    if (tiers->by_priority)
        list_priorities(decoder->catalog, &list);
    if (list.len > MOST_TIERS)
        decode_fail(
            decoder, "tiers",
            "there are more than %d tiers, or distinct priorities to make tiers from; list fewer tiers",
            MOST_TIERS);
    arena_keep(&decoder->catalog->arena, *tiers, list);
    return tiers;
}

static bool allows(const sym *listed, size_t count, sym symbol)
{
    for (size_t i = 0; i < count; i++)
        if (listed[i] == symbol)
            return true;
    return count == 0;
}

static bool belongs(const struct tier *tier, const struct shape *shape)
{
    return allows(tier->classes.at, tier->classes.len, shape->spec->priority_class) &&
           allows(tier->namespaces.at, tier->namespaces.len, shape->namespace) &&
           selector_matches(&tier->labels, shape->labels);
}

uint16_t tier_of(const struct tiers *tiers, const struct shape *shape)
{
    uint16_t index = 0;
    while (index < tiers->len && !(tiers->by_priority ? tiers->at[index].priority == shape->priority
                                                      : belongs(&tiers->at[index], shape)))
        index++;
    return index;
}

int32_t tier_priority(const struct tiers *tiers, const struct shape *shape, uint16_t tier, int64_t lift)
{
    size_t lifted = (size_t)MAX(0, tier - lift);
    if (shape->priority >= SYSTEM_PRIORITY)
        return shape->priority;
    return lifted < tiers->len ? tiers->at[lifted].priority : 0;
}

void tiers_rank(const struct tiers *tiers, struct cluster *cluster, uint32_t pod)
{
    if (!tiers)
        return;
    const struct shape *shape = cluster_pod(cluster, pod)->shape;
    uint16_t tier = tier_of(tiers, shape);
    cluster_rank(cluster, pod, tier_priority(tiers, shape, tier, 0), tier);
}

bool tiers_reserve_any(const struct tiers *tiers)
{
    EACH (tier, *tiers)
        if (tier->reserves.len)
            return true;
    return false;
}
