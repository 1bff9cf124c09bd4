/* explained.h - the pod, workload, namespace or node of a stored run that a user asks about */
#ifndef ANALYSIS_EXPLAIN_EXPLAINED_H
#define ANALYSIS_EXPLAIN_EXPLAINED_H

#include "base/arena.h"
#include "results/db/database.h"

enum explained_kind { EXPLAINED_RUN, EXPLAINED_NAMESPACE, EXPLAINED_POD, EXPLAINED_WORKLOAD, EXPLAINED_NODE };

/* Zeroed, it is the whole run. */
struct explained {
    const char *namespace, *name; /* NULL where the kind has none */
    enum explained_kind kind;
    bool is_numbered; /* the workloads are NAME-1, NAME-2 and so on, as a CronJob's Jobs are */
};

/* For queries that explained_query binds: whether the workload in `column` is the one that is named. */
#define IS_EXPLAINED_WORKLOAD(column)                                                                        \
    "(?3 IS NULL OR " column " = ?3 OR ?9 AND rtrim(" column ", '0123456789') = ?3 || '-')"

/* The jobs that were held until they or the run ended, which may have no pods to show it. */
#define HELD_JOBS                                                                                            \
    "jobs WHERE run_id = ?1 AND (namespace, gang) IN (SELECT namespace, name FROM job_causes WHERE run_id "  \
    "= ?1) AND (coalesce(admitted_s, started_s) IS NULL OR (namespace, gang) IN (SELECT namespace, name "    \
    "FROM job_periods WHERE run_id = ?1 AND held AND at_end))"

/* Bind ?1 to the run, ?2 to the namespace, ?3 to the name and ?9 to `is_numbered`. */
sqlite3_stmt *explained_query(struct database *database, int64_t run_id, const char *sql,
                              struct explained subject);

/* Whether kubectl takes the word for a kind that can be explained, as it does "deploy" and "pods". */
bool is_explained_kind(const char *word);

/* `typed` is NAMESPACE/NAME, NAMESPACE, a name that only one namespace has, a node, KIND/NAME or
 * NAMESPACE/KIND/NAME.  It and `namespace`, which is from -n, may be NULL.  The result's texts are in
 * `texts`. If there is no such subject, the error is left in the database. */
struct explained explained_find(struct database *database, int64_t run_id, const char *typed,
                                const char *namespace, struct arena *texts);
/* Leave the error that the run has no such subject, and name some that it has. */
void explained_refuse(struct database *database, int64_t run_id, const char *typed);

#endif
