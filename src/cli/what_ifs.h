/* what_ifs.h - the flags that change a trace, or price its nodes, for every policy alike */
#ifndef CLI_WHAT_IFS_H
#define CLI_WHAT_IFS_H

#include "cli/command.h"
#include "model/trace.h"

/* clang-format off */
#define PRICES_FLAG     { "prices", 0, "FILE", "what nodes cost an hour, as CSV" }
#define SCALE_LOAD_FLAG { "scale-load", 0, "FACTOR", "what if there were this many times the work?" }
#define WHAT_IF_FLAGS \
    { "add-nodes", 0, "N:NODES[@TIME]", "what if N nodes like these were added?" }, \
    { "drain", 0, "[N:]NODES[@TIME]", "what if these were drained? NODES is a name, pool or selector" }, \
    { "lose", 0, "[N:]NODES[@TIME]", "what if these were lost?" }, \
    { "inflate", 0, "RATIO", "what if pods came, and stayed, until they asked for this times the GPUs?" }, \
    SCALE_LOAD_FLAG, PRICES_FLAG
/* clang-format on */

/* Act on those of them that the command has, before any policy is loaded.  Return 0, or -1 with the
 * invocation's error set. */
int what_ifs_apply(struct invocation *call, struct trace *trace);

#endif
