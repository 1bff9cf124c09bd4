/* anonymize.c - replaces names word by word, so that names which matched before still match
 *
 * Names refer to one another.  A selector names a label, a label can name a node, and a pod's name starts
 * with its owner's name and may end with its ordinal.  These links survive because each word gets the same
 * placeholder everywhere.  Placeholders are numbered and not hashed, so the words cannot be recovered by
 * trying candidates.  Any text that is not known to be Kubernetes' own vocabulary is treated as a name. */
#include <ctype.h>

#include "base/hash.h"
#include "decode/gpu_annotations.h"
#include "input/history/rewrite.h"
#include "model/clients.h"

#define PLAIN_WORDS "default kube system latest true false"
#define PLAIN_TEXTS                                                                                          \
    "system-cluster-critical system-node-critical metadata.name pod-template-hash controller-revision-hash " \
    "job-name controller-uid sla-waiting-time cpu memory pods ephemeral-storage CriticalAddonsOnly "         \
    "ToBeDeletedByClusterAutoscaler DeletionCandidateOfClusterAutoscaler 0.0.0.0"
#define PUBLIC_DOMAINS                                                                                       \
    "kubernetes.io k8s.io x-k8s.io volcano.sh podsim nvidia.com amd.com alibabacloud.com karpenter.sh "      \
    "karpenter.k8s.aws yunikorn.apache.org koordinator.sh kubeflow.org ray.io"
#define AMOUNT_FIELDS                                                                                        \
    "requests limits allocatable capacity overhead podFixed minResources capability deserved resource "      \
    "default defaultRequest min max hard"
#define LABEL_FIELDS "matchLabels nodeSelector labels nodeLabels selector minTaskMember minResource"

struct anonymizer {
    struct decoder *decoder;
    struct catalog *catalog;
    struct map numbers; /* each word's placeholder number, by the word's hash */
    struct map masked;  /* cache of results, by masking function, kind and symbol */
    struct map revisions;
    struct text scratch;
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

static bool is_public_domain(const char *domain, size_t size)
{
    char copy[128];
    snprintf(copy, sizeof copy, "%.*s", (int)MIN(size, sizeof copy - 1), domain);
    for (const char *dot = strchr(copy, '.'); dot; dot = strchr(dot + 1, '.'))
        if (is_one_of(dot + 1, PUBLIC_DOMAINS))
            return true;
    return is_one_of(copy, PUBLIC_DOMAINS);
}

/* Whether the text is a well-known key, such as topology.kubernetes.io/zone.  Image names and user-defined
 * node roles do not count, even under a public domain. */
static bool is_public_key(const char *text)
{
    const char *slash = strchr(text, '/');
    return slash && !strpbrk(slash + 1, "/:@") && is_public_domain(text, (size_t)(slash - text)) &&
           (!strstr(text, "role.") || is_one_of(slash + 1, "control-plane master")) &&
           !starts_with(text, "node-restriction.");
}

static sym mask_name(struct anonymizer *anonymizer, const char *text)
{
    if (is_one_of(text, PLAIN_TEXTS) || is_public_key(text))
        return catalog_intern(anonymizer->catalog, text);
    text_reset(&anonymizer->scratch);
    append_words(anonymizer, text, strlen(text));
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

/* `field` is the key under which `tree` appears in its parent. */
static json_t *mask_tree(struct anonymizer *anonymizer, json_t *tree, const char *field, bool keys_are_names)
{
    const char *key;
    json_t *member;
    if (json_is_string(tree))
        return json_string(is_plain_field(anonymizer, field)
                               ? json_string_value(tree)
                               : masked_text(anonymizer, json_string_value(tree)));
    if (!json_is_object(tree) && !json_is_array(tree))
        return json_incref(tree);
    json_t *masked = json_is_array(tree) ? json_array() : json_object();
    for (size_t i = 0; i < json_array_size(tree); i++)
        json_array_append_new(masked, mask_tree(anonymizer, json_array_get(tree, i), field, false));
    json_object_foreach(tree, key, member)
    {
        bool is_leaf = !json_is_object(member) && !json_is_array(member);
        /* A resource's name in a Kueue quota. */
        bool is_resource = same(field, "resources") && same(key, "name");
        /* Annotations here belong to a Volcano task, and are numbers or durations.  The exception is the GPU
         * model, which must go on matching the nodes' label. */
        bool is_number = same(field, "annotations") && !same(key, GPU_MODEL);
        if (is_leaf && (is_resource || is_number || is_one_of(field, AMOUNT_FIELDS)))
            json_object_set(masked, key, member);
        else if (is_leaf && keys_are_names)
            json_object_set_new(masked, masked_text(anonymizer, key),
                                mask_tree(anonymizer, member, "", false));
        else
            json_object_set_new(masked, key,
                                mask_tree(anonymizer, member, key, is_one_of(key, LABEL_FIELDS)));
    }
    return masked;
}

static sym mask_json(struct anonymizer *anonymizer, const char *text)
{
    json_t *tree = json_loads(text, 0, NULL);
    sym masked = tree ? decode_intern(anonymizer->decoder, mask_tree(anonymizer, tree, "", false)) : 0;
    json_decref(tree);
    return masked;
}

/* An annotation's value is a duration, a number, JSON or a name. */
static sym mask_annotations(struct anonymizer *anonymizer, const char *text)
{
    json_t *annotations = json_loads(text, 0, NULL);
    json_t *masked = json_object();
    const char *key;
    json_t *member;
    json_object_foreach(annotations, key, member)
    {
        const char *value = json_is_string(member) ? json_string_value(member) : "";
        struct error err;
        usec duration;
        int64_t number;
        if (*value == '[' || *value == '{')
            value = catalog_text(anonymizer->catalog, mask_json(anonymizer, value));
        else if (duration_parse(value, &duration, &err) && !parse_integer(value, &number) &&
                 !strstr(key, "schedulingPolicyParameters"))
            value = masked_text(anonymizer, value);
        json_object_set_new(masked, masked_text(anonymizer, key), json_string(value));
    }
    json_decref(annotations);
    return decode_intern(anonymizer->decoder, masked);
}

/* `text` is "Kind" or "Kind.group".  Both parts can identify a user's own operator, so both are masked unless
 * the group is public. */
static sym mask_kind(struct anonymizer *anonymizer, const char *text)
{
    const char *group = strchr(text, '.');
    return !group || is_public_domain(group + 1, strlen(group + 1))
               ? catalog_intern(anonymizer->catalog, text)
               : mask_name(anonymizer, text);
}

/* Mask the client's name but keep its role, such as scheduler or autoscaler, because a replay depends on the
 * role. */
static sym mask_client(struct anonymizer *anonymizer, const char *client)
{
    static const char node[] = "system:node:";
    const char *role = client_is_autoscaler(client)                ? "cluster-autoscaler"
                       : client_is_descheduler(client)             ? "descheduler"
                       : client_is_kube_scheduler(client)          ? "kube-scheduler"
                       : client_is_scheduler(client)               ? "scheduler"
                       : client_clears_lost_nodes(client)          ? "kube-controller-manager/node-controller"
                       : strstr(client, "kube-controller-manager") ? "kube-controller-manager"
                                                                   : "client";
    bool is_kubelet = starts_with(client, node);
    const char *kept = is_kubelet                     ? node
                       : client_is_controller(client) ? "system:serviceaccount:kube-system:"
                                                      : "";
    const char *rest = client + (is_kubelet ? strlen(node) : 0);
    text_reset(&anonymizer->scratch);
    append_words(anonymizer, rest, strlen(rest));
    return symbols_format(&anonymizer->catalog->symbols, "%s%s %s", kept, text_string(&anonymizer->scratch),
                          role);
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
    mask(anonymizer, &write->owner_kind, mask_kind);
    mask(anonymizer, &write->client, mask_client);
    mask(anonymizer, &write->labels, mask_labels);
    mask(anonymizer, &write->pod_labels, mask_labels);
    mask(anonymizer, &write->annotations, mask_annotations);
    mask(anonymizer, &write->pod_annotations, mask_annotations);
    mask(anonymizer, &write->pod_spec, mask_json);
    anonymizer->kind = write->kind;
    mask(anonymizer, &write->body, mask_json);
    anonymizer->kind = KIND_POD;
    /* The scheduler's message can quote taints and claims.  Patches have already been applied. */
    write->message = write->patch = 0;
    if (write->revision && !map_get(&anonymizer->revisions, write->revision))
        map_set(&anonymizer->revisions, write->revision, (int64_t)anonymizer->revisions.count + 1);
    write->revision = (uint64_t)map_get(&anonymizer->revisions, write->revision);
}

void anonymize_writes(struct decoder *decoder, write_list *writes)
{
    struct anonymizer anonymizer = { .decoder = decoder, .catalog = decoder->catalog, .kind = KIND_POD };
    EACH (write, *writes)
        mask_write(&anonymizer, write);
    map_release(&anonymizer.numbers);
    map_release(&anonymizer.masked);
    map_release(&anonymizer.revisions);
    text_release(&anonymizer.scratch);
}
