/* cluster_facts.h - a scenario's cluster at its start, in words: what a prediction has to go on */
#ifndef REPORT_LESSON_CLUSTER_FACTS_H
#define REPORT_LESSON_CLUSTER_FACTS_H

#include "analysis/lesson/frames.h"

struct cluster_fact {
    struct text subject, text;
};

typedef VEC(struct cluster_fact) cluster_facts;

/* The nodes, with those that are alike in one fact; then the devices and the disruption budgets. */
cluster_facts cluster_facts_of(const struct frames *frames);
void cluster_facts_release(cluster_facts *facts);

/* Append a node's size, labels and taints, as in "4 cpu, 16Gi memory; label team=shop". */
void describe_node(const struct catalog *catalog, const struct object *node, struct text *out);

#endif
