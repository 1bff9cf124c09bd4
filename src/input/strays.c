#include "input/strays.h"

#include "input/readers/implied_kinds.h"

static bool has(const char *text, size_t size, const char *needle)
{
    return memmem(text, size, needle, strlen(needle));
}

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* .gz may follow the extension. */
static bool has_extension(const char *path, const char *extensions)
{
    const char *name = base_name(path);
    size_t size = strlen(name);
    size -= size > 3 && same(name + size - 3, ".gz") ? 3 : 0;
    const char *dot = memrchr(name, '.', size);
    char extension[8];
    size_t length = dot ? (size_t)(name + size - dot - 1) : 0;
    if (length == 0 || length >= sizeof extension)
        return false;
    *(char *)mempcpy(extension, dot + 1, length) = '\0';
    return is_one_of(extension, extensions);
}

static bool has_audit_events(const char *text, size_t size)
{
    return has(text, size, "\"auditID") || has(text, size, "\"AuditId") ||
           has(text, size, "\"protoPayload") || has(text, size, " AUDIT: id=");
}

bool is_sign_of_bundle(const char *entry)
{
    return is_one_of(entry, "cluster-resources cluster-scoped-resources insights-operator audit_logs");
}

bool is_from_cluster(const char *text, size_t size)
{
    return (has(text, size, "resourceVersion") || has(text, size, "\"ResourceVersion\"") ||
            has(text, size, "creationTimestamp: \"") || has(text, size, "\"creationTimestamp\": \"") ||
            has(text, size, "\"creationTimestamp\":\"")) &&
           !has_audit_events(text, size);
}

bool is_hidden_member(const char *name)
{
    return *base_name(name) == '.' || strstr(name, "__MACOSX/") || starts_with(name, ".git/") ||
           strstr(name, "/.git/");
}

bool is_container_log(const char *path)
{
    const char *name = base_name(path);
    const char *pods = strstr(path, "/pods/") ? strstr(path, "/pods/") : strstr(path, "/pod/");
    return is_one_of(name, "logs.txt current.log previous.log previous.insecure.log") ||
           (pods && strstr(pods, "/logs/") && strstr(name, ".log"));
}

bool is_unrelated_log(const char *name, const char *text, size_t size, bool in_bundle)
{
    bool is_named_log = has_extension(name, "log") ||
                        (strstr(base_name(name), ".log.") && !has_extension(name, "json yaml yml"));
    bool is_kubectls = starts_with(text, "apiVersion:") || starts_with(text, "{\n") ||
                       starts_with(text, "{\r\n") || has(text, size, "\"ADDED\"");
    return is_named_log && (in_bundle || starts_with(name, "logs/") || strstr(name, "/logs/")) &&
           !is_kubectls && !has_audit_events(text, size) && (size == 0 || !strstr(base_name(name), "audit"));
}

bool reports_failed_listing(const char *name, const char *text)
{
    const char *base = base_name(name);
    const char *ending = strstr(base, "-errors.json");
    return ending && strstr(name, "cluster-resources/") && strchr(text, '"') &&
           kind_of_file_name(base, (size_t)(ending - base)) != KIND_OTHER;
}

bool name_suggests_objects(const char *name)
{
    return has_extension(name, "yaml yml json jsonl tar tgz zip") || strstr(base_name(name), "audit");
}

bool may_hold_objects(const char *name, const char *text, size_t size, const struct detected_format *detected)
{
    if (has_extension(name, "md rst adoc html sh py go png jpg jpeg gif svg ico pdf db"))
        return false;
    if (detected->binary)
        return detected->refusal || name_suggests_objects(name);
    if (has_extension(name, "yaml yml") && (has(text, size, "{{") || has(text, size, "\nkind:")))
        return true;
    if (has_extension(name, "json yaml") && (kind_of_path(name) != KIND_OTHER || is_from_cluster(text, size)))
        return true;
    return has(text, size, "auditID") ||
           (has(text, size, "apiVersion") && (has(text, size, "kind:") || has(text, size, "\"kind\"")));
}
