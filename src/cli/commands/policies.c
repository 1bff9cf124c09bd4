/* policies.c - podsim policies */
#include <stdio.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "policy/component/policy.h"
#include "report/text/inspection.h"

enum { COLUMN_GAP = 2 };

struct setting_row {
    const char *key;
    struct brief fallback;
    const char *help;
};

typedef VEC(struct setting_row) setting_rows;

/* A duration in the largest unit that divides it, such as 24h.  --set accepts this form too. */
static struct brief short_duration(usec duration, struct brief exact)
{
    struct brief brief = exact;
    if (duration > 0 && duration % HOUR == 0)
        snprintf(brief.text, sizeof brief.text, "%lldh", (long long)(duration / HOUR));
    else if (duration > 0 && duration % MINUTE == 0)
        snprintf(brief.text, sizeof brief.text, "%lldm", (long long)(duration / MINUTE));
    return brief;
}

static setting_rows default_settings(bool for_people)
{
    struct settings defaults = settings_default();
    setting_rows rows = { 0 };
    for (enum setting setting = 0; setting < defaults.count; setting++) {
        struct setting_row row = { .key = setting_key(setting), .help = setting_type(setting)->help };
        struct brief room;
        snprintf(row.fallback.text, sizeof row.fallback.text, "%.39s",
                 setting_text(&defaults, setting, &room));
        if (for_people && setting_type(setting)->unit == SETTING_DURATION)
            row.fallback = short_duration(setting_duration(&defaults, setting), row.fallback);
        vec_push(rows, row);
    }
    vec_push(rows, (struct setting_row){ .key = "queues.NAME.weight", .help = "a Volcano queue's weight" });
    vec_push(rows, (struct setting_row){
                       .key = "queues.NAME.quota.RESOURCE",
                       .help = "a Volcano queue's capability, or a Kueue ClusterQueue's nominal quota" });
    return rows;
}

/* The length of the first line of `text`, when it is wrapped at spaces to `width` columns. */
static int first_line_length(const char *text, int width)
{
    int length = (int)strlen(text);
    if (length <= width)
        return length;
    for (int end = width; end > 0; end--)
        if (text[end] == ' ')
            return end;
    return (int)strcspn(text, " ");
}

static void print_setting(const struct setting_row *row, int key_width, int default_width)
{
    int margin = key_width + default_width;
    printf("%-*s%-*s", key_width, row->key, default_width, row->fallback.text);
    for (const char *rest = row->help; *rest; rest += strspn(rest, " ")) {
        int length = first_line_length(rest, LINE_WIDTH - margin);
        if (rest > row->help)
            printf("\n%*s", margin, "");
        printf("%.*s", length, rest);
        rest += length;
    }
    putchar('\n');
}

static void print_settings(const setting_rows *rows)
{
    static const struct setting_row heading = { "Setting", { "Default" }, "Description" };
    int key_width = (int)strlen(heading.key);
    int default_width = (int)strlen(heading.fallback.text);
    EACH (row, *rows) {
        key_width = MAX(key_width, (int)strlen(row->key));
        default_width = MAX(default_width, (int)strlen(row->fallback.text));
    }
    print_setting(&heading, key_width + COLUMN_GAP, default_width + COLUMN_GAP);
    EACH (row, *rows)
        print_setting(row, key_width + COLUMN_GAP, default_width + COLUMN_GAP);
}

/* Here and in list_policies, the entries are added to the JSON `list`, or printed if `list` is NULL. */
static void list_settings(json_t *list)
{
    setting_rows rows = default_settings(!list);
    if (list) {
        EACH (row, rows)
            json_array_append_new(list, json_pack("{ss ss ss}", "key", row->key, "default",
                                                  row->fallback.text, "help", row->help));
    } else {
        print_settings(&rows);
    }
    vec_release(rows);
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
        return error_set(&call->err, "--json and --settings cannot be combined with a policy name, which "
                                     "prints that policy as YAML; leave out the name or the option");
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
    .purpose = "List the bundled policies, or print one as a starting point for your own",
    .most_operands = 1,
    .flags = (const struct flag[]){ { "settings", 0, NULL,
                                      "list the settings that --set can change, with their defaults" },
                                    { "json", 0, NULL, "print the list of policies or settings as JSON" },
                                    { 0 } },
    .examples = "  podsim policies priority-tier > tiers.yaml\n"
                "  podsim policies --settings\n",
    .run = run_policies,
};
