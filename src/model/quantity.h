/* quantity.h - Kubernetes quantities, and lists of resources */
#ifndef MODEL_QUANTITY_H
#define MODEL_QUANTITY_H

#include "base/duration.h"
#include "base/vec.h"

/* Resources are numbered in the order in which the input names them.  These four come first in every
 * trace. */
enum { RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_STORAGE, RESOURCE_PODS, FIRST_SCALAR };

/* The resource for GPUs that pods can share, in thousandths of a GPU: see model/gpus.h. */
#define GPU_MILLI "alibabacloud.com/gpu-milli"
enum { WHOLE_GPU = 1000 };

/* An amount of a resource: millicores for CPU, and whole units for every other resource. */
struct amount {
    uint32_t resource;
    int64_t value;
};

typedef SPAN(struct amount) amounts;

/* The largest quantity accepted, 4Pi, in thousandths.  Two of them add up without overflow. */
#define LARGEST_QUANTITY (((int64_t)1 << 52) * 1000)

/* Parse a quantity from 0 to LARGEST_QUANTITY into thousandths, rounded up as the API server does.
 * Return 0, or -1 with err set. */
int quantity_parse(const char *text, int64_t *milli, struct error *err);

/* Whether the text is a quantity above LARGEST_QUANTITY. */
bool quantity_is_too_large(const char *text);

/* Convert thousandths to the unit of `struct amount`, rounding up as the scheduler does. */
int64_t quantity_scale(uint32_t resource, int64_t milli);

/* Format an amount for people: CPU in cores, memory and storage in binary units, and the rest as plain
 * numbers. */
struct brief quantity_text(uint32_t resource, double value);

/* The amount of a resource in the list, or 0 if the list lacks it. */
int64_t amount_of(amounts list, uint32_t resource);

#endif
