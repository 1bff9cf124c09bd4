/* described_nodes.h - reads the text of `kubectl describe nodes` as a snapshot
 *
 * The text shows much less of an object than its YAML does.  So the nodes are collected first, and become
 * writes once all files have been read, for those nodes and pods that no other input shows. */
#ifndef INPUT_READERS_DESCRIBED_NODES_H
#define INPUT_READERS_DESCRIBED_NODES_H

#include "input/objects/reader.h"

struct described_pod {
    sym namespace, name;
    int64_t requests[2]; /* CPU and memory, in thousandths */
    usec age;
};

struct described_total {
    sym resource;
    int64_t milli;
};

struct described_node {
    sym name;
    char *file;
    size_t line;
    json_t *object;  /* the Node, without its creationTimestamp */
    usec created;    /* 0 if unknown */
    usec last_heard; /* the latest heartbeat, or 0 */
    VEC(struct described_pod) pods;
    int64_t stated_pods;                /* the number in the heading of the pods' table, or -1 without one */
    VEC(struct described_total) totals; /* Allocated resources */
    reported_events events;             /* each time is an age */
    bool has_taints_line, is_shortened;
};

typedef VEC(struct described_node) described_nodes;

/* Whether the text is from `kubectl describe`, of any kind. */
bool starts_description(const char *text);

/* Return 0, or -1 with the decoder's error set.  It is an error if the text describes no node. */
int read_description(struct reader *reader, described_nodes *nodes, const char *name, const char *text,
                     size_t size);

/* Add the writes.  Return 0, or -1 with the decoder's error set. */
int described_nodes_finish(struct reader *reader, const described_nodes *nodes);

void described_node_release(struct described_node *node);
void described_nodes_release(described_nodes *nodes);

#endif
