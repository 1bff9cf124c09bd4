/* apply_refusals.h - the manifests that the API server's validation refuses */
#ifndef INPUT_HISTORY_APPLY_REFUSALS_H
#define INPUT_HISTORY_APPLY_REFUSALS_H

#include "decode/decode.h"
#include "model/write.h"

/* Return the reason and the cure, or NULL if podsim knows of none.  `live` is NULL for a new object. */
const char *apply_refusal(struct decoder *decoder, const struct write *manifest, const struct write *live);

#endif
