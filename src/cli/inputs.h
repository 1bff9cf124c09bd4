/* inputs.h - the trace that a command's operands and options name */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/command.h"
#include "model/trace.h"

/* clang-format off */
#define FROM_FLAG { "from", 0, "TIME", "start at this RFC 3339 time, or this long into the input" }
#define WINDOW_FLAGS FROM_FLAG, { "until", 0, "DURATION", "keep only this much of the input" }
/* clang-format on */

/* Applies --from, --until, --anonymize and -j, where the command has them.  With `ends_at_until`, --until
 * ends the trace, and not just a run of it.  NULL on failure, with the invocation's error set. */
struct trace *inputs_load(struct invocation *call, bool ends_at_until);

#endif
