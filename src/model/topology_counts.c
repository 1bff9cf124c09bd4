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
    VEC(struct counter *) counters;
    held_terms terms;
    struct map counter_by_digest, term_by_digest;
    struct label_index counter_selectors, term_selectors; /* of positions in `counters` and `terms` */
    bool reads_namespace_labels; /* some counter or term has a namespace selector with requirements */
    struct map domains;          /* by topology */
    bool terms_are_stale;
    index_vec found; /* scratch for searches of a label index */
    /* For topology_counts_of_nodes.  Between calls, `of_domain` is all zeros. */
    VEC(int32_t) of_domain, of_nodes;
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
    EACH (counter, counts->counters)
        map_release(&(*counter)->counts);
    vec_release(counts->counters);
    map_release(&counts->counter_by_digest);
    label_index_release(&counts->counter_selectors);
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
    EACH (held, counts->terms)
        map_release(&(*held)->holders);
    vec_release(counts->terms);
    map_release(&counts->term_by_digest);
    label_index_release(&counts->term_selectors);
    map_release(&counts->domains);
    vec_release(counts->found);
    vec_release(counts->of_domain);
    vec_release(counts->of_nodes);
    vec_release(counts->shapes);
    free(counts);
}

void topology_counts_follow_namespaces(struct topology_counts *counts)
{
    if (!counts->reads_namespace_labels)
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

static void subscribe_shape(struct topology_counts *counts, const struct shape *shape)
{
    struct subscriptions *own = &counts->shapes.at[shape->id];
    label_index_find_selectors(&counts->counter_selectors, shape->namespace, shape->labels, &counts->found);
    EACH (found, counts->found)
        if (matches_all(counts, &counts->counters.at[*found]->query, shape))
            vec_push(own->counted_in, counts->counters.at[*found]);
    label_index_find_selectors(&counts->term_selectors, shape->namespace, shape->labels, &counts->found);
    EACH (found, counts->found)
        if (cluster_matches(counts->cluster, &counts->terms.at[*found]->term->pods, shape))
            vec_push(own->matching_terms, counts->terms.at[*found]);
}

/* Subscribe the shapes that the run has added to its catalog since the last call. */
static void add_new_shapes(struct topology_counts *counts)
{
    const struct catalog *catalog = counts->cluster->catalog;
    size_t known = counts->shapes.len;
    if (known == catalog->shapes.len)
        return;
    vec_extend(counts->shapes, catalog->shapes.len);
    for (size_t id = known; id < catalog->shapes.len && !counts->recounted; id++)
        subscribe_shape(counts, catalog->shapes.at[id]);
}

/* The one namespace whose pods the matcher selects, or ANY_NAMESPACE. */
static sym namespace_of(const struct pod_matcher *matcher)
{
    return matcher->namespaces.len == 1 && matcher->namespace_labels.matches_nothing
               ? matcher->namespaces.at[0]
               : ANY_NAMESPACE;
}

static void index_query(struct topology_counts *counts, struct label_index *index,
                        const struct topology_counts_query *query, size_t position)
{
    const struct pod_matcher *first = query->matchers[0];
    label_index_add_selector(index, namespace_of(first), &first->labels, (uint32_t)position);
    for (size_t i = 0; i < query->matcher_count; i++)
        counts->reads_namespace_labels |= query->matchers[i]->namespace_labels.len > 0;
}

static const index_vec *find_shapes(struct topology_counts *counts, const struct topology_counts_query *query)
{
    const struct catalog *catalog = counts->cluster->catalog;
    const struct pod_matcher *first = query->matchers[0];
    size_t kept = 0;
    label_index_find_labels(&catalog->shapes_by_label, namespace_of(first), &first->labels, &counts->found);
    EACH (shape, counts->found)
        if (matches_all(counts, query, catalog->shapes.at[*shape]))
            counts->found.at[kept++] = *shape;
    counts->found.len = kept;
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
            count_pod(counts, counter, &counts->cluster->pods.at[*pod], 1, false);
    }
}

static void recount(const struct topology_counts *counts, struct counter *counter)
{
    const struct cluster *cluster = counts->cluster;
    map_reset(&counter->counts);
    for (size_t node = 0; node < cluster->node_slots; node++)
        EACH (id, cluster->pods_on_node[node])
            if (matches_all(counts, &counter->query, cluster->pods.at[*id].shape))
                count_pod(counts, counter, &cluster->pods.at[*id], 1, false);
    EACH (step, cluster->trial) {
        const struct pod *pod = &cluster->pods.at[step->pod];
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
    struct counter *counter = map_pointer(&counts->counter_by_digest, digest);
    if (!counter) {
        struct arena *arena = &counts->cluster->arena;
        counter = ARENA_NEW(arena, struct counter, 1);
        counter->query = *query;
        counter->query.matchers = arena_copy(arena, query->matchers, query->matcher_count * sizeof(void *));
        map_set_pointer(&counts->counter_by_digest, digest, counter);
        index_query(counts, &counts->counter_selectors, query, counts->counters.len);
        vec_push(counts->counters, counter);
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
    struct held_term *held = map_pointer(&counts->term_by_digest, digest);
    if (!held) {
        held = ARENA_NEW(&counts->cluster->arena, struct held_term, 1);
        held->term = term;
        map_set_pointer(&counts->term_by_digest, digest, held);
        const struct pod_matcher *matcher = &term->pods;
        index_query(counts, &counts->term_selectors,
                    &(struct topology_counts_query){ .matchers = &matcher, .matcher_count = 1 },
                    counts->terms.len);
        vec_push(counts->terms, held);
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
            EACH (term, cluster->pods.at[*id].shape->terms) {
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
        EACH (held, counts->terms)
            subscribe_term(counts, *held);
    }
    return &counts->shapes.at[shape->id].matching_terms;
}

void topology_counts_count(struct topology_counts *counts, uint32_t id, int delta, bool in_trial)
{
    if (counts->recounted)
        return;
    add_new_shapes(counts);
    const struct pod *pod = &counts->cluster->pods.at[id];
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

const int32_t *topology_counts_of_nodes(struct topology_counts *counts, const struct map *by_domain,
                                        const sym *domains, const uint32_t *nodes, size_t node_count)
{
    vec_extend(counts->of_nodes, node_count);
    int32_t *of_nodes = counts->of_nodes.at;
    if (by_domain->len > node_count) {
        for (size_t i = 0; i < node_count; i++)
            of_nodes[i] = (int32_t)map_get(by_domain, domains ? domains[nodes[i]] : nodes[i]);
        return of_nodes;
    }
    /* An array is several times faster to read than a map, so a small map is first copied into one. */
    EACH (slot, *by_domain) {
        if (!slot->value)
            continue;
        vec_extend(counts->of_domain, slot->key + 1);
        counts->of_domain.at[slot->key] = (int32_t)slot->value;
    }
    const int32_t *of_domain = counts->of_domain.at;
    size_t known = counts->of_domain.len;
    for (size_t i = 0; i < node_count; i++) {
        sym domain = domains ? domains[nodes[i]] : nodes[i];
        of_nodes[i] = domain < known ? of_domain[domain] : 0;
    }
    EACH (slot, *by_domain)
        if (slot->value)
            counts->of_domain.at[slot->key] = 0;
    return of_nodes;
}

uint64_t topology_counts_digest(const struct map *counts)
{
    uint64_t sum = 0;
    EACH (slot, *counts)
        sum += slot->value ? hash_mix(slot->key, (uint64_t)slot->value) : 0;
    return sum;
}
