#include "analysis/explain/volumes.h"

#include "model/storage/attachments.h"
#include "model/storage/binder.h"
#include "policy/kube/framework/plugin.h"

struct describing {
    const struct cluster *cluster;
    const struct catalog *catalog;
    const struct shape *shape;
    struct text *out;
};

static const char *name_of(const struct describing *describing, enum kind kind, uint32_t id)
{
    return catalog_text(describing->catalog, describing->catalog->names[kind].at[id].name);
}

static void name_claim(const struct describing *describing, const struct claim *claim)
{
    if (claim->id == NONE)
        text_format(describing->out, "its ephemeral claim");
    else
        text_format(describing->out, "its claim %s", name_of(describing, KIND_PVC, claim->id));
}

static void describe_place(const struct describing *describing, sym key, const sym *values, size_t count)
{
    const char *label = catalog_text(describing->catalog, key);
    const char *last = strrchr(label, '/') ? strrchr(label, '/') + 1 : label;
    if (strstr(last, "zone") || same(last, "region"))
        text_format(describing->out, "in the %s ", same(last, "region") ? "region" : "zone");
    else if (key == describing->catalog->hostname_key || is_one_of(last, "node nodename"))
        text_format(describing->out, "on the node ");
    else
        text_format(describing->out, "where %s is ", label);
    for (size_t i = 0; i < count; i++)
        text_format(describing->out, "%s%s", i ? " or " : "", catalog_text(describing->catalog, values[i]));
}

static void describe_selector(const struct describing *describing, const struct node_selector *selector)
{
    size_t before = describing->out->len;
    EACH (term, *selector) {
        const char *separator = describing->out->len > before ? ", or " : "";
        EACH (rule, term->labels) {
            if (rule->op != OP_IN)
                continue;
            text_format(describing->out, "%s", separator);
            describe_place(describing, rule->key, rule->values.at, rule->values.len);
            separator = " and ";
        }
    }
    if (describing->out->len == before)
        text_format(describing->out, "only on some nodes");
}

static void describe_reach(const struct describing *describing, const struct volume_reach *reach)
{
    const struct node_selector *nodes = reach->volume ? &reach->volume->volume->node_affinity : reach->nodes;
    const struct label *label = volume_zone_label(describing->catalog, reach->volume);
    const char *separator = "";
    EACH (key, reach->keys) {
        sym value = labels_get(reach->origin->labels, *key);
        if (value == NONE)
            continue;
        text_format(describing->out, "%s", separator);
        describe_place(describing, *key, &value, 1);
        separator = " and ";
    }
    if (*separator)
        return;
    if (nodes && nodes->present)
        describe_selector(describing, nodes);
    else if (label)
        describe_place(describing, label->key, &label->value, 1);
    else
        describe_place(describing, describing->catalog->zone_key, &reach->zone, 1);
}

static void describe_bound(const struct describing *describing, const struct claim *claim)
{
    const struct cluster *cluster = describing->cluster;
    size_t reached = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        reached +=
            cluster->nodes[node] && reach_includes(cluster->catalog, &claim->reach, cluster->nodes[node]);
    if (reached == cluster->node_count)
        return;
    text_format(describing->out, "; the volume %s%sof ",
                claim->reach.volume ? catalog_text(cluster->catalog, claim->reach.volume->name) : "",
                claim->reach.volume ? " " : "");
    name_claim(describing, claim);
    text_format(describing->out, " is ");
    describe_reach(describing, &claim->reach);
    if (reached == 1)
        text_format(describing->out, ", and the 1 node there cannot take the pod");
    else if (reached)
        text_format(describing->out, ", and the %zu nodes there cannot take the pod", reached);
    else
        text_format(describing->out, ", and no node is there");
}

static void describe_request(const struct describing *describing, const struct claim *claim)
{
    if (claim->spec->size)
        text_format(describing->out, " (%s)",
                    quantity_text(RESOURCE_STORAGE, (double)claim->spec->size / 1000).text);
}

static void describe_unbound(const struct describing *describing, const struct claim *claim)
{
    struct text *out = describing->out;
    const char *class =
        claim->class_id == NONE ? NULL : name_of(describing, KIND_STORAGE_CLASS, claim->class_id);
    text_format(out, "; ");
    name_claim(describing, claim);
    describe_request(describing, claim);
    if (claim->spec->volume != NONE)
        text_format(
            out, " names the volume %s, which %s", name_of(describing, KIND_VOLUME, claim->spec->volume),
            cluster_object(describing->cluster, KIND_VOLUME, claim->spec->volume) ? "another claim has"
                                                                                  : "does not exist");
    else if (class && !claim->class)
        text_format(out, " has no volume, and its StorageClass %s %s", class,
                    claim->has_guessed_class ? "is not in the input" : "does not exist");
    else if (class)
        text_format(out, " suits no free volume, and its StorageClass %s %s", class,
                    claim->class->provisions ? "has not provisioned one" : "has no provisioner");
    else if (claim->has_guessed_class || !cluster_object(describing->cluster, KIND_PVC, claim->id))
        text_format(out, " has no volume");
    else
        text_format(out, " suits no free volume, and has no StorageClass%s",
                    claim->spec->has_default_class ? ", as none is the default" : "");
}

static void describe_delayed(const struct describing *describing, const struct claim *claim)
{
    const struct storage_class_spec *class = claim->class;
    bool is_limited =
        class ? !class->provisions || class->allowed_topologies.present : !claim->has_guessed_class;
    if (!is_limited && !claim->spec->selected_node)
        return;
    text_format(describing->out, "; ");
    name_claim(describing, claim);
    describe_request(describing, claim);
    if (claim->spec->selected_node) {
        text_format(describing->out, " is waiting for a volume on the node %s",
                    catalog_text(describing->catalog, claim->spec->selected_node));
    } else if (!class) {
        text_format(describing->out, " needs a free volume without a StorageClass");
    } else if (class->provisions) {
        text_format(describing->out, " has the StorageClass %s, which makes volumes only ",
                    name_of(describing, KIND_STORAGE_CLASS, claim->class_id));
        describe_selector(describing, &class->allowed_topologies);
    } else {
        text_format(describing->out, " needs a free volume of the StorageClass %s, which has no provisioner",
                    name_of(describing, KIND_STORAGE_CLASS, claim->class_id));
    }
}

static void describe_binding(const struct describing *describing)
{
    const struct cluster *cluster = describing->cluster;
    size_t unable = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        unable += cluster->nodes[node] && !binder_can_bind(cluster, describing->shape, cluster->nodes[node]);
    for (size_t index = 0; index < shape_claim_count(describing->shape); index++) {
        struct claim claim = shape_claim(cluster, describing->shape, index);
        if (claim.phase == CLAIM_BOUND)
            describe_bound(describing, &claim);
        else if (claim.phase == CLAIM_UNBOUND && !claim.spec->is_lost)
            describe_unbound(describing, &claim);
        else if (claim.phase == CLAIM_DELAYED && unable)
            describe_delayed(describing, &claim);
    }
}

static bool uses_claim(const struct pod *pod, uint32_t claim)
{
    if (pod->shape && pod->node != NONE)
        EACH (id, pod->shape->pvcs)
            if (*id == claim)
                return true;
    return false;
}

static void describe_users(const struct describing *describing, const struct run *run)
{
    const struct cluster *cluster = describing->cluster;
    EACH (id, describing->shape->pvcs) {
        struct claim claim = cluster_claim(cluster, *id);
        if (!(claim.spec->modes & BIT(READ_WRITE_ONCE_POD)))
            continue;
        for (uint32_t pod = 0; pod < MIN(cluster->pods.len, run->pods.len); pod++) {
            struct full_name room;
            if (!uses_claim(cluster_pod(cluster, pod), *id))
                continue;
            text_format(describing->out, "; ");
            name_claim(describing, &claim);
            text_format(describing->out, " is in use by %s on the node %s",
                        run_pod_name(run, &run->pods.at[pod], &room),
                        catalog_node_name(cluster->catalog, cluster_pod(cluster, pod)->node));
        }
    }
}

static bool describe_limit(const struct describing *describing, uint32_t node, const char *subject)
{
    struct attachments found;
    if (!attachments_exceed_limit(describing->cluster, describing->shape, node, &found))
        return false;
    text_format(describing->out,
                "; %s has %d volume%s of %s attached and allows %d, and the pod needs %d more", subject,
                found.attached, found.attached == 1 ? "" : "s",
                catalog_text(describing->catalog, found.driver->name), found.driver->limit, found.added);
    return true;
}

/* A node that the pod's volumes reach is the best example. */
static void describe_limits(const struct describing *describing)
{
    const struct cluster *cluster = describing->cluster;
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node] && binder_allows(cluster, describing->shape, cluster->nodes[node]) &&
            describe_limit(describing, node, catalog_node_name(cluster->catalog, node)))
            return;
}

void describe_volumes(const struct cluster *cluster, const struct run *run, const struct shape *shape,
                      const char *plugin, struct text *out)
{
    struct describing describing = { cluster, cluster->catalog, shape, out };
    /* The volumes' place also explains why a few cordoned nodes hold the pod up. */
    if (same(plugin, volume_binding_plugin.name) || same(plugin, volume_zone_plugin.name) ||
        same(plugin, node_unschedulable_plugin.name))
        describe_binding(&describing);
    else if (same(plugin, volume_restrictions_plugin.name))
        describe_users(&describing, run);
    else if (same(plugin, volume_limits_plugin.name))
        describe_limits(&describing);
}

void describe_volumes_on(const struct cluster *cluster, const struct shape *shape, const char *plugin,
                         uint32_t node, struct text *out)
{
    if (same(plugin, volume_limits_plugin.name))
        describe_limit(&(struct describing){ cluster, cluster->catalog, shape, out }, node, "it");
}
