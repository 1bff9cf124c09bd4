#include "analysis/explain/explained.h"

#include <ctype.h>
#include <stdio.h>

#define WORKLOAD_NAMES                                                                                       \
    "(SELECT namespace, owner AS name FROM pods WHERE run_id = ?1 UNION ALL "                                \
    "SELECT namespace, name FROM jobs WHERE run_id = ?1 UNION ALL "                                          \
    "SELECT namespace, gang FROM jobs WHERE run_id = ?1 UNION ALL "                                          \
    "SELECT namespace, name FROM job_periods WHERE run_id = ?1)"

#define ANY_KIND EXPLAINED_RUN

struct search {
    struct database *database;
    int64_t run_id;
    struct arena *texts;
    struct explained found;
};

sqlite3_stmt *explained_query(struct database *database, int64_t run_id, const char *sql,
                              struct explained subject)
{
    sqlite3_stmt *query = database_query(database, sql, run_id);
    sqlite3_bind_text(query, 2, subject.namespace, -1, SQLITE_STATIC);
    sqlite3_bind_text(query, 3, subject.name, -1, SQLITE_STATIC);
    sqlite3_bind_int(query, 9, subject.is_numbered);
    return query;
}

/* ANY_KIND if the word is no kind. */
static enum explained_kind kind_named(const char *word)
{
    char kind[32];
    snprintf(kind, sizeof kind, "%.*s", (int)strcspn(word, "."), word);
    for (char *letter = kind; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    size_t size = strlen(kind);
    if (size > 3 && kind[size - 1] == 's')
        kind[--size] = '\0';
    if (is_one_of(kind, "po pod"))
        return EXPLAINED_POD;
    if (is_one_of(kind, "no node"))
        return EXPLAINED_NODE;
    if (is_one_of(kind, "ns namespace"))
        return EXPLAINED_NAMESPACE;
    bool is_workload =
        (size >= 3 && same(kind + size - 3, "job")) ||
        is_one_of(kind, "deploy deployment sts statefulset ds daemonset rs replicaset rc "
                        "replicationcontroller cj jobset podgroup pg workload rollout raycluster "
                        "sparkapplication leaderworkerset lws");
    return is_workload ? EXPLAINED_WORKLOAD : ANY_KIND;
}

bool is_explained_kind(const char *word)
{
    return !strchr(word, '/') && kind_named(word) != ANY_KIND;
}

static const char *keep(const struct search *search, const char *text)
{
    return arena_copy(search->texts, text, strlen(text));
}

/* The query gives the namespaces that have the subject.  Unless one was asked for, `default` comes first, and
 * otherwise there must be only one. */
static bool find_with(struct search *search, const char *sql, struct explained subject)
{
    size_t count = 0;
    const char *namespace = NULL;
    sqlite3_stmt *query = explained_query(search->database, search->run_id, sql, subject);
    for (; database_step(search->database, query); count++)
        if (!namespace || same(column_text(query, 0), "default"))
    namespace = keep(search, column_text(query, 0));
    if (!namespace || (count > 1 && !same(namespace, "default")))
        return false;
    search->found = subject;
    search->found.namespace = subject.kind == EXPLAINED_NODE ? NULL : namespace;
    return true;
}

static bool find_namespace(struct search *search, const char *name)
{
    return find_with(search, "SELECT namespace FROM " WORKLOAD_NAMES " WHERE namespace = ?2 LIMIT 1",
                     (struct explained){ .namespace = name, .kind = EXPLAINED_NAMESPACE });
}

static bool find_node(struct search *search, const char *name)
{
    return find_with(search, "SELECT '' FROM nodes WHERE run_id = ?1 AND name = ?3 LIMIT 1",
                     (struct explained){ .name = name, .kind = EXPLAINED_NODE });
}

static bool find_workload(struct search *search, const char *namespace, const char *name, bool is_numbered)
{
    return find_with(search,
                     "SELECT DISTINCT namespace FROM " WORKLOAD_NAMES
                     " WHERE coalesce(namespace = ?2, 1) AND " IS_EXPLAINED_WORKLOAD("name"),
                     (struct explained){ namespace, name, EXPLAINED_WORKLOAD, is_numbered });
}

static bool find_pod(struct search *search, const char *namespace, const char *name)
{
    return find_with(search,
                     "SELECT DISTINCT namespace FROM pods WHERE run_id = ?1 AND coalesce(namespace = ?2, 1) "
                     "AND name = ?3",
                     (struct explained){ .namespace = namespace, .name = name, .kind = EXPLAINED_POD });
}

/* A name from `kubectl get` comes without its namespace.  It must be in `default`, or in only one. */
static bool find_namespace_of(struct search *search, const char *name)
{
    return find_with(search,
                     "SELECT namespace FROM pods WHERE run_id = ?1 AND name = ?3 UNION "
                     "SELECT namespace FROM " WORKLOAD_NAMES " WHERE name = ?3",
                     (struct explained){ .name = name });
}

static bool find_named(struct search *search, enum explained_kind kind, const char *namespace,
                       const char *name)
{
    if (kind == EXPLAINED_NODE)
        return find_node(search, name);
    if (kind == EXPLAINED_NAMESPACE)
        return find_namespace(search, name);
    if (kind == EXPLAINED_POD)
        return find_pod(search, namespace, name);
    if (kind == EXPLAINED_WORKLOAD)
        return find_workload(search, namespace, name, false) || find_workload(search, namespace, name, true);
    if (namespace)
        return find_pod(search, namespace, name) || find_named(search, EXPLAINED_WORKLOAD, namespace, name);
    if (find_namespace_of(search, name))
        return find_named(search, ANY_KIND, search->found.namespace, name);
    return find_node(search, name) || find_workload(search, NULL, name, true);
}

/* A namespace may be named like a kind, so without -n the first part is tried as a namespace first. */
static bool find_typed(struct search *search, const char *typed, const char *namespace)
{
    char *rest = arena_copy(search->texts, typed, strlen(typed));
    const char *first = strsep(&rest, "/");
    const char *second = strsep(&rest, "/");
    if (rest)
        return kind_named(second) != ANY_KIND && find_named(search, kind_named(second), first, rest);
    if (!second)
        return (!namespace && find_namespace(search, first)) ||
               find_named(search, ANY_KIND, namespace, first);
    if (!*second)
        return find_namespace(search, first);
    return ((!namespace || same(namespace, first)) && find_named(search, ANY_KIND, first, second)) ||
           (kind_named(first) != ANY_KIND && find_named(search, kind_named(first), namespace, second));
}

struct explained explained_find(struct database *database, int64_t run_id, const char *typed,
                                const char *namespace, struct arena *texts)
{
    struct search search = { .database = database, .run_id = run_id, .texts = texts };
    if (typed ? find_typed(&search, typed, namespace) : !namespace || find_namespace(&search, namespace))
        return search.found;
    struct text whole = { 0 };
    text_format(&whole, "%s%s%s", namespace ? namespace : "", namespace && typed ? "/" : "",
                typed ? typed : "");
    explained_refuse(database, run_id, text_string(&whole));
    text_release(&whole);
    return (struct explained){ 0 };
}

void explained_refuse(struct database *database, int64_t run_id, const char *typed)
{
    struct text alike = { 0 };
    const char *name = strrchr(typed, '/') ? strrchr(typed, '/') + 1 : typed;
    sqlite3_stmt *query =
        explained_query(database, run_id,
                        "SELECT namespace || '/' || name FROM (SELECT namespace, name, pending_s + "
                        "coalesce(held_s, 0) AS wait_s "
                        "FROM pods WHERE run_id = ?1 UNION ALL SELECT namespace, name, wait_s FROM " HELD_JOBS
                        ") ORDER BY instr(name, ?3) > 0 DESC, wait_s DESC LIMIT 3",
                        (struct explained){ .name = name });
    while (database_step(database, query))
        text_format(&alike, "%s%s", alike.len ? ", " : "", column_text(query, 0));
    if (!database->failed &&
        database_number(database, "SELECT count(*) FROM sweep_runs WHERE run_id = ?1", run_id))
        error_format(
            database->err,
            "%s: the run has no pods to explain, because a sweep stores only totals; replay it with -o, or "
            "choose another run with --run",
            database->path);
    else if (!database->failed && !alike.len)
        error_format(database->err,
                     "%s: the run has no pods to explain; if only its totals were stored, replay it with -o, "
                     "or choose another run with --run",
                     database->path);
    else if (!database->failed)
        error_format(
            database->err,
            "%s: the run has no pod, workload, namespace or node \"%s\"; write NAMESPACE/NAME, as in %s",
            database->path, typed, text_string(&alike));
    database->failed = true;
    text_release(&alike);
}
