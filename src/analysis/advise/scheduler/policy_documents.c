/* The tree is a list of files, each an object with these members:
 *
 *   part       the part of -p, between commas, that led to the file
 *   source     the file's path or bundled name
 *   documents  its documents.  In a ConfigMap, an entry that holds a policy is a list of documents too.
 *   original   the documents as they were read
 *   uses       true if a Policy's `use` has been taken out, because those files are in the list before it
 *
 * The files of a remedy cannot name one another, since the reports choose their paths. */
#include "analysis/advise/scheduler/policy_documents.h"

#include <math.h>
#include <strings.h>
#include <unistd.h>

#include "format/documents.h"
#include "format/field_filter.h"
#include "format/yaml_writer.h"
#include "policy/component/policy.h"

/* Copy the path's first key, and return the rest of the path or NULL. */
static const char *split_path(const char *path, struct brief *key)
{
    size_t size = strcspn(path, ".");
    snprintf(key->text, sizeof key->text, "%.*s", (int)size, path);
    return path[size] ? path + size + 1 : NULL;
}

json_t *member_at(const json_t *tree, const char *path)
{
    struct brief key;
    const char *rest = split_path(path, &key);
    json_t *member = json_object_get(tree, key.text);
    return rest ? member_at(member, rest) : member;
}

const char *member_text(const json_t *tree, const char *path)
{
    const char *text = json_string_value(member_at(tree, path));
    return text ? text : "";
}

json_t *member_made_at(json_t *tree, const char *path, json_t *(*make)(void))
{
    struct brief key;
    const char *rest = split_path(path, &key);
    json_t *member = member_or_create(tree, key.text, rest ? json_object : make);
    return rest ? member_made_at(member, rest, make) : member;
}

json_t *entry_named(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (same(member_text(json_array_get(list, i), "name"), name))
            return json_array_get(list, i);
    return NULL;
}

json_t *entry_made(json_t *list, const char *name)
{
    if (!entry_named(list, name))
        json_array_append_new(list, json_pack("{ss}", "name", name));
    return entry_named(list, name);
}

static bool has_kind(const json_t *document, const char *kinds)
{
    return is_one_of(member_text(document, "kind"), kinds);
}

/* Earlier versions lay out their scores in other ways. */
bool is_scheduler_configuration(const json_t *document)
{
    return has_kind(document, "KubeSchedulerConfiguration") &&
           is_one_of(member_text(document, "apiVersion"),
                     "kubescheduler.config.k8s.io/v1 kubescheduler.config.k8s.io/v1beta3");
}

bool is_volcano_configuration(const json_t *document)
{
    return !member_at(document, "kind") && *member_text(document, "actions");
}

bool is_descheduler_configuration(const json_t *document)
{
    return has_kind(document, "DeschedulerPolicy DeschedulerConfiguration");
}

bool is_kueue_configuration(const json_t *document)
{
    return starts_with(member_text(document, "apiVersion"), "config.kueue.x-k8s.io/");
}

static bool is_quoted_in(const char *source, const char *word)
{
    for (const char *at = strstr(source, word); at; at = strstr(at + 1, word))
        if (at > source && strchr("'\"", at[-1]) && at[strlen(word)] == at[-1])
            return true;
    return false;
}

/* The YAML reader gives fractions, and yes and no, as text.  The real programs refuse them in quotes. */
static json_t *typed_scalar(const char *source, const char *key, const char *text)
{
    double number;
    if (parse_real(text, &number) && isfinite(number) && !strcasestr(key, "version"))
        return is_quoted_in(source, text) ? NULL : json_real(number);
    if (is_one_of(text, "yes Yes YES on On ON no No NO off Off OFF") && !is_quoted_in(source, text))
        return json_boolean(!strcasecmp(text, "yes") || !strcasecmp(text, "on"));
    return NULL;
}

static void restore_types(json_t *tree, const char *source)
{
    for (size_t i = 0; i < json_array_size(tree); i++)
        restore_types(json_array_get(tree, i), source);
    for (void *at = json_object_iter(tree); at; at = json_object_iter_next(tree, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        json_t *typed =
            text && strpbrk(text, ".eEnNoO") ? typed_scalar(source, json_object_iter_key(at), text) : NULL;
        if (typed)
            json_object_iter_set_new(tree, at, typed);
        else
            restore_types(json_object_iter_value(at), source);
    }
}

static int keep_document(void *documents, struct value document, const char *implied_kind, struct error *err)
{
    json_t *copy = field_filter_copy_whole(document);
    (void)err;
    if (*implied_kind && !member_at(copy, "kind"))
        json_object_set_new(copy, "kind", json_string(implied_kind));
    json_array_append_new(documents, copy);
    return 0;
}

/* A text that is not YAML, such as a file of flags, has no documents. */
static json_t *documents_of(const char *text)
{
    json_t *documents = json_array();
    struct error ignored;
    if (documents_read_text("", text, keep_document, documents, &ignored))
        json_array_clear(documents);
    restore_types(documents, text);
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        json_t *data = has_kind(document, "ConfigMap") ? member_at(document, "data") : NULL;
        for (void *at = json_object_iter(data); at; at = json_object_iter_next(data, at)) {
            const char *entry = json_string_value(json_object_iter_value(at));
            json_t *inner = entry ? documents_of(entry) : NULL;
            if (member_at(json_array_get(inner, 0), "kind") ||
                is_volcano_configuration(json_array_get(inner, 0)))
                json_object_iter_set(data, at, inner);
            json_decref(inner);
        }
    }
    return documents;
}

/* The path that `file` means by `name`.  The caller frees it. */
static char *path_beside(const char *file, const char *name)
{
    const char *slash = strrchr(file, '/');
    struct text path = { 0 };
    text_format(&path, "%.*s%s", slash && *name != '/' ? (int)(slash - file) + 1 : 0, file, name);
    return path.at;
}

/* The document may be written to another folder. */
static void make_path_absolute(json_t *object, const char *key, const char *file)
{
    const char *name = member_text(object, key);
    if (!*name || policy_bundled_text(name))
        return;
    char *path = path_beside(file, name);
    char *absolute = realpath(path, NULL);
    if (absolute)
        json_object_set_new(object, key, json_string_nocheck(absolute));
    free(absolute);
    free(path);
}

static void add_file(json_t *policy, const char *part, const char *source, json_t *documents, bool uses)
{
    json_t *file =
        json_pack("{sososb}", "original", json_deep_copy(documents), "documents", documents, "uses", uses);
    json_object_set_new(file, "part", json_string_nocheck(part));
    json_object_set_new(file, "source", json_string_nocheck(source));
    json_array_append_new(policy, file);
}

static json_t *read_documents(const char *source, struct error *err)
{
    if (policy_bundled_text(source))
        return documents_of(policy_bundled_text(source));
    struct stream *stream = stream_open_whole(source, err);
    json_t *documents = stream ? documents_of(stream_window(stream, &(size_t){ 0 })) : NULL;
    stream_close(stream);
    return documents;
}

static int read_source(json_t *policy, const char *part, const char *source, struct error *err);

/* Read what a Policy uses, and take that out of it. */
static int read_used(json_t *policy, const char *part, const char *source, json_t *document,
                     struct error *err)
{
    const json_t *used = member_at(document, "use");
    int status = 0;
    for (size_t i = 0; i < json_array_size(used) && status == 0; i++) {
        const char *name = json_string_value(json_array_get(used, i));
        char *path = name && !policy_bundled_text(name) ? path_beside(source, name) : NULL;
        status = name ? read_source(policy, part, path ? path : name, err) : 0;
        free(path);
    }
    json_object_del(document, "use");
    for (size_t i = 0; i < json_array_size(member_at(document, "schedulers")); i++)
        make_path_absolute(json_array_get(member_at(document, "schedulers"), i), "use", source);
    return status;
}

static int read_source(json_t *policy, const char *part, const char *source, struct error *err)
{
    json_t *documents = read_documents(source, err);
    size_t files_before = json_array_size(policy);
    int status = documents ? 0 : -1;
    for (size_t i = 0; i < json_array_size(documents) && status == 0; i++) {
        json_t *document = json_array_get(documents, i);
        make_path_absolute(document, "pricesFile", source);
        if (has_kind(document, "Policy"))
            status = read_used(policy, part, source, document, err);
    }
    if (documents)
        add_file(policy, part, source, documents, json_array_size(policy) > files_before);
    return status;
}

json_t *policy_documents_read(const char *spec, struct error *err)
{
    json_t *policy = json_array();
    char *parts = mem_string(spec);
    int status = 0;
    for (char *rest = parts; rest && status == 0;) {
        const char *part = strsep(&rest, ",");
        if (strchr(part, '=') && access(part, F_OK))
            add_file(policy, part, part, json_array(), false);
        else
            status = read_source(policy, part, part, err);
    }
    free(parts);
    if (status == 0)
        return policy;
    json_decref(policy);
    return NULL;
}

json_t *policy_documents_of_file(const char *path)
{
    json_t *policy = json_array();
    json_t *documents = read_documents(path, &(struct error){ 0 });
    if (documents)
        add_file(policy, path, path, documents, false);
    return policy;
}

void policy_documents_add_bundled(json_t *policy, const char *name)
{
    add_file(policy, "", name, documents_of(policy_bundled_text(name)), false);
}

void policy_documents_add_file(json_t *policy, json_t *document)
{
    add_file(policy, "", "", json_array(), false);
    json_array_append_new(member_at(json_array_get(policy, json_array_size(policy) - 1), "documents"),
                          document);
}

static void list_documents(json_t *documents, document_list *list)
{
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        json_t *data = has_kind(document, "ConfigMap") ? member_at(document, "data") : NULL;
        vec_push(*list, document);
        for (void *at = json_object_iter(data); at; at = json_object_iter_next(data, at))
            list_documents(json_object_iter_value(at), list);
    }
}

document_list policy_documents_list(json_t *policy)
{
    document_list list = { 0 };
    for (size_t i = 0; i < json_array_size(policy); i++)
        list_documents(member_at(json_array_get(policy, i), "documents"), &list);
    return list;
}

bool policy_documents_has(json_t *policy, bool (*matches)(const json_t *document))
{
    document_list documents = policy_documents_list(policy);
    bool found = false;
    EACH (document, documents)
        found |= matches(*document);
    vec_release(documents);
    return found;
}

static bool is_edited(const json_t *file)
{
    return !json_equal(member_at(file, "documents"), member_at(file, "original"));
}

const char *policy_documents_edited_bundled(const json_t *policy)
{
    for (size_t i = 0; i < json_array_size(policy); i++) {
        const json_t *file = json_array_get(policy, i);
        if (is_edited(file) && policy_bundled_text(member_text(file, "source")))
            return member_text(file, "source");
    }
    return NULL;
}

static bool part_is_edited(const json_t *policy, const char *part)
{
    for (size_t i = 0; i < json_array_size(policy); i++)
        if (same(member_text(json_array_get(policy, i), "part"), part) &&
            is_edited(json_array_get(policy, i)))
            return true;
    return false;
}

static void write_documents(struct text *out, const json_t *documents)
{
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_deep_copy(json_array_get(documents, i));
        json_t *data = has_kind(document, "ConfigMap") ? member_at(document, "data") : NULL;
        for (void *at = json_object_iter(data); at; at = json_object_iter_next(data, at)) {
            struct text entry = { 0 };
            write_documents(&entry, json_object_iter_value(at));
            if (entry.len)
                json_object_iter_set_new(data, at, json_string_nocheck(entry.at));
            text_release(&entry);
        }
        text_format(out, "%s", i ? "---\n" : "");
        yaml_write(out, document);
        json_decref(document);
    }
}

static const char *usual_name(const json_t *file)
{
    document_list list = { 0 };
    const char *name = "policy.yaml";
    list_documents(member_at(file, "documents"), &list);
    EACH (document, list)
        name = is_scheduler_configuration(*document)     ? "scheduler.yaml"
               : is_volcano_configuration(*document)     ? "volcano-scheduler.yaml"
               : is_descheduler_configuration(*document) ? "descheduler.yaml"
               : is_kueue_configuration(*document)       ? "kueue.yaml"
               : has_kind(*document, "ClusterQueue")     ? "queues.yaml"
                                                         : name;
    vec_release(list);
    return name;
}

/* Whether the name would also stand for another part of the remedy's policy. */
static bool name_is_taken(const json_t *policy, const struct remedy *remedy, const char *name)
{
    bool is_taken = false;
    for (size_t i = 0; i < json_array_size(policy); i++) {
        const json_t *file = json_array_get(policy, i);
        is_taken |= same(member_text(file, "source"), name) && !is_edited(file);
    }
    for (size_t i = 0; i < MOST_POLICY_FILES && remedy->files[i].name; i++)
        is_taken |= same(remedy->files[i].name, name);
    return is_taken;
}

static struct policy_file write_file(const json_t *policy, const json_t *file, struct findings *findings,
                                     const struct remedy *remedy)
{
    struct text text = { 0 };
    const char *name = usual_name(file);
    while (name_is_taken(policy, remedy, name))
        name = findings_text(findings, "other-%s", name);
    write_documents(&text, member_at(file, "documents"));
    struct policy_file written = { name, findings_text(findings, "%s", text_string(&text)) };
    text_release(&text);
    return written;
}

/* Whether the file is a Policy that did nothing but use others. */
static bool only_uses(const json_t *file)
{
    const json_t *documents = member_at(file, "documents");
    const json_t *first = json_array_get(documents, 0);
    return json_array_size(documents) == 1 && has_kind(first, "Policy") &&
           json_object_size(first) == 1U + !!member_at(first, "apiVersion") + !!member_at(first, "metadata");
}

bool policy_documents_write(const json_t *policy, struct findings *findings, struct remedy *remedy)
{
    struct text spec = { 0 };
    size_t written = 0;
    *remedy = (struct remedy){ 0 };
    for (size_t i = 0; i < json_array_size(policy) && written <= MOST_POLICY_FILES; i++) {
        const json_t *file = json_array_get(policy, i);
        const char *name = member_text(file, "source");
        bool is_split = part_is_edited(policy, member_text(file, "part"));
        if (is_split ? only_uses(file) : !same(name, member_text(file, "part")))
            continue;
        if (is_split && (is_edited(file) || json_is_true(member_at(file, "uses"))) &&
            ++written <= MOST_POLICY_FILES) {
            remedy->files[written - 1] = write_file(policy, file, findings, remedy);
            name = remedy->files[written - 1].name;
        }
        text_format(&spec, "%s%s", spec.len ? "," : "", name);
    }
    remedy->policy = findings_text(findings, "%s", text_string(&spec));
    text_release(&spec);
    return written <= MOST_POLICY_FILES;
}
