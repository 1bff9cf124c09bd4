#include "model/census.h"

#include "base/hash.h"

struct tally {
    struct census_query query;
    struct map counts;
};

struct subscriptions {
    index_vec placed; /* the shape's pods */
    VEC(struct tally *) counted_in;
    held_terms felt;
};

struct domains {
    uint64_t nodes_revision;
    sym of_node[];
};

struct census {
    struct cluster *cluster;
    bool recounted;
    bool lists_pods; /* only from the first tally on, since many runs ask for none */
    struct subscriptions *shapes;
    struct map tallies, terms; /* by digest */
    struct map domains;        /* by topology */
    bool felt_is_stale;
    index_vec found; /* scratch for find_shapes */
};

struct census *census_create(struct cluster *cluster, bool recounted)
{
    struct census *census = NEW(struct census, 1);
    census->cluster = cluster;
    census->recounted = recounted;
    census->shapes = NEW(struct subscriptions, cluster->catalog->shapes.len);
    return census;
}

static void release_tallies(struct census *census)
{
    EACH (slot, census->tallies) {
        struct tally *tally = slot->value ? map_pointer(&census->tallies, slot->key) : NULL;
        if (tally)
            map_release(&tally->counts);
    }
    map_release(&census->tallies);
}

void census_destroy(struct census *census)
{
    if (!census)
        return;
    for (size_t shape = 0; shape < census->cluster->catalog->shapes.len; shape++) {
        vec_release(census->shapes[shape].placed);
        vec_release(census->shapes[shape].counted_in);
        vec_release(census->shapes[shape].felt);
    }
    release_tallies(census);
    EACH (slot, census->terms) {
        struct held_term *held = slot->value ? map_pointer(&census->terms, slot->key) : NULL;
        if (held)
            map_release(&held->holders);
    }
    map_release(&census->terms);
    map_release(&census->domains);
    vec_release(census->found);
    free(census->shapes);
    free(census);
}

void census_forget_matches(struct census *census)
{
    if (census->tallies.count == 0 && census->terms.count == 0)
        return;
    for (size_t shape = 0; shape < census->cluster->catalog->shapes.len; shape++)
        census->shapes[shape].counted_in.len = 0;
    release_tallies(census);
    census->felt_is_stale = true;
}

static void add_to_domain(const struct census *census, struct map *counts, sym topology, uint32_t node,
                          int delta)
{
    const struct object *object = census->cluster->nodes[node];
    if (!object)
        return;
    uint32_t domain = topology == BY_NODE ? node : labels_get(object->labels, topology);
    if (domain != NONE)
        map_add(counts, domain, delta);
}

static bool matches_all(const struct census *census, const struct census_query *query,
                        const struct shape *shape)
{
    for (size_t i = 0; i < query->matcher_count; i++)
        if (!cluster_matches(census->cluster, query->matchers[i], shape))
            return false;
    return true;
}

/* The shapes that carry the rarest label that the selector demands; NULL if it demands none. */
static const index_vec *narrow(const struct catalog *catalog, const struct selector *selector)
{
    static const index_vec nobody = { 0 };
    const index_vec *fewest = selector->matches_nothing ? &nobody : NULL;
    EACH (requirement, *selector) {
        if (requirement->op != OP_IN || requirement->values.len != 1)
            continue;
        const index_vec *holders = catalog_shapes_with(catalog, requirement->key, requirement->values.at[0]);
        if (!holders)
            return &nobody;
        if (!fewest || holders->len < fewest->len)
            fewest = holders;
    }
    return fewest;
}

static const index_vec *find_shapes(struct census *census, const struct census_query *query)
{
    const struct catalog *catalog = census->cluster->catalog;
    const index_vec *narrowed = narrow(catalog, &query->matchers[0]->labels);
    census->found.len = 0;
    for (uint32_t i = 0; i < (narrowed ? narrowed->len : catalog->shapes.len); i++) {
        uint32_t shape = narrowed ? narrowed->at[i] : i;
        if (matches_all(census, query, catalog->shapes.at[shape]))
            vec_push(census->found, shape);
    }
    return &census->found;
}

static void tally_pod(const struct census *census, struct tally *tally, const struct pod *pod, int delta,
                      bool in_trial)
{
    if (in_trial || !pod->terminating || !tally->query.only_active)
        add_to_domain(census, &tally->counts, tally->query.topology, pod->node, delta);
}

static void list_pod(struct census *census, uint32_t id, int delta)
{
    struct pod *pods = census->cluster->pods.at;
    index_vec *placed = &census->shapes[pods[id].shape->id].placed;
    if (delta > 0) {
        pods[id].shape_slot = (uint32_t)placed->len;
        vec_push(*placed, id);
    } else {
        pods[vec_last(*placed)].shape_slot = pods[id].shape_slot;
        vec_swap_out(*placed, pods[id].shape_slot);
    }
}

static void begin_listing(struct census *census)
{
    const struct cluster *cluster = census->cluster;
    census->lists_pods = true;
    for (size_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node])
            EACH (id, cluster->residents[node])
                list_pod(census, *id, 1);
}

static void subscribe(struct census *census, struct tally *tally)
{
    if (!census->lists_pods)
        begin_listing(census);
    const index_vec *shapes = find_shapes(census, &tally->query);
    EACH (shape, *shapes) {
        vec_push(census->shapes[*shape].counted_in, tally);
        EACH (pod, census->shapes[*shape].placed)
            tally_pod(census, tally, &census->cluster->pods.at[*pod], 1, false);
    }
}

static void recount(const struct census *census, struct tally *tally)
{
    const struct cluster *cluster = census->cluster;
    map_reset(&tally->counts);
    for (size_t node = 0; node < cluster->node_slots; node++)
        EACH (id, cluster->residents[node])
            if (matches_all(census, &tally->query, cluster->pods.at[*id].shape))
                tally_pod(census, tally, &cluster->pods.at[*id], 1, false);
    EACH (step, cluster->trial) {
        const struct pod *pod = &cluster->pods.at[step->pod];
        if (pod->terminating && tally->query.only_active && matches_all(census, &tally->query, pod->shape))
            add_to_domain(census, &tally->counts, tally->query.topology, step->node, step->delta);
    }
}

const struct map *census_matching(struct census *census, const struct census_query *query)
{
    uint64_t digest = key_pair(query->topology, query->only_active);
    for (size_t i = 0; i < query->matcher_count; i++)
        digest = hash_mix(digest, query->matchers[i]->digest);
    struct tally *tally = map_pointer(&census->tallies, digest);
    if (!tally) {
        struct arena *arena = &census->cluster->arena;
        tally = ARENA_NEW(arena, struct tally, 1);
        tally->query = *query;
        tally->query.matchers = arena_copy(arena, query->matchers, query->matcher_count * sizeof(void *));
        map_set_pointer(&census->tallies, digest, tally);
        if (!census->recounted)
            subscribe(census, tally);
    }
    if (census->recounted)
        recount(census, tally);
    return &tally->counts;
}

static void announce(struct census *census, struct held_term *held)
{
    const struct pod_matcher *matcher = &held->term->pods;
    const index_vec *shapes =
        find_shapes(census, &(struct census_query){ .matchers = &matcher, .matcher_count = 1 });
    EACH (shape, *shapes)
        vec_push(census->shapes[*shape].felt, held);
}

static struct held_term *held_term(struct census *census, const struct affinity_term *term)
{
    uint64_t digest =
        hash_mix(hash_mix(term->pods.digest, (uint32_t)term->weight), key_pair(term->kind, term->topology));
    struct held_term *held = map_pointer(&census->terms, digest);
    if (!held) {
        held = ARENA_NEW(&census->cluster->arena, struct held_term, 1);
        held->term = term;
        map_set_pointer(&census->terms, digest, held);
        if (!census->recounted)
            announce(census, held);
    }
    return held;
}

static void recount_terms(struct census *census, const struct shape *shape)
{
    const struct cluster *cluster = census->cluster;
    held_terms *felt = &census->shapes[shape->id].felt;
    struct map listed = { 0 };
    felt->len = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        EACH (id, cluster->residents[node]) {
            EACH (term, cluster->pods.at[*id].shape->terms) {
                if (!cluster_matches(cluster, &term->pods, shape))
                    continue;
                struct held_term *held = held_term(census, term);
                if (map_add(&listed, (uintptr_t)held, 1) == 1) {
                    map_reset(&held->holders);
                    vec_push(*felt, held);
                }
                add_to_domain(census, &held->holders, term->topology, node, 1);
            }
        }
    }
    map_release(&listed);
}

const held_terms *census_terms_on(struct census *census, const struct shape *shape)
{
    if (census->recounted) {
        recount_terms(census, shape);
    } else if (census->felt_is_stale) {
        census->felt_is_stale = false;
        for (size_t id = 0; id < census->cluster->catalog->shapes.len; id++)
            census->shapes[id].felt.len = 0;
        EACH (slot, census->terms)
            if (slot->value)
                announce(census, map_pointer(&census->terms, slot->key));
    }
    return &census->shapes[shape->id].felt;
}

void census_count(struct census *census, uint32_t id, int delta, bool in_trial)
{
    if (census->recounted)
        return;
    const struct pod *pod = &census->cluster->pods.at[id];
    if (census->lists_pods) {
        list_pod(census, id, delta);
        EACH (tally, census->shapes[pod->shape->id].counted_in)
            tally_pod(census, *tally, pod, delta, in_trial);
    }
    EACH (term, pod->shape->terms)
        add_to_domain(census, &held_term(census, term)->holders, term->topology, pod->node, delta);
}

const sym *census_domains(struct census *census, sym topology)
{
    struct cluster *cluster = census->cluster;
    struct domains *domains = map_pointer(&census->domains, topology);
    if (domains && domains->nodes_revision == cluster->nodes_revision && !census->recounted)
        return domains->of_node;
    if (!domains) {
        domains = arena_alloc(&cluster->arena, sizeof *domains + cluster->node_slots * sizeof(sym));
        map_set_pointer(&census->domains, topology, domains);
    }
    domains->nodes_revision = cluster->nodes_revision;
    for (size_t node = 0; node < cluster->node_slots; node++)
        domains->of_node[node] =
            cluster->nodes[node] ? labels_get(cluster->nodes[node]->labels, topology) : NONE;
    return domains->of_node;
}
