/* fit.c - podsim fit */
#include "report/text/fit.h"

#include "cli/loaded_inputs.h"
#include "cli/progress_bar.h"
#include "input/load.h"

static int answer(struct invocation *call, const struct fit_request *request, int64_t copies)
{
    struct fit_result fit;
    int status = fit_manifests(request, &fit, &call->err);
    progress_bar_clear(&call->progress);
    if (status == 0 && flag_given(call, "json"))
        print_fit_json(stdout, &fit, copies);
    else if (status == 0)
        print_fit(stdout, &fit, copies, flag_given(call, "all-nodes"));
    if (status == 0)
        status = exit_status_of(fit_answer(&fit, copies));
    fit_release(&fit);
    return status;
}

static int fit_into(struct invocation *call, struct loaded_inputs *loaded, struct fit_request request,
                    int64_t copies)
{
    desired_pods_list wanted = desired_pods_of_workloads(request.manifests, NEVER);
    desired_pods_add_bare(request.manifests, &wanted);
    if (desired_pods_convert(&wanted, request.manifests, loaded->trace, &call->err) == 0)
        loaded->policy = loaded_inputs_policy(loaded, call, loaded->policy_name, flag_values(call, "set"));
    request.cluster = loaded->trace;
    request.wanted = &wanted;
    request.policy = loaded->policy;
    struct fit_admission admission = { 0 };
    request.admission = &admission;
    int status = loaded->policy && fit_admission_prepare(&admission, request.manifests, loaded->trace,
                                                         &wanted, &loaded->policy->settings, &call->err) == 0
                     ? answer(call, &request, copies)
                     : -1;
    fit_admission_release(&admission);
    vec_release(wanted);
    return status;
}

static int run_fit(struct invocation *call)
{
    struct fit_request request = { .time = NEVER };
    int64_t copies = 1;
    int64_t seed = 1;
    if (flag_integer(call, "copies", 1, MOST_FITTED_PODS, &copies) ||
        flag_integer(call, "seed", 0, INT64_MAX, &seed) || flag_duration(call, "at", &request.time))
        return -1;
    arguments files = *flag_values(call, "filename");
    if (files.len == 0 && call->operands.len == 1)
        return error_set(&call->err,
                         "fit needs a cluster and manifests; write `podsim fit cluster.yaml app.yaml`");
    if (files.len == 0)
        files = (arguments){ .at = &call->operands.at[--call->operands.len], .len = 1 };
    struct loaded_inputs loaded = { 0 };
    struct trace *manifests =
        trace_load_with(files.at, files.len,
                        &(struct load_options){ .until = NEVER,
                                                .looks_back = true,
                                                .beside = { call->operands.at, call->operands.len },
                                                .ignored = inputs_ignored(call),
                                                .progress = call->progress },
                        &call->err);
    request.manifests = manifests;
    request.seed = (uint64_t)seed;
    int status = manifests && loaded_inputs_load_trace(&loaded, call) == 0
                     ? fit_into(call, &loaded, request, copies)
                     : -1;
    loaded_inputs_release(&loaded);
    trace_destroy(manifests);
    return status;
}

const struct command fit_command = {
    .name = "fit",
    .operands = "CLUSTER... MANIFESTS",
    .purpose = "Check whether manifests fit a cluster, how many times, and if not, why",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            POLICY_FLAGS,
            IGNORE_FLAG,
            { "filename", 'f', "FILE", "the manifests; all other files then describe the cluster" },
            { "copies", 0, "N", "exit with 1 unless this many copies fit (default: 1)" },
            { "at", 0, "TIME", "use the cluster as it was this long into a log (default: its end)" },
            { "seed", 0, "N", "the seed for random tie-breaking (default: 1)" },
            { "all-nodes", 0, NULL, "list why each node rejects a pod" },
            { "json", 0, NULL, "print one JSON object" },
            { 0 },
        },
    .examples = "  kubectl get nodes,pods -A -o yaml > cluster.yaml\n"
                "  podsim fit cluster.yaml app.yaml\n"
                "  helm template app | podsim fit cluster.yaml -f - --copies 2\n",
    .run = run_fit,
};
