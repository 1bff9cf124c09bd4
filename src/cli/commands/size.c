/* size.c - podsim size */
#include <math.h>

#include "base/parallel.h"
#include "cli/loaded_inputs.h"
#include "cli/piped_files.h"
#include "cli/progress_bar.h"
#include "cli/what_ifs.h"
#include "input/load.h"
#include "report/text/sizing.h"

enum { LARGEST_SIZE = 100000, MOST_PROCESSES = 1024 };

struct loader {
    const struct loaded_inputs *loaded;
    struct invocation *call;
};

static struct policy *load_policy(void *context)
{
    const struct loader *loader = context;
    const char *name = loader->loaded->policy_name;
    struct policy *policy =
        loaded_inputs_policy(loader->loaded, loader->call, name, flag_values(loader->call, "set"));
    if (policy && !same(name, flag_text(loader->call, "policy", "default")))
        notes_count(
            &policy->notes, NOTE_GUESS, "",
            "the input's batch systems are taken to have their default configuration, so the policy is "
            "%s; give the cluster's own configuration with -p",
            name);
    return policy;
}

static int read_spot_share(struct invocation *call, double *share)
{
    const char *text = flag_text(call, "spot-share", NULL);
    char *unit = NULL;
    *share = text ? strtod(text, &unit) : NAN;
    if (!text)
        return 0;
    *share /= same(unit, "%") ? 100 : 1;
    if (unit > text && (!*unit || same(unit, "%")) && *share >= 0 && *share <= 1)
        return 0;
    return error_set(&call->err,
                     "--spot-share %s is not a share from 0 to 100%%; write one as in 40%% or 0.4", text);
}

/* With --survive, the outage is target enough, so long as the pods get nodes at all. */
static const arguments *targets_of(const struct invocation *call)
{
    static const char *const usual[] = { "pending.p99 < 1m" };
    static const arguments implied = { .at = (const char **)usual, .len = ARRAY_LEN(usual) };
    return flag_given(call, "survive") && !flag_given(call, "target") ? &implied
                                                                      : flag_values(call, "target");
}

static int read_request(struct invocation *call, struct size_request *request)
{
    const arguments *targets = targets_of(call);
    int64_t seed = 1;
    int64_t processes = (int64_t)parallel_processors();
    if (targets->len == 0 || targets->len > MOST_TARGETS)
        return error_set(&call->err,
                         "size needs from 1 to %d targets; write one as in --target 'pending.p95 < 10m'",
                         MOST_TARGETS);
    EACH (text, *targets)
        if (rule_parse(*text, &request->targets[request->target_count++], &call->err))
            return error_place(&call->err, "--target");
    if (flag_integer(call, "max", 1, LARGEST_SIZE, &request->most_nodes) ||
        flag_integer(call, "seed", 0, INT64_MAX, &seed) ||
        flag_integer(call, "jobs", 1, MOST_PROCESSES, &processes) ||
        flag_duration(call, "until", &request->options.until) ||
        read_spot_share(call, &request->spot_share) || keep_piped_files(call, "policy"))
        return -1;
    if (flag_values(call, "survive")->len > 1)
        return error_set(&call->err, "--survive is given twice; size for one kind of outage at a time");
    request->processes = (size_t)processes;
    request->survive = flag_text(call, "survive", NULL);
    request->options.seed = (uint64_t)seed;
    return 0;
}

static int answer(struct invocation *call, const struct size_request *request)
{
    const arguments *targets = targets_of(call);
    struct text target = { 0 };
    struct sizing sizing;
    EACH (text, *targets)
        text_format(&target, "%s%s", target.len ? " and " : "", *text);
    int status = size_pool(request, &sizing, &call->err);
    progress_bar_clear(&call->progress);
    if (status == 0 && flag_given(call, "json"))
        print_sizing_json(stdout, request, &sizing);
    else if (status == 0)
        print_sizing(stdout, request, &sizing, text_string(&target));
    if (status == 0)
        status = exit_status_of(sizing_answer(&sizing));
    sizing_release(&sizing);
    text_release(&target);
    return status;
}

static int run_size(struct invocation *call)
{
    const arguments *files = flag_values(call, "types");
    struct loaded_inputs loaded = { 0 };
    struct text policy_name = { 0 };
    struct trace *types = NULL;
    struct size_request request = {
        .pool = flag_text(call, "pool", NULL),
        .options = { .until = NEVER,
                     .reschedule = flag_given(call, "reschedule"),
                     .progress = call->progress },
        .load_policy = load_policy,
        .context = &(struct loader){ &loaded, call },
    };
    int status = read_request(call, &request);
    if (status == 0 && files->len) {
        request.types = types = trace_load(files->at, files->len, &call->progress, &call->err);
        status = types ? 0 : -1;
    }
    if (status == 0)
        status = loaded_inputs_load_trace(&loaded, call);
    if (status == 0)
        status = loaded_inputs_join_batch_systems(&loaded, call, &policy_name);
    request.trace = loaded.trace;
    if (status == 0)
        status = answer(call, &request);
    loaded_inputs_release(&loaded);
    text_release(&policy_name);
    trace_destroy(types);
    return status;
}

const struct command size_command = {
    .name = "size",
    .operands = "INPUT...",
    .purpose = "Find the smallest or cheapest node pool that meets a target",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            { "target", 't', "RULE", "what must hold, such as 'pending.p95 < 10m'" },
            { "pool", 0, "NODES", "the pool to resize, by name or selector (default: the only pool)" },
            { "types", 0, "FILE", "Node manifests of other types to try" },
            PRICES_FLAG,
            { "spot-share", 0, "SHARE", "the share of spot nodes, for every type (default: the pool's)" },
            { "survive", 0, "DOMAIN", "also outlast the loss of any one zone, node, or value of a label" },
            SCALE_LOAD_FLAG,
            POLICY_FLAGS,
            IGNORE_FLAG,
            { "max", 0, "N", "the most nodes to try (default: 1,000, or four times the pool)" },
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "until", 0, "DURATION", "make every run last this long" },
            { "reschedule", 0, NULL, "also schedule the pods that are already on nodes" },
            { "jobs", 'j', "N", "replay this many outages at once (default: one for each processor)" },
            { "json", 0, NULL, "print one JSON object" },
            { 0 },
        },
    .examples = "  podsim size audit.log.gz --target 'pending.p95 < 10m'\n"
                "  podsim size audit.log.gz -t 'pending.p99 < 1m' --pool batch --types types.yaml --prices "
                "prices.csv\n"
                "  podsim size cluster.yaml -t 'pending.p99 < 1m' --pool general --survive zone\n",
    .run = run_size,
};
