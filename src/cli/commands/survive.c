/* survive.c - podsim survive */
#include "cli/batch.h"
#include "cli/command_line.h"
#include "cli/loaded_inputs.h"
#include "cli/progress_bar.h"
#include "cli/report_output.h"
#include "cli/what_ifs.h"
#include "report/render/capture.h"
#include "report/survival/survival.h"

static const char *format_of(const struct invocation *call)
{
    return flag_text(call, "format", flag_given(call, "json") ? "json" : "text");
}

static int read_request(struct invocation *call, struct survival_request *request)
{
    struct batch_options batch;
    int64_t seed = 1;
    if (!is_one_of(format_of(call), "text markdown json"))
        return error_set(&call->err,
                         "--format is \"%s\"; write text, markdown or json, or --html FILE for a page",
                         format_of(call));
    if (flag_values(call, "each")->len > 1)
        return error_set(&call->err, "--each is given twice; run the command once for each");
    if (check_report_flags(call) || batch_options_read(call, 1, &batch) ||
        flag_integer(call, "seed", 0, INT64_MAX, &seed))
        return -1;
    *request = (struct survival_request){
        .each = flag_text(call, "each", NULL),
        .at = NEVER,
        .options = { .seed = (uint64_t)seed,
                     .until = NEVER,
                     .reference = flag_given(call, "reference"),
                     .progress = call->progress },
        /* Cases are few and of equal length, so with one for each processor the last would run alone. */
        .processes = flag_given(call, "jobs") ? batch.threads : 2 * batch.threads,
    };
    return 0;
}

static int read_time(struct invocation *call, const struct trace *trace, usec *at)
{
    const char *text = flag_text(call, "at", NULL);
    if (!text || !timestamp_parse(text, at))
        return flag_duration(call, "at", at);
    *at -= trace->origin;
    if (!trace->origin || *at < 0 || *at > LONGEST)
        return error_set(&call->err,
                         "--at %s is outside the input's time; write the time since its start, such as 10m",
                         text);
    return 0;
}

static int report_survival(struct invocation *call, const struct survival_report *report)
{
    const char *path = flag_text(call, "html", NULL);
    char *command = command_line(call);
    int status = 0;
    if (same(format_of(call), "json"))
        print_survival_json(stdout, report);
    else if (same(format_of(call), "markdown"))
        write_survival_page(stdout, MARKUP_MARKDOWN, report, command);
    else if (!path || !same(path, "-"))
        print_survival(stdout, report);
    if (path) {
        struct capture page;
        write_survival_page(capture_open(&page), MARKUP_HTML, report, command);
        char *html = capture_close(&page);
        status = save_page(call, path, html);
        free(html);
    }
    free(command);
    return status ? -1 : exit_status_of(survival_answer(report->survival));
}

static int answer(struct invocation *call, const struct loaded_inputs *loaded,
                  struct survival_request *request)
{
    struct survival survival = { 0 };
    request->trace = loaded->trace;
    request->policy = loaded->policy;
    int status = read_time(call, loaded->trace, &request->at);
    if (status == 0 && survival_find(request, &survival, &call->err))
        status = error_place(&call->err, "%s", loaded->inputs);
    progress_bar_clear(&call->progress);
    if (status == 0)
        status =
            report_survival(call, &(struct survival_report){ &survival, loaded->trace, loaded->policy_name,
                                                             loaded->inputs, flag_given(call, "verbose") });
    survival_release(&survival);
    return status;
}

static int run_survive(struct invocation *call)
{
    struct survival_request request;
    struct loaded_inputs loaded;
    if (read_request(call, &request))
        return -1;
    struct text policy_name = { 0 };
    int status =
        loaded_inputs_load(&loaded, call) || loaded_inputs_join_batch_systems(&loaded, call, &policy_name)
            ? -1
            : answer(call, &loaded, &request);
    text_release(&policy_name);
    loaded_inputs_release(&loaded);
    return status;
}

const struct command survive_command = {
    .name = "survive",
    .operands = "INPUT...",
    .purpose = "Lose each zone, node or pool in turn, and see which workloads come back",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            { "each", 0, "WHAT", "zone, node, pool or a label's key (default: zone, if several)" },
            { "at", 0, "TIME", "when to lose them (default: once the input's services are up)" },
            POLICY_FLAGS,
            IGNORE_FLAG,
            ADD_NODES_FLAG,
            SCALE_LOAD_FLAG,
            INSTANCE_TYPES_FLAG,
            PRICES_FLAG,
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "jobs", 'j', "N", "how many cases to run at once (default: two for each processor)" },
            { "reference", 0, NULL, "turn podsim's caches off: slower, with the same results" },
            { "verbose", 0, NULL, "list every case and workload" },
            { "format", 0, "FORMAT", "text, markdown or json (default: text)" },
            { "json", 0, NULL, "the same as --format json" },
            { "html", 0, "FILE", "also write a self-contained HTML page" },
            { 0 },
        },
    .examples = "  podsim survive snapshot.yaml\n"
                "  podsim survive snapshot.yaml --each node -p autoscale --set nodes.deleteAfter=10m\n",
    .run = run_survive,
};
