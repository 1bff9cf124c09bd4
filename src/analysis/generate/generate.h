/* generate.h - a synthetic scenario of nodes and Jobs */
#ifndef ANALYSIS_GENERATE_GENERATE_H
#define ANALYSIS_GENERATE_GENERATE_H

#include "base/duration.h"
#include "base/text.h"

struct distribution {
    enum { DISTRIBUTION_FIXED, DISTRIBUTION_EXPONENTIAL, DISTRIBUTION_UNIFORM, DISTRIBUTION_LOG_NORMAL } kind;
    usec typical;  /* the value, the mean, the least or the median */
    double second; /* the most, in microseconds, or sigma */
};

/* "30s", "exp:30s", "uniform:10s,50s" or "lognormal:30s,1.5".  Return 0, or -1 with err set. */
int distribution_parse(const char *text, struct distribution *out, struct error *err);

struct recipe {
    int64_t nodes, zones;
    int64_t node_cpu, node_memory;      /* thousandths, as are the pod's */
    int64_t queues, jobs, pods_per_job; /* jobs in each queue */
    int64_t pod_cpu, pod_memory;
    int64_t sizes; /* above 1: that many different requests, spread around the pod's */
    bool gangs;
    bool kwok; /* the nodes are labelled and tainted as KWOK's are, and the pods select them */
    struct distribution gap, duration;
    double load; /* above 0: arrivals are Poisson, at the rate that asks for this share of the CPUs */
    uint64_t seed;
};

struct recipe recipe_default(void);

/* Return 0, or -1 with err set. */
int recipe_preset(const char *name, struct recipe *recipe, struct error *err);

/* Append the manifests: a YAML stream whose documents are each one line of JSON. */
void generate(const struct recipe *recipe, struct text *out);

#endif
