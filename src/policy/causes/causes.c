/* causes.c - the component that declares the tables of causes
 *
 * No policy configures it.  As a component's tables, they are added to the results files that lack them, so
 * those files need no new format version. */
#include "policy/component/component.h"
#include "run/cause_tables.h"

static bool recognises(struct value document)
{
    (void)document;
    return false;
}

const struct component_type causes_component = {
    .name = "causes",
    .declaration = &cause_tables_declaration,
    .recognises = recognises,
};
