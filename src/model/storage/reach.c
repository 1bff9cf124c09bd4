#include "model/storage/reach.h"

#include "base/hash.h"
#include "base/text.h"

#define REGION_LABEL "topology.kubernetes.io/region"
#define BETA_PREFIX "failure-domain.beta.kubernetes.io/"
#define ZONE_SEPARATOR "__"

const char *current_topology_key(const char *key)
{
    if (same(key, BETA_PREFIX "zone"))
        return ZONE_LABEL;
    return same(key, BETA_PREFIX "region") ? REGION_LABEL : key;
}

bool volume_affinity_matches(const struct object *volume, const struct object *node)
{
    const struct volume_spec *spec = volume->volume;
    return node_selector_matches(&spec->node_affinity, node) ||
           (spec->migrated_affinity.present && node_selector_matches(&spec->migrated_affinity, node));
}

bool reach_matches_affinity(const struct catalog *catalog, const struct volume_reach *reach,
                            const struct object *node)
{
    EACH (key, reach->keys) {
        sym value = labels_get(reach->origin->labels, *key);
        if (value != NONE && value != labels_get(node->labels, *key))
            return false;
    }
    return (!reach->volume || volume_affinity_matches(reach->volume, node)) &&
           (!reach->nodes || node_selector_matches(reach->nodes, node)) &&
           (!reach->zone || labels_get(node->labels, catalog->zone_key) == reach->zone);
}

static bool is_zone_or_region(const struct catalog *catalog, const struct label *label)
{
    const char *key = current_topology_key(catalog_text(catalog, label->key));
    return same(key, ZONE_LABEL) || same(key, REGION_LABEL);
}

static const struct label *zone_label_among(const struct catalog *catalog, const struct labels *labels)
{
    const struct label *found = NULL;
    EACH (label, *labels)
        if (is_zone_or_region(catalog, label) &&
            (!found || strstr(catalog_text(catalog, label->key), "zone")))
            found = label;
    return found;
}

const struct label *volume_zone_label(const struct catalog *catalog, const struct object *volume)
{
    return volume ? zone_label_among(catalog, volume->labels) : NULL;
}

/* A regional disk's label lists its zones, as in "a__b". */
static bool lists_zone(const char *zones, const char *zone)
{
    for (const char *end = strstr(zones, ZONE_SEPARATOR); end; end = strstr(zones, ZONE_SEPARATOR)) {
        if ((size_t)(end - zones) == strlen(zone) && starts_with(zones, zone))
            return true;
        zones = end + strlen(ZONE_SEPARATOR);
    }
    return same(zones, zone);
}

static bool has_listed_value(const struct catalog *catalog, const struct label *wanted,
                             const struct object *node)
{
    sym value = labels_get(node->labels, wanted->key);
    if (value == NONE)
        value =
            labels_get(node->labels, symbols_find(&catalog->symbols,
                                                  current_topology_key(catalog_text(catalog, wanted->key))));
    return value != NONE && lists_zone(catalog_text(catalog, wanted->value), catalog_text(catalog, value));
}

/* A node with no such label at all is taken to be in a cluster of one zone. */
bool volume_zone_matches(const struct catalog *catalog, const struct object *volume,
                         const struct object *node)
{
    if (!volume)
        return true;
    EACH (label, *volume->labels)
        if (label->value && is_zone_or_region(catalog, label) && !has_listed_value(catalog, label, node))
            return !zone_label_among(catalog, node->labels);
    return true;
}

static uint64_t mix_selector(uint64_t digest, const struct node_selector *selector)
{
    EACH (term, *selector)
        digest = hash_mix(hash_mix(digest, selector_digest(&term->labels)), selector_digest(&term->name));
    return digest;
}

uint64_t reach_digest(const struct catalog *catalog, const struct volume_reach *reach)
{
    uint64_t digest = reach->nodes ? mix_selector(reach->zone, reach->nodes) : reach->zone;
    EACH (key, reach->keys)
        digest = hash_mix(digest, key_pair(*key, labels_get(reach->origin->labels, *key)));
    if (!reach->volume)
        return digest;
    EACH (label, *reach->volume->labels)
        if (is_zone_or_region(catalog, label))
            digest = hash_mix(digest, key_pair(label->value, label->key));
    digest = mix_selector(digest, &reach->volume->volume->node_affinity);
    return mix_selector(digest, &reach->volume->volume->migrated_affinity);
}
