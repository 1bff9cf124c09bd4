#include "model/node.h"

bool node_term_matches(const struct node_term *term, const struct object *node)
{
    EACH (requirement, term->name)
        if ((requirement->values.at[0] == node->name) != (requirement->op == OP_IN))
            return false;
    return selector_matches(&term->labels, node->labels);
}

bool node_selector_matches(const struct node_selector *selector, const struct object *node)
{
    EACH (term, *selector)
        if (node_term_matches(term, node))
            return true;
    return !selector->present;
}

bool node_rules_select(const struct node_rules *rules, const struct object *node)
{
    return selector_matches(&rules->selector, node->labels) &&
           node_selector_matches(&rules->affinity.required, node);
}

static const struct toleration *find_toleration(const struct node_rules *rules, const struct taint *taint)
{
    EACH (toleration, rules->tolerations)
        if ((toleration->effect == EFFECT_ANY || toleration->effect == taint->effect) &&
            (!toleration->key || toleration->key == taint->key) &&
            (toleration->any_value || toleration->value == taint->value))
            return toleration;
    return NULL;
}

bool node_rules_tolerate(const struct node_rules *rules, const struct taint *taint)
{
    return find_toleration(rules, taint);
}

bool node_rules_tolerate_resource(const struct node_rules *rules, sym resource)
{
    EACH (toleration, rules->tolerations)
        if (toleration->key == resource && toleration->any_value && toleration->effect == EFFECT_NO_SCHEDULE)
            return true;
    return false;
}

bool node_rules_tolerate_node(const struct node_rules *rules, const struct object *node)
{
    EACH (taint, node->node->taints)
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE && !find_toleration(rules, taint))
            return false;
    return true;
}

usec node_rules_toleration_time(const struct node_rules *rules, const struct object *node)
{
    usec toleration_time = NEVER;
    EACH (taint, node->node->taints) {
        if (taint->effect == EFFECT_NO_EXECUTE) {
            const struct toleration *toleration = find_toleration(rules, taint);
            toleration_time = toleration ? MIN(toleration_time, toleration->toleration_time) : 0;
        }
    }
    return toleration_time;
}

bool node_has_taint(const struct object *node, sym key)
{
    if (node)
        EACH (taint, node->node->taints)
            if (taint->key == key)
                return true;
    return false;
}

bool node_taints_equal(const struct object *a, const struct object *b)
{
    if (a->node->taints.len != b->node->taints.len)
        return false;
    for (size_t i = 0; i < a->node->taints.len; i++) {
        const struct taint *left = &a->node->taints.at[i];
        const struct taint *right = &b->node->taints.at[i];
        if (left->key != right->key || left->value != right->value || left->effect != right->effect)
            return false;
    }
    return true;
}

const struct object *node_with_cordon(struct arena *arena, const struct object *node, sym key, bool cordoned)
{
    struct object *version = arena_copy(arena, node, sizeof *node);
    struct node_spec *spec = arena_copy(arena, node->node, sizeof *spec);
    VEC(struct taint) taints = { 0 };
    EACH (taint, spec->taints)
        if (taint->key != key)
            vec_push(taints, *taint);
    if (cordoned)
        vec_push(taints, (struct taint){ key, 0, EFFECT_NO_SCHEDULE });
    arena_keep(arena, spec->taints, taints);
    spec->unschedulable = cordoned;
    version->node = spec;
    return version;
}
