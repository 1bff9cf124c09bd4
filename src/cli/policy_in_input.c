#include "cli/policy_in_input.h"

#include <dirent.h>
#include <sys/stat.h>

#include "analysis/advise/scheduler/policy_documents.h"
#include "input/objects/unmodelled_kinds.h"

enum { LARGEST_CONFIGURATION = 64 * 1024 };

static bool is_configuration(const json_t *document)
{
    return same(member_text(document, "kind"), "KubeSchedulerConfiguration") ||
           is_volcano_configuration(document) || is_descheduler_configuration(document) ||
           is_kueue_configuration(document);
}

static bool is_something_else(const json_t *document)
{
    return !is_configuration(document) && !same(member_text(document, "kind"), "ConfigMap");
}

/* A path with a comma could not be given to -p. */
static void consider_file(const char *path, struct text *name)
{
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > LARGEST_CONFIGURATION ||
        strchr(path, ','))
        return;
    json_t *documents = policy_documents_of_file(path);
    if (policy_documents_has(documents, is_configuration) &&
        !policy_documents_has(documents, is_something_else))
        text_format(name, "%s%s%s", name->len ? "," : "", policy_bundled_text(path) ? "./" : "", path);
    json_decref(documents);
}

static void consider_input(const char *path, struct text *name)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    consider_file(path, name);
    for (int i = 0; i < count; i++) {
        struct text inner = { 0 };
        text_format(&inner, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
        if (*entries[i]->d_name != '.')
            consider_file(inner.at, name);
        text_release(&inner);
        free(entries[i]);
    }
    free(entries);
}

/* The warning stays if it counts more documents than the policy has. */
static void withdraw_warning(struct notes *notes, const char *name)
{
    json_t *documents = policy_documents_read(name, &(struct error){ 0 });
    document_list used = policy_documents_list(documents);
    struct notes kept = { 0 };
    EACH (note, *notes)
        if (!same(note->text, POLICY_AS_INPUT_NOTE) || note->count > (int64_t)used.len)
            notes_copy(&kept, note);
    notes_release(notes);
    *notes = kept;
    vec_release(used);
    json_decref(documents);
}

int use_policy_in_input(struct loaded_inputs *loaded, struct invocation *call, struct text *name)
{
    if (flag_values(call, "policy")->len)
        return 0;
    EACH (operand, call->operands)
        consider_input(*operand, name);
    if (name->len == 0)
        return 0;
    policy_destroy(loaded->policy);
    loaded->policy_name = name->at;
    loaded->policy = loaded_inputs_policy(loaded, call, name->at, flag_values(call, "set"));
    if (!loaded->policy)
        return error_place(&call->err, "without -p, the policy is the input's own");
    withdraw_warning(&loaded->trace->reading_notes, name->at);
    return 0;
}
