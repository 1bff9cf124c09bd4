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
    size_t room;
    sym of_node[];
};

struct topology_counts {
    struct cluster *cluster;
    bool recounted;
    bool lists_pods;                  /* only from the first tally on, since many runs ask for none */
    VEC(struct subscriptions) shapes; /* by shape id */
    struct map
        by_labels; /* a shape's id, by its namespace and labels; filled when the run first adds a shape */
    struct map tallies, terms; /* by digest */
    struct map domains;        /* by topology */
    bool felt_is_stale;
    index_vec found; /* scratch for find_shapes */
};

struct topology_counts *topology_counts_create(struct cluster *cluster, bool recounted)
{
    struct topology_counts *counts = NEW(struct topology_counts, 1);
    counts->cluster = cluster;
    counts->recounted = recounted;
    vec_extend(counts->shapes, cluster->catalog->shapes.len);
    return counts;
}

static void release_tallies(struct topology_counts *counts)
{
    EACH (slot, counts->tallies) {
        struct tally *tally = slot->value ? map_pointer(&counts->tallies, slot->key) : NULL;
        if (tally)
            map_release(&tally->counts);
    }
    map_release(&counts->tallies);
}

void topology_counts_destroy(struct topology_counts *counts)
{
    if (!counts)
        return;
    for (size_t shape = 0; shape < counts->shapes.len; shape++) {
        vec_release(counts->shapes.at[shape].placed);
        vec_release(counts->shapes.at[shape].counted_in);
        vec_release(counts->shapes.at[shape].felt);
    }
    release_tallies(counts);
    EACH (slot, counts->terms) {
        struct held_term *held = slot->value ? map_pointer(&counts->terms, slot->key) : NULL;
        if (held)
            map_release(&held->holders);
    }
    map_release(&counts->terms);
    map_release(&counts->domains);
    vec_release(counts->found);
    vec_release(counts->shapes);
    map_release(&counts->by_labels);
    free(counts);
}

void topology_counts_forget_matches(struct topology_counts *counts)
{
    if (counts->tallies.count == 0 && counts->terms.count == 0)
        return;
    for (size_t shape = 0; shape < counts->shapes.len; shape++)
        counts->shapes.at[shape].counted_in.len = 0;
    release_tallies(counts);
    counts->felt_is_stale = true;
}

static void add_to_domain(const struct topology_counts *counts, struct map *by_domain, sym topology,
                          uint32_t node, int delta)
{
    const struct object *object = counts->cluster->nodes[node];
    if (!object)
        return;
    uint32_t domain = topology == BY_NODE ? node : labels_get(object->labels, topology);
    if (domain != NONE)
        map_add(by_domain, domain, delta);
}

static bool matches_all(const struct topology_counts *counts, const struct topology_counts_query *query,
                        const struct shape *shape)
{
    for (size_t i = 0; i < query->matcher_count; i++)
        if (!cluster_matches(counts->cluster, query->matchers[i], shape))
            return false;
    return true;
}

static uint64_t labels_key(const struct shape *shape)
{
    return key_pair(shape->namespace, shape->labels->text);
}

static void subscribe_shape(struct topology_counts *counts, const struct shape *shape)
{
    struct subscriptions *own = &counts->shapes.at[shape->id];
    /* Selectors see only a namespace and labels, and a new shape is usually an old one with another spec. */
    uint32_t alike = map_index(&counts->by_labels, labels_key(shape));
    if (alike < shape->id) {
        EACH (tally, counts->shapes.at[alike].counted_in)
            vec_push(own->counted_in, *tally);
        EACH (held, counts->shapes.at[alike].felt)
            vec_push(own->felt, *held);
        return;
    }
    EACH (slot, counts->tallies) {
        struct tally *tally = slot->value ? map_pointer(&counts->tallies, slot->key) : NULL;
        if (tally && matches_all(counts, &tally->query, shape))
            vec_push(own->counted_in, tally);
    }
    EACH (slot, counts->terms) {
        struct held_term *held = slot->value ? map_pointer(&counts->terms, slot->key) : NULL;
        if (held && cluster_matches(counts->cluster, &held->term->pods, shape))
            vec_push(own->felt, held);
    }
}

/* Take in the shapes that the run has added to its catalog. */
static void follow_catalog(struct topology_counts *counts)
{
    const struct catalog *catalog = counts->cluster->catalog;
    size_t known = counts->shapes.len;
    if (known == catalog->shapes.len)
        return;
    vec_extend(counts->shapes, catalog->shapes.len);
    for (size_t id = counts->by_labels.count ? known : 0; id < catalog->shapes.len && !counts->recounted;
         id++) {
        const struct shape *shape = catalog->shapes.at[id];
        if (id >= known)
            subscribe_shape(counts, shape);
        map_set_index(&counts->by_labels, labels_key(shape), id);
    }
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

static const index_vec *find_shapes(struct topology_counts *counts, const struct topology_counts_query *query)
{
    const struct catalog *catalog = counts->cluster->catalog;
    const index_vec *narrowed = narrow(catalog, &query->matchers[0]->labels);
    counts->found.len = 0;
    for (uint32_t i = 0; i < (narrowed ? narrowed->len : catalog->shapes.len); i++) {
        uint32_t shape = narrowed ? narrowed->at[i] : i;
        if (matches_all(counts, query, catalog->shapes.at[shape]))
            vec_push(counts->found, shape);
    }
    return &counts->found;
}

static void tally_pod(const struct topology_counts *counts, struct tally *tally, const struct pod *pod,
                      int delta, bool in_trial)
{
    if (in_trial || !pod->terminating || !tally->query.only_active)
        add_to_domain(counts, &tally->counts, tally->query.topology, pod->node, delta);
}

static void list_pod(struct topology_counts *counts, uint32_t id, int delta)
{
    struct pod *pods = counts->cluster->pods.at;
    index_vec *placed = &counts->shapes.at[pods[id].shape->id].placed;
    if (delta > 0) {
        pods[id].shape_slot = (uint32_t)placed->len;
        vec_push(*placed, id);
    } else {
        pods[vec_last(*placed)].shape_slot = pods[id].shape_slot;
        vec_swap_out(*placed, pods[id].shape_slot);
    }
}

static void begin_listing(struct topology_counts *counts)
{
    const struct cluster *cluster = counts->cluster;
    counts->lists_pods = true;
    for (size_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node])
            EACH (id, cluster->residents[node])
                list_pod(counts, *id, 1);
}

static void subscribe(struct topology_counts *counts, struct tally *tally)
{
    if (!counts->lists_pods)
        begin_listing(counts);
    const index_vec *shapes = find_shapes(counts, &tally->query);
    EACH (shape, *shapes) {
        vec_push(counts->shapes.at[*shape].counted_in, tally);
        EACH (pod, counts->shapes.at[*shape].placed)
            tally_pod(counts, tally, &counts->cluster->pods.at[*pod], 1, false);
    }
}

static void recount(const struct topology_counts *counts, struct tally *tally)
{
    const struct cluster *cluster = counts->cluster;
    map_reset(&tally->counts);
    for (size_t node = 0; node < cluster->node_slots; node++)
        EACH (id, cluster->residents[node])
            if (matches_all(counts, &tally->query, cluster->pods.at[*id].shape))
                tally_pod(counts, tally, &cluster->pods.at[*id], 1, false);
    EACH (step, cluster->trial) {
        const struct pod *pod = &cluster->pods.at[step->pod];
        if (pod->terminating && tally->query.only_active && matches_all(counts, &tally->query, pod->shape))
            add_to_domain(counts, &tally->counts, tally->query.topology, step->node, step->delta);
    }
}

const struct map *topology_counts_matching(struct topology_counts *counts,
                                           const struct topology_counts_query *query)
{
    follow_catalog(counts);
    uint64_t digest = key_pair(query->topology, query->only_active);
    for (size_t i = 0; i < query->matcher_count; i++)
        digest = hash_mix(digest, query->matchers[i]->digest);
    struct tally *tally = map_pointer(&counts->tallies, digest);
    if (!tally) {
        struct arena *arena = &counts->cluster->arena;
        tally = ARENA_NEW(arena, struct tally, 1);
        tally->query = *query;
        tally->query.matchers = arena_copy(arena, query->matchers, query->matcher_count * sizeof(void *));
        map_set_pointer(&counts->tallies, digest, tally);
        if (!counts->recounted)
            subscribe(counts, tally);
    }
    if (counts->recounted)
        recount(counts, tally);
    return &tally->counts;
}

static void announce(struct topology_counts *counts, struct held_term *held)
{
    const struct pod_matcher *matcher = &held->term->pods;
    const index_vec *shapes =
        find_shapes(counts, &(struct topology_counts_query){ .matchers = &matcher, .matcher_count = 1 });
    EACH (shape, *shapes)
        vec_push(counts->shapes.at[*shape].felt, held);
}

static struct held_term *held_term(struct topology_counts *counts, const struct affinity_term *term)
{
    uint64_t digest =
        hash_mix(hash_mix(term->pods.digest, (uint32_t)term->weight), key_pair(term->kind, term->topology));
    struct held_term *held = map_pointer(&counts->terms, digest);
    if (!held) {
        held = ARENA_NEW(&counts->cluster->arena, struct held_term, 1);
        held->term = term;
        map_set_pointer(&counts->terms, digest, held);
        if (!counts->recounted)
            announce(counts, held);
    }
    return held;
}

static void recount_terms(struct topology_counts *counts, const struct shape *shape)
{
    const struct cluster *cluster = counts->cluster;
    held_terms *felt = &counts->shapes.at[shape->id].felt;
    struct map listed = { 0 };
    felt->len = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        EACH (id, cluster->residents[node]) {
            EACH (term, cluster->pods.at[*id].shape->terms) {
                if (!cluster_matches(cluster, &term->pods, shape))
                    continue;
                struct held_term *held = held_term(counts, term);
                if (map_add(&listed, (uintptr_t)held, 1) == 1) {
                    map_reset(&held->holders);
                    vec_push(*felt, held);
                }
                add_to_domain(counts, &held->holders, term->topology, node, 1);
            }
        }
    }
    map_release(&listed);
}

const held_terms *topology_counts_terms_on(struct topology_counts *counts, const struct shape *shape)
{
    follow_catalog(counts);
    if (counts->recounted) {
        recount_terms(counts, shape);
    } else if (counts->felt_is_stale) {
        counts->felt_is_stale = false;
        for (size_t id = 0; id < counts->shapes.len; id++)
            counts->shapes.at[id].felt.len = 0;
        EACH (slot, counts->terms)
            if (slot->value)
                announce(counts, map_pointer(&counts->terms, slot->key));
    }
    return &counts->shapes.at[shape->id].felt;
}

void topology_counts_count(struct topology_counts *counts, uint32_t id, int delta, bool in_trial)
{
    if (counts->recounted)
        return;
    follow_catalog(counts);
    const struct pod *pod = &counts->cluster->pods.at[id];
    if (counts->lists_pods) {
        list_pod(counts, id, delta);
        EACH (tally, counts->shapes.at[pod->shape->id].counted_in)
            tally_pod(counts, *tally, pod, delta, in_trial);
    }
    EACH (term, pod->shape->terms)
        add_to_domain(counts, &held_term(counts, term)->holders, term->topology, pod->node, delta);
}

const sym *topology_counts_domains(struct topology_counts *counts, sym topology)
{
    struct cluster *cluster = counts->cluster;
    struct domains *domains = map_pointer(&counts->domains, topology);
    if (domains && domains->nodes_revision == cluster->nodes_revision && !counts->recounted)
        return domains->of_node;
    size_t room = cluster->object_slots[KIND_NODE];
    if (!domains || domains->room < room) {
        domains = arena_alloc(&cluster->arena, sizeof *domains + room * sizeof(sym));
        domains->room = room;
        map_set_pointer(&counts->domains, topology, domains);
    }
    domains->nodes_revision = cluster->nodes_revision;
    for (size_t node = 0; node < cluster->node_slots; node++)
        domains->of_node[node] =
            cluster->nodes[node] ? labels_get(cluster->nodes[node]->labels, topology) : NONE;
    return domains->of_node;
}
