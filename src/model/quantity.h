/* quantity.h - Kubernetes quantities, and lists of resources */
#ifndef MODEL_QUANTITY_H
#define MODEL_QUANTITY_H

#include "base/duration.h"
#include "base/vec.h"

/* Resources are numbered as the input names them; these four come first in every trace. */
enum { RESOURCE_CPU, RESOURCE_MEMORY, RESOURCE_STORAGE, RESOURCE_PODS, FIRST_SCALAR };

/* Thousandths of GPUs that pods can share: see model/gpus.h. */
#define GPU_MILLI "alibabacloud.com/gpu-milli"
enum { WHOLE_GPU = 1000 };

/* Millicores for CPU; whole units for everything else. */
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

/* Thousandths as the scheduler counts that resource. */
int64_t quantity_scale(uint32_t resource, int64_t milli);

/* For people: CPUs, binary units for memory and storage, plain numbers for the rest. */
struct brief quantity_text(uint32_t resource, double value);

/* 0 if the list lacks the resource. */
int64_t amount_of(amounts list, uint32_t resource);

#endif
