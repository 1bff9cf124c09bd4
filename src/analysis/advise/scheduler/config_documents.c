#include "analysis/advise/scheduler/config_documents.h"

#include <math.h>
#include <strings.h>

#include "format/documents.h"
#include "format/field_filter.h"
#include "format/yaml_writer.h"

bool document_has_kind(const json_t *document, const char *kinds)
{
    return is_one_of(member_text(document, "kind"), kinds);
}

/* Earlier versions lay out their scores in other ways. */
bool is_scheduler_configuration(const json_t *document)
{
    return document_has_kind(document, "KubeSchedulerConfiguration") &&
           is_one_of(member_text(document, "apiVersion"),
                     "kubescheduler.config.k8s.io/v1 kubescheduler.config.k8s.io/v1beta3");
}

bool is_volcano_configuration(const json_t *document)
{
    return !member_at(document, "kind") && *member_text(document, "actions");
}

bool is_descheduler_configuration(const json_t *document)
{
    return document_has_kind(document, "DeschedulerPolicy DeschedulerConfiguration");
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

json_t *documents_parse(const char *text)
{
    json_t *documents = json_array();
    struct error ignored;
    if (documents_read_text("", text, keep_document, documents, &ignored))
        json_array_clear(documents);
    restore_types(documents, text);
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        json_t *data = document_has_kind(document, "ConfigMap") ? member_at(document, "data") : NULL;
        for (void *at = json_object_iter(data); at; at = json_object_iter_next(data, at)) {
            const char *entry = json_string_value(json_object_iter_value(at));
            json_t *inner = entry ? documents_parse(entry) : NULL;
            if (member_at(json_array_get(inner, 0), "kind") ||
                is_volcano_configuration(json_array_get(inner, 0)))
                json_object_iter_set(data, at, inner);
            json_decref(inner);
        }
    }
    return documents;
}

void documents_list(json_t *documents, document_list *list)
{
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        json_t *data = document_has_kind(document, "ConfigMap") ? member_at(document, "data") : NULL;
        vec_push(*list, document);
        for (void *at = json_object_iter(data); at; at = json_object_iter_next(data, at))
            documents_list(json_object_iter_value(at), list);
    }
}

void documents_write(struct text *out, const json_t *documents)
{
    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_deep_copy(json_array_get(documents, i));
        json_t *data = document_has_kind(document, "ConfigMap") ? member_at(document, "data") : NULL;
        for (void *at = json_object_iter(data); at; at = json_object_iter_next(data, at)) {
            struct text entry = { 0 };
            documents_write(&entry, json_object_iter_value(at));
            if (entry.len)
                json_object_iter_set_new(data, at, json_string_nocheck(entry.at));
            text_release(&entry);
        }
        text_format(out, "%s", i ? "---\n" : "");
        yaml_write(out, document);
        json_decref(document);
    }
}
