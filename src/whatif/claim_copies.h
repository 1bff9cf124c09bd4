/* claim_copies.h - give a pod that a what-if adds the claims that cannot be shared with its original */
#ifndef WHATIF_CLAIM_COPIES_H
#define WHATIF_CLAIM_COPIES_H

#include "decode/decode.h"
#include "model/trace.h"

/* Set `trace` and `decoder`, and zero the rest. */
struct claim_copies {
    struct trace *trace;
    struct decoder *decoder;
    struct map originals; /* by claim id: its first version, if copies of its pods cannot share it */
    bool has_originals;
};

/* The shape with new, unbound claims in place of its ReadWriteOncePod claims and those from a StatefulSet's
 * templates.  Copies with the same `suffix` share the new claims.  This adds steps to the demand. */
const struct shape *claim_copies_shape(struct claim_copies *copies, const struct shape *shape, sym suffix);

void claim_copies_release(struct claim_copies *copies);

#endif
