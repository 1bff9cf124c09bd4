/* components.c - the list of components */
#include "policy/component/policy.h"

#define COMPONENT(type) extern const struct component_type type;
#include "policy/components.def"
#undef COMPONENT

const struct component_type *const component_types[] = {
#define COMPONENT(type) &(type),
#include "policy/components.def"
#undef COMPONENT
    NULL,
};

static_assert(ARRAY_LEN(component_types) <= MOST_COMPONENT_TYPES, "a policy has room for every component");

const struct declaration *component_declaration(size_t index)
{
    static const struct declaration nothing = { 0 };
    if (index + 1 >= ARRAY_LEN(component_types))
        return NULL;
    return component_types[index]->declaration ? component_types[index]->declaration : &nothing;
}

void *policy_component(const struct policy *policy, const struct component_type *type)
{
    size_t index = 0;
    while (component_types[index] && component_types[index] != type)
        index++;
    return policy->components[index];
}
