/* policies.c - podsim policies */
#include <stdio.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "policy/component/policy.h"
#include "report/text/inspection.h"

/* Add the setting to the JSON `list`, or print it if `list` is NULL. */
static void show_setting(json_t *list, const char *key, const char *fallback, const char *help)
{
    if (list)
        json_array_append_new(list, json_pack("{ss ss ss}", "key", key, "default", fallback, "help", help));
    else
        printf("%-35s %-6s %s\n", key, fallback, help);
}

static void list_settings(json_t *list)
{
    struct settings defaults = settings_default();
    struct brief room;
    for (enum setting setting = 0; setting < defaults.count; setting++)
        show_setting(list, setting_key(setting), setting_text(&defaults, setting, &room),
                     setting_type(setting)->help);
    show_setting(list, "queues.NAME.weight", "", "a Volcano queue's weight");
    show_setting(list, "queues.NAME.quota.RESOURCE", "", "its capability, or a ClusterQueue's nominal quota");
}

static void list_policies(json_t *list)
{
    for (struct embedded_walk walk = BUNDLED_POLICIES; embedded_next(&walk);) {
        const char *summary = walk.file->text + strlen("# ");
        int size = (int)strcspn(summary, "\n");
        if (list)
            json_array_append_new(list, json_pack("{ss ss#}", "name", walk.name, "summary", summary, size));
        else
            printf("%-18s %.*s\n", walk.name, size, summary);
    }
}

static int print_policy(struct invocation *call, const char *name)
{
    struct suggestion nearest = { 0 };
    struct embedded_walk likeliest; /* keeps the suggested name, which `walk` overwrites */
    if (flag_given(call, "json") || flag_given(call, "settings"))
        return error_set(&call->err,
                         "a policy is printed as its YAML file; leave out the name or the option");
    for (struct embedded_walk walk = BUNDLED_POLICIES; embedded_next(&walk);) {
        if (same(walk.name, name)) {
            fputs(walk.file->text, stdout);
            return EXIT_DONE;
        }
        suggestion_consider(&nearest, name, walk.name);
        if (nearest.word == walk.name) {
            likeliest = walk;
            nearest.word = likeliest.name;
        }
    }
    return error_set(&call->err, "there is no bundled policy \"%s\"; %s`podsim policies` lists them", name,
                     suggestion_text(&nearest).text);
}

static int run_policies(struct invocation *call)
{
    if (call->operands.len)
        return print_policy(call, call->operands.at[0]);
    json_t *list = flag_given(call, "json") ? json_array() : NULL;
    (flag_given(call, "settings") ? list_settings : list_policies)(list);
    if (list)
        print_json(stdout, list, true);
    return EXIT_DONE;
}

const struct command policies_command = {
    .name = "policies",
    .operands = "[NAME]",
    .purpose = "List the bundled policies, or print one to start your own from",
    .most_operands = 1,
    .flags = (const struct flag[]){ { "settings", 0, NULL, "list the keys of --set, with their defaults" },
                                    { "json", 0, NULL, "print either list as JSON" },
                                    { 0 } },
    .examples = "  podsim policies priority-tier > tiers.yaml\n"
                "  podsim policies --settings\n",
    .run = run_policies,
};
