#include "cli/advice/proof_commands.h"

#include "report/render/escape.h"

/* What differs between the commands of one item.  Each may be NULL. */
struct variant {
    const char *patch, *policy, *rival, *flags;
};

static const struct command *command_named(const char *name)
{
    static const struct command *const commands[] = { &compare_command, &fit_command, &size_command,
                                                      &survive_command };
    for (size_t i = 0; i < ARRAY_LEN(commands); i++)
        if (same(commands[i]->name, name))
            return commands[i];
    return &replay_command;
}

static bool has_flag(const struct command *command, const char *name)
{
    const struct flag *flag = command->flags;
    while (flag->name && !same(flag->name, name))
        flag++;
    return flag->name;
}

/* Return false if the command cannot take one of them.  Some proofs have seeds of their own. */
static bool add_users_flags(const struct invocation *call, const struct proof *proof, struct text *line)
{
    const struct command *command = command_named(proof->command);
    for (const struct flag *flag = call->command->flags; flag->name; flag++) {
        if (is_one_of(flag->name, "policy goal jobs write force html format json verbose") ||
            (same(flag->name, "seed") && proof->flags && starts_with(proof->flags, "--seed")))
            continue;
        EACH (value, *flag_values(call, flag->name)) {
            if (!has_flag(command, flag->name))
                return false;
            text_format(line, " --%s", flag->name);
            add_shell_word(line, *value);
        }
    }
    return true;
}

static const char *command_text(const struct invocation *call, struct findings *findings,
                                const struct proof *proof, struct variant variant)
{
    struct text line = { 0 };
    text_format(&line, "podsim %s", proof->command);
    EACH (operand, call->operands)
        add_shell_word(&line, *operand);
    if (variant.patch)
        add_shell_word(&line, variant.patch);
    if (variant.rival || !same(variant.policy, "default")) {
        text_format(&line, " -p");
        add_shell_word(&line, variant.policy);
    }
    if (variant.rival) {
        text_format(&line, " -p");
        add_shell_word(&line, variant.rival);
    }
    bool is_whole = add_users_flags(call, proof, &line);
    text_format(&line, "%s%s", proof->flags ? " " : "", proof->flags ? proof->flags : "");
    text_format(&line, "%s%s", variant.flags ? " " : "", variant.flags ? variant.flags : "");
    const char *kept = is_whole ? findings_text(findings, "%s", line.at) : NULL;
    text_release(&line);
    return kept;
}

void add_proof_commands(const struct invocation *call, const char *policy, struct findings *findings,
                        const struct advice *item, struct delivery *delivery)
{
    const struct proof *proof = &item->proof;
    const struct remedy *remedy = &item->remedy;
    if (!delivery->policy && !remedy->files[0].name)
        delivery->policy = remedy->policy;
    const char *patch = proof->change ? NULL : delivery->patch;
    bool has_files = (!remedy->policy || delivery->policy) && (!remedy->patch || patch || proof->change);
    if (!proof->command)
        return;
    if (same(proof->command, "compare")) {
        if (has_files)
            delivery->after = command_text(
                call, findings, proof, (struct variant){ patch, policy, delivery->policy, proof->change });
        return;
    }
    if (remedy->patch || remedy->policy || proof->change)
        delivery->before = command_text(call, findings, proof, (struct variant){ .policy = policy });
    if (has_files)
        delivery->after = command_text(
            call, findings, proof,
            (struct variant){ patch, delivery->policy ? delivery->policy : policy, NULL, proof->change });
}
