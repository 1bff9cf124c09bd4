#include "policy/kube/plugins/resource_weights.h"

#include "model/devices/claims.h"

const struct field resource_weight_fields[] = { TEXT("name"), INTEGER("weight"), DROP("") };

struct resource_weights decode_resource_weights(struct decoder *decoder, struct value list,
                                                int32_t most_weight)
{
    if (value_length(list) == 0)
        return (struct resource_weights){ { { RESOURCE_CPU, 1, 0 }, { RESOURCE_MEMORY, 1, 0 } }, 2 };
    struct resource_weights weights = { 0 };
    EACH_CHILD (item, list) {
        const char *name = text_at(item.value, "name");
        uint32_t resource = catalog_resource(decoder->catalog, name);
        int32_t weight = decode_integer(decoder, item.value, "weight", 1, 0, most_weight);
        EACH (earlier, weights)
            if (earlier->resource == resource && most_weight == 1)
                decode_fail(decoder, name, "the resource %s is listed twice; remove one", name);
        if (weights.len == MOST_WEIGHTED)
            decode_fail(decoder, name, "more than %d resources are scored; list fewer", MOST_WEIGHTED);
        else
            weights.at[weights.len++] = (struct weighted){ resource, MAX(weight, 1), 0 };
    }
    return weights;
}

void resource_weights_for(const struct resource_weights *all, const struct requests *requests,
                          struct resource_weights *out)
{
    out->len = 0;
    EACH (weighted, *all) {
        int64_t request = amount_of(requests->needs, weighted->resource);
        if (weighted->resource != RESOURCE_PODS && (weighted->resource < FIRST_SCALAR || request > 0))
            out->at[out->len++] = (struct weighted){ weighted->resource, weighted->weight, request };
    }
}

bool resource_weights_use_devices(const struct resource_weights *weights, const struct cluster *cluster)
{
    for (size_t i = 0; cluster->devices && i < weights->len; i++)
        if (resource_is_of_devices(cluster, weights->at[i].resource))
            return true;
    return false;
}

void score_block_by_node(int64_t (*score)(const struct call *call, uint32_t node), const struct call *call,
                         const struct node_snapshot *node_snapshot, size_t first, int32_t *scores)
{
    for (size_t i = 0; i < BLOCK; i++)
        scores[i] = first + i < node_snapshot->order.len
                        ? (int32_t)score(call, node_snapshot->order.at[first + i])
                        : 0;
}
