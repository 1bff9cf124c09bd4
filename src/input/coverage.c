#include "input/coverage.h"

#include <fnmatch.h>

#include "base/hash.h"
#include "format/yaml_source.h"

#define ADD_PODS "add `kubectl get pods,pdb -A -o yaml` to the input"

static bool path_ends_with(const char *path, const char *pattern)
{
    for (const char *at = path; at; at = strchr(at, '/'), at = at ? at + 1 : NULL)
        if (fnmatch(pattern, at, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static enum bundle_tool tool_of_path(const char *path)
{
    static const struct {
        const char *pattern;
        enum bundle_tool tool;
    } layouts[] = {
        { "config/node/*", INSIGHTS },
        { "config/pod/*", INSIGHTS },
        { "cluster-resources/*", TROUBLESHOOT },
        { "cluster-scoped-resources/*", MUST_GATHER },
        { "namespaces/*/core/*", MUST_GATHER },
        { "namespaces/*/pods/*", MUST_GATHER },
        { "kube-system/pods.*", CLUSTER_INFO_DUMP },
        { "default/pods.*", CLUSTER_INFO_DUMP },
    };
    for (size_t i = 0; i < ARRAY_LEN(layouts); i++)
        if (path_ends_with(path, layouts[i].pattern))
            return layouts[i].tool;
    return NO_TOOL;
}

/* Manifests in a repository may have such paths too, so only objects from a cluster are a sign of the tool.
 */
static bool has_snapshot_writes(const struct trace *trace, size_t first)
{
    for (size_t i = first; i < trace->writes.len; i++)
        if (trace->writes.at[i].source == SOURCE_SNAPSHOT)
            return true;
    return false;
}

void coverage_add_file(struct coverage *coverage, const struct reader *reader, const char *name)
{
    const struct log_file *file = &vec_last(reader->files);
    bool is_dump = file->dump != NOT_A_DUMP || path_ends_with(name, "*/replication-controllers.*");
    enum bundle_tool tool = has_snapshot_writes(reader->trace, file->first) ? tool_of_path(name) : NO_TOOL;
    coverage->tool = MAX(coverage->tool, tool == NO_TOOL && is_dump ? CLUSTER_INFO_DUMP : tool);
    bool is_pod_list = path_ends_with(name, "cluster-resources/pods/*.json*");
    const char *base = is_pod_list ? strrchr(name, '/') + 1 : "";
    if (is_pod_list)
        map_set(&coverage->pod_lists, hash_bytes(base, strcspn(base, ".")), 1);
    coverage->has_budget_list |= path_ends_with(name, "pod-disruption-budgets/*") ||
                                 path_ends_with(name, "policy/poddisruptionbudgets*");
    /* Every cluster has this namespace, and nobody asks for it by name. */
    coverage->has_kube_public |= file->dump == DUMP_OF_ALL || path_ends_with(name, "kube-public/pods.*") ||
                                 path_ends_with(name, "kube-public/core/pods.*") ||
                                 path_ends_with(name, "pods/kube-public.*");
}

static bool is_snapshot_pod(const struct write *write)
{
    return write->kind == KIND_POD && write->source == SOURCE_SNAPSHOT;
}

/* The YAML of one pod, or of one namespace's pods, says nothing about the others. */
static bool has_pods_of_several_namespaces(const struct trace *trace, size_t first)
{
    sym namespace = 0;
    for (size_t i = first; i < trace->writes.len; i++) {
        const struct write *write = &trace->writes.at[i];
        if (!is_snapshot_pod(write))
            continue;
        if (namespace && namespace != write->namespace)
            return true;
        namespace = write->namespace;
    }
    return false;
}

/* Troubleshoot lists every namespace, and then skips in silence those that it may not read. */
static bool has_pods_of_each_namespace(const struct coverage *coverage, const struct trace *trace)
{
    for (size_t i = coverage->first_write; i < trace->writes.len; i++) {
        const struct write *write = &trace->writes.at[i];
        const char *name = catalog_text(&trace->catalog, write->name);
        if (write->kind == KIND_NAMESPACE && write->source == SOURCE_SNAPSHOT &&
            !map_get(&coverage->pod_lists, hash_bytes(name, strlen(name))))
            return false;
    }
    return true;
}

static bool has_budgets(const struct trace *trace, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        if (trace->writes.at[i].kind == KIND_PDB)
            return true;
    return false;
}

void coverage_end_input(struct coverage *coverage, const struct reader *reader, const char *path)
{
    const struct trace *trace = reader->trace;
    size_t first = coverage->first_write;
    bool is_whole = coverage->tool != INSIGHTS && coverage->has_kube_public &&
                    (coverage->tool != TROUBLESHOOT || has_pods_of_each_namespace(coverage, trace));
    bool is_partial = coverage->tool != NO_TOOL && !is_whole;
    if (is_partial) {
        if (has_snapshot_writes(trace, first))
            vec_push(coverage->partial,
                     (struct partial_bundle){ coverage->tool, path, first, trace->writes.len });
    } else if (has_pods_of_several_namespaces(trace, first)) {
        for (size_t i = first; i < trace->writes.len; i++)
            if (is_snapshot_pod(&trace->writes.at[i]))
                map_set(&coverage->whole_namespaces, trace->writes.at[i].namespace, 1);
    }
    coverage->has_other_budgets |= !is_partial && has_budgets(trace, first, trace->writes.len);
    coverage->has_bundle |= coverage->tool != NO_TOOL;
    coverage->has_whole_budget_list |= is_whole && coverage->has_budget_list;
    coverage->tool = NO_TOOL;
    coverage->has_kube_public = coverage->has_budget_list = false;
    map_release(&coverage->pod_lists);
    coverage->first_write = trace->writes.len;
}

/* Input that has all the pods repeats some of the bundle's namespaces.  Other input may only add a few more.
 * Likewise, input that has all the budgets cannot have none if the bundle has some. */
static bool is_completed(const struct coverage *coverage, const struct trace *trace,
                         const struct partial_bundle *bundle)
{
    if (!coverage->has_other_budgets && has_budgets(trace, bundle->first_write, bundle->end_write))
        return false;
    bool has_pods = false;
    for (size_t i = bundle->first_write; i < bundle->end_write; i++) {
        const struct write *write = &trace->writes.at[i];
        if (is_snapshot_pod(write) && map_get(&coverage->whole_namespaces, write->namespace))
            return true;
        has_pods |= is_snapshot_pod(write);
    }
    return !has_pods && coverage->whole_namespaces.count;
}

/* An image's name affects only a score. */
static bool has_redacted_rule(const char *spec)
{
    for (const char *at = spec; (at = strstr(at, REDACTED_ENDING)); at++) {
        const char *quote = memrchr(spec, '"', (size_t)(at - spec));
        size_t key_size = strlen("\"image\":");
        if (!quote || (size_t)(quote - spec) < key_size || !starts_with(quote - key_size, "\"image\":"))
            return true;
    }
    return false;
}

static void note_redactions(struct reader *reader)
{
    const struct catalog *catalog = &reader->trace->catalog;
    EACH (write, reader->trace->writes) {
        if (write->source != SOURCE_SNAPSHOT)
            continue;
        struct full_name name = catalog_full_name(catalog, write->namespace, write->name);
        if (strstr(name.text, REDACTED_ENDING) ||
            strstr(catalog_text(catalog, write->node), REDACTED_ENDING) ||
            has_redacted_rule(catalog_text(catalog, write->pod_spec)))
            reader_note(
                reader, NOTE_INCOMPLETE_INPUT, name.text,
                "objects have a redacted name or scheduling rule, so podsim cannot tell what it matches; "
                "collect the bundle again without that redactor");
    }
}

void coverage_note(const struct coverage *coverage, struct reader *reader, word_list ignored)
{
    static const char *const texts[BUNDLE_TOOLS] = {
        [CLUSTER_INFO_DUMP] =
            "dumps of `kubectl cluster-info` have the pods of only some namespaces, so nodes "
            "look too empty; dump with --all-namespaces, or " ADD_PODS,
        [MUST_GATHER] =
            "bundles from must-gather or `oc adm inspect` have the pods of only some namespaces, so "
            "nodes look too empty; " ADD_PODS,
        [TROUBLESHOOT] =
            "support bundles have the pods of only some namespaces, so nodes look too empty; " ADD_PODS,
        [INSIGHTS] =
            "Insights archives have only a few of the cluster's pods, so nodes look too empty; " ADD_PODS,
    };
    EACH (bundle, coverage->partial) {
        if (is_completed(coverage, reader->trace, bundle))
            continue;
        bool is_ignored = path_is_ignored(ignored, bundle->path);
        reader_note(reader, is_ignored ? NOTE_SKIPPED : NOTE_UNREAD_FILE, bundle->path,
                    is_ignored ? IGNORED_NOTE : texts[bundle->tool]);
    }
    if (coverage->has_bundle && !coverage->has_whole_budget_list &&
        !has_budgets(reader->trace, 0, reader->trace->writes.len))
        reader_note(
            reader, NOTE_UNLISTED_BUDGETS, "",
            "bundles or dumps do not list the cluster's PodDisruptionBudgets; before you ask about a drain, "
            "add `kubectl get pdb,pv,pvc,sts,jobs -A -o yaml` to the input");
    note_redactions(reader);
}

void coverage_release(struct coverage *coverage)
{
    vec_release(coverage->partial);
    map_release(&coverage->pod_lists);
    map_release(&coverage->whole_namespaces);
}
