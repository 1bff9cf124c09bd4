#include "input/demand/operator_roles.h"

#include "base/text.h"

/* The placeholder at the start of the text, or PLACEHOLDERS. */
static enum placeholder placeholder_at(const char *text)
{
    bool found = text[0] == '{' && text[1] >= '0' && text[1] < '0' + PLACEHOLDERS && text[2] == '}';
    return found ? (enum placeholder)(text[1] - '0') : PLACEHOLDERS;
}

static int32_t number_for(const struct role_member *member, enum placeholder placeholder)
{
    if (placeholder == PLACEHOLDER_GROUP)
        return member->group;
    return placeholder == PLACEHOLDER_REPLICA ? member->replica : member->index;
}

sym role_member_text(struct catalog *catalog, const struct role_member *member, sym pattern)
{
    struct text text = { 0 };
    for (const char *rest = catalog_text(catalog, pattern); *rest;) {
        enum placeholder placeholder = placeholder_at(rest);
        if (placeholder == PLACEHOLDERS)
            text_append(&text, rest, 1);
        else if (placeholder >= PLACEHOLDER_GROUP)
            text_format(&text, "%d", MAX(0, number_for(member, placeholder)));
        else
            text_format(&text, "%s",
                        catalog_text(catalog, placeholder == PLACEHOLDER_NAME ? member->object_name
                                                                              : member->role->name));
        rest += placeholder == PLACEHOLDERS ? 1 : strlen("{0}");
    }
    sym result = catalog_intern(catalog, text_string(&text));
    text_release(&text);
    return result;
}

enum numbering { UNNUMBERED, NUMBERS_KNOWN, NUMBERS_UNKNOWN };

static enum numbering numbering_of(const struct role_member *member, const char *pattern)
{
    enum numbering numbering = UNNUMBERED;
    for (; *pattern; pattern++) {
        enum placeholder placeholder = placeholder_at(pattern);
        if (placeholder >= PLACEHOLDER_GROUP && placeholder != PLACEHOLDERS)
            numbering = MAX(numbering, number_for(member, placeholder) < 0 ? NUMBERS_UNKNOWN : NUMBERS_KNOWN);
    }
    return numbering;
}

sym role_member_labels(struct demand_builder *builder, const struct role_member *member, sym labels)
{
    struct catalog *catalog = &builder->trace->catalog;
    const struct labels *added = catalog_labels(catalog, member->role->added_labels);
    bool is_one_pod = member->index >= 0;
    EACH (label, *added) {
        const char *key = catalog_text(catalog, label->key);
        enum numbering numbering = numbering_of(member, catalog_text(catalog, label->value));
        if (numbering == UNNUMBERED ? !is_one_pod
                                    : numbering == NUMBERS_KNOWN && demand_selects_by(builder, key))
            labels = catalog_labels_with(
                catalog, labels, key, catalog_text(catalog, role_member_text(catalog, member, label->value)));
    }
    return labels;
}

/* Add a point for each of the labels that the pod has, and take one off for each that it has otherwise. */
static int64_t agreement(struct catalog *catalog, const struct role_member *member, sym wanted,
                         const struct labels *actual)
{
    const struct labels *labels = catalog_labels(catalog, wanted);
    int64_t points = 0;
    EACH (label, *labels) {
        sym value = labels_get(actual, label->key);
        if (value != NONE && numbering_of(member, catalog_text(catalog, label->value)) == UNNUMBERED)
            points += value == role_member_text(catalog, member, label->value) ? 1 : -1;
    }
    return points;
}

uint32_t role_of_pod(struct demand_builder *builder, const struct operator_spec *operated, sym object_name,
                     const struct write *pod)
{
    struct decoder *decoder = builder->admission->decoder;
    struct catalog *catalog = decoder->catalog;
    const struct labels *labels = catalog_labels(catalog, pod->pod_labels);
    const struct requests *requests = decode_pod_spec(decoder, pod->pod_spec)->requests;
    int64_t most = INT64_MIN;
    uint32_t best = 0;
    EACH (role, operated->roles) {
        const struct role_member member = { role, object_name, -1, -1, -1 };
        int64_t points = 4 * agreement(catalog, &member, role->added_labels, labels) +
                         2 * agreement(catalog, &member, role->labels, labels) +
                         (decode_pod_spec(decoder, role->spec)->requests == requests);
        if (points > most)
            best = (uint32_t)(role - operated->roles.at);
        most = MAX(most, points);
    }
    return best;
}

/* An API server fills in defaults, so the texts of a live object and of its manifest are seldom equal. */
static bool specs_are_alike(const struct pod_spec *a, const struct pod_spec *b)
{
    return a->requests == b->requests && a->node_rules == b->node_rules &&
           a->priority_class == b->priority_class && a->has_pod_rules == b->has_pod_rules &&
           a->images.len == b->images.len &&
           memcmp(a->images.at, b->images.at, a->images.len * sizeof(sym)) == 0;
}

bool roles_are_alike(struct decoder *decoder, const struct operator_spec *a, const struct operator_spec *b)
{
    bool alike = a->roles.len == b->roles.len;
    for (size_t i = 0; alike && i < a->roles.len; i++)
        alike = a->roles.at[i].name == b->roles.at[i].name &&
                specs_are_alike(decode_pod_spec(decoder, a->roles.at[i].spec),
                                decode_pod_spec(decoder, b->roles.at[i].spec));
    return alike;
}
