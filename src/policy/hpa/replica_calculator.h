/* replica_calculator.h - how many replicas one metric asks for, as upstream's ReplicaCalculator has it */
#ifndef POLICY_HPA_REPLICA_CALCULATOR_H
#define POLICY_HPA_REPLICA_CALCULATOR_H

#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"
#include "format/value.h"

enum pod_standing {
    POD_IS_PENDING,
    POD_IS_STARTING, /* it runs, and has never been ready */
    POD_IS_READY,
    POD_IS_SILENT, /* it was ready, and is taken to report no metrics, as on a lost node */
};

/* A pod of the target that is not terminating. */
struct measured_pod {
    const struct shape *shape;
    enum pod_standing standing;
};

/* Fill in everything above `parser`, and zero the rest. */
struct replica_calculator {
    const struct catalog *catalog;
    VEC(struct measured_pod) pods;
    int32_t current;
    double tolerance_up, tolerance_down;

    struct parser *parser;
    struct map requests; /* cache, by a pod spec's text and a resource */
};

enum { NO_READY_PODS = -1, NO_REQUEST = -2 };

/* The replicas for the target's whole `load`, or one of the failures above. */
int32_t replicas_for_metric(struct replica_calculator *calculator, const struct hpa_metric *metric,
                            int64_t load);

void replica_calculator_release(struct replica_calculator *calculator);

#endif
