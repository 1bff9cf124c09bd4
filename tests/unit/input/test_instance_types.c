/* Instance types from each format, with their labels, allocatable resources and offerings. */
#include <unistd.h>

#include "decode/prices.h"
#include "input/instance_types/instance_types.h"
#include "tests/support/scenario.h"

struct listing {
    const char *name;
    const char *nodes, *file, *prices;
    const char *expected; /* part of the description, or of the error */
};

/* clang-format off */
#define ZONED(name, zone, more) NODE(name, "3920m", LABELS("topology.kubernetes.io/zone: " zone more), "")
#define ZONES ZONED("n1", "a", "") ZONED("n2", "b", "")
#define TYPED ", node.kubernetes.io/instance-type: m6i.xlarge"
#define HEADER "instance_type,cpu,memory,pods,capacity_type,zone,price\n"
#define EC2(name, architecture, more) "{\"InstanceTypes\": [{\"InstanceType\": \"" name "\", \"SupportedUsageClasses\": [\"on-demand\", \"spot\"]," \
    "\"ProcessorInfo\": {\"SupportedArchitectures\": [\"" architecture "\"]}, \"VCpuInfo\": {\"DefaultVCpus\": 2}, \"MemoryInfo\": {\"SizeInMiB\": 8192}," \
    "\"NetworkInfo\": {\"MaximumNetworkInterfaces\": 3, \"Ipv4AddressesPerInterface\": 10}" more "}]}"
#define KWOK "[{\"name\": \"c-4x\", \"architecture\": \"arm64\", \"resources\": {\"cpu\": \"4\", \"memory\": \"8Gi\"}, \"offerings\": [{\"Price\": 0.2," \
    "\"Requirements\": [{\"key\": \"karpenter.sh/capacity-type\", \"values\": [\"spot\"]}, {\"key\": \"topology.kubernetes.io/zone\", \"values\": [\"z\"]}]}]}]"

static const struct listing listings[] = {
    /* An m5.large under Karpenter: 8192 - 615 - (255 + 11 * 29) - 100 MiB. */
    { "EC2's allocatable", ZONES, EC2("m5.large", "x86_64", ""), NULL, "cpu 1930 memory 6903 pods 29;" },
    { "a Graviton loses 64 MiB more", ZONES, EC2("m6g.large", "arm64", ""), NULL, "memory 6844 " },
    { "EC2's labels", ZONES, EC2("m5d.large", "x86_64", ""), NULL, "instance-category=m,karpenter.k8s.aws/instance-cpu=2,karpenter.k8s.aws/instance-family=m5d,"
      "karpenter.k8s.aws/instance-generation=5,karpenter.k8s.aws/instance-memory=8192,karpenter.k8s.aws/instance-size=large,kubernetes.io/arch=amd64" },
    { "its GPUs", ZONES, EC2("g5.large", "x86_64", ", \"GpuInfo\": {\"Gpus\": [{\"Name\": \"A10G\", \"Manufacturer\": \"NVIDIA\", \"Count\": 1}]}"), NULL,
      "gpu-count=1,karpenter.k8s.aws/instance-gpu-manufacturer=nvidia,karpenter.k8s.aws/instance-gpu-name=a10g" },
    { "its prices", ZONES, EC2("m5.large", "x86_64", ""), "type,capacity_type,zone,price\nM5.Large,on-demand,,0.1\nm5.large,spot,b,0.03\n",
      "; b spot 0.03; a on-demand 0.1; b on-demand 0.1." },
    { "no price applies", ZONES, EC2("m5.large", "x86_64", ""), "type,price\nc5.large,1\n", "no instance type has a price" },
    { "KWOK", ZONES, KWOK, NULL, "instance-family=c,karpenter.kwok.sh/instance-memory=8Gi,karpenter.kwok.sh/instance-size=4,kubernetes.io/arch=arm64" },
    { "its allocatable and offerings", ZONES, KWOK, NULL, "cpu 3900 memory 8182 pods 110; z spot 0.2." },
    { "a table", ZONES, HEADER "c.large,2,4Gi,29,spot,a,0.02\nc.large,2,4Gi,29,,,0.08\n", NULL,
      "cpu 1900 memory 4086 pods 29; a spot 0.02; a on-demand 0.08; b on-demand 0.08." },
    { "as a spreadsheet saves it", ZONES, "Prices\n\nAPI Name;vCPUs;Instance Memory;Price per hour\nc.large;2 vCPUs;4,0 GiB;0,08\n", NULL,
      "cpu 1900 memory 4086 pods 110; a on-demand 0.08; b on-demand 0.08." },
    { "a zone's own price wins in any order", ZONES, HEADER "c.large,2,4,,spot,b,1\nc.large,2,4,,spot,,2\n", NULL, "; b spot 1; a spot 2." },
    { "--prices comes first", ZONES, HEADER "c.large,2,4,,spot,a,1\n", "type,price\nc.large,3\n", "; a spot 3." },
    { "a Graviton by its name", ZONES, HEADER "c7gn.large,2,4,,,,1\n", NULL, "arch=arm64" },
    { "Azure", ZONES, HEADER "Standard_D4s_v5,4,16,,,,1\n", NULL, "sku-family=D,karpenter.azure.com/sku-memory=16384" },
    { "a node shows what its type can allocate", ZONED("n", "a", TYPED), HEADER "m6i.xlarge,4,16,,,,1\n", NULL, "cpu 3920 " },
    { "without a file, the nodes' types", ZONED("n", "a", TYPED) ZONED("o", "b", TYPED), NULL, "type,price\nm6i.xlarge,0.19\n",
      "; a on-demand 0.19; b on-demand 0.19." },
    { "with labels from the name", ZONED("n", "a", TYPED), NULL, NULL, "instance-cpu=4,karpenter.k8s.aws/instance-family=m6i" },
    { "and spot if a node is", ZONED("n", "a", TYPED ", karpenter.sh/capacity-type: spot"), NULL, NULL, "; a on-demand 0; a spot 0." },
    { "two sizes", ZONES, HEADER "c.large,2,4,,,,1\nc.large,4,4,,,,1\n", NULL, ":3: the instance type c.large is given twice" },
    { "two prices", ZONES, HEADER "c.large,2,4,,,a,1\nc.large,2,4,,,a,2\n", NULL, ":3: the instance type c.large has two prices" },
    { "no memory", ZONES, "type,cpu\nc.large,2\n", NULL, ":2: the instance type c.large lacks its cpu or its memory" },
    { "a negative size", ZONES, HEADER "c.large,-2,4,,,,1\n", NULL, "the cpu is -2" },
    { "other JSON", ZONES, "{\"kind\": \"Pod\"}", NULL, "this is no instance type" },
};
/* clang-format on */

static char *temporary_file(const char *text)
{
    char *path = mem_string("/tmp/podsim-types-XXXXXX");
    int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    return path;
}

static void describe(const struct trace *trace, struct text *out)
{
    EACH (type, trace->instance_types) {
        text_format(out, "%s cpu %lld memory %lld pods %lld",
                    catalog_text(&trace->catalog, type->labels->text),
                    (long long)amount_of(type->allocatable, RESOURCE_CPU),
                    (long long)amount_of(type->allocatable, RESOURCE_MEMORY) >> 20,
                    (long long)amount_of(type->allocatable, RESOURCE_PODS));
        EACH (offering, type->offerings)
            text_format(out, "; %s %s %g", catalog_text(&trace->catalog, offering->zone),
                        catalog_text(&trace->catalog, offering->capacity_type), offering->per_hour);
        text_format(out, ".");
    }
}

static void check_listing(void **state)
{
    const struct listing *listing = *state;
    struct trace *trace = trace_of(listing->nodes);
    char *prices = listing->prices ? temporary_file(listing->prices) : NULL;
    char *file = listing->file ? temporary_file(listing->file) : NULL;
    struct error err;
    struct text actual = { 0 };
    if (prices)
        assert_int_equal(prices_read_file(&trace->catalog, prices, &trace->prices, &err), 0);
    if (instance_types_load(trace, file, &err))
        text_format(&actual, "%s", err.message);
    else
        describe(trace, &actual);
    if (!strstr(text_string(&actual), listing->expected))
        fail_msg("\"%s\" lacks \"%s\"", text_string(&actual), listing->expected);
    char *paths[] = { prices, file };
    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        if (paths[i])
            unlink(paths[i]);
        free(paths[i]);
    }
    text_release(&actual);
    trace_destroy(trace);
}

int main(void)
{
    return RUN_TABLE(listings, check_listing);
}
