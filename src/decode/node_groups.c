#include "decode/node_groups.h"

#include "base/text.h"

bool is_node_group_template(const struct catalog *catalog, const struct write *write)
{
    static const char key[] = "\"" NODE_GROUP_NAME "\":\"";
    if (write->kind != KIND_NODE || write->source != SOURCE_MANIFEST)
        return false;
    const char *found = strstr(catalog_text(catalog, write->annotations), key);
    const char *name = catalog_text(catalog, write->name);
    return found && starts_with(found + strlen(key), name) && found[strlen(key) + strlen(name)] == '"';
}
