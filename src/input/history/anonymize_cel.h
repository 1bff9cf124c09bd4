/* anonymize_cel.h - replace the names in a device selector, so that it still selects the same devices */
#ifndef INPUT_HISTORY_ANONYMIZE_CEL_H
#define INPUT_HISTORY_ANONYMIZE_CEL_H

#include "base/text.h"
#include "model/catalog.h"
#include "model/write.h"

struct cel_masking {
    /* The placeholder for a name.  It must last as long as the catalog. */
    const char *(*mask)(void *context, const char *name);
    void *context;
    index_vec texts; /* the drivers and the string attributes of all slices; the caller releases it */
};

/* Call this for each write, before any is anonymized. */
void cel_masking_learn(struct cel_masking *masking, struct catalog *catalog, const struct write *write,
                       struct map *seen);

/* A test of part of a text, such as startsWith, becomes a list of the texts that pass it.  Where that cannot
 * be done, the function's name is replaced too, so that the selector is reported as unsupported. */
void mask_cel(const struct cel_masking *masking, const struct catalog *catalog, const char *expression,
              struct text *out);

#endif
