/* documents.c - read instance types from Node manifests, the KWOK provider's JSON or EC2's */
#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "format/documents.h"
#include "input/instance_types/draft.h"

/* Go reads a JSON key in any letter case, and the provider's own file mixes them. */
static struct value member(struct value object, const char *lower, const char *upper)
{
    return value_exists(value_get(object, lower)) ? value_get(object, lower) : value_get(object, upper);
}

static sym required_value(struct decoder *decoder, struct value offering, const char *key)
{
    EACH_CHILD (requirement, member(offering, "requirements", "Requirements"))
        if (same(text_at(requirement.value, "key"), key))
            EACH_CHILD (value, value_at(requirement.value, "values"))
                return catalog_intern(decoder->catalog, value_text(value.value));
    return 0;
}

static void read_kwok_type(struct type_drafts *drafts, struct value type)
{
    struct decoder *decoder = &drafts->decoder;
    struct type_draft *draft = draft_named(drafts, text_at(type, "name"));
    struct brief room;
    draft->provider = PROVIDER_KWOK;
    draft_set_label(drafts, draft, ARCHITECTURE_LABEL, text_at(type, "architecture"));
    if (value_length(value_at(type, "operatingSystems")) == 1)
        EACH_CHILD (system, value_at(type, "operatingSystems"))
            draft_set_label(drafts, draft, SYSTEM_LABEL, value_text(system.value));
    EACH_CHILD (entry, value_at(type, "resources"))
        draft_set_capacity(
            drafts, draft, entry.key,
            quantity_scale(decode_resource(decoder, entry.key),
                           decode_quantity(decoder, entry.key, value_scalar(entry.value, &room))));
    /* The provider makes every offering available, whatever the file says. */
    EACH_CHILD (offering, value_at(type, "offerings")) {
        const char *price = value_scalar(member(offering.value, "price", "Price"), &room);
        double per_hour = NAN;
        if (*price && !parse_real(price, &per_hour))
            decode_fail(decoder, price, "a price of %s is \"%s\"; write a number", text_at(type, "name"),
                        price);
        draft_add_offering(drafts, draft,
                           (struct offering){ required_value(decoder, offering.value, ZONE_LABEL),
                                              required_value(decoder, offering.value, CAPACITY_TYPE_LABEL),
                                              per_hour });
    }
}

/* Karpenter writes a name such as "A10G" or "Radeon Pro" in lower case, with hyphens. */
static void set_ec2_label(struct type_drafts *drafts, struct type_draft *draft, const char *name,
                          struct value value)
{
    struct brief room;
    struct full_name key;
    char *text = mem_string(value_scalar(value, &room));
    for (char *letter = text; *letter; letter++)
        *letter = (char)(*letter == ' ' ? '-' : tolower((unsigned char)*letter));
    snprintf(key.text, sizeof key.text, EC2_LABEL("%s"), name);
    draft_set_label(drafts, draft, key.text, text);
    free(text);
}

static int64_t count_at(struct decoder *decoder, struct value from, const char *path)
{
    return decode_integer(decoder, from, path, 0, 0, INT32_MAX);
}

/* The VPC CNI gives pods all but one address of each interface of the default card, and two pods use the
 * host's. */
static int64_t ec2_pods(struct decoder *decoder, struct value network)
{
    int64_t interfaces = count_at(decoder, network, "MaximumNetworkInterfaces");
    EACH_CHILD (card, value_at(network, "NetworkCards"))
        if (count_at(decoder, card.value, "NetworkCardIndex") ==
            count_at(decoder, network, "DefaultNetworkCardIndex"))
            interfaces = count_at(decoder, card.value, "MaximumNetworkInterfaces");
    return interfaces ? MIN(interfaces * (count_at(decoder, network, "Ipv4AddressesPerInterface") - 1) + 2,
                            INT32_MAX)
                      : 0;
}

static void read_ec2_devices(struct type_drafts *drafts, struct type_draft *draft, struct value type)
{
    EACH_CHILD (gpu, value_at(type, "GpuInfo.Gpus")) {
        const char *maker = text_at(gpu.value, "Manufacturer");
        const char *resource = same(maker, "AMD") ? "amd.com/gpu" : "nvidia.com/gpu";
        draft_set_capacity(drafts, draft, same(maker, "Habana") ? "habana.ai/gaudi" : resource,
                           count_at(&drafts->decoder, gpu.value, "Count"));
        set_ec2_label(drafts, draft, "gpu-name", value_at(gpu.value, "Name"));
        set_ec2_label(drafts, draft, "gpu-manufacturer", value_at(gpu.value, "Manufacturer"));
        set_ec2_label(drafts, draft, "gpu-count", value_at(gpu.value, "Count"));
        set_ec2_label(drafts, draft, "gpu-memory", value_at(gpu.value, "MemoryInfo.SizeInMiB"));
    }
    EACH_CHILD (device, value_at(type, "NeuronInfo.NeuronDevices")) {
        draft_set_capacity(drafts, draft, "aws.amazon.com/neuron",
                           count_at(&drafts->decoder, device.value, "Count"));
        set_ec2_label(drafts, draft, "accelerator-name", value_at(device.value, "Name"));
        set_ec2_label(drafts, draft, "accelerator-count", value_at(device.value, "Count"));
        draft_set_label(drafts, draft, EC2_LABEL("accelerator-manufacturer"), "aws");
    }
}

static void read_ec2_type(struct type_drafts *drafts, struct value type)
{
    struct decoder *decoder = &drafts->decoder;
    const char *architecture = NULL;
    EACH_CHILD (each, value_at(type, "ProcessorInfo.SupportedArchitectures"))
        if (is_one_of(value_text(each.value), "x86_64 arm64"))
            architecture = same(value_text(each.value), "arm64") ? "arm64" : "amd64";
    if (!architecture && value_length(value_at(type, "ProcessorInfo.SupportedArchitectures")))
        return; /* a Mac */
    struct type_draft *draft = draft_named(drafts, text_at(type, "InstanceType"));
    draft->provider = PROVIDER_EC2;
    draft_set_capacity(drafts, draft, "cpu", count_at(decoder, type, "VCpuInfo.DefaultVCpus") * 1000);
    draft_set_capacity(drafts, draft, "memory", count_at(decoder, type, "MemoryInfo.SizeInMiB") << 20);
    draft_set_capacity(drafts, draft, "pods", ec2_pods(decoder, value_at(type, "NetworkInfo")));
    read_ec2_devices(drafts, draft, type);
    draft_set_label(drafts, draft, ARCHITECTURE_LABEL, architecture ? architecture : "");
    set_ec2_label(drafts, draft, "hypervisor", value_at(type, "Hypervisor"));
    set_ec2_label(drafts, draft, "cpu-manufacturer", value_at(type, "ProcessorInfo.Manufacturer"));
    set_ec2_label(drafts, draft, "encryption-in-transit-supported",
                  value_at(type, "NetworkInfo.EncryptionInTransitSupported"));
    if (!same(text_at(type, "InstanceStorageInfo.NvmeSupport"), "unsupported"))
        set_ec2_label(drafts, draft, "local-nvme", value_at(type, "InstanceStorageInfo.TotalSizeInGB"));
    EACH_CHILD (class, value_at(type, "SupportedUsageClasses"))
        vec_push(draft->offerings,
                 (struct offering){ 0, catalog_intern(decoder->catalog, value_text(class.value)), NAN });
    if (draft->offerings.len == 0)
        vec_push(draft->offerings, (struct offering){ .per_hour = NAN });
}

static int read_node(struct type_drafts *drafts, struct value node)
{
    struct decoder *decoder = &drafts->decoder;
    struct value labels = value_at(node, "metadata.labels");
    const char *type = value_text(value_get(labels, INSTANCE_TYPE_LABEL));
    struct type_draft *draft = draft_named(drafts, *type ? type : text_at(node, "metadata.name"));
    struct brief room;
    draft->is_allocatable = true;
    draft_set_label(drafts, draft, ARCHITECTURE_LABEL, value_text(value_get(labels, ARCHITECTURE_LABEL)));
    draft_set_label(drafts, draft, SYSTEM_LABEL, value_text(value_get(labels, SYSTEM_LABEL)));
    EACH_CHILD (entry, value_at(node, "status.allocatable"))
        draft_set_capacity(
            drafts, draft, entry.key,
            quantity_scale(decode_resource(decoder, entry.key),
                           decode_quantity(decoder, entry.key, value_scalar(entry.value, &room))));
    draft_add_offering(drafts, draft, (struct offering){ .per_hour = NAN });
    if (!draft_capacity(draft, RESOURCE_CPU) || !draft_capacity(draft, RESOURCE_MEMORY))
        decode_fail(decoder, "", "the Node %s lacks its CPUs or its memory; give both in status.allocatable",
                    text_at(node, "metadata.name"));
    return decoder->failed ? -1 : 0;
}

static int read_document(void *context, struct value document, const char *implied_kind, struct error *err)
{
    struct type_drafts *drafts = context;
    if (same(text_at(document, "kind"), "Node") || same(implied_kind, "Node"))
        return read_node(drafts, document);
    if (value_exists(value_at(document, "InstanceTypes")))
        return document_visit(value_at(document, "InstanceTypes"), "", read_document, drafts, err);
    bool is_ec2 = *text_at(document, "InstanceType");
    if (!is_ec2 && !(*text_at(document, "name") && value_exists(value_at(document, "offerings"))))
        return error_set(
            err,
            "this is no instance type; give the output of `aws ec2 describe-instance-types --output json`, "
            "the instance types of Karpenter's KWOK provider, Node manifests, or a table");
    size_t before = drafts->all.len;
    (is_ec2 ? read_ec2_type : read_kwok_type)(drafts, document);
    if (drafts->all.len > before && !(draft_capacity(&vec_last(drafts->all), RESOURCE_CPU) &&
                                      draft_capacity(&vec_last(drafts->all), RESOURCE_MEMORY)))
        decode_fail(&drafts->decoder, "",
                    "the instance type %s lacks its CPUs or its memory; export it with all its fields",
                    text_at(document, is_ec2 ? "InstanceType" : "name"));
    return drafts->decoder.failed ? -1 : 0;
}

int drafts_read_documents(struct type_drafts *drafts, const char *path, const char *text)
{
    return documents_read_text(path, text, read_document, drafts, drafts->decoder.err);
}
