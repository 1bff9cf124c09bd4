/* resizes.h - the in-place resizes of a run's placed pods
 *
 * A pod's row has the shape that it was created with.  What it held of its node is that shape's requests,
 * plus `after` less `before` of each of its resizes, from the resize's `time` until the pod ended. */
#ifndef RUN_RESIZES_H
#define RUN_RESIZES_H

#include "run/run.h"

struct resize {
    const struct run_pod *pod;
    usec time; /* never before the pod's binding */
    amounts before, after;
};

typedef VEC(struct resize) resize_list;

/* In order of time for each pod.  The caller releases the list. */
resize_list run_resizes(const struct run *run);

#endif
