/* advise.c - podsim advise */
#include "analysis/advise/advise.h"

#include "cli/batch.h"
#include "cli/loaded_inputs.h"
#include "cli/piped_files.h"
#include "cli/policy_in_input.h"
#include "cli/progress_bar.h"
#include "cli/what_ifs.h"
#include "report/render/causes.h"

static int prepare_trace(void *context, struct trace *trace)
{
    return what_ifs_apply(context, trace);
}

static struct policy *load_policy(void *context, struct trace *trace, const char *spec)
{
    struct invocation *call = context;
    return loaded_inputs_policy(&(struct loaded_inputs){ .trace = trace }, call, spec,
                                flag_values(call, "set"));
}

static int read_request(struct invocation *call, struct advice_request *request)
{
    struct batch_options batch;
    int64_t seed = 1;
    if (batch_options_read(call, 1, &batch) || flag_integer(call, "seed", 0, INT64_MAX, &seed) ||
        keep_piped_files(call, "policy") || keep_piped_files(call, "prices") ||
        keep_piped_files(call, "instance-types"))
        return -1;
    *request = (struct advice_request){ .goal = flag_text(call, "goal", NULL),
                                        .seed = (uint64_t)seed,
                                        .threads = batch.threads,
                                        .progress = call->progress,
                                        .ignored = inputs_ignored(call),
                                        .prepare_trace = prepare_trace,
                                        .load_policy = load_policy,
                                        .context = call,
.describe_cause = describe_cause,
                                        .err = &call->err };
    return 0;
}

static void print_findings(const struct findings *findings)
{
    EACH (item, findings->advice) {
        printf("%s (%s, %.0f)\n  %s\n", item->title, item->subject, item->value, item->text);
        for (size_t i = 0; i < MOST_EFFECTS && item->effects[i].measure; i++)
            printf("  %s: %s -> %s\n", item->effects[i].measure, item->effects[i].before,
                   item->effects[i].after);
        printf("  worse: %s\n  -p %s\n%s", item->drawback ? item->drawback : "",
               item->remedy.policy ? item->remedy.policy : "", item->remedy.patch ? item->remedy.patch : "");
        for (size_t i = 0; i < MOST_POLICY_FILES && item->remedy.files[i].name; i++)
            printf("%s", item->remedy.files[i].text);
    }
    EACH (gap, findings->gaps)
        printf("gap %s: %s\n", gap->check, gap->text);
    EACH (line, findings->looked_at)
        printf("looked at %s: %s\n", line->check, line->text);
    printf("%zu replays\n", findings->replays);
}

static int answer(struct invocation *call, const struct loaded_inputs *loaded, struct advice_request *request)
{
    struct findings findings = { 0 };
    request->trace = loaded->trace;
    request->policy = loaded->policy;
    request->policy_name = loaded->policy_name;
    int status = advise(request, &findings);
    progress_bar_clear(&call->progress);
    if (status == 0)
        print_findings(&findings);
    findings_release(&findings);
    return status;
}

static int run_advise(struct invocation *call)
{
    struct advice_request request;
    struct loaded_inputs loaded;
    if (read_request(call, &request))
        return -1;
    struct text own_name = { 0 };
    struct text policy_name = { 0 };
    int status = loaded_inputs_load(&loaded, call) || use_policy_in_input(&loaded, call, &own_name) ||
                         loaded_inputs_join_batch_systems(&loaded, call, &policy_name)
                     ? -1
                     : answer(call, &loaded, &request);
    text_release(&policy_name);
    text_release(&own_name);
    loaded_inputs_release(&loaded);
    return status;
}

const struct command advise_command = {
    .name = "advise",
    .operands = "INPUT...",
    .purpose = "List what to change, most valuable first, each shown by a replay",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            POLICY_FLAGS,
            IGNORE_FLAG,
            PRICES_FLAG,
            INSTANCE_TYPES_FLAG,
            { "goal", 0, "GOAL", "what the scheduler is tuned for: waits, cost or evictions" },
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "jobs", 'j', "N", "use this many threads (default: one for each processor)" },
            { 0 },
        },
    .examples = "  podsim advise snapshot.yaml\n"
                "  podsim advise audit.log -p scheduler.yaml --prices prices.csv --write advice\n",
    .run = run_advise,
};
