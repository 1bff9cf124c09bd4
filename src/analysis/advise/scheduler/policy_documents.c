/* The tree is a list of files, each an object with these members:
 *
 *   part       the part of -p, between commas, that led to the file
 *   source     the file's path or bundled name
 *   documents  its documents: see config_documents.h
 *   original   the documents as they were read
 *   uses       true if a Policy's `use` has been taken out, because those files are in the list before it
 *
 * The files of a remedy cannot name one another, since the reports choose their paths. */
#include "analysis/advise/scheduler/policy_documents.h"

#include <unistd.h>

#include "format/stream.h"
#include "policy/component/policy.h"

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
        return documents_parse(policy_bundled_text(source));
    struct stream *stream = stream_open_whole(source, err);
    json_t *documents = stream ? documents_parse(stream_window(stream, &(size_t){ 0 })) : NULL;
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
        if (document_has_kind(document, "Policy"))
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
    add_file(policy, "", name, documents_parse(policy_bundled_text(name)), false);
}

void policy_documents_add_file(json_t *policy, json_t *document)
{
    add_file(policy, "", "", json_array(), false);
    json_array_append_new(member_at(json_array_get(policy, json_array_size(policy) - 1), "documents"),
                          document);
}

document_list policy_documents_list(json_t *policy)
{
    document_list list = { 0 };
    for (size_t i = 0; i < json_array_size(policy); i++)
        documents_list(member_at(json_array_get(policy, i), "documents"), &list);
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

static const char *usual_name(const json_t *file)
{
    document_list list = { 0 };
    const char *name = "policy.yaml";
    documents_list(member_at(file, "documents"), &list);
    EACH (document, list)
        name = is_scheduler_configuration(*document)          ? "scheduler.yaml"
               : is_volcano_configuration(*document)          ? "volcano-scheduler.yaml"
               : is_descheduler_configuration(*document)      ? "descheduler.yaml"
               : is_kueue_configuration(*document)            ? "kueue.yaml"
               : document_has_kind(*document, "ClusterQueue") ? "queues.yaml"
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
    documents_write(&text, member_at(file, "documents"));
    struct policy_file written = { name, findings_text(findings, "%s", text_string(&text)) };
    text_release(&text);
    return written;
}

/* Whether the file is a Policy that did nothing but use others. */
static bool only_uses(const json_t *file)
{
    const json_t *documents = member_at(file, "documents");
    const json_t *first = json_array_get(documents, 0);
    return json_array_size(documents) == 1 && document_has_kind(first, "Policy") &&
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
