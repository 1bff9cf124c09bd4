/* anonymize.c - replaces names word by word, so that names which matched before still match
 *
 * Names refer to one another.  A selector names a label, a label can name a node, and a pod's name starts
 * with its owner's name and may end with its ordinal.  These links survive because each word gets the same
 * placeholder everywhere.  Placeholders are numbered and not hashed, so the words cannot be recovered by
 * trying candidates.  Any text that is not known to be Kubernetes' own vocabulary is treated as a name. */
#include <ctype.h>

#include "base/hash.h"
#include "decode/autoscaler_flags.h"
#include "decode/well_known.h"
#include "input/history/anonymize_cel.h"
#include "input/history/rewrite.h"
#include "input/objects/events.h"
#include "model/clients.h"

#define PLAIN_WORDS "default kube system latest true false gpu never root"
#define AMOUNT_FIELDS                                                                                        \
    "requests limits allocatable capacity overhead podFixed minResources minResource capability deserved "   \
    "resource default defaultRequest min max maxLimitRequestRatio hard"

/* What podsim reads of YuniKorn's annotation task-groups, which is the only one that holds JSON. */
static const struct field task_groups =
    OBJECTS("", FIELDS(TEXT("name"), INTEGER("minMember"), MAP("minResource"), DROP("*")));

struct anonymizer {
    struct decoder *decoder;
    struct catalog *catalog;
    struct map numbers; /* each word's placeholder number, by the word's hash */
    struct map masked;  /* cache of results, by masking function, kind and symbol */
    struct map revisions;
    struct text scratch;
    struct cel_masking cel;
    enum kind kind; /* of the object whose JSON is being masked */
};

typedef sym masker(struct anonymizer *anonymizer, const char *text);

/* Whether a word can stay as it is.  Short numbers, such as ordinals and counts, stay.  Parts of an IP
 * address and long numbers, such as account IDs, do not. */
static bool is_plain_word(const char *word, size_t size, bool in_address)
{
    char copy[16];
    snprintf(copy, sizeof copy, "%.*s", (int)MIN(size, sizeof copy - 1), word);
    size_t digits = strspn(copy, "0123456789");
    return is_one_of(copy, PLAIN_WORDS) || (digits && digits == size && digits <= 7 && !in_address);
}

static size_t numbers_in_a_row(const char *text)
{
    size_t count = 0;
    for (size_t digits; (digits = strspn(text, "0123456789")) && !isalpha((unsigned char)text[digits]);
         count++)
        text += digits + (text[digits] != '\0');
    return count;
}

static void append_words(struct anonymizer *anonymizer, const char *text, size_t size)
{
    size_t address_left = 0;
    for (const char *end = text + size; text < end;) {
        size_t length = 0;
        while (text + length < end &&
               (isalnum((unsigned char)text[length]) || (unsigned char)text[length] > 127))
            length++;
        if (length && !address_left && numbers_in_a_row(text) >= 4)
            address_left = 4;
        if (!length || is_plain_word(text, length, address_left)) {
            text_append(&anonymizer->scratch, text, MAX(length, 1));
        } else {
            uint64_t key = hash_bytes(text, length);
            if (!map_get(&anonymizer->numbers, key))
                map_set(&anonymizer->numbers, key, (int64_t)anonymizer->numbers.count + 1);
            text_format(&anonymizer->scratch, "x%lld", (long long)map_get(&anonymizer->numbers, key));
        }
        address_left -= length && address_left;
        text += MAX(length, 1);
    }
}

/* A ResourceQuota puts one of these before the name of a resource. */
static size_t quota_prefix_size(const char *text)
{
    return starts_with(text, "requests.") || starts_with(text, "limits.") ? strcspn(text, ".") + 1 : 0;
}

static sym mask_name(struct anonymizer *anonymizer, const char *text)
{
    size_t prefix = quota_prefix_size(text);
    if (same(text, "0.0.0.0") || is_well_known(text + prefix))
        return catalog_intern(anonymizer->catalog, text);
    text_reset(&anonymizer->scratch);
    text_append(&anonymizer->scratch, text, prefix);
    append_words(anonymizer, text + prefix, strlen(text + prefix));
    return catalog_intern(anonymizer->catalog, text_string(&anonymizer->scratch));
}

static const char *masked_text(struct anonymizer *anonymizer, const char *text)
{
    return catalog_text(anonymizer->catalog, mask_name(anonymizer, text));
}

static sym mask_labels(struct anonymizer *anonymizer, const char *text)
{
    const struct labels *labels =
        catalog_labels(anonymizer->catalog, catalog_intern(anonymizer->catalog, text));
    sym masked = 0;
    EACH (label, *labels) {
        const char *key = masked_text(anonymizer, catalog_text(anonymizer->catalog, label->key));
        masked =
            catalog_labels_with(anonymizer->catalog, masked, key,
                                masked_text(anonymizer, catalog_text(anonymizer->catalog, label->value)));
    }
    return masked;
}

static bool is_plain_field(const struct anonymizer *anonymizer, const char *field)
{
    const char *own = kind_types[anonymizer->kind]->plain_fields;
    return is_one_of(field, pod_kind.plain_fields) || (own && is_one_of(field, own));
}

static sym mask_json(struct anonymizer *anonymizer, const char *text, const struct field *field);

/* An annotation's value is a duration, a number, YuniKorn's JSON or parameters, or a name. */
static const char *masked_annotation(struct anonymizer *anonymizer, const char *key, const char *value)
{
    static const char timeout_key[] = "placeholderTimeoutInSeconds=";
    const char *timeout = strstr(value, timeout_key);
    struct catalog *catalog = anonymizer->catalog;
    struct error err;
    usec duration;
    int64_t number;
    if (is_plain_autoscaler_flag(key, value))
        return value;
    if (same(key, "yunikorn.apache.org/task-groups"))
        return catalog_text(catalog, mask_json(anonymizer, value, &task_groups));
    if (timeout)
        return catalog_text(catalog, symbols_format(&catalog->symbols, "%s%lld", timeout_key,
                                                    strtoll(timeout + strlen(timeout_key), NULL, 10)));
    bool is_number = parse_integer(value, &number) && number >= INT32_MIN && number <= INT32_MAX;
    return is_number || duration_parse(value, &duration, &err) == 0 ? value : masked_text(anonymizer, value);
}

static const char *masked_for_cel(void *anonymizer, const char *text)
{
    return masked_text(anonymizer, text);
}

static const char *masked_expression(struct anonymizer *anonymizer, const char *expression)
{
    struct text out = { 0 };
    mask_cel(&anonymizer->cel, anonymizer->catalog, expression, &out);
    sym masked = catalog_intern(anonymizer->catalog, text_string(&out));
    text_release(&out);
    return catalog_text(anonymizer->catalog, masked);
}

static const char *masked_scalar(struct anonymizer *anonymizer, const struct field *parent, const char *key,
                                 const char *text)
{
    struct error err;
    int64_t amount;
    if (same(parent->name, "annotations"))
        return masked_annotation(anonymizer, key, text);
    if (same(parent->name, "cel"))
        return masked_expression(anonymizer, text);
    if (same(parent->name, "*") && same(key, "value") && quantity_parse(text, &amount, &err) == 0)
        return text; /* a device's capacity or counter */
    bool is_plain = parent->type == FIELD_MAP
                        ? is_one_of(parent->name, AMOUNT_FIELDS) && quantity_parse(text, &amount, &err) == 0
                        : is_plain_field(anonymizer, key);
    return is_plain ? text : masked_text(anonymizer, text);
}

/* Only listed fields are copied, because a trace file from an earlier release may hold others. */
static json_t *mask_value(struct anonymizer *anonymizer, struct value value, const struct field *field,
                          const struct field *parent)
{
    struct brief room;
    if (field->type == FIELD_INTEGER || field->type == FIELD_FLAG)
        return field_filter_copy(value, field);
    if (!value_is_container(value))
        return json_string(masked_scalar(anonymizer, parent, field->name, value_scalar(value, &room)));
    json_t *masked = value_type(value) == VALUE_LIST ? json_array() : json_object();
    EACH_CHILD (child, value) {
        const struct field entry = TEXT(child.key);
        const struct field *member = field->fields ? field_named(field->fields, child.key) : &entry;
        if (json_is_array(masked)) {
            json_array_append_new(masked, mask_value(anonymizer, child.value, field, parent));
        } else if (member->type != FIELD_END) {
            const char *key =
                field->fields && *member->name != '*' ? child.key : masked_text(anonymizer, child.key);
            json_object_set_new(masked, key, mask_value(anonymizer, child.value, member, field));
        }
    }
    return masked;
}

static sym mask_json(struct anonymizer *anonymizer, const char *text, const struct field *field)
{
    struct parser *parser = parser_create();
    struct value root;
    bool is_json = !parser_parse(parser, text, &root) && value_is_container(root);
    sym masked = is_json ? decode_intern(anonymizer->decoder, mask_value(anonymizer, root, field, field)) : 0;
    parser_destroy(parser);
    return masked;
}

static sym mask_annotations(struct anonymizer *anonymizer, const char *text)
{
    return mask_json(anonymizer, text, &(struct field)MAP("annotations"));
}

static sym mask_pod_spec(struct anonymizer *anonymizer, const char *text)
{
    return mask_json(anonymizer, text, &(struct field)OBJECT("", pod_spec_fields));
}

static sym mask_body(struct anonymizer *anonymizer, const char *text)
{
    return mask_json(anonymizer, text, &(struct field)OBJECT("", kind_types[anonymizer->kind]->fields));
}

/* A kubelet's reason is one word, unless it quotes a resource, as OutOfexample.com/fpga does. */
static sym mask_reason(struct anonymizer *anonymizer, const char *text)
{
    return strpbrk(text, "./ ") ? mask_name(anonymizer, text) : catalog_intern(anonymizer->catalog, text);
}

/* Mask the client's name but keep its role, such as scheduler or autoscaler, because a replay depends on the
 * role. */
static sym mask_client(struct anonymizer *anonymizer, const char *client)
{
    const char *role = client_role_word(client_role(client));
    const char *kept = starts_with(client, KUBELET_USER_PREFIX) ? KUBELET_USER_PREFIX : "";
    const char *rest = client + strlen(kept);
    text_reset(&anonymizer->scratch);
    append_words(anonymizer, rest, strlen(rest));
    return symbols_format(&anonymizer->catalog->symbols, "%s%s %s", kept, text_string(&anonymizer->scratch),
                          role);
}

/* A scheduler's message can quote taints and claims.  This sentence quotes nothing, and may be the only sign
 * that a claim cannot bind. */
static sym mask_message(struct anonymizer *anonymizer, const char *text)
{
    static const char unbound[] = " nodes are available: pod has unbound immediate PersistentVolumeClaims.";
    size_t count = strspn(text, "0123456789/");
    return starts_with(text + count, unbound)
               ? symbols_intern_bytes(&anonymizer->catalog->symbols, text, count + strlen(unbound))
               : 0;
}

static void mask(struct anonymizer *anonymizer, sym *symbol, masker *how)
{
    uint64_t key = hash_mix((uintptr_t)how, key_pair(anonymizer->kind, *symbol));
    if (*symbol && !map_get(&anonymizer->masked, key))
        map_set(&anonymizer->masked, key, how(anonymizer, catalog_text(anonymizer->catalog, *symbol)));
    *symbol = (sym)map_get(&anonymizer->masked, key);
}

static void mask_write(struct anonymizer *anonymizer, struct write *write)
{
    sym *const names[] = { &write->namespace, &write->name, &write->owner_name, &write->node,
                           &write->nominated };
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        mask(anonymizer, names[i], mask_name);
    mask(anonymizer, &write->owner_kind, mask_name);
    mask(anonymizer, &write->reason, mask_reason);
    mask(anonymizer, &write->client, mask_client);
    mask(anonymizer, &write->labels, mask_labels);
    mask(anonymizer, &write->pod_labels, mask_labels);
    mask(anonymizer, &write->annotations, mask_annotations);
    mask(anonymizer, &write->pod_annotations, mask_annotations);
    mask(anonymizer, &write->pod_spec, mask_pod_spec);
    anonymizer->kind = write->kind;
    mask(anonymizer, &write->body, mask_body);
    anonymizer->kind = KIND_POD;
    mask(anonymizer, &write->message, mask_message);
    write->patch = 0; /* patches have already been applied */
    if (write->revision && !map_get(&anonymizer->revisions, write->revision))
        map_set(&anonymizer->revisions, write->revision, (int64_t)anonymizer->revisions.count + 1);
    write->revision = (uint64_t)map_get(&anonymizer->revisions, write->revision);
}

/* The id is a hash of names, which could be found by trying candidates. */
static void mask_event(struct anonymizer *anonymizer, struct reported_event *event, uint64_t position)
{
    event->id = position;
    mask(anonymizer, &event->namespace, mask_name);
    mask(anonymizer, &event->name, mask_name);
    if (!is_one_of(catalog_text(anonymizer->catalog, event->source), "cluster-autoscaler karpenter"))
        mask(anonymizer, &event->source, mask_name);
    if (!is_scheduling_event("", catalog_text(anonymizer->catalog, event->reason)))
        mask(anonymizer, &event->reason, mask_name);
    mask(anonymizer, &event->message, mask_message);
}

void anonymize_writes(struct decoder *decoder, write_list *writes, struct trace_usage *usage,
                      reported_events *events)
{
    struct anonymizer anonymizer = { .decoder = decoder, .catalog = decoder->catalog, .kind = KIND_POD };
    struct map learnt = { 0 };
    anonymizer.cel = (struct cel_masking){ .mask = masked_for_cel, .context = &anonymizer };
    EACH (write, *writes)
        cel_masking_learn(&anonymizer.cel, decoder->catalog, write, &learnt);
    map_release(&learnt);
    EACH (write, *writes)
        mask_write(&anonymizer, write);
    EACH (row, usage->rows) {
        mask(&anonymizer, &row->namespace, mask_name);
        mask(&anonymizer, &row->workload, mask_name);
    }
    EACH (event, *events)
        mask_event(&anonymizer, event, (uint64_t)(event - events->at));
    vec_release(anonymizer.cel.texts);
    map_release(&anonymizer.numbers);
    map_release(&anonymizer.masked);
    map_release(&anonymizer.revisions);
    text_release(&anonymizer.scratch);
}
