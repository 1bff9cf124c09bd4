#include "analysis/survive/domains.h"

#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"

/* Where the label's present name is absent, a node's zone is under its former name. */
#define FORMER_ZONE_LABEL "failure-domain.beta.kubernetes.io/zone"

static size_t count_values(const struct cluster *cluster, sym key)
{
    struct map values = { 0 };
    for (uint32_t id = 0; id < cluster->node_slots; id++)
        if (cluster->nodes[id] && labels_get(cluster->nodes[id]->labels, key) != NONE)
            map_set(&values, labels_get(cluster->nodes[id]->labels, key), 1);
    size_t count = values.count;
    map_release(&values);
    return count;
}

static sym zone_key(const struct cluster *cluster)
{
    const struct catalog *catalog = cluster->catalog;
    return count_values(cluster, catalog->zone_key) ? catalog->zone_key
                                                    : symbols_find(&catalog->symbols, FORMER_ZONE_LABEL);
}

static const char *usual_spelling(const struct cluster *cluster, const char *each)
{
    static const char *const words[][2] = { { "zone", "zones" }, { "node", "nodes" }, { "pool", "pools" } };
    if (!each)
        return count_values(cluster, zone_key(cluster)) > 1 ? "zone" : "node";
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strcasecmp(each, words[i][0]) == 0 || strcasecmp(each, words[i][1]) == 0)
            return words[i][0];
    return each;
}

static struct domain label_domain(struct catalog *catalog, sym key, sym value)
{
    struct requirement requirement = {
        key, OP_IN, { arena_copy(&catalog->arena, &value, sizeof value), 1 }, 0
    };
    return (struct domain){
        .name = value,
        .query.labels = { .at = arena_copy(&catalog->arena, &requirement, sizeof requirement), .len = 1 }
    };
}

static struct domain pool_domain(struct catalog *catalog, pool_list pools, const struct object *node)
{
    uint32_t pool = pool_containing(catalog, pools, node);
    sym name = catalog_intern(catalog, pool_name(catalog, pools, node).text);
    if (pool != NONE && pools.at[pool].nodes.len)
        return (struct domain){ .name = name, .query.labels = pools.at[pool].nodes };
    return (struct domain){ .name = name, .query.pool = name };
}

static int refuse_label(const struct cluster *cluster, const char *each, struct error *err)
{
    struct suggestion nearest = { 0 };
    if (cluster->node_count == 0)
        return error_set(err,
                         "the cluster has no nodes at that time; give a later --at, or add the output of "
                         "`kubectl get nodes -o yaml` to the input");
    if (same(each, "zone"))
        return error_set(err, "--each zone: no node has the label " ZONE_LABEL
                              "; write --each node, --each pool or a label's key");
    for (uint32_t id = 0; id < cluster->node_slots; id++)
        for (size_t i = 0; cluster->nodes[id] && i < cluster->nodes[id]->labels->len; i++)
            suggestion_consider(&nearest, each,
                                catalog_text(cluster->catalog, cluster->nodes[id]->labels->at[i].key));
    suggestion_consider(&nearest, each, "zone");
    suggestion_consider(&nearest, each, "node");
    suggestion_consider(&nearest, each, "pool");
    return error_set(err, "--each %s: no node has that label; %swrite zone, node, pool or a label's key",
                     each, suggestion_text(&nearest).text);
}

static void find_control_plane(const struct cluster *cluster, struct domains *domains)
{
    size_t all = 0;
    for (uint32_t id = 0; id < cluster->node_slots; id++)
        all += cluster->nodes[id] && node_is_control_plane(cluster->catalog, cluster->nodes[id]);
    EACH (domain, domains->all) {
        size_t inside = 0;
        EACH (id, domain->nodes)
            inside += node_is_control_plane(cluster->catalog, cluster->nodes[*id]);
        domain->holds_control_plane = inside > 0 && 2 * inside >= all;
    }
}

static int by_name(const void *left, const void *right, void *catalog)
{
    return strverscmp(catalog_text(catalog, ((const struct domain *)left)->name),
                      catalog_text(catalog, ((const struct domain *)right)->name));
}

int domains_find(struct engine *engine, pool_list pools, const char *each, struct domains *out,
                 struct error *err)
{
    const struct cluster *cluster = engine_truth(engine);
    struct catalog *catalog = run_edit_catalog(engine_run(engine));
    struct map indices = { 0 };
    *out = (struct domains){ .each = usual_spelling(cluster, each) };
    sym key = same(out->each, "zone") ? zone_key(cluster) : symbols_find(&catalog->symbols, out->each);
    for (uint32_t id = 0; id < cluster->node_slots; id++) {
        const struct object *node = cluster->nodes[id];
        if (!node)
            continue;
        struct domain domain = { .name = node->name, .query.labels.matches_nothing = true };
        if (same(out->each, "pool"))
            domain = pool_domain(catalog, pools, node);
        else if (!same(out->each, "node"))
            domain = label_domain(catalog, key, labels_get(node->labels, key));
        out->unlabelled += domain.name == NONE;
        if (domain.name == NONE)
            continue;
        if (map_index(&indices, domain.name) == NONE) {
            map_set_index(&indices, domain.name, out->all.len);
            vec_push(out->all, domain);
        }
        index_vec *nodes = &vec_address(out->all, map_index(&indices, domain.name))->nodes;
        vec_push(*nodes, id);
    }
    map_release(&indices);
    vec_sort_with(out->all, by_name, catalog);
    find_control_plane(cluster, out);
    return out->all.len ? 0 : refuse_label(cluster, out->each, err);
}

void domains_release(struct domains *domains)
{
    EACH (domain, domains->all)
        vec_release(domain->nodes);
    vec_release(domains->all);
}
