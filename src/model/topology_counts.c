#include "model/topology_counts.h"

#include "base/hash.h"

struct counter {
    struct topology_counts_query query;
    struct map counts;
};

struct subscriptions {
    index_vec placed; /* the pods of this shape that are on nodes */
    VEC(struct counter *) counted_in;
    held_terms matching_terms;
};

struct domains {
    uint64_t nodes_revision;
    size_t room;
    sym of_node[];
};

struct topology_counts {
    struct cluster *cluster;
    bool recounted;
    bool lists_pods; /* `placed` is maintained only after the first query, since many runs make none */
    VEC(struct subscriptions) shapes; /* by shape id */
    /* A shape's id, by its namespace and labels.  It is filled when the run first adds a shape. */
    struct map by_labels;
    struct map counters, terms; /* by digest */
    struct map domains;         /* by topology */
    bool terms_are_stale;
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

static void release_counters(struct topology_counts *counts)
{
    EACH (slot, counts->counters) {
        struct counter *counter = slot->value ? map_pointer(&counts->counters, slot->key) : NULL;
        if (counter)
            map_release(&counter->counts);
    }
    map_release(&counts->counters);
}

void topology_counts_destroy(struct topology_counts *counts)
{
    if (!counts)
        return;
    for (size_t shape = 0; shape < counts->shapes.len; shape++) {
        vec_release(counts->shapes.at[shape].placed);
        vec_release(counts->shapes.at[shape].counted_in);
        vec_release(counts->shapes.at[shape].matching_terms);
    }
    release_counters(counts);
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
    if (counts->counters.count == 0 && counts->terms.count == 0)
        return;
    for (size_t shape = 0; shape < counts->shapes.len; shape++)
        counts->shapes.at[shape].counted_in.len = 0;
    release_counters(counts);
    counts->terms_are_stale = true;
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
    /* Selectors match only on namespace and labels.  A new shape usually has the same ones as an earlier
     * shape, so it can copy that shape's subscriptions. */
    uint32_t alike = map_index(&counts->by_labels, labels_key(shape));
    if (alike < shape->id) {
        EACH (counter, counts->shapes.at[alike].counted_in)
            vec_push(own->counted_in, *counter);
        EACH (held, counts->shapes.at[alike].matching_terms)
            vec_push(own->matching_terms, *held);
        return;
    }
    EACH (slot, counts->counters) {
        struct counter *counter = slot->value ? map_pointer(&counts->counters, slot->key) : NULL;
        if (counter && matches_all(counts, &counter->query, shape))
            vec_push(own->counted_in, counter);
    }
    EACH (slot, counts->terms) {
        struct held_term *held = slot->value ? map_pointer(&counts->terms, slot->key) : NULL;
        if (held && cluster_matches(counts->cluster, &held->term->pods, shape))
            vec_push(own->matching_terms, held);
    }
}

/* Subscribe the shapes that the run has added to its catalog since the last call. */
static void add_new_shapes(struct topology_counts *counts)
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

/* Find the rarest label that the selector requires, and return the shapes that have it.  Return NULL if the
 * selector requires no particular label. */
static const index_vec *candidate_shapes(const struct catalog *catalog, const struct selector *selector)
{
    static const index_vec no_shapes = { 0 };
    const index_vec *fewest = selector->matches_nothing ? &no_shapes : NULL;
    EACH (requirement, *selector) {
        if (requirement->op != OP_IN || requirement->values.len != 1)
            continue;
        const index_vec *holders = catalog_shapes_with(catalog, requirement->key, requirement->values.at[0]);
        if (!holders)
            return &no_shapes;
        if (!fewest || holders->len < fewest->len)
            fewest = holders;
    }
    return fewest;
}

static const index_vec *find_shapes(struct topology_counts *counts, const struct topology_counts_query *query)
{
    const struct catalog *catalog = counts->cluster->catalog;
    const index_vec *candidates = candidate_shapes(catalog, &query->matchers[0]->labels);
    counts->found.len = 0;
    for (uint32_t i = 0; i < (candidates ? candidates->len : catalog->shapes.len); i++) {
        uint32_t shape = candidates ? candidates->at[i] : i;
        if (matches_all(counts, query, catalog->shapes.at[shape]))
            vec_push(counts->found, shape);
    }
    return &counts->found;
}

static void count_pod(const struct topology_counts *counts, struct counter *counter, const struct pod *pod,
                      int delta, bool in_trial)
{
    if (in_trial || !pod->terminating || !counter->query.only_active)
        add_to_domain(counts, &counter->counts, counter->query.topology, pod->node, delta);
}

static void list_pod(struct topology_counts *counts, uint32_t id, int delta)
{
    struct pod *pod = cluster_edit_pod(counts->cluster, id);
    index_vec *placed = &counts->shapes.at[pod->shape->id].placed;
    if (delta > 0) {
        pod->shape_slot = (uint32_t)placed->len;
        vec_push(*placed, id);
    } else {
        cluster_edit_pod(counts->cluster, vec_last(*placed))->shape_slot = pod->shape_slot;
        vec_swap_out(*placed, pod->shape_slot);
    }
}

static void begin_listing(struct topology_counts *counts)
{
    const struct cluster *cluster = counts->cluster;
    counts->lists_pods = true;
    for (size_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node])
            EACH (id, cluster->pods_on_node[node])
                list_pod(counts, *id, 1);
}

static void subscribe_counter(struct topology_counts *counts, struct counter *counter)
{
    if (!counts->lists_pods)
        begin_listing(counts);
    const index_vec *shapes = find_shapes(counts, &counter->query);
    EACH (shape, *shapes) {
        vec_push(counts->shapes.at[*shape].counted_in, counter);
        EACH (pod, counts->shapes.at[*shape].placed)
            count_pod(counts, counter, cluster_pod(counts->cluster, *pod), 1, false);
    }
}

static void recount(const struct topology_counts *counts, struct counter *counter)
{
    const struct cluster *cluster = counts->cluster;
    map_reset(&counter->counts);
    for (size_t node = 0; node < cluster->node_slots; node++)
        EACH (id, cluster->pods_on_node[node])
            if (matches_all(counts, &counter->query, cluster_pod(cluster, *id)->shape))
                count_pod(counts, counter, cluster_pod(cluster, *id), 1, false);
    EACH (step, cluster->trial) {
        const struct pod *pod = cluster_pod(cluster, step->pod);
        if (pod->terminating && counter->query.only_active &&
            matches_all(counts, &counter->query, pod->shape))
            add_to_domain(counts, &counter->counts, counter->query.topology, step->node, step->delta);
    }
}

const struct map *topology_counts_matching(struct topology_counts *counts,
                                           const struct topology_counts_query *query)
{
    add_new_shapes(counts);
    uint64_t digest = key_pair(query->topology, query->only_active);
    for (size_t i = 0; i < query->matcher_count; i++)
        digest = hash_mix(digest, query->matchers[i]->digest);
    struct counter *counter = map_pointer(&counts->counters, digest);
    if (!counter) {
        struct arena *arena = &counts->cluster->arena;
        counter = ARENA_NEW(arena, struct counter, 1);
        counter->query = *query;
        counter->query.matchers = arena_copy(arena, query->matchers, query->matcher_count * sizeof(void *));
        map_set_pointer(&counts->counters, digest, counter);
        if (!counts->recounted)
            subscribe_counter(counts, counter);
    }
    if (counts->recounted)
        recount(counts, counter);
    return &counter->counts;
}

static void subscribe_term(struct topology_counts *counts, struct held_term *held)
{
    const struct pod_matcher *matcher = &held->term->pods;
    const index_vec *shapes =
        find_shapes(counts, &(struct topology_counts_query){ .matchers = &matcher, .matcher_count = 1 });
    EACH (shape, *shapes)
        vec_push(counts->shapes.at[*shape].matching_terms, held);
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
            subscribe_term(counts, held);
    }
    return held;
}

static void recount_terms(struct topology_counts *counts, const struct shape *shape)
{
    const struct cluster *cluster = counts->cluster;
    held_terms *matching_terms = &counts->shapes.at[shape->id].matching_terms;
    struct map listed = { 0 };
    matching_terms->len = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        EACH (id, cluster->pods_on_node[node]) {
            EACH (term, cluster_pod(cluster, *id)->shape->terms) {
                if (!cluster_matches(cluster, &term->pods, shape))
                    continue;
                struct held_term *held = held_term(counts, term);
                if (map_add(&listed, (uintptr_t)held, 1) == 1) {
                    map_reset(&held->holders);
                    vec_push(*matching_terms, held);
                }
                add_to_domain(counts, &held->holders, term->topology, node, 1);
            }
        }
    }
    map_release(&listed);
}

const held_terms *topology_counts_terms_on(struct topology_counts *counts, const struct shape *shape)
{
    add_new_shapes(counts);
    if (counts->recounted) {
        recount_terms(counts, shape);
    } else if (counts->terms_are_stale) {
        counts->terms_are_stale = false;
        for (size_t id = 0; id < counts->shapes.len; id++)
            counts->shapes.at[id].matching_terms.len = 0;
        EACH (slot, counts->terms)
            if (slot->value)
                subscribe_term(counts, map_pointer(&counts->terms, slot->key));
    }
    return &counts->shapes.at[shape->id].matching_terms;
}

void topology_counts_count(struct topology_counts *counts, uint32_t id, int delta, bool in_trial)
{
    if (counts->recounted)
        return;
    add_new_shapes(counts);
    const struct pod *pod = cluster_pod(counts->cluster, id);
    if (counts->lists_pods) {
        list_pod(counts, id, delta);
        EACH (counter, counts->shapes.at[pod->shape->id].counted_in)
            count_pod(counts, *counter, pod, delta, in_trial);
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

uint64_t topology_counts_digest(const struct map *counts)
{
    uint64_t sum = 0;
    EACH (slot, *counts)
        sum += slot->value ? hash_mix(slot->key, (uint64_t)slot->value) : 0;
    return sum;
}
