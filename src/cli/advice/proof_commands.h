/* proof_commands.h - the commands that show an item's effect again */
#ifndef CLI_ADVICE_PROOF_COMMANDS_H
#define CLI_ADVICE_PROOF_COMMANDS_H

#include "cli/command.h"
#include "report/advice/advice_report.h"

/* Fill in the delivery's commands, once it has its files.  A command is left out if it needs a file that was
 * not written, or if it lacks a flag that the user gave.  `policy` is the user's. */
void add_proof_commands(const struct invocation *call, const char *policy, struct findings *findings,
                        const struct advice *item, struct delivery *delivery);

#endif
