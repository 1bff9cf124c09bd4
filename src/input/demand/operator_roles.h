/* operator_roles.h - the names, the labels and the shapes of the pods of an operator's roles */
#ifndef INPUT_DEMAND_OPERATOR_ROLES_H
#define INPUT_DEMAND_OPERATOR_ROLES_H

#include "input/demand/demand_builder.h"

/* One pod of a role.  A number is -1 to stand for all the role's pods. */
struct role_member {
    const struct operator_role *role;
    sym object_name;
    int32_t group, replica, index;
};

/* Replace the placeholders in a name or a label's value. */
sym role_member_text(struct catalog *catalog, const struct role_member *member, sym pattern);

/* Return `labels` with those that the operator adds.  Of the labels that have a number in them, only those
 * are added that something selects by, and whose numbers `member` gives. */
sym role_member_labels(struct demand_builder *builder, const struct role_member *member, sym labels);

/* The index of the role that a recorded pod is most like. */
uint32_t role_of_pod(struct demand_builder *builder, const struct operator_spec *operated, sym object_name,
                     const struct write *pod);

/* Whether two specs differ at most in their numbers of pods, and in what does not affect scheduling. */
bool roles_are_alike(struct decoder *decoder, const struct operator_spec *a, const struct operator_spec *b);

#endif
