/* desired_storage.h - the claims, volumes and StorageClasses that manifests bring to a cluster */
#ifndef ANALYSIS_CAPACITY_DESIRED_STORAGE_H
#define ANALYSIS_CAPACITY_DESIRED_STORAGE_H

#include "decode/decode.h"
#include "model/trace.h"

/* The same object in the decoder's catalog. */
const struct object *restate_object(struct decoder *decoder, const struct catalog *from,
                                    const struct object *object);

/* Add the storage objects of `from` that `into` lacks to its implied storage.  The decoder's catalog is that
 * of `into`.  Return the claims of `from` by their ids in `into`, in a map that the caller releases. */
struct map desired_storage_convert(const struct trace *from, struct trace *into, struct decoder *decoder);

#endif
