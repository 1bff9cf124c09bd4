/* patch_defaults.c - compares what a client sent with what the API server stored
 *
 * The server fills in defaults, leaves out empty values and respells quantities.  None of that is a change,
 * so none of it may start a rollout. */
#include "base/hash.h"
#include "input/objects/patch_internal.h"

#define QUANTITY_MAPS "requests limits overhead hard capacity allocatable"
#define LABEL_MAPS "labels annotations matchLabels nodeSelector"
#define CONTAINERS "containers initContainers"
#define PROBES "livenessProbe readinessProbe startupProbe"

/* Values are text, since a digest does not tell 30 from "30".  NULL stands for an empty object. */
static const struct {
    const char *parents, *name, *value;
} defaults[] = {
    { "spec", "dnsPolicy", "ClusterFirst" },
    { "spec", "restartPolicy", "Always" },
    { "spec", "schedulerName", "default-scheduler" },
    { "spec", "securityContext", NULL },
    { "spec", "terminationGracePeriodSeconds", "30" },
    { CONTAINERS, "resources", NULL },
    { CONTAINERS, "terminationMessagePath", "/dev/termination-log" },
    { CONTAINERS, "terminationMessagePolicy", "File" },
    { "ports", "protocol", "TCP" },
    { PROBES, "timeoutSeconds", "1" },
    { PROBES, "periodSeconds", "10" },
    { PROBES, "successThreshold", "1" },
    { PROBES, "failureThreshold", "3" },
    { "httpGet", "path", "/" },
    { "httpGet", "scheme", "HTTP" },
    { "grpc", "service", "" },
    { "fieldRef", "apiVersion", "v1" },
    { "resourceFieldRef", "divisor", "0" },
    { "hostPath", "type", "" },
    { "volumes.configMap volumes.secret volumes.projected volumes.downwardAPI", "defaultMode", "420" },
};

static const char *scalar_text(const json_t *value, struct brief *room)
{
    if (json_is_string(value))
        return json_string_value(value);
    if (!json_is_integer(value))
        return json_is_true(value) ? "true" : "";
    snprintf(room->text, sizeof room->text, "%lld", json_integer_value(value));
    return room->text;
}

static bool read_quantity(const char *parent, const json_t *value, int64_t *milli)
{
    struct brief room;
    struct error err;
    return is_one_of(parent, QUANTITY_MAPS) && quantity_parse(scalar_text(value, &room), milli, &err) == 0;
}

uint64_t stored_digest(const char *parent, const char *name, json_t *value)
{
    uint64_t digest = 0;
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        uint64_t of_member = stored_digest(name, key, member);
        digest += of_member ? hash_mix(hash_text(key), of_member) : 0;
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        digest = hash_mix(digest, stored_digest(parent, name, json_array_get(value, i)));
    struct brief room;
    int64_t milli;
    if (read_quantity(parent, value, &milli))
        return hash_mix(1, (uint64_t)milli);
    const char *text = scalar_text(value, &room);
    return *text || (json_is_string(value) && is_one_of(parent, LABEL_MAPS)) ? hash_text(text) : digest;
}

/* The server writes a quantity with the largest suffix of its family that leaves a whole number. */
static json_t *respelled(int64_t milli, bool binary)
{
    static const char *const prefixes[] = { "", "k", "M", "G", "T", "P" };
    static const char *const binary_prefixes[] = { "", "Ki", "Mi", "Gi", "Ti", "Pi" };
    if (milli % 1000)
        return json_sprintf("%lldm", (long long)milli);
    long long amount = milli / 1000;
    int base = binary ? 1024 : 1000;
    size_t power = 0;
    for (; amount && amount % base == 0 && power + 1 < ARRAY_LEN(prefixes); power++)
        amount /= base;
    return json_sprintf("%lld%s", amount, (binary ? binary_prefixes : prefixes)[power]);
}

bool is_respelled(const char *parent, const json_t *value)
{
    struct brief room;
    int64_t milli;
    if (!read_quantity(parent, value, &milli))
        return false;
    json_t *stored = respelled(milli, strchr(scalar_text(value, &room), 'i'));
    bool differs = !json_equal(stored, value);
    json_decref(stored);
    return differs;
}

static const char *pull_policy(const char *image)
{
    const char *name = strrchr(image, '/') ? strrchr(image, '/') : image;
    const char *tag = strchr(name, ':');
    return !tag || same(tag, ":latest") || starts_with(tag, ":latest@") ? "Always" : "IfNotPresent";
}

static void set_if_absent(json_t *object, const char *name, const char *value)
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, value ? json_string(value) : json_object());
}

static void add_defaults(const char *parent, const char *name, json_t *object)
{
    char path[96];
    snprintf(path, sizeof path, "%s.%s", parent, name);
    for (size_t i = 0; i < ARRAY_LEN(defaults); i++)
        if (is_one_of(name, defaults[i].parents) || is_one_of(path, defaults[i].parents))
            set_if_absent(object, defaults[i].name, defaults[i].value);
    if (is_one_of(name, CONTAINERS))
        set_if_absent(object, "imagePullPolicy", pull_policy(text_of(object, "image")));
    if (same(name, "spec") && *text_of(object, "serviceAccountName"))
        set_if_absent(object, "serviceAccount", text_of(object, "serviceAccountName"));
}

static bool is_left_out(const char *parent, const char *name, const json_t *value)
{
    if (json_is_string(value))
        return !json_string_length(value) && !is_one_of(parent, LABEL_MAPS);
    if (json_is_object(value))
        return !json_object_size(value) && is_one_of(name, LABEL_MAPS " " QUANTITY_MAPS);
    return json_is_array(value)
               ? !json_array_size(value)
               : json_is_false(value) && is_one_of(name, "hostNetwork hostPID hostIPC readOnly");
}

static void store(const char *parent, const char *name, json_t *value)
{
    const char *key;
    json_t *member;
    void *next;
    for (size_t i = 0; i < json_array_size(value); i++)
        store(parent, name, json_array_get(value, i));
    json_object_foreach_safe(value, next, key, member)
    {
        struct brief room;
        int64_t milli;
        if (is_left_out(name, key, member))
            json_object_del(value, key);
        else if (read_quantity(name, member, &milli))
            json_object_set_new(value, key, respelled(milli, strchr(scalar_text(member, &room), 'i')));
        else
            store(name, key, member);
    }
    if (json_is_object(value))
        add_defaults(parent, name, value);
}

uint64_t defaulted_revision(struct value template)
{
    json_t *tree = field_filter_copy_whole(template);
    store("", "template", tree);
    char *text = canonical_json(tree);
    struct parser *parser = parser_create();
    struct value stored;
    uint64_t revision = parser_parse(parser, text, &stored) ? 0 : value_digest(stored, "pod-template-hash");
    parser_destroy(parser);
    free(text);
    return revision;
}

/* The labels that controllers and the API server add to a template. */
#define GENERATED_LABELS                                                                                     \
    "pod-template-hash controller-uid job-name batch.kubernetes.io/controller-uid "                          \
    "batch.kubernetes.io/job-name"

/* A value in a template, with the names on the way to it. */
struct member {
    const char *grandparent, *parent, *name;
    struct value value, object;
};

static bool has_default_value(const struct member *member, const char *text)
{
    for (size_t i = 0; i < ARRAY_LEN(defaults); i++) {
        if (!defaults[i].value || !same(member->name, defaults[i].name) || !same(text, defaults[i].value))
            continue;
        char path[96];
        snprintf(path, sizeof path, "%s.%s", member->grandparent, member->parent);
        return is_one_of(member->parent, defaults[i].parents) || is_one_of(path, defaults[i].parents);
    }
    if (same(member->name, "imagePullPolicy"))
        return same(text, pull_policy(text_at(member->object, "image")));
    if (same(member->name, "pullPolicy")) /* of an image volume */
        return same(text, pull_policy(text_at(member->object, "reference")));
    if (same(member->name, "serviceAccount"))
        return same(text, text_at(member->object, "serviceAccountName"));
    if (same(text, "false"))
        return is_one_of(member->name, "hostNetwork hostPID hostIPC readOnly stdin stdinOnce tty");
    return (same(text, "3600") && same(member->name, "expirationSeconds")) ||
           (same(text, "Filesystem") && same(member->name, "volumeMode")) ||
           (same(text, "0") && same(member->name, "initialDelaySeconds"));
}

/* Each digest is 0 for a value that makes no difference to what is stored. */
static uint64_t scalar_digest(const struct member *member)
{
    struct brief room;
    struct error err;
    int64_t milli;
    const char *text = value_scalar(member->value, &room);
    if (is_one_of(member->parent, LABEL_MAPS))
        return same(member->parent, "labels") && is_one_of(member->name, GENERATED_LABELS)
                   ? 0
                   : hash_mix(2, hash_text(text));
    if (!*text || has_default_value(member, text))
        return 0;
    bool is_quantity = is_one_of(member->parent, QUANTITY_MAPS) || same(member->name, "sizeLimit");
    return is_quantity && quantity_parse(text, &milli, &err) == 0 ? hash_mix(1, (uint64_t)milli)
                                                                  : hash_text(text);
}

static uint64_t member_digest(const struct member *member, const char *except)
{
    if (!value_is_container(member->value))
        return value_exists(member->value) ? scalar_digest(member) : 0;
    uint64_t digest = 0;
    EACH_CHILD (child, member->value) {
        struct member inner = { member->parent, member->name, child.key, child.value, member->value };
        if (same(child.key, "serviceAccount") && !*text_at(member->value, "serviceAccountName"))
            inner.name = "serviceAccountName"; /* the server copies the older field to the newer */
        if (!child.keyed) {
            inner = *member;
            inner.value = child.value;
            digest = hash_mix(digest, member_digest(&inner, except));
        } else if (!except || !same(child.key, except)) {
            uint64_t of_child = member_digest(&inner, except);
            digest += of_child ? hash_mix(hash_text(inner.name), of_child) : 0;
        }
    }
    return digest;
}

uint64_t stored_template_digest(struct value template, const char *except)
{
    return member_digest(&(struct member){ "", "", "template", template, template }, except);
}
