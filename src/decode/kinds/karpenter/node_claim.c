/* node_claim.c - Karpenter's NodeClaim: podsim keeps the name of its node, to time the node's launch
 *
 * `decoded` points to that name's symbol, which is empty until the node has registered. */
#include "decode/decode.h"

static const struct field fields[] = { OBJECT("status", FIELDS(TEXT("nodeName"), DROP("*"))), DROP("*") };

static const void *decode(struct decoder *decoder, struct value object)
{
    sym node = decode_symbol(decoder, object, "status.nodeName");
    return arena_copy(&decoder->catalog->arena, &node, sizeof node);
}

const struct kind_type karpenter_node_claim_kind = {
    .name = "NodeClaim",
    .group = "karpenter.sh",
    .resource = "nodeclaims",
    .fields = fields,
    .decode = decode,
};
