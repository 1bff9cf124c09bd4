#include "report/render/release.h"

#include "report/render/subject.h"

void describe_release(kube_version version, const char *origin, struct text *out)
{
    text_format(out, "v%s, %s", version_text(version).text, setting_origin_text(origin));
    if (same(origin, "default"))
        text_format(out, ", as the input shows no release; set kubernetes.version to choose one");
    if (release_of(version).version != version)
        text_format(out, "; modelled as v%s", version_text(release_of(version).version).text);
}

kube_version describe_stored_release(struct database *database, int64_t run_id, struct text *out)
{
    kube_version version = 0;
    sqlite3_stmt *query = database_query(
        database, "SELECT value, origin FROM settings WHERE run_id = ?1 AND key = 'kubernetes.version'",
        run_id);
    while (database_step(database, query)) {
        version = version_parse(column_text(query, 0));
        describe_release(version, column_text(query, 1), out);
    }
    return version;
}
