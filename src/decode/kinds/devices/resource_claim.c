/* resource_claim.c - ResourceClaim and ResourceClaimTemplate: requests for devices, and a claim's allocation
 */
#include "decode/kinds/devices/resource_claim.h"

#include "base/text.h"
#include "decode/kinds/devices/selectors.h"

/* clang-format off */
#define ALTERNATIVE_FIELDS                                                                                   \
    TEXT("name"), TEXT("deviceClassName"), OBJECTS("selectors", device_selector_fields), TEXT("allocationMode"), \
    INTEGER("count"), FLAG("adminAccess"), OBJECTS("tolerations", toleration_fields), OBJECT("capacity", no_fields)

static const struct field alternative_fields[] = { ALTERNATIVE_FIELDS, DROP("") };

/* v1beta1 has the fields of `exactly` in the request itself. */
static const struct field request_fields[] = {
    ALTERNATIVE_FIELDS, OBJECT("exactly", alternative_fields), OBJECTS("firstAvailable", alternative_fields), DROP(""),
};

/* `config` is free text for a driver. */
static const struct field spec_fields[] = {
    OBJECT("devices", FIELDS(
        OBJECTS("requests", request_fields),
        OBJECTS("constraints", FIELDS(TEXTS("requests"), TEXT("matchAttribute"), TEXT("distinctAttribute"), DROP(""))),
        DROP("config"))),
    DROP(""),
};

static const struct field result_fields[] = {
    TEXT("request"), TEXT("driver"), TEXT("pool"), TEXT("device"), FLAG("adminAccess"), DROP("*"),
};

static const struct field claim_fields[] = {
    OBJECT("metadata", FIELDS(
        OBJECT("annotations", FIELDS(TEXT(POD_CLAIM_ANNOTATION), TEXT(EXTENDED_RESOURCE_ANNOTATION), DROP("*"))), DROP("*"))),
    OBJECT("spec", spec_fields),
    OBJECT("status", FIELDS(
        OBJECT("allocation", FIELDS(OBJECT("devices", FIELDS(OBJECTS("results", result_fields), DROP("*"))), DROP("*"))),
        OBJECTS("reservedFor", FIELDS(TEXT("resource"), TEXT("name"), DROP("*"))), DROP("*"))),
    DROP("*"),
};

static const struct field template_fields[] = {
    OBJECT("spec", FIELDS(OBJECT("spec", spec_fields), DROP("metadata"))), DROP("*"),
};
/* clang-format on */

static uint32_t constraints_on(struct value constraints, const char *request, const char *alternative)
{
    uint32_t found = 0;
    uint32_t bit = 1;
    EACH_CHILD (constraint, constraints) {
        struct value names = value_get(constraint.value, "requests");
        found |= value_length(names) ? 0 : bit;
        EACH_CHILD (name, names)
            found |=
                same(value_text(name.value), request) || same(value_text(name.value), alternative) ? bit : 0;
        bit <<= 1;
    }
    return found;
}

static struct device_alternative
decode_alternative(struct decoder *decoder, struct resource_claim_spec *claim, struct value value, sym name)
{
    struct device_alternative alternative = { .name = name,
                                              .class = decode_symbol(decoder, value, "deviceClassName") };
    if (!alternative.class)
        decode_fail(
            decoder, "requests",
            "a request has no deviceClassName; write it under exactly, or in each entry of firstAvailable");
    alternative.selectors = decode_device_selectors(decoder, value_get(value, "selectors"));
    if (decode_choice(decoder, value, "allocationMode", "ExactCount All", 0) == 0)
        alternative.count = (uint32_t)MAX(1, decode_integer(decoder, value, "count", 1, 0, INT32_MAX));
    alternative.has_admin_access = value_flag(value_get(value, "adminAccess"));
    decode_tolerations(decoder, &alternative.tolerated, value_get(value, "tolerations"));
    if (value_exists(value_get(value, "capacity")))
        claim->unmodelled = "a request's capacity";
    return alternative;
}

/* A request that mixes the forms of v1beta1 and v1 would otherwise lose its count or its selectors. */
static void check_form(struct decoder *decoder, struct value request)
{
    static const char *const fields[] = { "selectors", "allocationMode", "count", "tolerations", "capacity" };
    bool has_exactly = value_exists(value_get(request, "exactly"));
    if (has_exactly && value_length(value_get(request, "firstAvailable")))
        decode_fail(decoder, "requests", "a request has both exactly and firstAvailable; remove one");
    for (size_t i = 0; has_exactly && i < ARRAY_LEN(fields); i++)
        if (value_exists(value_get(request, fields[i])))
            decode_fail(decoder, fields[i], "a request has %s beside exactly; indent it under exactly",
                        fields[i]);
}

static struct device_request decode_request(struct decoder *decoder, struct resource_claim_spec *claim,
                                            struct value value, struct value constraints)
{
    struct catalog *catalog = decoder->catalog;
    struct device_request request = { .name = decode_symbol(decoder, value, "name") };
    struct value exactly = value_exists(value_get(value, "exactly")) ? value_get(value, "exactly") : value;
    VEC(struct device_alternative) found = { 0 };
    check_form(decoder, value);
    EACH_CHILD (item, value_get(value, "firstAvailable")) {
        sym name =
            symbols_format(&catalog->symbols, "%s/%s", text_at(value, "name"), text_at(item.value, "name"));
        struct device_alternative alternative = decode_alternative(decoder, claim, item.value, name);
        alternative.score = MOST_ALTERNATIVES - (int32_t)found.len;
        vec_push(found, alternative);
    }
    if (found.len > MOST_ALTERNATIVES)
        decode_fail(decoder, "firstAvailable", "firstAvailable has over %d entries; remove some",
                    MOST_ALTERNATIVES);
    if (found.len == 0)
        vec_push(found, decode_alternative(decoder, claim, exactly, request.name));
    EACH (alternative, found)
        alternative->constraints =
            constraints_on(constraints, text_at(value, "name"), catalog_text(catalog, alternative->name));
    arena_keep(&catalog->arena, request.alternatives, found);
    return request;
}

/* Every claim from one template has the same spec, so each distinct spec is decoded once. */
static const struct resource_claim_spec *decode_spec(struct decoder *decoder, struct value spec)
{
    struct catalog *catalog = decoder->catalog;
    uint64_t key = hash_mix((uintptr_t)spec_fields, value_fingerprint(spec));
    if (map_get(&catalog->decoded, key))
        return map_pointer(&catalog->decoded, key);
    struct resource_claim_spec *claim = ARENA_NEW(&catalog->arena, struct resource_claim_spec, 1);
    struct value rules = value_at(spec, "devices.constraints");
    if (value_length(rules) > MOST_DEVICE_CONSTRAINTS ||
        value_length(value_at(spec, "devices.requests")) > MOST_DEVICES_IN_CLAIM) {
        decode_fail(decoder, "devices",
                    "the claim has over 32 requests or constraints; split it into several claims");
        return claim;
    }
    VEC(struct device_request) requests = { 0 };
    EACH_CHILD (item, value_at(spec, "devices.requests"))
        vec_push(requests, decode_request(decoder, claim, item.value, rules));
    arena_keep(&catalog->arena, claim->requests, requests);
    VEC(struct device_constraint) constraints = { 0 };
    EACH_CHILD (item, rules) {
        bool is_distinct = !*text_at(item.value, "matchAttribute");
        const char *field = is_distinct ? "distinctAttribute" : "matchAttribute";
        if (!strchr(text_at(item.value, field), '/'))
            decode_fail(decoder, "constraints",
                        "a constraint names no attribute with its domain; write one as in matchAttribute: "
                        "gpu.example.com/numa");
        vec_push(constraints,
                 (struct device_constraint){ decode_symbol(decoder, item.value, field), is_distinct });
    }
    arena_keep(&catalog->arena, claim->constraints, constraints);
    map_set_pointer(&catalog->decoded, key, decoder->failed ? NULL : claim);
    return claim;
}

static const void *decode_claim(struct decoder *decoder, struct value value)
{
    const struct resource_claim_spec *spec = decode_spec(decoder, value_get(value, "spec"));
    VEC(struct allocated_device) devices = { 0 };
    EACH_CHILD (result, value_at(value, "status.allocation.devices.results"))
        vec_push(devices, (struct allocated_device){
                              .request = decode_symbol(decoder, result.value, "request"),
                              .driver = decode_symbol(decoder, result.value, "driver"),
                              .pool = decode_symbol(decoder, result.value, "pool"),
                              .name = decode_symbol(decoder, result.value, "device"),
                              .has_admin_access = value_flag(value_get(result.value, "adminAccess")) });
    if (devices.len == 0)
        return spec;
    struct resource_claim_spec *claim = arena_copy(&decoder->catalog->arena, spec, sizeof *spec);
    arena_keep(&decoder->catalog->arena, claim->allocation, devices);
    return claim;
}

static const void *decode_template(struct decoder *decoder, struct value value)
{
    return decode_spec(decoder, value_at(value, "spec.spec"));
}

const struct kind_type resource_claim_kind = {
    .name = "ResourceClaim",
    .group = "resource.k8s.io",
    .resource = "resourceclaims",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = claim_fields,
    .plain_fields = "allocationMode resource",
    .decode = decode_claim,
};

const struct kind_type resource_claim_template_kind = {
    .name = "ResourceClaimTemplate",
    .group = "resource.k8s.io",
    .resource = "resourceclaimtemplates",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = template_fields,
    .plain_fields = "allocationMode",
    .decode = decode_template,
};
