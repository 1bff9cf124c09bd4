/* policies.c - podsim policies */
#include <stdio.h>

#include "cli/command.h"
#include "policy/policy.h"

static void list_settings(void)
{
    struct settings defaults = settings_default();
    struct brief room;
    for (enum setting setting = 0; setting < SETTINGS; setting++)
        printf("%-35s %-6s %s\n", setting_key(setting), setting_text(&defaults, setting, &room),
               setting_help(setting));
    printf("%-42s %s\n", "queues.NAME.weight", "a Volcano queue's weight");
    printf("%-42s %s\n", "queues.NAME.quota.RESOURCE", "its capability, or a ClusterQueue's nominal quota");
}

static void list_policies(void)
{
    for (struct embedded_walk walk = BUNDLED_POLICIES; embedded_next(&walk);) {
        const char *summary = walk.file->text + strlen("# ");
        printf("%-18s %.*s\n", walk.name, (int)strcspn(summary, "\n"), summary);
    }
}

static int run_policies(struct invocation *call)
{
    const char *text = call->operands.len ? policy_bundled_text(call->operands.at[0]) : NULL;
    if (call->operands.len && !text)
        return error_set(&call->err, "there is no bundled policy \"%s\"; `podsim policies` lists them",
                         call->operands.at[0]);
    if (text)
        fputs(text, stdout);
    else if (flag_given(call, "settings"))
        list_settings();
    else
        list_policies();
    return EXIT_DONE;
}

const struct command policies_command = {
    .name = "policies",
    .operands = "[NAME]",
    .purpose = "List the bundled policies, or print one to start your own from",
    .most_operands = 1,
    .flags = (const struct flag[]){ { "settings", 0, NULL, "list the keys of --set, with their defaults" },
                                    { 0 } },
    .examples = "  podsim policies priority-tier > tiers.yaml\n",
    .run = run_policies,
};
