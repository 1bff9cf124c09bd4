/* advise.c - podsim advise */
#include "analysis/advise/advise.h"

#include "analysis/advise/scheduler/goal.h"
#include "cli/advice/files.h"
#include "cli/advice/proof_commands.h"
#include "cli/batch.h"
#include "cli/command_line.h"
#include "cli/loaded_inputs.h"
#include "cli/piped_files.h"
#include "cli/policy_in_input.h"
#include "cli/progress_bar.h"
#include "cli/report_output.h"
#include "cli/what_ifs.h"
#include "report/render/capture.h"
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

static const char *format_of(const struct invocation *call)
{
    return flag_text(call, "format", flag_given(call, "json") ? "json" : "text");
}

static int check_outputs(struct invocation *call)
{
    if (!is_one_of(format_of(call), "text markdown json"))
        return error_set(&call->err,
                         "--format is \"%s\"; write text, markdown or json, or --html FILE for a page",
                         format_of(call));
    if (flag_given(call, "write") && make_advice_folder(call, flag_text(call, "write", "")))
        return -1;
    return check_report_flags(call);
}

static int read_request(struct invocation *call, struct advice_request *request)
{
    struct batch_options batch;
    int64_t seed = 1;
    if (check_outputs(call) || !goal_named(flag_text(call, "goal", NULL), &call->err) ||
        batch_options_read(call, 1, &batch) || flag_integer(call, "seed", 0, INT64_MAX, &seed) ||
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

static int show_report(struct invocation *call, const struct advice_report *report)
{
    const char *path = flag_text(call, "html", NULL);
    char *command = command_line(call);
    int status = 0;
    if (same(format_of(call), "json"))
        print_advice_json(stdout, report);
    else if (same(format_of(call), "markdown"))
        write_advice_page(stdout, MARKUP_MARKDOWN, report, command);
    else if (!path || !same(path, "-"))
        print_advice(stdout, report);
    if (path) {
        struct capture page;
        write_advice_page(capture_open(&page), MARKUP_HTML, report, command);
        char *html = capture_close(&page);
        status = save_page(call, path, html);
        free(html);
    }
    free(command);
    return status;
}

static int deliver(struct invocation *call, const struct loaded_inputs *loaded, struct findings *findings)
{
    struct settings settings = policy_settings(loaded->policy, loaded->trace);
    struct delivery *deliveries = ARENA_NEW(&findings->arena, struct delivery, findings->advice.len + 1);
    struct advice_report report = { .findings = findings,
                                    .deliveries = deliveries,
                                    .settings = &settings,
                                    .inputs = loaded->inputs,
                                    .policy = loaded->policy_name,
                                    .folder = flag_text(call, "write", NULL),
                                    .verbose = flag_given(call, "verbose") };
    if (report.folder && write_advice_files(call, report.folder, findings, deliveries, &report.stale_files))
        return -1;
    for (size_t i = 0; i < findings->advice.len; i++)
        add_proof_commands(call, loaded->policy_name, findings, &findings->advice.at[i], &deliveries[i]);
    return show_report(call, &report);
}

static int answer(struct invocation *call, const struct loaded_inputs *loaded, struct advice_request *request)
{
    struct findings findings = { 0 };
    request->trace = loaded->trace;
    request->policy = loaded->policy;
    request->policy_name = loaded->policy_name;
    int status = advise(request, &findings);
    progress_bar_clear(&call->progress);
    status = status ? status : deliver(call, loaded, &findings);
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
            RESIZING_FLAGS,
            { "goal", 0, "GOAL", "what the scheduler is tuned for: waits, cost or evictions" },
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "jobs", 'j', "N", "use this many threads (default: one for each processor)" },
            { "write", 0, "DIR", "write each change into this folder, as a file to apply" },
            { "force", 0, NULL, "replace files that are in the way, whatever they hold" },
            { "verbose", 0, NULL, "list every change and every fault" },
            { "format", 0, "FORMAT", "text, markdown or json (default: text)" },
            { "json", 0, NULL, "the same as --format json" },
            { "html", 0, "FILE", "also write a self-contained HTML page" },
            { 0 },
        },
    .examples = "  podsim advise snapshot.yaml\n"
                "  podsim advise audit.log -p scheduler.yaml --prices prices.csv --write advice\n",
    .run = run_advise,
};
