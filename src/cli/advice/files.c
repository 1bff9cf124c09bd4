#include "cli/advice/files.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/advise/scheduler/policy_documents.h"
#include "analysis/advise/trial.h"
#include "cli/output_file.h"
#include "format/yaml_json.h"
#include "input/objects/applying.h"
#include "report/render/escape.h"

#define SIGNATURE "# Written by podsim advise"

struct advice_file {
    const char *path, *text;
    bool is_private; /* it has the user's own configuration, which may hold keys */
};

struct writer {
    struct invocation *call;
    struct findings *findings;
    const char *prefix; /* the folder, with a slash */
    VEC(struct advice_file) files;
};

/* The input that is the folder or holds it, or NULL.  The folder need not exist yet. */
static const char *input_around(const struct invocation *call, const char *folder)
{
    char *path = mem_string(folder);
    char *inner = realpath(path, NULL);
    for (char *rest = path; !inner && strlen(rest) > 1; inner = realpath(rest, NULL))
        rest = dirname(rest);
    inner = inner ? inner : realpath(".", NULL);
    const char *found = NULL;
    EACH (operand, call->operands) {
        char *outer = realpath(*operand, NULL);
        if (inner && outer && starts_with(inner, outer) && strchr("/", inner[strlen(outer)]))
            found = *operand;
        free(outer);
    }
    free(inner);
    free(path);
    return found;
}

static int make_folders(const char *folder, struct error *err)
{
    char *path = mem_string(folder);
    int cause = 0;
    for (size_t end = 1; end <= strlen(folder) && !cause; end++) {
        if (folder[end] && folder[end] != '/')
            continue;
        path[end] = '\0';
        cause = mkdir(path, 0777) && errno != EEXIST ? errno : 0;
        path[end] = folder[end];
    }
    free(path);
    return cause ? error_set(err, "%s: cannot be made: %s; choose another folder", folder, strerror(cause))
                 : 0;
}

int make_advice_folder(struct invocation *call, const char *folder)
{
    struct stat status;
    if (!*folder || same(folder, "-") || strchr(folder, ','))
        return error_set(&call->err,
                         "--write is \"%s\"; name a folder, and without a comma, at which -p would split it",
                         folder);
    if (!stat(folder, &status) && !S_ISDIR(status.st_mode))
        return error_set(&call->err, "%s: this is a file, and --write needs a folder; choose another name",
                         folder);
    const char *input = input_around(call, folder);
    if (input)
        return error_set(
            &call->err,
            "--write %s is within the input %s, so later runs would take the patches for applied; "
            "choose a folder outside it",
            folder, input);
    return make_folders(folder, &call->err);
}

static void add_patch_command(struct text *script, json_t *patch)
{
    const char *version = member_text(patch, "apiVersion");
    int group_size = strchr(version, '/') ? (int)strcspn(version, "/") : 0;
    struct text type = { 0 };
    text_format(&type, "%s%s%.*s", member_text(patch, "kind"), group_size ? "." : "", group_size, version);
    /* As a word of its own, a name that starts with a dash would be a flag. */
    text_format(&type, "/%s", member_text(patch, "metadata.name"));
    text_format(script, "kubectl \"$@\" patch");
    add_shell_word(script, type.at);
    if (*member_text(patch, "metadata.namespace")) {
        text_format(script, " -n");
        add_shell_word(script, member_text(patch, "metadata.namespace"));
    }
    /* A custom resource takes no strategic merge patch. */
    if (memchr(version, '.', (size_t)group_size) && !strstr(version, ".k8s.io/"))
        text_format(script, " --type merge");
    text_release(&type);

    if (json_object_size(member_at(patch, "metadata.annotations")) == 0)
        json_object_del(patch, "metadata");
    json_object_del(patch, "apiVersion");
    json_object_del(patch, "kind");
    char *text = json_dumps(patch, JSON_COMPACT);
    text_format(script, " -p");
    add_shell_word(script, text);
    free(text);
}

/* `kubectl apply` would remove the fields that a patch leaves out, and `kubectl patch` takes one object. */
static int add_command(void *script, const char *json, const char *implied_kind, size_t line,
                       struct error *err)
{
    (void)implied_kind, (void)line, (void)err;
    json_t *manifest = json_loads(json, 0, NULL);
    if (json_object_del(member_at(manifest, "metadata.annotations"), PATCH_ANNOTATION) == 0) {
        add_patch_command(script, manifest);
    } else {
        text_format(script, "printf %%s");
        add_shell_word(script, json);
        text_format(script, " | kubectl \"$@\" apply -f -");
    }
    text_format(script, "\n");
    json_decref(manifest);
    return 0;
}

static const char *add_file(struct writer *writer, size_t number, const char *ending, const char *text,
                            bool is_private)
{
    const char *path = findings_text(writer->findings, "%s%zu%s", writer->prefix, number, ending);
    vec_push(writer->files, (struct advice_file){
                                path, findings_text(writer->findings, SIGNATURE "\n%s", text), is_private });
    return path;
}

static int add_patch(struct writer *writer, size_t number, const char *patch, struct delivery *delivery)
{
    struct text text = { 0 };
    text_format(&text,
                "# These are patches, for podsim or Kustomize. To change a cluster, run %zu.sh.\n"
                "# Do not use `kubectl apply`, which may remove the fields that a patch leaves out.\n%s",
                number, patch);
    delivery->patch = add_file(writer, number, ".yaml", text.at, false);
    text_reset(&text);
    text_format(&text, "# Arguments go to kubectl, such as --context NAME or --dry-run=server.\nset -e\n");
    struct stream *stream = stream_of_bytes(patch, strlen(patch));
    int status = yaml_each_as_json(stream, add_command, &text, &writer->call->err) ? -1 : 0;
    stream_close(stream);
    delivery->script = add_file(writer, number, ".sh", text.at, false);
    text_reset(&text);
    text_format(&text, "sh");
    add_shell_word(&text, delivery->script);
    delivery->apply = findings_text(writer->findings, "%s", text.at);
    text_release(&text);
    return status;
}

static void add_policy(struct writer *writer, size_t number, const struct remedy *remedy,
                       struct delivery *delivery)
{
    const char *paths[MOST_POLICY_FILES] = { 0 };
    struct text text = { 0 };
    for (size_t i = 0; i < MOST_POLICY_FILES && remedy->files[i].name; i++) {
        paths[i] = add_file(writer, number, findings_text(writer->findings, "-%s", remedy->files[i].name),
                            remedy->files[i].text, true);
        text_format(&text, "%s%s", i ? " and " : "", paths[i]);
    }
    delivery->policy_files = text.len ? findings_text(writer->findings, "%s", text.at) : NULL;
    text_reset(&text);
    remedy_policy_with_paths(remedy, paths, &text);
    delivery->policy = findings_text(writer->findings, "%s", text_string(&text));
    text_release(&text);
}

/* The advice is about the policy as it was read, so its files must stay as they are. */
static int refuse_policy_file(struct invocation *call, const char *path)
{
    struct stat output;
    struct stat input;
    char *parts = mem_string(flag_text(call, "policy", ""));
    bool is_policy = false;
    for (char *rest = stat(path, &output) ? NULL : parts; rest;)
        is_policy |= !stat(strsep(&rest, ","), &input) && input.st_dev == output.st_dev &&
                     input.st_ino == output.st_ino;
    free(parts);
    return is_policy
               ? error_set(&call->err,
                           "%s: -p names this file, so podsim will not overwrite it; give --write another "
                           "folder",
                           path)
               : 0;
}

static int save_files(struct writer *writer)
{
    static const struct sealed_type type = { SIGNATURE, " (", ")" };
    struct invocation *call = writer->call;
    EACH (file, writer->files)
        if (refuse_policy_file(call, file->path) || output_check_text(call, file->path, SIGNATURE))
            return -1;
    int status = 0;
    mode_t usual = umask(0);
    EACH (file, writer->files) {
        umask(file->is_private ? usual | 077 : usual);
        status = status ? status : output_save_sealed(call, file->path, &type, file->text);
    }
    umask(usual);
    return status;
}

static bool is_advice_file(const char *path)
{
    char start[sizeof SIGNATURE] = "";
    struct stat status;
    FILE *file = stat(path, &status) || !S_ISREG(status.st_mode) ? NULL : fopen(path, "r");
    bool is_signed = file && fgets(start, sizeof start, file) && same(start, SIGNATURE);
    if (file)
        fclose(file);
    return is_signed;
}

static size_t count_advice_files(const struct writer *writer)
{
    DIR *folder = opendir(writer->prefix);
    size_t count = 0;
    for (const struct dirent *entry = folder ? readdir(folder) : NULL; entry; entry = readdir(folder))
        count += is_advice_file(findings_text(writer->findings, "%s%s", writer->prefix, entry->d_name));
    if (folder)
        closedir(folder);
    return count;
}

int write_advice_files(struct invocation *call, const char *folder, struct findings *findings,
                       struct delivery *deliveries, size_t *stale)
{
    struct writer writer = { .call = call,
                             .findings = findings,
                             .prefix = findings_text(findings, "%s%s%s", *folder == '-' ? "./" : "", folder,
                                                     folder[strlen(folder) - 1] == '/' ? "" : "/") };
    int status = 0;
    for (size_t i = 0; i < findings->advice.len && status == 0; i++) {
        struct remedy remedy = findings->advice.at[i].remedy;
        if (remedy.policy)
            add_policy(&writer, i + 1, &remedy, &deliveries[i]);
        if (remedy.patch)
            status = add_patch(&writer, i + 1, remedy.patch, &deliveries[i]);
    }
    status = status ? status : save_files(&writer);
    *stale = status ? 0 : MAX(count_advice_files(&writer), writer.files.len) - writer.files.len;
    vec_release(writer.files);
    return status;
}
