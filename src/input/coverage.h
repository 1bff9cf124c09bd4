/* coverage.h - whether a bundle has all of its cluster's pods and budgets
 *
 * Most diagnostic tools save the pods of only some namespaces, and the nodes then look emptier than they are.
 * That is an omission, unless another input has the pods. */
#ifndef INPUT_COVERAGE_H
#define INPUT_COVERAGE_H

#include "base/ignored.h"
#include "input/objects/reader.h"

/* If the files suggest several tools, the latest in this list counts. */
enum bundle_tool { NO_TOOL, CLUSTER_INFO_DUMP, MUST_GATHER, TROUBLESHOOT, INSIGHTS, BUNDLE_TOOLS };

struct partial_bundle {
    enum bundle_tool tool;
    const char *path;
    size_t first_write, end_write;
};

/* A zeroed coverage is empty and ready. */
struct coverage {
    /* Of the input that is being read. */
    enum bundle_tool tool;
    bool has_kube_public, has_budget_list;
    struct map pod_lists; /* the namespaces that have a file of pods in a support bundle, by hash_bytes */
    size_t first_write;

    VEC(struct partial_bundle) partial;
    struct map whole_namespaces; /* those with pods, in the inputs that may have a whole cluster */
    bool has_bundle, has_whole_budget_list;
    bool has_other_budgets; /* outside the partial bundles */
};

/* Call this after each file, including those that add nothing. */
void coverage_add_file(struct coverage *coverage, const struct reader *reader, const char *name);

/* Call this after each input that the user named.  `path` must outlive the coverage. */
void coverage_end_input(struct coverage *coverage, const struct reader *reader, const char *path);

/* Count the omissions, once all input has been read. */
void coverage_note(const struct coverage *coverage, struct reader *reader, word_list ignored);

void coverage_release(struct coverage *coverage);

#endif
