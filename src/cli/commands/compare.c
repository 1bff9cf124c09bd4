/* compare.c - podsim compare */
#include <math.h>

#include "analysis/compare/seed_count.h"
#include "cli/batch.h"
#include "cli/command_line.h"
#include "cli/loaded_inputs.h"
#include "cli/progress_bar.h"
#include "cli/report_output.h"
#include "cli/what_ifs.h"

/* What is to be run, and all that it owns. */
struct compared_policies {
    struct loaded_inputs inputs[2]; /* the second is for --after */
    VEC(struct compared_policy) compared;
    VEC(struct policy *) policies;
    VEC(char *) names;
};

static int judge_contender(struct invocation *call, const char *text, const struct comparison *comparison,
                           const struct contender *contender, enum answer *answer)
{
    struct rule rule;
    struct gate_result result;
    if (rule_parse_relative(text, &rule, &call->err) ||
        comparison_judge_rule(comparison, contender, &rule, &result, &call->err))
        return error_place(&call->err, "--fail-if");
    if (contender_has_any(contender, "snapshot") && !flag_given(call, "until"))
        gate_doubt_totals(&rule, &result);
    const struct paired *paired = &result.value;
    const char *unit = metric_info_of(rule.metric).unit;
    struct text subject = { 0 };
    struct text value = { 0 };
    text_format(&subject, "%s", text);
    if (!result.has_value)
        text_format(&subject, " under %s", contender->name);
    text_format(&value, "the value is %s under %s and %s under %s (%s)",
                amount_text(paired->value, unit).text, contender->name,
                amount_text(paired->baseline, unit).text, comparison->contenders.at[0].name,
                change_text(paired->difference, paired->baseline, unit).text);
    report_gate(text_string(&subject), &result, text_string(&value));
    text_release(&subject);
    text_release(&value);
    *answer = answer_to_both(*answer, result.answer);
    return 0;
}

static int check_relative_rules(struct invocation *call, const struct comparison *comparison)
{
    enum answer answer = ANSWER_YES;
    const arguments *rules = flag_values(call, "fail-if");
    EACH (text, *rules)
        for (size_t position = 1; position < comparison->contenders.len; position++)
            if (judge_contender(call, *text, comparison, &comparison->contenders.at[position], &answer))
                return -1;
    return exit_status_of(answer);
}

typedef VEC(struct rule) rule_list;

static int read_rules(struct invocation *call, rule_list *rules)
{
    const arguments *texts = flag_values(call, "fail-if");
    EACH (text, *texts) {
        vec_push(*rules, (struct rule){ 0 });
        if (rule_parse_relative(*text, &vec_last(*rules), &call->err))
            return error_place(&call->err, "--fail-if");
    }
    return 0;
}

static int evaluate_and_print(struct invocation *call, struct comparison *comparison,
                              struct database *database, bool persists)
{
    comparison_evaluate(comparison, database, persists);
    progress_bar_clear(&call->progress);
    if (database->failed ||
        write_reports(call, database, (struct subject){ .comparison_id = comparison->id }))
        return -1;
    return check_relative_rules(call, comparison);
}

static int compare_stored(struct invocation *call, struct comparison *comparison)
{
    static const char *const allowed = "run output html format json fail-if jobs verbose min-change plugin";
    const arguments *runs = flag_values(call, "run");
    const char *path = call->operands.at[0];
    const char *output = flag_text(call, "output", NULL);
    for (const struct flag *flag = call->command->flags; flag->name; flag++)
        if (flag_given(call, flag->name) && !is_one_of(flag->name, allowed))
            return error_set(&call->err, "--run compares stored runs as they are; leave out --%s",
                             flag->name);
    if (runs->len < 2 || call->operands.len > 1)
        return error_set(&call->err, "to compare stored runs, give one results file and --run twice or more");
    if (output && !same(output, path))
        return error_set(
            &call->err,
            "a comparison can be stored only in the file that has its runs; write -o %s, or leave -o out",
            path);
    struct database database;
    database_open(&database, path, ACCESS_READ, &call->err);
    if (output && !database.failed) {
        database_close(&database);
        database_open(&database, path, ACCESS_WRITE, &call->err);
    }
    EACH (run, *runs)
        comparison_add_stored(comparison, &database, *run);
    int status = database.failed ? -1 : evaluate_and_print(call, comparison, &database, output);
    return database_close(&database) ? -1 : status;
}

/* A name that is taken gets a number, so that a policy can be compared with a copy of itself. */
static int add_policy(struct compared_policies *set, struct invocation *call,
                      const struct loaded_inputs *loaded, const char *name, const char *spec,
                      const char *command)
{
    struct policy *policy = loaded_inputs_policy(loaded, call, spec, flag_values(call, "set"));
    struct text unique = { 0 };
    if (!policy)
        return -1;
    text_format(&unique, "%s", name);
    EACH (taken, set->names) {
        if (same(*taken, text_string(&unique))) {
            text_format(&unique, " (%zu)", set->names.len + 1);
            break;
        }
    }
    vec_push(set->names, unique.at);
    vec_push(set->policies, policy);
    vec_push(set->compared,
             (struct compared_policy){
                 { unique.at, spec, policy->resolved, loaded->inputs, command }, policy, loaded->trace });
    return 0;
}

static int add_recordings(struct compared_policies *set, struct invocation *call, const char *command)
{
    struct invocation later = *call;
    later.operands = *flag_values(call, "after");
    if (flag_given(call, "policy") && !same(flag_text(call, "policy", ""), "recorded"))
        return error_set(&call->err, "--after compares two recordings as they happened; leave out -p");
    if (check_output(&later, flag_text(call, "output", NULL)) ||
        loaded_inputs_load_trace(&set->inputs[1], &later) ||
        loaded_inputs_look_back(&set->inputs[1], &later)) {
        call->err = later.err;
        return -1;
    }
    if (loaded_inputs_load_trace(&set->inputs[0], call) || loaded_inputs_look_back(&set->inputs[0], call) ||
        add_policy(set, call, &set->inputs[0], "before", "recorded", command))
        return -1;
    return add_policy(set, call, &set->inputs[1], "after", "recorded", command);
}

static int add_policies(struct compared_policies *set, struct invocation *call, const char *command)
{
    const arguments *specs = flag_values(call, "policy");
    if (specs->len < 2)
        return error_set(&call->err, "there is nothing to compare; give -p twice or more, as in -p default "
                                     "-p mine.yaml, --run twice or more for "
                                     "stored runs, or --after for a second recording");
    if (loaded_inputs_load_trace(&set->inputs[0], call))
        return -1;
    EACH (spec, *specs)
        if (add_policy(set, call, &set->inputs[0], *spec, *spec, command))
            return -1;
    plugins_warn_of_unused(set->policies.at, set->policies.len);
    return 0;
}

static int make_runs(struct invocation *call, const struct batch_options *options,
                     const struct compared_policies *set, const rule_list *rules,
                     struct comparison *comparison)
{
    const char *path = flag_text(call, "output", NULL);
    struct comparison_runs runs = { { set->compared.at, set->compared.len },
                                    options->replay,
                                    options->seeds,
                                    options->threads,
                                    !path,
                                    call->progress };
    if (!flag_given(call, "seeds") &&
        choose_seeds(&runs, comparison->least_change, rules->at, rules->len, &call->err))
        return -1;
    struct database database;
    int status = database_open(&database, path, ACCESS_WRITE, &call->err) ||
                         comparison_runs_make(&runs, &database, comparison)
                     ? -1
                     : evaluate_and_print(call, comparison, &database, true);
    return database_close(&database) ? -1 : status;
}

static int compare_new_runs(struct invocation *call, const rule_list *rules, struct comparison *comparison)
{
    struct batch_options options;
    struct compared_policies set = { 0 };
    if (batch_options_read(call, FEWEST_SEEDS, &options) ||
        check_results_file(call, flag_text(call, "output", NULL)))
        return -1;
    int status = (flag_given(call, "after") ? add_recordings : add_policies)(&set, call, comparison->command);
    if (status == 0)
        status = make_runs(call, &options, &set, rules, comparison);
    EACH (policy, set.policies)
        policy_destroy(*policy);
    EACH (name, set.names)
        free(*name);
    vec_release(set.policies);
    vec_release(set.names);
    vec_release(set.compared);
    loaded_inputs_release(&set.inputs[0]);
    loaded_inputs_release(&set.inputs[1]);
    return status;
}

static int run_compare(struct invocation *call)
{
    char *command = command_line(call);
    struct comparison comparison = { .command = command, .history = NAN, .permissions = grants_of(call) };
    rule_list rules = { 0 };
    int status = -1;
    if (!check_report_flags(call) && !read_rules(call, &rules) &&
        !flag_least_change(call, &comparison.least_change))
        status = flag_given(call, "run") ? compare_stored(call, &comparison)
                                         : compare_new_runs(call, &rules, &comparison);
    vec_release(rules);
    comparison_release(&comparison);
    free(command);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "INPUT...",
    .purpose = "Say which policy is better on what, and by how much; the first -p is the baseline",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            POLICY_FLAGS,
            IGNORE_FLAG,
            WHAT_IF_FLAGS,
            { "seeds", 0, "N", "run each policy with this many seeds (default: as needed, from 5)" },
            BATCH_FLAGS,
            { "run", 0, "RUN", "instead of -p: a run stored in INPUT, by name or number" },
            { "after", 0, "INPUT", "instead of -p: a later recording, to compare with the first" },
            { "output", 'o', "FILE", "add the runs and the comparison to this SQLite file" },
            REPORT_FLAGS,
            { "fail-if", 0, "RULE", "exit with 1 if a rule such as 'pending.p99 > +10%' holds" },
            { 0 },
        },
    .examples = "  podsim compare audit.log.gz -p default -p binpack --html report.html\n"
                "  podsim compare audit.log.gz -p old.yaml -p new.yaml --fail-if 'pending.p99 > +10%'\n"
                "  podsim compare audit.log.gz -p default -p default,scheduler.qps=200\n"
                "  podsim compare results.db --run default --run binpack\n"
                "  podsim compare monday.log.gz --after tuesday.log.gz\n",
    .run = run_compare,
};
