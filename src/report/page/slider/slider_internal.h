/* slider_internal.h - the data behind the time slider, as the JSON that reports/page/slider/run.js reads
 *
 * The whole is {texts, runs}.  In a run, a text is an index into `texts`, and a time is in microseconds, or
 * null for what never happened.  Amounts are an index into the run's `amounts`, whose entries have a number
 * for each of the run's `resources`.  A row is a list; the function that makes it names its columns. */
#ifndef REPORT_PAGE_SLIDER_SLIDER_INTERNAL_H
#define REPORT_PAGE_SLIDER_SLIDER_INTERNAL_H

#include <jansson.h>

#include "analysis/explain/stored_cluster.h"

/* A run that has more pods is shown only at some instants, with its other pods as totals for each node. */
struct slider_limits {
    size_t pods, holds;
    size_t totals; /* the numbers that may be spent on the pods that are left out */
};

struct node_version {
    usec time;
    const struct node_spec *spec; /* NULL once the node has left */
};

typedef VEC(struct node_version) node_versions;

struct pod_resize {
    usec time;
    const struct shape *shape;
};

typedef VEC(struct pod_resize) pod_resizes;

/* What is read once for a run. */
struct slider_run {
    struct database *database;
    int64_t id;
    usec end;
    size_t pods;
    struct stored_cluster stored;
    index_vec resources;      /* those that are shown; the last is RESOURCE_PODS */
    VEC(node_versions) nodes; /* by the catalog's id, in order of time */
    VEC(pod_resizes) resizes; /* each in order of time */
    struct map resizes_of;    /* a pod's id to its index in `resizes` */
};

/* One attempt to write a run within some limits. */
struct slider_writer {
    struct slider_run *run;
    struct slider_limits limits;
    struct symbols *texts;
    struct symbols amounts; /* each entry of the JSON's list, as text, so that none is listed twice */
    struct map shown;       /* the id of each pod that has a row, to its index */
    json_t *json;
};

static inline json_t *slider_text(const struct slider_writer *writer, const char *text)
{
    return json_integer(symbols_intern(writer->texts, text));
}

static inline json_t *slider_time(usec time)
{
    return time == NEVER ? json_null() : json_integer(time);
}

static inline sqlite3_stmt *slider_query(const struct slider_run *run, const char *sql)
{
    return database_query(run->database, sql, run->id);
}

/* Add an empty list to the run's JSON, which owns it. */
static inline json_t *slider_list(const struct slider_writer *writer, const char *key)
{
    json_t *list = json_array();
    json_object_set_new(writer->json, key, list);
    return list;
}

/* nodes.c */
void slider_run_load(struct slider_run *run);
void slider_run_release(struct slider_run *run);
uint32_t slider_node(struct slider_run *run,
                     const char *name); /* "" is a node that the input does not name */
const pod_resizes *slider_resizes(const struct slider_run *run, uint32_t pod); /* NULL if it has none */
amounts slider_requests(const struct slider_run *run, uint32_t shape);
json_t *slider_amounts(struct slider_writer *writer, amounts list);
void add_resources(struct slider_writer *writer); /* before any amounts */
void add_nodes(struct slider_writer *writer);     /* after the pods, which may name more nodes */

/* pods.c */
void add_pods(struct slider_writer *writer);
void add_holds(struct slider_writer *writer);

/* left_out.c: after add_pods */
void add_left_out(struct slider_writer *writer);

#endif
