#include "input/readers/implied_kinds.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "format/lines.h"

enum kind kind_of_file_name(const char *name, size_t size)
{
    static const struct {
        const char *name;
        enum kind kind;
    } short_names[] = { { "pdbs", KIND_PDB }, { "pvs", KIND_VOLUME }, { "pvcs", KIND_PVC } };
    char word[LONGEST_KIND];
    size_t length = 0;
    for (size_t i = 0; i < size && name[i] != '.' && length + 1 < sizeof word; i++)
        if (name[i] != '-')
            word[length++] = name[i];
    word[length] = '\0';
    for (size_t i = 0; i < ARRAY_LEN(short_names); i++)
        if (same(word, short_names[i].name))
            return short_names[i].kind;
    for (enum kind kind = 0; kind < KIND_OTHER && length; kind++)
        if (!strcasecmp(word, kind_types[kind]->resource) || !strcasecmp(word, kind_name(kind)))
            return kind;
    return KIND_OTHER;
}

/* What follows the last folder of this name in the path, or NULL. */
static const char *below(const char *path, const char *folder)
{
    const char *found = NULL;
    for (const char *at = path; (at = strstr(at, folder)); at++)
        if (at == path || at[-1] == '/')
            found = at + strlen(folder);
    return found;
}

static enum kind kind_of_first_part(const char *path)
{
    return path ? kind_of_file_name(path, strcspn(path, "/")) : KIND_OTHER;
}

/* Below the kind's own folder come names of namespaces and objects, which may look like kinds. */
enum kind kind_of_path(const char *path)
{
    if (below(path, "cluster-resources/"))
        return kind_of_first_part(below(path, "cluster-resources/"));
    enum kind kind = kind_of_first_part(below(path, "config/storage/"));
    kind = kind != KIND_OTHER ? kind : kind_of_first_part(below(path, "config/"));
    if (kind != KIND_OTHER)
        return kind;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    kind = kind_of_first_part(name);
    bool is_plural = strcspn(name, ".") > 0 && name[strcspn(name, ".") - 1] == 's';
    return is_plural ? kind : KIND_OTHER;
}

/* A link is /api/v1/[namespaces/NS/]RESOURCE/NAME, or has /apis/GROUP/VERSION in front instead. */
static const char *kind_in_link(const char *link)
{
    const char *name = strrchr(link, '/');
    const char *slash = name ? memrchr(link, '/', (size_t)(name - link)) : NULL;
    enum kind kind = slash ? kind_of_first_part(slash + 1) : KIND_OTHER;
    if (kind == KIND_OTHER)
        return "";
    const char *group = kind_types[kind]->group;
    bool is_same_group =
        starts_with(link, "/api/") || starts_with(link, "/apis/extensions/") ||
        (*group && starts_with(link, "/apis/") && starts_with(link + strlen("/apis/"), group));
    return is_same_group ? kind_name(kind) : "";
}

static const char *kind_by_form(struct value object)
{
    static const char *const signs[][2] = {
        { "involvedObject", "Event" }, { "regarding", "Event" },
        { "status.nodeInfo", "Node" }, { "status.allocatable", "Node" },
        { "spec.containers", "Pod" },  { "spec.names.kind", "CustomResourceDefinition" },
    };
    for (size_t i = 0; i < ARRAY_LEN(signs); i++)
        if (value_exists(value_at(object, signs[i][0])))
            return signs[i][1];
    return "";
}

bool is_list_without_kind(struct value value)
{
    EACH_CHILD (item, value_at(value, "items"))
        return value_exists(value_at(item.value, "metadata.name")) || *kind_by_form(item.value);
    return value_exists(value_at(value, "metadata")) && !value_exists(value_at(value, "metadata.name")) &&
           (value_exists(value_at(value, "items")) ||
            value_exists(value_at(value, "metadata.resourceVersion")));
}

const char *implied_kind_of(struct value object, const char *path)
{
    const char *kind = kind_in_link(text_at(object, "metadata.selfLink"));
    kind = *kind ? kind : kind_by_form(object);
    return *kind || kind_of_path(path) == KIND_OTHER ? kind : kind_name(kind_of_path(path));
}
