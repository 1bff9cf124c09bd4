/* behavior.h - how an autoscaler's past holds it back: stabilization windows, and limits on the rate
 *
 * A real autoscaler's syncs are a little more than its period apart.  So what is exactly as old as a window
 * or a policy's period has left it. */
#ifndef POLICY_HPA_BEHAVIOR_H
#define POLICY_HPA_BEHAVIOR_H

#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"

struct timed_replicas {
    usec time;
    int32_t replicas;
};

typedef VEC(struct timed_replicas) timed_list;

/* A zeroed history is empty and ready. */
struct hpa_history {
    usec default_window;        /* for scaling down */
    timed_list recommendations; /* by time; of equal ones in a row, only the last */
    timed_list added, removed;  /* by scalings */
};

void hpa_history_recommend(struct hpa_history *history, usec now, int32_t replicas);
void hpa_history_scale(struct hpa_history *history, const struct hpa_spec *spec, usec now, int32_t change);
void hpa_history_release(struct hpa_history *history);

/* The replicas to go to from `current`, which is within the autoscaler's bounds. */
int32_t hpa_next_replicas(const struct hpa_history *history, const struct hpa_spec *spec, usec now,
                          int32_t current, int32_t recommended);

#endif
