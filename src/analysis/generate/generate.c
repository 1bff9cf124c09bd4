#include "analysis/generate/generate.h"

#include <jansson.h>
#include <math.h>

#include "base/hash.h"
#include "model/node.h"

#define GIBIBYTE ((int64_t)1000 << 30)

int distribution_parse(const char *text, struct distribution *out, struct error *err)
{
    char *copy = mem_string(text);
    char *rest = copy;
    int kind = strchr(copy, ':') ? word_index("fixed exp uniform lognormal", strsep(&rest, ":"))
                                 : DISTRIBUTION_FIXED;
    const char *first = strsep(&rest, ",");
    usec most = 0;
    *out = (struct distribution){ .kind = (unsigned)MAX(kind, 0) };
    bool sound = kind >= 0 &&
                 (rest != NULL) == (kind == DISTRIBUTION_UNIFORM || kind == DISTRIBUTION_LOG_NORMAL) &&
                 duration_parse(first, &out->typical, err) == 0;
    if (sound && kind == DISTRIBUTION_UNIFORM)
        sound = duration_parse(rest, &most, err) == 0 && (out->second = (double)most) >= (double)out->typical;
    if (sound && kind == DISTRIBUTION_LOG_NORMAL)
        sound = parse_real(rest, &out->second) && out->second >= 0 && out->second <= 5;
    free(copy);
    return sound ? 0
                 : error_set(err,
                             "\"%s\" is not a distribution; write 30s, exp:MEAN, uniform:LEAST,MOST or "
                             "lognormal:MEDIAN,SIGMA",
                             text);
}

static double sample(const struct distribution *distribution, uint64_t drawn)
{
    double typical = (double)distribution->typical;
    double u = draw_fraction(drawn);
    switch (distribution->kind) {
    case DISTRIBUTION_EXPONENTIAL:
        return -typical * log(u);
    case DISTRIBUTION_UNIFORM:
        return typical + u * (distribution->second - typical);
    case DISTRIBUTION_LOG_NORMAL: /* the Box-Muller transform */
        return typical * exp(distribution->second * sqrt(-2 * log(u)) *
                             cos(2 * M_PI * draw_fraction(hash_mix(drawn, 1))));
    default:
        return typical;
    }
}

static double mean_of(const struct distribution *distribution)
{
    double typical = (double)distribution->typical;
    if (distribution->kind == DISTRIBUTION_UNIFORM)
        return (typical + distribution->second) / 2;
    return distribution->kind == DISTRIBUTION_LOG_NORMAL
               ? typical * exp(distribution->second * distribution->second / 2)
               : typical;
}

struct recipe recipe_default(void)
{
    return (struct recipe){
        .nodes = 10,
        .node_cpu = 32000,
        .node_memory = 256 * GIBIBYTE,
        .queues = 1,
        .jobs = 50,
        .pods_per_job = 20,
        .pod_cpu = 1000,
        .pod_memory = GIBIBYTE,
        .sizes = 1,
        .gap = { DISTRIBUTION_EXPONENTIAL, 2 * SECOND, 0 },
        .duration = { DISTRIBUTION_FIXED, 30 * SECOND, 0 },
        .seed = 1,
    };
}

/* The cases of the kube-scheduling-perf benchmark, whose client submits 100 Jobs a second. */
int recipe_preset(const char *name, struct recipe *recipe, struct error *err)
{
    static const int64_t job_sizes[] = { 1, 20, 500, 10000 };
    int index =
        word_index("10000x1 500x20 20x500 1x10000 10000x1-gang 500x20-gang 20x500-gang 1x10000-gang", name);
    if (index < 0)
        return error_set(
            err, "there is no preset \"%s\"; write 10000x1, 500x20, 20x500 or 1x10000, with or without -gang",
            name);
    recipe->nodes = 1000;
    recipe->pods_per_job = job_sizes[index % 4];
    recipe->jobs = 10000 / recipe->pods_per_job;
    recipe->gangs = index >= 4;
    recipe->kwok = true;
    recipe->gap = (struct distribution){ DISTRIBUTION_FIXED, 10 * MILLISECOND, 0 };
    return 0;
}

static void emit(struct text *out, json_t *document)
{
    char *line = json_dumps(document, JSON_COMPACT);
    text_format(out, "---\n%s\n", line);
    free(line);
    json_decref(document);
}

static json_t *resources(int64_t cpu, int64_t memory)
{
    const int64_t mebibyte = (int64_t)1000 << 20;
    return json_pack("{soso}", "cpu", json_sprintf("%lldm", (long long)cpu), "memory",
                     json_sprintf("%lldMi", (long long)((memory + mebibyte - 1) / mebibyte)));
}

static json_t *duration_json(double time)
{
    return json_sprintf("%.6fs", fmin(time, (double)LONGEST) / (double)SECOND);
}

static void emit_nodes(const struct recipe *recipe, struct text *out)
{
    int64_t groups = MAX(1, recipe->zones);
    for (int64_t zone = 0; zone < groups; zone++) {
        json_t *labels = recipe->kwok ? json_pack("{ss}", "type", "kwok") : json_object();
        json_t *taints = recipe->kwok ? json_pack("[{ssssss}]", "key", "kwok.x-k8s.io/node", "value", "fake",
                                                  "effect", "NoSchedule")
                                      : NULL;
        json_t *allocatable = resources(recipe->node_cpu, recipe->node_memory);
        json_t *name = recipe->zones ? json_sprintf("node-z%lld", (long long)zone) : json_string("node");
        json_object_set_new(allocatable, "pods", json_string("110"));
        if (recipe->zones)
            json_object_set_new(labels, ZONE_LABEL, json_sprintf("z%lld", (long long)zone));
        json_t *count = json_sprintf("%lld", (long long)((recipe->nodes + groups - 1 - zone) / groups));
        emit(out, json_pack("{sssss{sosos{so}}s{so*}s{so}}", "apiVersion", "v1", "kind", "Node", "metadata",
                            "name", name, "labels", labels, "annotations", "podsim/count", count, "spec",
                            "taints", taints, "status", "allocatable", allocatable));
    }
}

/* CPU requests are evenly spaced from 0.25 to 1.75 times pod_cpu.  Each size gets a random memory request
 * from 0.25 to 1.75 times pod_memory. */
static json_t *requests_of(const struct recipe *recipe, int64_t job)
{
    if (recipe->sizes == 1)
        return resources(recipe->pod_cpu, recipe->pod_memory);
    uint64_t size = draw(recipe->seed, DRAW_GENERATED_SIZE, (uint64_t)job, 0) % (uint64_t)recipe->sizes;
    double cpu = 0.25 + 1.5 * (double)size / (double)(recipe->sizes - 1);
    double memory = 0.25 + 1.5 * draw_fraction(draw(recipe->seed, DRAW_GENERATED_SIZE, size, 1));
    return resources(llround(cpu * (double)recipe->pod_cpu), llround(memory * (double)recipe->pod_memory));
}

static void emit_job(const struct recipe *recipe, int64_t job, double at, struct text *out)
{
    json_int_t pods = recipe->pods_per_job;
    json_t *name = json_sprintf("job-%lld", (long long)job);
    json_t *spec = json_pack("{sss[{sssss{so}}]}", "restartPolicy", "Never", "containers", "name", "main",
                             "image", "work", "resources", "requests", requests_of(recipe, job));
    json_t *duration = duration_json(
        sample(&recipe->duration, draw(recipe->seed, DRAW_GENERATED_DURATION, (uint64_t)job, 0)));
    json_t *queue = recipe->queues > 1
                        ? json_pack("{so}", "kueue.x-k8s.io/queue-name",
                                    json_sprintf("queue-%lld", (long long)(job % recipe->queues)))
                        : NULL;
    json_t *gang = recipe->gangs ? json_pack("{sO}", "scheduling.x-k8s.io/pod-group", name) : NULL;
    if (recipe->kwok)
        json_object_update_new(spec,
                               json_pack("{s{ss}s[{ssss}]}", "nodeSelector", "type", "kwok", "tolerations",
                                         "key", "kwok.x-k8s.io/node", "operator", "Exists"));
    if (recipe->gangs)
        emit(out, json_pack("{sssss{sOs{so}}s{sI}}", "apiVersion", "scheduling.x-k8s.io/v1alpha1", "kind",
                            "PodGroup", "metadata", "name", name, "annotations", "podsim/at",
                            duration_json(at), "spec", "minMember", pods));
    json_t *template = json_pack("{s{so*s{so}}so}", "metadata", "labels", gang, "annotations",
                                 "podsim/duration", duration, "spec", spec);
    emit(out, json_pack("{sssss{soso*s{so}}s{sIsIso}}", "apiVersion", "batch/v1", "kind", "Job", "metadata",
                        "name", name, "labels", queue, "annotations", "podsim/at", duration_json(at), "spec",
                        "parallelism", pods, "completions", pods, "template", template));
}

void generate(const struct recipe *recipe, struct text *out)
{
    struct distribution gap = recipe->gap;
    if (recipe->load > 0) {
        double work = (double)recipe->pods_per_job * (double)recipe->pod_cpu * mean_of(&recipe->duration);
        double capacity = recipe->load * (double)recipe->nodes * (double)recipe->node_cpu;
        gap = (struct distribution){ DISTRIBUTION_EXPONENTIAL,
                                     llround(fmin(work / fmax(capacity, 1), (double)LONGEST)), 0 };
    }
    emit_nodes(recipe, out);
    double at = 0;
    for (int64_t job = 0; job < recipe->queues * recipe->jobs; job++) {
        emit_job(recipe, job, at, out);
        at += sample(&gap, draw(recipe->seed, DRAW_GENERATED_GAP, (uint64_t)job, 0));
    }
}
