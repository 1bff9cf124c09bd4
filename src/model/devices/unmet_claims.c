/* unmet_claims.c - say which of a pod's requests for devices a node cannot meet */
#include "model/devices/claims.h"
#include "model/devices/records_internal.h"

static const char *claim_name(const struct cluster *cluster, const struct shape *shape, uint32_t index)
{
    return catalog_text(cluster->catalog, shape->spec->resource_claims.at[index].name);
}

static bool suffices(const struct device_alternative *alternative, struct device_supply supply)
{
    return supply.free >= (alternative->count ? alternative->count : MAX(1, supply.selected));
}

static bool is_met_alone(const struct cluster *cluster, const struct device_need *need, uint32_t node)
{
    for (size_t i = 0; i < need_alternatives(need); i++)
        if (suffices(need_alternative(need, i), allocator_supply(cluster, need_alternative(need, i), node)))
            return true;
    return false;
}

static void describe_alternative(const struct cluster *cluster, const struct device_alternative *alternative,
                                 uint32_t node, struct text *out)
{
    struct device_supply supply = allocator_supply(cluster, alternative, node);
    if (alternative->count)
        text_format(out, "%u device%s", alternative->count, alternative->count == 1 ? "" : "s");
    else
        text_format(out, "all matching devices");
    text_format(out, " of class %s (", catalog_text(cluster->catalog, alternative->class));
    if (supply.selected)
        text_format(out, "%u matching, %u free", supply.selected, supply.free);
    else
        text_format(out, "none matching");
    if (supply.tolerated < supply.selected)
        text_format(out, ", %u tainted", supply.selected - supply.tolerated);
    text_format(out, ")");
}

static void name_need(const struct cluster *cluster, const struct shape *shape,
                      const struct device_need *need, struct text *out)
{
    if (need->request)
        text_format(out, "request %s of claim %s", catalog_text(cluster->catalog, need->request->name),
                    claim_name(cluster, shape, need->claim));
    else
        text_format(out, "its request for %s", catalog_text(cluster->catalog, need->extended.name));
}

static void describe_conflict(const struct cluster *cluster, const struct shape *shape, device_needs needs,
                              struct text *out)
{
    const struct resource_claim_spec *described = NULL;
    text_format(out, "the free devices cannot be combined to meet ");
    EACH (need, needs) {
        text_format(out, "%s", need == needs.at ? "" : " and ");
        name_need(cluster, shape, need, out);
    }
    EACH (need, needs) {
        for (size_t i = 0; need->spec && need->spec != described && i < need->spec->constraints.len; i++)
            text_format(out, ", with %s %s",
                        need->spec->constraints.at[i].is_distinct ? "distinct" : "the same",
                        catalog_text(cluster->catalog, need->spec->constraints.at[i].attribute));
        described = need->spec;
    }
}

static void describe_needs(const struct cluster *cluster, const struct pod_claims *claims, uint32_t node,
                           struct text *out)
{
    device_needs needs = allocator_needs(cluster, claims, node);
    EACH (need, needs) {
        if (is_met_alone(cluster, need, node))
            continue;
        name_need(cluster, claims->shape, need, out);
        for (size_t i = 0; i < need_alternatives(need); i++) {
            text_format(out, i ? " or " : " needs ");
            describe_alternative(cluster, need_alternative(need, i), node, out);
        }
        return;
    }
    describe_conflict(cluster, claims->shape, needs, out);
}

static void describe_allocated(const struct cluster *cluster, const struct pod_claims *claims, uint32_t node,
                               struct text *out)
{
    EACH (claim, claims->claims) {
        if (!claim->is_allocated || claim_reaches(cluster, claim->id, node))
            continue;
        const struct allocated_device *first = vec_address(claim_record(cluster, claim->id)->devices, 0);
        text_format(out, "claim %s already has devices of pool %s",
                    claim_name(cluster, claims->shape, claim->index),
                    catalog_text(cluster->catalog, first->copy ? first->copy : first->pool));
        return;
    }
}

void describe_unmet_claims(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                           struct text *out)
{
    struct pod_claims *claims = &cluster->devices->resolved;
    pod_claims_resolve(claims, cluster, shape);
    enum claims_verdict verdict =
        claims->refusal.len ? CLAIMS_MET : pod_claims_fit(claims, cluster, node, true).verdict;
    if (verdict == CLAIMS_MET)
        return;
    text_format(out, "%s", out->len ? "; " : "");
    if (verdict == CLAIMS_ELSEWHERE)
        describe_allocated(cluster, claims, node, out);
    else if (verdict == CLAIMS_UNMET)
        describe_needs(cluster, claims, node, out);
    else
        text_format(out, "podsim gave up the search for devices");
}

uint64_t rank_by_supply(const struct cluster *cluster, const struct shape *shape, uint32_t node)
{
    uint64_t rank = 0;
    pod_claims_resolve(&cluster->devices->resolved, cluster, shape);
    device_needs needs = allocator_needs(cluster, &cluster->devices->resolved, node);
    EACH (need, needs) {
        for (size_t i = 0; i < need_alternatives(need); i++) {
            struct device_supply supply = allocator_supply(cluster, need_alternative(need, i), node);
            rank += key_pair(supply.free, supply.selected);
        }
    }
    return rank;
}
