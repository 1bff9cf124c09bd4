/* generate.h - a synthetic scenario of nodes and Jobs */
#ifndef ANALYSIS_GENERATE_GENERATE_H
#define ANALYSIS_GENERATE_GENERATE_H

#include "base/duration.h"
#include "base/text.h"

struct distribution {
    enum { DISTRIBUTION_FIXED, DISTRIBUTION_EXPONENTIAL, DISTRIBUTION_UNIFORM, DISTRIBUTION_LOG_NORMAL } kind;
    usec typical;  /* by kind: the fixed value, the mean, the minimum or the median */
    double second; /* uniform: the maximum, in microseconds; log-normal: sigma */
};

/* Parse a text such as "30s", "exp:30s", "uniform:10s,50s" or "lognormal:30s,1.5".  Return 0, or -1 with err
 * set. */
int distribution_parse(const char *text, struct distribution *out, struct error *err);

struct recipe {
    int64_t nodes, zones;
    int64_t node_cpu, node_memory;      /* in thousandths, as are pod_cpu and pod_memory */
    int64_t queues, jobs, pods_per_job; /* `jobs` is the number in each queue */
    int64_t pod_cpu, pod_memory;
    int64_t sizes; /* if above 1, the number of different requests, spread around pod_cpu and pod_memory */
    bool gangs;
    bool kwok; /* the nodes are labelled and tainted as KWOK's are, and the pods select them */
    struct distribution gap, duration;
    double load; /* if above 0, Jobs arrive at the Poisson rate that requests this share of the CPUs */
    uint64_t seed;
};

struct recipe recipe_default(void);

/* Return 0, or -1 with err set. */
int recipe_preset(const char *name, struct recipe *recipe, struct error *err);

/* Append the manifests to `out`, as a YAML stream in which each document is one line of JSON. */
void generate(const struct recipe *recipe, struct text *out);

#endif
