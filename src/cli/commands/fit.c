/* fit.c - podsim fit */
#include "analysis/advise/patches.h"
#include "cli/loaded_inputs.h"
#include "cli/piped_files.h"
#include "cli/progress_bar.h"
#include "cli/what_ifs.h"
#include "report/fit/fit_report.h"

#define FORMATS "text markdown json"

/* Each replay has a trace of its own, which needs the prices once. */
static struct policy *load_policy(void *context, struct trace *trace, const char *spec)
{
    struct invocation *call = context;
    if (same(spec, flag_text(call, "policy", "default")) && what_ifs_apply(call, trace))
        return NULL;
    struct policy *policy =
        loaded_inputs_policy(&(struct loaded_inputs){ .trace = trace }, call, spec, flag_values(call, "set"));
    if (policy)
        plugins_warn_of_unused(&policy, 1);
    return policy;
}

static int answer(struct invocation *call, const struct fit_request *request, const char *format)
{
    struct fit_result fit;
    int status = fit_manifests(request, &fit);
    progress_bar_clear(&call->progress);
    if (status == 0 && same(format, "json"))
        print_fit_json(stdout, &fit);
    else if (status == 0 && same(format, "markdown"))
        print_fit_markdown(stdout, &fit);
    else if (status == 0)
        print_fit(stdout, &fit, flag_given(call, "all-nodes"));
    status = status ? status : exit_status_of(fit.answer);
    fit_release(&fit);
    return status;
}

static bool is_namespace_name(const char *name)
{
    return *name && name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")] == '\0';
}

/* The patch that restarts the workload NAMESPACE/NAME, as JSON that the caller frees; or NULL. */
static char *restart_of(const struct trace *trace, const char *target)
{
    const struct catalog *catalog = &trace->catalog;
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        bool has_rollouts = object->kind == KIND_DEPLOYMENT || object->kind == KIND_STATEFUL_SET ||
                            object->kind == KIND_DAEMON_SET;
        if (has_rollouts && same(catalog_full_name(catalog, object->namespace, object->name).text, target))
            return canonical_json(patch_to_restart(object->kind, catalog_text(catalog, object->namespace),
                                                   catalog_text(catalog, object->name)));
    }
    return NULL;
}

static struct trace *read_with_restart(struct invocation *call)
{
    const char *target = flag_text(call, "restart", "");
    if (flag_values(call, "restart")->len > 1 || flag_given(call, "filename")) {
        error_format(&call->err, "--restart is the whole change; give it once, and without -f");
        return NULL;
    }
    struct load_options options = { .until = NEVER,
                                    .ignored = inputs_ignored(call),
                                    .progress = call->progress };
    struct trace *cluster = trace_load_with(call->operands.at, call->operands.len, &options, &call->err);
    char *change = cluster ? restart_of(cluster, target) : NULL;
    if (cluster && !change)
        error_format(
            &call->err,
            "--restart %s: the input has no such Deployment, StatefulSet or DaemonSet; write NAMESPACE/NAME",
            target);
    struct trace *input =
        change ? trace_with_change(cluster, NULL, change, options.ignored, &call->err) : NULL;
    free(change);
    trace_destroy(cluster);
    return input;
}

static struct trace *read_input(struct invocation *call, struct places *places)
{
    arguments files = *flag_values(call, "filename");
    const char *namespace = flag_text(call, "namespace", NULL);
    if (namespace && !is_namespace_name(namespace)) {
        error_format(&call->err, "-n is \"%.63s\"; write a namespace, in lower-case letters, digits and -",
                     namespace);
        return NULL;
    }
    if (files.len == 0 && call->operands.len == 1) {
        error_format(&call->err,
                     "fit needs a cluster and manifests; write `podsim fit cluster.yaml -f app.yaml`");
        return NULL;
    }
    if (files.len == 0)
        files = (arguments){ .at = &call->operands.at[--call->operands.len], .len = 1 };
    struct load_options options = { .until = NEVER,
                                    .change = { files.at, files.len },
                                    .namespace = namespace,
                                    .places = places,
                                    .ignored = inputs_ignored(call),
                                    .progress = call->progress };
    return trace_load_with(call->operands.at, call->operands.len, &options, &call->err);
}

static int run_fit(struct invocation *call)
{
    struct places places = { 0 };
    struct fit_request request = {
        .setup = { .load_policy = load_policy,
                   .context = call,
                   .policy = flag_text(call, "policy", "default"),
                   .progress = call->progress,
                   .places = &places,
                   .err = &call->err },
        .at = NEVER,
        .copies = 1,
        .ignored = inputs_ignored(call),
    };
    const char *format = flag_text(call, "format", flag_given(call, "json") ? "json" : "text");
    int64_t seed = 1;
    if (flag_integer(call, "copies", 1, MOST_FITTED_PODS, &request.copies) ||
        flag_integer(call, "seed", 0, INT64_MAX, &seed) || flag_duration(call, "at", &request.at) ||
        check_one_policy(call) || keep_piped_files(call, "policy") || keep_piped_files(call, "prices") ||
        keep_piped_files(call, "instance-types"))
        return -1;
    if (!is_one_of(format, FORMATS))
        return error_set(&call->err, "--format is \"%.60s\"; write text, markdown or json", format);
    if (flag_given(call, "json") && !same(format, "json"))
        return error_set(&call->err, "--json and --format %s are both given; leave one out", format);
    request.setup.seed = (uint64_t)seed;
    request.input = flag_given(call, "restart") ? read_with_restart(call) : read_input(call, &places);
    int status = request.input ? answer(call, &request, format) : -1;
    trace_destroy(request.input);
    places_release(&places);
    return status;
}

const struct command fit_command = {
    .name = "fit",
    .operands = "CLUSTER... -f MANIFESTS",
    .purpose = "Apply manifests to a snapshot, and tell whether they roll out",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            { "filename", 'f', "FILE", "the manifests (default: the last operand)" },
            { "namespace", 'n', "NAME", "the namespace of the manifests that state none" },
            { "restart", 0, "NS/NAME", "instead of manifests: restart this workload" },
            POLICY_FLAGS,
            IGNORE_FLAG,
            PRICES_FLAG,
            { "instance-types", 0, "FILE", "the types of node that Karpenter may launch, with their prices" },
            { "copies", 0, "N", "exit with 1 unless this many copies fit (default: 1)" },
            { "at", 0, "TIME", "use the cluster as it was this long into a log (default: its end)" },
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "all-nodes", 0, NULL, "list why each node rejects a pod" },
            { "format", 0, "FORMAT", "text, markdown for a pull request, or json (default: text)" },
            { "json", 0, NULL, "the same as --format json" },
            { 0 },
        },
    .examples = "  kubectl get nodes,ns,all,pdb,quota,limits,pc,pv,pvc,sc -A -o yaml > cluster.yaml\n"
                "  podsim fit cluster.yaml -f app.yaml -n shop\n"
                "  helm template app | podsim fit cluster.yaml -f - --format markdown\n",
    .run = run_fit,
};
