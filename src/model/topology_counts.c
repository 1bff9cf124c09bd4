#include "model/topology_counts.h"

#include "base/hash.h"

struct tally {
    struct topology_counts_query query;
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

struct topology_counts {
    struct cluster *cluster;
    bool recounted;
    bool lists_pods; /* only from the first tally on, since many runs ask for none */
    struct subscriptions *shapes;
    struct map tallies, terms; /* by digest */
    struct map domains;        /* by topology */
    bool felt_is_stale;
    index_vec found; /* scratch for find_shapes */
};

struct topology_counts *topology_counts_create(struct cluster *cluster, bool recounted)
{
    struct topology_counts *topology_counts = NEW(struct topology_counts, 1);
    topology_counts->cluster = cluster;
    topology_counts->recounted = recounted;
    topology_counts->shapes = NEW(struct subscriptions, cluster->catalog->shapes.len);
    return topology_counts;
}

static void release_tallies(struct topology_counts *topology_counts)
{
    EACH (slot, topology_counts->tallies) {
        struct tally *tally = slot->value ? map_pointer(&topology_counts->tallies, slot->key) : NULL;
        if (tally)
            map_release(&tally->counts);
    }
    map_release(&topology_counts->tallies);
}

void topology_counts_destroy(struct topology_counts *topology_counts)
{
    if (!topology_counts)
        return;
    for (size_t shape = 0; shape < topology_counts->cluster->catalog->shapes.len; shape++) {
        vec_release(topology_counts->shapes[shape].placed);
        vec_release(topology_counts->shapes[shape].counted_in);
        vec_release(topology_counts->shapes[shape].felt);
    }
    release_tallies(topology_counts);
    EACH (slot, topology_counts->terms) {
        struct held_term *held = slot->value ? map_pointer(&topology_counts->terms, slot->key) : NULL;
        if (held)
            map_release(&held->holders);
    }
    map_release(&topology_counts->terms);
    map_release(&topology_counts->domains);
    vec_release(topology_counts->found);
    free(topology_counts->shapes);
    free(topology_counts);
}

void topology_counts_forget_matches(struct topology_counts *topology_counts)
{
    if (topology_counts->tallies.count == 0 && topology_counts->terms.count == 0)
        return;
    for (size_t shape = 0; shape < topology_counts->cluster->catalog->shapes.len; shape++)
        topology_counts->shapes[shape].counted_in.len = 0;
    release_tallies(topology_counts);
    topology_counts->felt_is_stale = true;
}

static void add_to_domain(const struct topology_counts *topology_counts, struct map *counts, sym topology,
                          uint32_t node, int delta)
{
    const struct object *object = topology_counts->cluster->nodes[node];
    if (!object)
        return;
    uint32_t domain = topology == BY_NODE ? node : labels_get(object->labels, topology);
    if (domain != NONE)
        map_add(counts, domain, delta);
}

static bool matches_all(const struct topology_counts *topology_counts,
                        const struct topology_counts_query *query, const struct shape *shape)
{
    for (size_t i = 0; i < query->matcher_count; i++)
        if (!cluster_matches(topology_counts->cluster, query->matchers[i], shape))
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

static const index_vec *find_shapes(struct topology_counts *topology_counts,
                                    const struct topology_counts_query *query)
{
    const struct catalog *catalog = topology_counts->cluster->catalog;
    const index_vec *narrowed = narrow(catalog, &query->matchers[0]->labels);
    topology_counts->found.len = 0;
    for (uint32_t i = 0; i < (narrowed ? narrowed->len : catalog->shapes.len); i++) {
        uint32_t shape = narrowed ? narrowed->at[i] : i;
        if (matches_all(topology_counts, query, catalog->shapes.at[shape]))
            vec_push(topology_counts->found, shape);
    }
    return &topology_counts->found;
}

static void tally_pod(const struct topology_counts *topology_counts, struct tally *tally,
                      const struct pod *pod, int delta, bool in_trial)
{
    if (in_trial || !pod->terminating || !tally->query.only_active)
        add_to_domain(topology_counts, &tally->counts, tally->query.topology, pod->node, delta);
}

static void list_pod(struct topology_counts *topology_counts, uint32_t id, int delta)
{
    struct pod *pods = topology_counts->cluster->pods.at;
    index_vec *placed = &topology_counts->shapes[pods[id].shape->id].placed;
    if (delta > 0) {
        pods[id].shape_slot = (uint32_t)placed->len;
        vec_push(*placed, id);
    } else {
        pods[vec_last(*placed)].shape_slot = pods[id].shape_slot;
        vec_swap_out(*placed, pods[id].shape_slot);
    }
}

static void begin_listing(struct topology_counts *topology_counts)
{
    const struct cluster *cluster = topology_counts->cluster;
    topology_counts->lists_pods = true;
    for (size_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node])
            EACH (id, cluster->residents[node])
                list_pod(topology_counts, *id, 1);
}

static void subscribe(struct topology_counts *topology_counts, struct tally *tally)
{
    if (!topology_counts->lists_pods)
        begin_listing(topology_counts);
    const index_vec *shapes = find_shapes(topology_counts, &tally->query);
    EACH (shape, *shapes) {
        vec_push(topology_counts->shapes[*shape].counted_in, tally);
        EACH (pod, topology_counts->shapes[*shape].placed)
            tally_pod(topology_counts, tally, &topology_counts->cluster->pods.at[*pod], 1, false);
    }
}

static void recount(const struct topology_counts *topology_counts, struct tally *tally)
{
    const struct cluster *cluster = topology_counts->cluster;
    map_reset(&tally->counts);
    for (size_t node = 0; node < cluster->node_slots; node++)
        EACH (id, cluster->residents[node])
            if (matches_all(topology_counts, &tally->query, cluster->pods.at[*id].shape))
                tally_pod(topology_counts, tally, &cluster->pods.at[*id], 1, false);
    EACH (step, cluster->trial) {
        const struct pod *pod = &cluster->pods.at[step->pod];
        if (pod->terminating && tally->query.only_active &&
            matches_all(topology_counts, &tally->query, pod->shape))
            add_to_domain(topology_counts, &tally->counts, tally->query.topology, step->node, step->delta);
    }
}

const struct map *topology_counts_matching(struct topology_counts *topology_counts,
                                           const struct topology_counts_query *query)
{
    uint64_t digest = key_pair(query->topology, query->only_active);
    for (size_t i = 0; i < query->matcher_count; i++)
        digest = hash_mix(digest, query->matchers[i]->digest);
    struct tally *tally = map_pointer(&topology_counts->tallies, digest);
    if (!tally) {
        struct arena *arena = &topology_counts->cluster->arena;
        tally = ARENA_NEW(arena, struct tally, 1);
        tally->query = *query;
        tally->query.matchers = arena_copy(arena, query->matchers, query->matcher_count * sizeof(void *));
        map_set_pointer(&topology_counts->tallies, digest, tally);
        if (!topology_counts->recounted)
            subscribe(topology_counts, tally);
    }
    if (topology_counts->recounted)
        recount(topology_counts, tally);
    return &tally->counts;
}

static void announce(struct topology_counts *topology_counts, struct held_term *held)
{
    const struct pod_matcher *matcher = &held->term->pods;
    const index_vec *shapes = find_shapes(
        topology_counts, &(struct topology_counts_query){ .matchers = &matcher, .matcher_count = 1 });
    EACH (shape, *shapes)
        vec_push(topology_counts->shapes[*shape].felt, held);
}

static struct held_term *held_term(struct topology_counts *topology_counts, const struct affinity_term *term)
{
    uint64_t digest =
        hash_mix(hash_mix(term->pods.digest, (uint32_t)term->weight), key_pair(term->kind, term->topology));
    struct held_term *held = map_pointer(&topology_counts->terms, digest);
    if (!held) {
        held = ARENA_NEW(&topology_counts->cluster->arena, struct held_term, 1);
        held->term = term;
        map_set_pointer(&topology_counts->terms, digest, held);
        if (!topology_counts->recounted)
            announce(topology_counts, held);
    }
    return held;
}

static void recount_terms(struct topology_counts *topology_counts, const struct shape *shape)
{
    const struct cluster *cluster = topology_counts->cluster;
    held_terms *felt = &topology_counts->shapes[shape->id].felt;
    struct map listed = { 0 };
    felt->len = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        EACH (id, cluster->residents[node]) {
            EACH (term, cluster->pods.at[*id].shape->terms) {
                if (!cluster_matches(cluster, &term->pods, shape))
                    continue;
                struct held_term *held = held_term(topology_counts, term);
                if (map_add(&listed, (uintptr_t)held, 1) == 1) {
                    map_reset(&held->holders);
                    vec_push(*felt, held);
                }
                add_to_domain(topology_counts, &held->holders, term->topology, node, 1);
            }
        }
    }
    map_release(&listed);
}

const held_terms *topology_counts_terms_on(struct topology_counts *topology_counts, const struct shape *shape)
{
    if (topology_counts->recounted) {
        recount_terms(topology_counts, shape);
    } else if (topology_counts->felt_is_stale) {
        topology_counts->felt_is_stale = false;
        for (size_t id = 0; id < topology_counts->cluster->catalog->shapes.len; id++)
            topology_counts->shapes[id].felt.len = 0;
        EACH (slot, topology_counts->terms)
            if (slot->value)
                announce(topology_counts, map_pointer(&topology_counts->terms, slot->key));
    }
    return &topology_counts->shapes[shape->id].felt;
}

void topology_counts_count(struct topology_counts *topology_counts, uint32_t id, int delta, bool in_trial)
{
    if (topology_counts->recounted)
        return;
    const struct pod *pod = &topology_counts->cluster->pods.at[id];
    if (topology_counts->lists_pods) {
        list_pod(topology_counts, id, delta);
        EACH (tally, topology_counts->shapes[pod->shape->id].counted_in)
            tally_pod(topology_counts, *tally, pod, delta, in_trial);
    }
    EACH (term, pod->shape->terms)
        add_to_domain(topology_counts, &held_term(topology_counts, term)->holders, term->topology, pod->node,
                      delta);
}

const sym *topology_counts_domains(struct topology_counts *topology_counts, sym topology)
{
    struct cluster *cluster = topology_counts->cluster;
    struct domains *domains = map_pointer(&topology_counts->domains, topology);
    if (domains && domains->nodes_revision == cluster->nodes_revision && !topology_counts->recounted)
        return domains->of_node;
    if (!domains) {
        domains = arena_alloc(&cluster->arena, sizeof *domains + cluster->node_slots * sizeof(sym));
        map_set_pointer(&topology_counts->domains, topology, domains);
    }
    domains->nodes_revision = cluster->nodes_revision;
    for (size_t node = 0; node < cluster->node_slots; node++)
        domains->of_node[node] =
            cluster->nodes[node] ? labels_get(cluster->nodes[node]->labels, topology) : NONE;
    return domains->of_node;
}
