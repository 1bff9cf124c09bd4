/* dump_lists.h - tells the standard output of `kubectl cluster-info dump` by its sequence of lists
 *
 * A dump has a list of nodes, and then seven lists for each namespace.  It does not name the namespaces, and
 * by default it has only two.  But kube-node-lease and kube-public come one after the other and hold nothing
 * that a dump lists, so fourteen empty lists in a row show --all-namespaces. */
#ifndef INPUT_READERS_DUMP_LISTS_H
#define INPUT_READERS_DUMP_LISTS_H

#include "input/objects/reader.h"

/* The lists of one file so far.  Zero it to start. */
struct dump_lists {
    size_t lists, typed_lists, pod_lists;
    size_t recognised; /* the reader's count at the end of the last list */
    size_t empty_in_a_row, most_empty_in_a_row;
    bool starts_with_nodes, has_events;
};

/* Call this after a list's items have been read.  `kind` is the list's own, or "". */
void dump_lists_add(struct dump_lists *dump, const struct reader *reader, const char *kind);

enum dump_scope dump_lists_scope(const struct dump_lists *dump);

#endif
