/* what_ifs.h - the flags that change a trace, or price its nodes, for every policy alike */
#ifndef CLI_WHAT_IFS_H
#define CLI_WHAT_IFS_H

#include "cli/command.h"
#include "model/trace.h"

/* clang-format off */
#define PRICES_FLAG     { "prices", 0, "FILE", "a CSV file of what nodes cost per hour" }
#define SCALE_LOAD_FLAG { "scale-load", 0, "FACTOR", "multiply the number of pods and jobs by this factor" }
#define ADD_NODES_FLAG  { "add-nodes", 0, "N:NODES[@TIME]", "add N copies of NODES: a node name, a pool or a selector" }
#define INSTANCE_TYPES_FLAG { "instance-types", 0, "FILE", "the types of node that the cloud offers, with their prices" }
#define RESIZING_FLAGS \
    ADD_NODES_FLAG, \
    { "remove-nodes", 0, "[N:]NODES", "leave out these nodes, or the N that are easiest to empty" }, \
    { "replace-nodes", 0, "NODES:N:TYPE", "have N nodes of an instance type in place of these" }, \
    { "requests", 0, "NS/NAME:cpu=Q", "change a workload's requests of cpu or memory" }
#define WHAT_IF_FLAGS \
    RESIZING_FLAGS, \
    { "drain", 0, "[N:]NODES[@TIME]", "drain these nodes, or N of them" }, \
    { "upgrade", 0, "[N:]NODES[@TIME]", "replace these nodes in turn, as a managed node group does" }, \
    { "lose", 0, "[N:]NODES[@TIME]", "these nodes, or N of them, go silent, as in an outage" }, \
    { "inflate", 0, "RATIO", "add pods until they request RATIO times the cluster's GPUs" }, \
    INSTANCE_TYPES_FLAG, SCALE_LOAD_FLAG, PRICES_FLAG
/* clang-format on */

/* Apply those of the flags that were given.  Call it before any policy is loaded.  Return 0, or -1 with the
 * invocation's error set. */
int what_ifs_apply(struct invocation *call, struct trace *trace);

#endif
