/* decode_selectors.c - label selectors, node affinity and tolerations */
#include "base/hash.h"
#include "base/text.h"
#include "decode/decode.h"

#define LABEL_OPERATORS "In NotIn Exists DoesNotExist"

typedef VEC(struct requirement) requirements;

static void add_label_map(struct decoder *decoder, requirements *list, struct value map)
{
    EACH_CHILD (pair, map) {
        sym value = catalog_intern(decoder->catalog, value_text(pair.value));
        vec_push(*list, (struct requirement){
                            .key = catalog_intern(decoder->catalog, pair.key),
                            .op = OP_IN,
                            .values = { arena_copy(&decoder->catalog->arena, &value, sizeof value), 1 },
                        });
    }
}

/* Return false if one of the expressions can never match. */
static bool add_expressions(struct decoder *decoder, requirements *list, struct value expressions,
                            const char *operators)
{
    bool possible = true;
    EACH_CHILD (item, expressions) {
        struct requirement requirement = {
            .key = decode_symbol(decoder, item.value, "key"),
            .op = (enum selector_op)decode_choice(decoder, item.value, "operator", operators, -1),
        };
        VEC(sym) values = { 0 };
        EACH_CHILD (value, value_at(item.value, "values"))
            vec_push(values, catalog_intern(decoder->catalog, value_text(value.value)));
        if (selector_op_is_numeric(requirement.op))
            possible &= values.len == 1 &&
                        parse_integer(catalog_text(decoder->catalog, values.at[0]), &requirement.number);
        else if ((requirement.op == OP_IN || requirement.op == OP_NOT_IN) && values.len == 0)
            decode_fail(decoder, "operator", "the operator %s on %s has no values; list at least one",
                        text_at(item.value, "operator"), text_at(item.value, "key"));
        arena_keep(&decoder->catalog->arena, requirement.values, values);
        vec_push(*list, requirement);
    }
    return possible;
}

struct selector decode_label_map(struct decoder *decoder, struct value value)
{
    struct selector selector = { 0 };
    requirements list = { 0 };
    add_label_map(decoder, &list, value);
    arena_keep(&decoder->catalog->arena, selector, list);
    return selector;
}

struct selector decode_selector(struct decoder *decoder, struct value value)
{
    struct selector selector = { .matches_nothing = !value_exists(value) };
    requirements list = { 0 };
    add_label_map(decoder, &list, value_at(value, "matchLabels"));
    add_expressions(decoder, &list, value_at(value, "matchExpressions"), LABEL_OPERATORS);
    arena_keep(&decoder->catalog->arena, selector, list);
    return selector;
}

static struct node_term decode_node_term(struct decoder *decoder, struct value value)
{
    requirements labels = { 0 };
    requirements name = { 0 };
    bool possible =
        add_expressions(decoder, &labels, value_at(value, "matchExpressions"), LABEL_OPERATORS " Gt Lt");
    add_expressions(decoder, &name, value_at(value, "matchFields"), "In NotIn");
    EACH (field, name)
        if (field->values.len != 1 || !same(catalog_text(decoder->catalog, field->key), "metadata.name"))
            decode_fail(
                decoder, "matchFields",
                "matchFields takes only the key metadata.name, with one value; write a term for each node");
    struct node_term term = { .labels.matches_nothing = !possible || labels.len + name.len == 0 };
    arena_keep(&decoder->catalog->arena, term.labels, labels);
    arena_keep(&decoder->catalog->arena, term.name, name);
    return term;
}

struct node_selector decode_node_selector(struct decoder *decoder, struct value value)
{
    struct node_selector selector = { .present = value_exists(value) };
    VEC(struct node_term) terms = { 0 };
    EACH_CHILD (term, value_at(value, "nodeSelectorTerms"))
        vec_push(terms, decode_node_term(decoder, term.value));
    arena_keep(&decoder->catalog->arena, selector, terms);
    return selector;
}

struct node_affinity decode_node_affinity(struct decoder *decoder, struct value value)
{
    struct node_affinity affinity = { .required = decode_node_selector(decoder, value_at(value, REQUIRED)) };
    VEC(struct node_preference) preferred = { 0 };
    EACH_CHILD (item, value_at(value, PREFERRED)) {
        struct node_preference preference = { .weight =
                                                  decode_integer(decoder, item.value, "weight", 0, 1, 100) };
        preference.term = decode_node_term(decoder, value_at(item.value, "preference"));
        vec_push(preferred, preference);
    }
    arena_keep(&decoder->catalog->arena, affinity.preferred, preferred);
    return affinity;
}

void decode_tolerations(struct decoder *decoder, struct node_rules *rules, struct value list)
{
    VEC(struct toleration) tolerations = { 0 };
    EACH_CHILD (item, list) {
        struct toleration toleration = { .key = decode_symbol(decoder, item.value, "key") };
        toleration.value = decode_symbol(decoder, item.value, "value");
        toleration.any_value = decode_choice(decoder, item.value, "operator", "Equal Exists", 0);
        toleration.effect = decode_effect(decoder, item.value, false);
        bool at_once = value_integer(value_at(item.value, "tolerationSeconds"), 0) < 0;
        toleration.toleration_time =
            at_once ? 0 : decode_seconds(decoder, item.value, "tolerationSeconds", NEVER);
        vec_push(tolerations, toleration);
    }
    /* The tolerations that the DefaultTolerationSeconds admission plugin adds.  They come last, so that a
     * pod's own tolerations take precedence. */
    static const char *const conditions[] = { NOT_READY_TAINT, UNREACHABLE_TAINT };
    for (size_t i = 0; i < ARRAY_LEN(conditions); i++)
        vec_push(tolerations, (struct toleration){ catalog_intern(decoder->catalog, conditions[i]), 0, true,
                                                   EFFECT_NO_EXECUTE, 300 * SECOND });
    arena_keep(&decoder->catalog->arena, rules->tolerations, tolerations);
}

const struct node_rules *decode_node_rules(struct decoder *decoder, struct value spec)
{
    struct catalog *catalog = decoder->catalog;
    struct value selector = value_at(spec, "nodeSelector");
    struct value affinity = value_at(spec, "affinity.nodeAffinity");
    struct value tolerations = value_at(spec, "tolerations");
    uint64_t key = hash_mix(MEMO_NODE_RULES, value_digest(selector, NULL));
    key = hash_mix(hash_mix(key, value_digest(affinity, NULL)), value_digest(tolerations, NULL));
    struct node_rules *rules = map_pointer(&catalog->decoded, key);
    if (rules)
        return rules;
    rules = ARENA_NEW(&catalog->arena, struct node_rules, 1);
    rules->id = catalog->node_rules_count++;
    rules->selector = decode_label_map(decoder, selector);
    rules->affinity = decode_node_affinity(decoder, affinity);
    decode_tolerations(decoder, rules, tolerations);
    map_set_pointer(&catalog->decoded, key, rules);
    return rules;
}
