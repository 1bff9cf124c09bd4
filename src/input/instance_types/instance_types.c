#include "input/instance_types/instance_types.h"

#include <ctype.h>
#include <math.h>

#include "base/hash.h"
#include "base/text.h"
#include "format/stream.h"
#include "input/instance_types/draft.h"

#define REGION_LABEL "topology.kubernetes.io/region"

typedef VEC(struct price) prices;
typedef VEC(struct offering) offerings;

struct loading {
    struct trace *trace;
    struct type_drafts drafts;
    VEC(sym) zones; /* of the trace's nodes; one empty zone if they have none */
    sym region;
    bool in_kwok, has_spot;
    /* The trace's prices, by the type that they name: see type_key.  The list 0 names no type. */
    VEC(prices) price_lists;
    struct map price_indices;
    prices file_prices;
};

static sym label_of(const struct catalog *catalog, const struct object *node, const char *key)
{
    sym value = labels_get(node->labels, symbols_find(&catalog->symbols, key));
    return value == NONE ? 0 : value;
}

/* A node does not say how large its machine is, so its CPUs are rounded up to whole ones. */
static void draft_from_node(struct type_drafts *drafts, struct type_draft *draft, const struct object *node)
{
    const struct catalog *catalog = drafts->decoder.catalog;
    EACH (amount, node->node->allocatable)
        draft_set_capacity(drafts, draft, catalog_resource_name(catalog, amount->resource),
                           amount->resource == RESOURCE_CPU ? (amount->value + 999) / 1000 * 1000
                                                            : amount->value);
    vec_push(draft->offerings, (struct offering){ .per_hour = NAN });
}

static void copy_type_labels(struct type_drafts *drafts, struct type_draft *draft, const struct object *node)
{
    const struct catalog *catalog = drafts->decoder.catalog;
    EACH (label, *node->labels) {
        const char *key = catalog_text(catalog, label->key);
        if (is_one_of(key, ARCHITECTURE_LABEL " " SYSTEM_LABEL) || starts_with(key, EC2_LABEL("")) ||
            starts_with(key, KWOK_LABEL("")) || starts_with(key, "karpenter.azure.com/sku-"))
            draft_set_label(drafts, draft, key, catalog_text(catalog, label->value));
    }
}

/* A new node gains its GPUs some time after it joins, so the version with the most resources stands for the
 * type. */
static bool shows_more(const struct object *node, const struct object *other)
{
    size_t count = 0;
    EACH (amount, node->node->allocatable)
        count += amount->value > 0 && amount_of(other->node->allocatable, amount->resource) == 0;
    return count > 0;
}

static void learn_from_nodes(struct loading *loading, bool adds_types)
{
    struct catalog *catalog = &loading->trace->catalog;
    struct type_drafts *drafts = &loading->drafts;
    struct map zones = { 0 };
    EACH (version, loading->trace->history.versions) {
        const struct object *node = version->object;
        if (node->kind != KIND_NODE || !amount_of(node->node->allocatable, RESOURCE_CPU))
            continue;
        sym zone = label_of(catalog, node, ZONE_LABEL);
        if (zone && map_add(&zones, zone, 1) == 1)
            vec_push(loading->zones, zone);
        loading->region = loading->region ? loading->region : label_of(catalog, node, REGION_LABEL);
        loading->in_kwok |= label_of(catalog, node, KWOK_LABEL("family")) != 0;
        loading->has_spot |= node_is_spot(catalog, node);
        struct full_name type = node_type(catalog, node);
        bool is_listed = map_get(&drafts->indices, symbols_find(&catalog->symbols, type.text));
        if (!is_listed &&
            (!adds_types || node_is_control_plane(catalog, node) || drafts->all.len == MOST_INSTANCE_TYPES))
            continue;
        struct type_draft *draft = draft_named(drafts, type.text);
        if (!draft->node || shows_more(node, draft->node))
            draft->node = node;
    }
    if (loading->zones.len == 0)
        vec_push(loading->zones, 0);
    map_release(&zones);
}

/* Prices name types without regard to letter case. */
static uint64_t type_key(const char *name)
{
    uint64_t key = 0;
    for (; *name; name++)
        key = hash_mix(key, (uint64_t)tolower((unsigned char)*name));
    return key;
}

static void index_prices(struct loading *loading)
{
    map_set_index(&loading->price_indices, type_key(""), 0);
    vec_push(loading->price_lists, (prices){ 0 });
    EACH (price, loading->trace->prices) {
        uint64_t key = type_key(catalog_text(&loading->trace->catalog, price->traits[TRAIT_TYPE]));
        if (map_index(&loading->price_indices, key) == NONE) {
            map_set_index(&loading->price_indices, key, loading->price_lists.len);
            vec_push(loading->price_lists, (prices){ 0 });
        }
        prices *list = vec_address(loading->price_lists, map_index(&loading->price_indices, key));
        vec_push(*list, *price);
    }
}

static struct node_price given_price(const struct loading *loading, const struct type_draft *draft,
                                     const struct labels *labels, struct offering offering)
{
    const struct catalog *catalog = &loading->trace->catalog;
    uint32_t own = map_index(&loading->price_indices, type_key(catalog_text(catalog, draft->name)));
    struct full_name pool = draft->node ? inferred_pool(catalog, draft->node) : (struct full_name){ "" };
    const char *const traits[TRAITS] = { [TRAIT_NODE] = "",
                                         [TRAIT_POOL] = pool.text,
                                         [TRAIT_TYPE] = catalog_text(catalog, draft->name),
                                         [TRAIT_CAPACITY] = catalog_text(catalog, offering.capacity_type),
                                         [TRAIT_ZONE] = catalog_text(catalog, offering.zone),
                                         [TRAIT_REGION] = catalog_text(catalog, loading->region) };
    const prices *lists[] = { &loading->price_lists.at[own == NONE ? 0 : own], &loading->price_lists.at[0] };
    struct pricing pricing = { .prices = { { lists[0]->at, lists[0]->len },
                                           { lists[1]->at, lists[1]->len } } };
    return pricing_lookup_traits(catalog, &pricing, traits, labels);
}

/* Spell out the stated offerings' zones and capacity types.  A later offering replaces a vaguer one. */
static offerings spelled_out(struct loading *loading, const struct type_draft *draft, bool assumes_spot)
{
    struct catalog *catalog = &loading->trace->catalog;
    const sym capacity_types[] = { catalog_intern(catalog, "on-demand"), catalog_intern(catalog, "spot") };
    struct map indices = { 0 };
    offerings list = { 0 };
    EACH (stated, draft->offerings) {
        for (size_t i = 0; i < 2 * (stated->zone ? 1 : loading->zones.len); i++) {
            struct offering next = { stated->zone ? stated->zone : loading->zones.at[i / 2],
                                     capacity_types[i % 2], stated->per_hour };
            uint64_t key = key_pair(next.zone, next.capacity_type);
            if (stated->capacity_type ? stated->capacity_type != next.capacity_type : i % 2 && !assumes_spot)
                continue;
            if (map_index(&indices, key) == NONE) {
                map_set_index(&indices, key, list.len);
                vec_push(list, next);
            } else if (stated->zone) {
                *vec_address(list, map_index(&indices, key)) = next;
            }
        }
    }
    map_release(&indices);
    return list;
}

static int cheapest_first(const void *left, const void *right, void *catalog)
{
    const struct offering *a = left;
    const struct offering *b = right;
    int order = COMPARE(a->per_hour, b->per_hour);
    order = order ? order
                  : strcmp(catalog_text(catalog, a->capacity_type), catalog_text(catalog, b->capacity_type));
    return order ? order : strcmp(catalog_text(catalog, a->zone), catalog_text(catalog, b->zone));
}

/* Once anything has a price, an offering without one is left out, as it cannot be compared. */
static void add_offerings(struct loading *loading, const struct type_draft *draft, struct instance_type *type)
{
    struct trace *trace = loading->trace;
    offerings list = spelled_out(loading, draft, loading->has_spot || !trace->instance_types.guessed);
    size_t kept = 0;
    EACH (offering, list) {
        struct node_price given = given_price(loading, draft, type->labels, *offering);
        if (!given.found && !isnan(offering->per_hour))
            vec_push(loading->file_prices,
                     (struct price){ .traits = { [TRAIT_TYPE] = draft->name,
                                                 [TRAIT_CAPACITY] = offering->capacity_type,
                                                 [TRAIT_ZONE] = offering->zone },
                                     .per_hour = offering->per_hour });
        if (given.found || !trace->instance_types.priced)
            offering->per_hour = given.per_hour;
        if (!isnan(offering->per_hour))
            list.at[kept++] = *offering;
    }
    list.len = kept;
    vec_sort_with(list, cheapest_first, &trace->catalog);
    arena_keep(&trace->catalog.arena, type->offerings, list);
}

static void complete_types(struct loading *loading)
{
    struct trace *trace = loading->trace;
    struct type_drafts *drafts = &loading->drafts;
    VEC(struct instance_type) types = { 0 };
    trace->instance_types.priced = trace->prices.len;
    EACH (draft, drafts->all)
        EACH (offering, draft->offerings)
            trace->instance_types.priced |= !isnan(offering->per_hour);
    index_prices(loading);
    EACH (draft, drafts->all) {
        if (trace->instance_types.guessed)
            draft_from_node(drafts, draft, draft->node);
        if (draft->node)
            copy_type_labels(drafts, draft, draft->node);
        draft_set_label(drafts, draft, REGION_LABEL, catalog_text(&trace->catalog, loading->region));
        struct instance_type type = draft_complete(drafts, draft, loading->in_kwok);
        add_offerings(loading, draft, &type);
        if (type.offerings.len)
            vec_push(types, type);
        else if (!trace->instance_types.guessed)
            notes_add(
                &trace->demand_notes, NOTE_WARNING, 1, catalog_text(&trace->catalog, draft->name),
                "instance types have no price, so no autoscaler launches them; add their prices to --prices");
    }
    arena_keep(&trace->catalog.arena, trace->instance_types, types);
    EACH (price, trace->prices)
        vec_push(loading->file_prices, *price);
    arena_keep(&trace->catalog.arena, trace->prices, loading->file_prices);
}

static int read_file(struct type_drafts *drafts, const char *path, struct error *err)
{
    size_t size;
    struct stream *stream = stream_open_whole(path, err);
    if (!stream)
        return -1;
    const char *text = stream_window(stream, &size);
    const char *start = &text[strspn(text, " \t\r\n")];
    bool is_table = *start != '[' && *start != '{' && !starts_with(start, "InstanceTypes:") &&
                    !strstr(start, "kind: Node");
    int status =
        is_table ? drafts_read_table(drafts, path, text, size) : drafts_read_documents(drafts, path, text);
    stream_close(stream);
    if (status == 0 && drafts->all.len == 0)
        return error_set(err, "%s: the file has no instance types; add a row for each type", path);
    return status;
}

int instance_types_load(struct trace *trace, const char *path, struct error *err)
{
    struct loading loading = { .trace = trace };
    decoder_init(&loading.drafts.decoder, &trace->catalog, err);
    trace->instance_types.guessed = !path;
    int status = path ? read_file(&loading.drafts, path, err) : 0;
    if (status == 0) {
        learn_from_nodes(&loading, !path);
        complete_types(&loading);
    }
    if (status == 0 && path && loading.drafts.decoder.failed)
        status = error_place(err, "%s", path);
    else if (status == 0 && path && trace->instance_types.len == 0)
        status = error_set(
            err,
            "%s: no instance type has a price; give --prices a column instance_type with these types' names",
            path);
    EACH (list, loading.price_lists)
        vec_release(*list);
    vec_release(loading.price_lists);
    vec_release(loading.zones);
    map_release(&loading.price_indices);
    drafts_release(&loading.drafts);
    return status;
}
