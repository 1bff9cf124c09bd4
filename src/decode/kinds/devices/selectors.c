#include "decode/kinds/devices/selectors.h"

#include "base/text.h"
#include "format/cel/cel.h"

const struct field device_selector_fields[] = { OBJECT("cel", FIELDS(TEXT("expression"), DROP(""))),
                                                DROP("") };

bool read_cel_quantity(const char *text, int64_t *milli)
{
    struct error err;
    return quantity_parse(text, milli, &err) == 0;
}

#define DECLARED(...)                                                                                        \
    &(const struct cel_declared)                                                                             \
    {                                                                                                        \
        __VA_ARGS__                                                                                          \
    }
#define MAP_OF(type) DECLARED(.letter = 'm', .key = DECLARED(.letter = 's'), .item = (type))

const struct cel_declared device_variable = {
    .letter = 'x',
    .fields = (const struct cel_field[]){ { "driver", DECLARED(.letter = 's') },
                                          { "attributes", MAP_OF(MAP_OF(DECLARED(.letter = '*'))) },
                                          { "capacity", MAP_OF(MAP_OF(DECLARED(.letter = 'q'))) },
                                          { "allowMultipleAllocations", DECLARED(.letter = 'b') },
                                          { 0 } },
};

static bool test(const struct device_selector *selector, const struct cel_value *device, const char **error)
{
    struct arena scratch = { 0 };
    struct cel_value result = cel_evaluate(selector->program, *device, read_cel_quantity, &scratch);
    arena_release(&scratch);
    if (result.type != CEL_BOOL)
        *error = result.type == CEL_ERROR ? result.text : "the result is neither true nor false";
    return result.type == CEL_BOOL ? result.integer : result.is_unsupported;
}

/* The addresses of this file's objects keep its keys apart from others in the catalog's cache. */
static const struct device_selector *decode_selector_text(struct catalog *catalog, const char *expression)
{
    uint64_t key = hash_mix((uintptr_t)device_selector_fields, catalog_intern(catalog, expression));
    struct device_selector *selector = map_pointer(&catalog->decoded, key);
    struct error err;
    if (selector)
        return selector;
    selector = ARENA_NEW(&catalog->arena, struct device_selector, 1);
    selector->program = cel_compile(expression, "device", &catalog->arena, &err);
    if (!selector->program || !cel_is_condition(selector->program, &device_variable, &err))
        selector->unsupported = catalog_text(catalog, catalog_intern(catalog, err.message));
    selector->test = test;
    map_set_pointer(&catalog->decoded, key, selector);
    return selector;
}

device_selectors decode_device_selectors(struct decoder *decoder, struct value list)
{
    VEC(const struct device_selector *) found = { 0 };
    device_selectors selectors;
    EACH_CHILD (item, list)
        vec_push(found, decode_selector_text(decoder->catalog, text_at(item.value, "cel.expression")));
    arena_keep(&decoder->catalog->arena, selectors, found);
    return selectors;
}

static const char *kept_text(struct decoder *decoder, struct value from, const char *key)
{
    return catalog_text(decoder->catalog, decode_symbol(decoder, from, key));
}

static struct cel_value decode_attribute(struct decoder *decoder, struct value attribute)
{
    struct brief room;
    if (value_exists(value_get(attribute, "string")))
        return cel_text(CEL_STRING, kept_text(decoder, attribute, "string"));
    if (value_exists(value_get(attribute, "int")))
        return cel_number(CEL_INT, value_integer(value_get(attribute, "int"), 0));
    if (value_exists(value_get(attribute, "bool")))
        return cel_number(CEL_BOOL, same(value_scalar(value_get(attribute, "bool"), &room), "true"));
    if (value_exists(value_get(attribute, "version")))
        return cel_semver(kept_text(decoder, attribute, "version"));
    return cel_unsupported("an attribute is a list");
}

static struct cel_value decode_capacity(struct decoder *decoder, struct value capacity)
{
    return cel_number(CEL_QUANTITY, decode_quantity(decoder, "capacity", text_at(capacity, "value")));
}

typedef struct cel_value fact_decoder(struct decoder *decoder, struct value value);

static sym domain_of(struct catalog *catalog, sym driver, const char *name)
{
    return strchr(name, '/') ? symbols_intern_bytes(&catalog->symbols, name, strcspn(name, "/")) : driver;
}

static struct cel_value decode_domain(struct decoder *decoder, sym driver, struct value facts, sym domain,
                                      fact_decoder *decode)
{
    struct catalog *catalog = decoder->catalog;
    struct cel_value *items = ARENA_NEW(&catalog->arena, struct cel_value, 2 * value_length(facts));
    size_t count = 0;
    EACH_CHILD (fact, facts) {
        const char *slash = strchr(fact.key, '/');
        if (domain_of(catalog, driver, fact.key) != domain)
            continue;
        items[count++] = cel_text(
            CEL_STRING, catalog_text(catalog, catalog_intern(catalog, slash ? slash + 1 : fact.key)));
        items[count++] = decode(decoder, fact.value);
    }
    return cel_items(CEL_MAP, items, count);
}

/* A map from each domain to a map of its facts.  A name without a domain belongs to the driver's. */
static struct cel_value decode_domains(struct decoder *decoder, sym driver, struct value facts,
                                       fact_decoder *decode)
{
    struct catalog *catalog = decoder->catalog;
    index_vec domains = { 0 };
    EACH_CHILD (fact, facts)
        if (!index_vec_has(&domains, domain_of(catalog, driver, fact.key)))
            vec_push(domains, domain_of(catalog, driver, fact.key));
    struct cel_value *items = ARENA_NEW(&catalog->arena, struct cel_value, 2 * domains.len);
    for (size_t i = 0; i < domains.len; i++) {
        items[2 * i] = cel_text(CEL_STRING, catalog_text(catalog, domains.at[i]));
        items[2 * i + 1] = decode_domain(decoder, driver, facts, domains.at[i], decode);
    }
    struct cel_value map = cel_items(CEL_MAP, items, 2 * domains.len);
    map.has_empty_default = true;
    vec_release(domains);
    return map;
}

const struct cel_value *decode_device_facts(struct decoder *decoder, sym driver, struct value device)
{
    struct catalog *catalog = decoder->catalog;
    struct value attributes = value_get(device, "attributes");
    struct value capacity = value_get(device, "capacity");
    bool is_shareable = value_flag(value_get(device, "allowMultipleAllocations"));
    uint64_t key = hash_mix((uintptr_t)(device_selector_fields + 1), key_pair(driver, is_shareable));
    key = hash_mix(hash_mix(key, value_fingerprint(attributes)), value_fingerprint(capacity));
    if (map_get(&catalog->decoded, key))
        return map_pointer(&catalog->decoded, key);
    const struct cel_value members[] = {
        cel_text(CEL_STRING, "attributes"),
        decode_domains(decoder, driver, attributes, decode_attribute),
        cel_text(CEL_STRING, "capacity"),
        decode_domains(decoder, driver, capacity, decode_capacity),
        cel_text(CEL_STRING, "driver"),
        cel_text(CEL_STRING, catalog_text(catalog, driver)),
        cel_text(CEL_STRING, "allowMultipleAllocations"),
        cel_number(CEL_BOOL, is_shareable),
    };
    struct cel_value *facts = ARENA_NEW(&catalog->arena, struct cel_value, 1);
    *facts = cel_items(CEL_MAP, arena_copy(&catalog->arena, members, sizeof members), ARRAY_LEN(members));
    map_set_pointer(&catalog->decoded, key, decoder->failed ? NULL : facts);
    return facts;
}
