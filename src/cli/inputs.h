/* inputs.h - the trace that a command's operands and options name */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "base/ignored.h"
#include "cli/command.h"
#include "model/trace.h"
#include "policy/common/permissions.h"

/* clang-format off */
#define FROM_FLAG { "from", 0, "TIME", "start at this RFC 3339 time, or this long into the input" }
#define IGNORE_FLAG { "ignore", 0, "KIND|PATH", "vouch that an unknown kind, file or plugin does not matter" }
#define WINDOW_FLAGS IGNORE_FLAG, FROM_FLAG, { "until", 0, "DURATION", "keep only this much of the input" }
/* clang-format on */

/* Applies --from, --until, --ignore, --anonymize and -j, where the command has them.  With `ends_at_until`,
 * --until ends the trace, and not just a run of it, and a snapshot looks back.  NULL on failure, with the
 * invocation's error set. */
struct trace *inputs_load(struct invocation *call, bool ends_at_until);

/* What --plugin and --allow-host allow. */
struct permissions grants_of(const struct invocation *call);

/* The values of --ignore. */
word_list inputs_ignored(const struct invocation *call);

#endif
