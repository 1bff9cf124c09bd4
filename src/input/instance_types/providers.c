/* providers.c - the labels and the allocatable resources that Karpenter's providers give an instance type */
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "input/instance_types/draft.h"

#define MIB ((int64_t)1 << 20)
#define GIB (1024 * MIB)
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* The AWS provider's defaults. */
#define HYPERVISOR_MEMORY_SHARE 0.075
#define ROOT_VOLUME (20 * GIB)

enum { DEFAULT_PODS = 110 };

struct completion {
    struct type_drafts *drafts;
    struct type_draft *draft;
    const char *name;
};

/* A label that the source states stays as it is. */
PRINTF_LIKE(3)
static void derive(const struct completion *completion, const char *key, const char *format, ...)
{
    struct catalog *catalog = completion->drafts->decoder.catalog;
    struct full_name value;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value.text, sizeof value.text, format, arguments);
    va_end(arguments);
    if (labels_get(catalog_labels(catalog, completion->draft->labels),
                   symbols_find(&catalog->symbols, key)) == NONE)
        draft_set_label(completion->drafts, completion->draft, key, value.text);
}

static double cpus_of(const struct completion *completion)
{
    return (double)draft_capacity(completion->draft, RESOURCE_CPU) / 1000;
}

static long long mebibytes_of(const struct completion *completion)
{
    return draft_capacity(completion->draft, RESOURCE_MEMORY) / MIB;
}

static void derive_kwok_labels(const struct completion *completion)
{
    const char *name = completion->name;
    int family = (int)strcspn(name, ".-");
    bool in_gibibytes = mebibytes_of(completion) % 1024 == 0;
    derive(completion, KWOK_LABEL("family"), "%.*s", name[family] ? family : 1, name);
    if (name[family] == '.')
        derive(completion, KWOK_LABEL("size"), "%s", &name[family + 1]);
    derive(completion, KWOK_LABEL("size"), "%g", cpus_of(completion));
    derive(completion, KWOK_LABEL("cpu"), "%g", cpus_of(completion));
    derive(completion, KWOK_LABEL("memory"), "%lld%s", mebibytes_of(completion) / (in_gibibytes ? 1024 : 1),
           in_gibibytes ? "Gi" : "Mi");
}

/* In m7gd.large, m is the category and 7 the generation, and the g says that the processor is a Graviton. */
static void derive_ec2_labels(const struct completion *completion)
{
    const char *name = completion->name;
    int category = (int)strspn(name, LETTERS);
    const char *generation = name[category] == '-' ? strrchr(name, 'b') : NULL; /* as in u-6tb1 */
    generation = generation ? generation + 1 : &name[category];
    int digits = (int)strspn(generation, DIGITS);
    int family = (int)strcspn(name, ".");
    derive(completion, ARCHITECTURE_LABEL, "%s",
           generation[digits] == 'g' || starts_with(name, "a1.") ? "arm64" : "amd64");
    derive(completion, EC2_LABEL("category"), "%.*s", category, name);
    derive(completion, EC2_LABEL("generation"), "%.*s", digits, generation);
    derive(completion, EC2_LABEL("family"), "%.*s", family, name);
    derive(completion, EC2_LABEL("size"), "%s", &name[family + (name[family] != '\0')]);
    derive(completion, EC2_LABEL("cpu"), "%g", cpus_of(completion));
    derive(completion, EC2_LABEL("memory"), "%lld", mebibytes_of(completion));
    derive(completion, EC2_LABEL("capability-flex"), "%s", strstr(name, "-flex") ? "true" : "false");
    int64_t gpus = draft_capacity(completion->draft,
                                  catalog_resource(completion->drafts->decoder.catalog, "nvidia.com/gpu"));
    if (gpus) {
        derive(completion, EC2_LABEL("gpu-manufacturer"), "nvidia");
        derive(completion, EC2_LABEL("gpu-count"), "%lld", (long long)gpus);
    }
}

/* In Standard_D4s_v5, D is the family and 5 the version. */
static void derive_azure_labels(const struct completion *completion)
{
    const char *version = strstr(completion->name, "_v");
    derive(completion, "karpenter.azure.com/sku-name", "%s", completion->name);
    derive(completion, "karpenter.azure.com/sku-family", "%.1s", strchr(completion->name, '_') + 1);
    derive(completion, "karpenter.azure.com/sku-version", "%s", version ? version + 2 : "1");
    derive(completion, "karpenter.azure.com/sku-cpu", "%g", cpus_of(completion));
    derive(completion, "karpenter.azure.com/sku-memory", "%lld", mebibytes_of(completion));
}

/* The real clouds' names have a generation, as m6i.large and n2-standard-4 do, or are Azure's. */
static bool is_cloud_name(const char *name)
{
    size_t letters = strspn(name, LETTERS);
    return starts_with(name, "Standard_") || starts_with(name, "u-") ||
           (letters && isdigit((unsigned char)name[letters]));
}

/* 6% of the first CPU, 1% of the second, 0.5% of the next two, and 0.25% of the rest. */
static int64_t reserved_millicores(int64_t cpu)
{
    return MIN(cpu, 1000) * 6 / 100 + MAX(0, MIN(cpu, 2000) - 1000) / 100 +
           MAX(0, MIN(cpu, 4000) - 2000) / 200 + MAX(0, cpu - 4000) / 400;
}

/* What the hypervisor, the kubelet's reservation and its eviction threshold take, as on EKS. */
static int64_t cloud_overhead(const struct completion *completion, struct amount capacity, bool is_arm)
{
    if (capacity.resource == RESOURCE_CPU)
        return reserved_millicores(capacity.value);
    if (capacity.resource == RESOURCE_STORAGE)
        return GIB + capacity.value / 10;
    if (capacity.resource != RESOURCE_MEMORY)
        return 0;
    int64_t firmware = is_arm ? 64 : 0;
    int64_t hypervisor =
        (int64_t)ceil((double)(mebibytes_of(completion) - firmware) * HYPERVISOR_MEMORY_SHARE);
    return (firmware + hypervisor + 11 * MIN(draft_capacity(completion->draft, RESOURCE_PODS), INT32_MAX) +
            255 + 100) *
           MIB;
}

static int64_t kwok_overhead(struct amount capacity)
{
    if (capacity.resource == RESOURCE_CPU)
        return 100;
    return capacity.resource == RESOURCE_MEMORY ? 10 * MIB : 0;
}

static amounts allocatable_of(const struct completion *completion, bool is_kwok)
{
    struct catalog *catalog = completion->drafts->decoder.catalog;
    const struct type_draft *draft = completion->draft;
    if (draft->node)
        return draft->node->node->allocatable;
    bool is_arm = strstr(catalog_text(catalog, draft->labels), ARCHITECTURE_LABEL "=arm64");
    struct amount *left = arena_copy(&catalog->arena, draft->capacity.at, draft->capacity.len * sizeof *left);
    for (size_t i = 0; !draft->is_allocatable && i < draft->capacity.len; i++)
        left[i].value = MAX(0, left[i].value - (is_kwok ? kwok_overhead(left[i])
                                                        : cloud_overhead(completion, left[i], is_arm)));
    return (amounts){ left, draft->capacity.len };
}

struct instance_type draft_complete(struct type_drafts *drafts, struct type_draft *draft, bool in_kwok)
{
    struct catalog *catalog = drafts->decoder.catalog;
    struct completion completion = { drafts, draft, catalog_text(catalog, draft->name) };
    bool is_kwok = draft->provider == PROVIDER_BY_NAME ? in_kwok || !is_cloud_name(completion.name)
                                                       : draft->provider == PROVIDER_KWOK;
    if (!draft_capacity(draft, RESOURCE_PODS))
        draft_set_capacity(drafts, draft, "pods", DEFAULT_PODS);
    if (!draft_capacity(draft, RESOURCE_STORAGE) && draft->provider != PROVIDER_KWOK)
        draft_set_capacity(drafts, draft, "ephemeral-storage", ROOT_VOLUME);
    if (is_kwok)
        derive_kwok_labels(&completion);
    else if (starts_with(completion.name, "Standard_"))
        derive_azure_labels(&completion);
    else if (strchr(completion.name, '.'))
        derive_ec2_labels(&completion);
    derive(&completion, INSTANCE_TYPE_LABEL, "%s", completion.name);
    derive(&completion, ARCHITECTURE_LABEL, "amd64");
    derive(&completion, SYSTEM_LABEL, "linux");
    return (struct instance_type){
        .name = draft->name,
        .labels = catalog_labels(catalog, draft->labels),
        .capacity = { arena_copy(&catalog->arena, draft->capacity.at,
                                 draft->capacity.len * sizeof *draft->capacity.at),
                      draft->capacity.len },
        .allocatable = allocatable_of(&completion, is_kwok),
    };
}
