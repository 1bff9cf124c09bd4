#include "model/node_query.h"

#include <fnmatch.h>

#include "base/text.h"
#include "model/pools.h"

static bool is_named(const struct catalog *catalog, const char *query, const struct object *node)
{
    struct full_name pool = inferred_pool(catalog, node);
    struct full_name type = node_type(catalog, node);
    const char *const names[] = { catalog_text(catalog, node->name), pool.text, type.text };
    char *patterns = mem_string(query);
    char *place = NULL;
    bool found = false;
    for (const char *pattern = strtok_r(patterns, ", ", &place); pattern;
         pattern = strtok_r(NULL, ", ", &place))
        for (size_t i = 0; i < ARRAY_LEN(names); i++)
            found |= fnmatch(pattern, names[i], FNM_CASEFOLD) == 0;
    free(patterns);
    return found;
}

bool node_query_matches(const struct catalog *catalog, const struct node_query *query,
                        const struct object *node)
{
    if (query->pool && !same(inferred_pool(catalog, node).text, catalog_text(catalog, query->pool)))
        return false;
    return query->patterns ? is_named(catalog, catalog_text(catalog, query->patterns), node)
                           : selector_matches(&query->labels, node->labels);
}
