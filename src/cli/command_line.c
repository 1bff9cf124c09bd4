#include "cli/command_line.h"

#include "report/render/escape.h"

char *command_line(const struct invocation *call)
{
    struct text line = { 0 };
    text_format(&line, "podsim %s", call->command->name);
    EACH (operand, call->operands)
        add_shell_word(&line, *operand);
    for (const struct flag *flag = call->command->flags; flag->name; flag++) {
        if (is_one_of(flag->name, "output html format json jobs shard reference fail-if verbose"))
            continue;
        const arguments *values = flag_values(call, flag->name);
        EACH (value, *values) {
            if (flag->letter)
                text_format(&line, " -%c", flag->letter);
            else
                text_format(&line, " --%s", flag->name);
            if (flag->value)
                add_shell_word(&line, *value);
        }
    }
    return line.at;
}
