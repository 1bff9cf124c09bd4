/* gpu_annotations.h - convert a pod's GPU-sharing annotations into fields of its spec
 *
 * The number of GPUs and the thousandths of each become a request for GPU_MILLI.  The acceptable GPU models
 * become required node affinity.  Every policy then honours them, and every stored spec contains them. */
#ifndef DECODE_GPU_ANNOTATIONS_H
#define DECODE_GPU_ANNOTATIONS_H

#include "decode/decode.h"

#define GPU_COUNT "alibabacloud.com/gpu-count"
#define GPU_MODEL "alibabacloud.com/gpu-card-model"

/* Return the converted spec.  `spec`, `annotations` and the result are interned JSON.  Converting a spec a
 * second time changes nothing. */
sym spec_with_gpus(struct decoder *decoder, sym spec, sym annotations);

#endif
