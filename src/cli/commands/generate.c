/* generate.c - podsim generate */
#include "analysis/generate/generate.h"

#include "cli/output_file.h"
#include "input/load.h"
#include "input/readers/trace_file.h"

#define SIGNATURE "# A scenario from podsim generate"

enum { MOST = 5000000 };

static int flag_quantity(struct invocation *call, const char *name, int64_t *out)
{
    const char *text = flag_text(call, name, NULL);
    return text && quantity_parse(text, out, &call->err) ? error_place(&call->err, "--%s", name) : 0;
}

static int flag_distribution(struct invocation *call, const char *name, struct distribution *out)
{
    const char *text = flag_text(call, name, NULL);
    return text && distribution_parse(text, out, &call->err) ? error_place(&call->err, "--%s", name) : 0;
}

static int flag_load(struct invocation *call, double *load)
{
    const char *text = flag_text(call, "load", NULL);
    char *end;
    if (!text)
        return 0;
    if (flag_given(call, "arrival"))
        return error_set(&call->err,
                         "--load and --arrival both set how often Jobs arrive; give only one of them");
    *load = strtod(text, &end);
    *load /= same(end, "%") ? 100 : 1;
    if ((*end && !same(end, "%")) || !(*load >= 0.001 && *load <= 20))
        return error_set(&call->err,
                         "--load is \"%s\"; write a share of the cluster up to 20, as in 0.85 or 85%%", text);
    return 0;
}

static int read_recipe(struct invocation *call, struct recipe *recipe)
{
    const char *preset = flag_text(call, "preset", NULL);
    int64_t seed = 1;
    if ((preset && recipe_preset(preset, recipe, &call->err)) ||
        flag_integer(call, "nodes", 1, MOST, &recipe->nodes) ||
        flag_integer(call, "zones", 0, 1000, &recipe->zones) ||
        flag_integer(call, "queues", 1, MOST, &recipe->queues) ||
        flag_integer(call, "jobs", 1, MOST, &recipe->jobs) ||
        flag_integer(call, "pods-per-job", 1, MOST, &recipe->pods_per_job) ||
        flag_integer(call, "sizes", 1, MOST, &recipe->sizes) ||
        flag_integer(call, "seed", 0, INT64_MAX, &seed) ||
        flag_quantity(call, "node-cpu", &recipe->node_cpu) ||
        flag_quantity(call, "node-memory", &recipe->node_memory) ||
        flag_quantity(call, "pod-cpu", &recipe->pod_cpu) ||
        flag_quantity(call, "pod-memory", &recipe->pod_memory) ||
        flag_distribution(call, "arrival", &recipe->gap) ||
        flag_distribution(call, "duration", &recipe->duration) || flag_load(call, &recipe->load))
        return -1;
    recipe->seed = (uint64_t)seed;
    recipe->gangs |= flag_given(call, "gangs");
    return recipe->queues * recipe->jobs > MOST
               ? error_set(&call->err, "the scenario would have over %d Jobs; ask for fewer, larger ones",
                           MOST)
               : 0;
}

static int write_trace(struct invocation *call, const char *path, const char *manifests)
{
    struct trace *trace = trace_load_text("the generated scenario", manifests, &call->err);
    int status = !trace || output_check(call, path, trace_file_loss(path, trace, TRACE_GENERATED))
                     ? -1
                     : trace_file_write(trace, TRACE_GENERATED, path, &call->err);
    trace_destroy(trace);
    return status;
}

static int write_scenario(struct invocation *call, const char *path, const char *manifests)
{
    static const struct sealed_type type = { SIGNATURE, " (", ")" };
    const char *suffix = strrchr(path, '.');
    if (suffix && is_one_of(suffix, ".h5 .hdf5"))
        return write_trace(call, path, manifests);
    if (output_is_unsealed(path, SIGNATURE) && output_check(call, path, "this scenario may have been edited"))
        return -1;
    return output_save_sealed(call, path, &type, manifests);
}

static int run_generate(struct invocation *call)
{
    struct recipe recipe = recipe_default();
    struct text manifests = { 0 };
    if (read_recipe(call, &recipe))
        return -1;
    text_format(&manifests, SIGNATURE "\n");
    generate(&recipe, &manifests);
    int status = write_scenario(call, flag_text(call, "output", "-"), text_string(&manifests));
    text_release(&manifests);
    return status;
}

const struct command generate_command = {
    .name = "generate",
    .operands = "",
    .purpose = "Make a synthetic scenario of nodes and Jobs",
    .flags =
        (const struct flag[]){
            { "output", 'o', "FILE", "write manifests here, or a trace file if the name ends in .h5" },
            FORCE_FLAG,
            { "preset", 0, "NAME", "10000x1, 500x20, 20x500 or 1x10000, with or without -gang" },
            { "nodes", 0, "N", "the number of nodes (default: 10)" },
            { "zones", 0, "N", "spread the nodes over this many zones (default: none)" },
            { "node-cpu", 0, "QUANTITY", "each node's allocatable CPU (default: 32)" },
            { "node-memory", 0, "QUANTITY", "each node's allocatable memory (default: 256Gi)" },
            { "queues", 0, "N", "the number of queues (default: 1)" },
            { "jobs", 0, "N", "the number of Jobs in each queue (default: 50)" },
            { "pods-per-job", 0, "N", "the number of pods in each Job (default: 20)" },
            { "gangs", 0, NULL, "give each Job a PodGroup of all its pods" },
            { "pod-cpu", 0, "QUANTITY", "each pod's CPU request (default: 1)" },
            { "pod-memory", 0, "QUANTITY", "each pod's memory request (default: 1Gi)" },
            { "sizes", 0, "N", "use this many pod sizes, around those requests (default: 1)" },
            { "arrival", 0, "DISTRIBUTION", "the time between Jobs (default: exp:2s)" },
            { "load", 0, "SHARE", "instead of --arrival: request this share of the cluster's CPUs" },
            { "duration", 0, "DISTRIBUTION", "how long a Job's pods run, as in exp:5m (default: 30s)" },
            { "seed", 0, "N", "the seed for random choices (default: 1)" },
            { 0 },
        },
    .examples =
        "  podsim generate --preset 500x20 | podsim replay -\n"
        "  podsim generate --nodes 100 --jobs 2000 --sizes 50 --load 90% --duration exp:5m -o load.h5\n",
    .run = run_generate,
};
