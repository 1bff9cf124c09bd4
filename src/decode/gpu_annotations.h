/* gpu_annotations.h - the annotations by which pods share GPUs, restated in their specs
 *
 * The count and the thousandths of each become a request for GPU_MILLI, and the models that will do become
 * required node affinity.  Every policy then honours them, and every stored spec has them. */
#ifndef DECODE_GPU_ANNOTATIONS_H
#define DECODE_GPU_ANNOTATIONS_H

#include "decode/decode.h"

#define GPU_COUNT "alibabacloud.com/gpu-count"
#define GPU_MODEL "alibabacloud.com/gpu-card-model"

/* Both are interned JSON.  Doing it twice changes nothing. */
sym spec_with_gpus(struct decoder *decoder, sym spec, sym annotations);

#endif
