/* strays.h - tells the unrelated files of a folder or an archive from those that podsim ought to be able to
 * read
 *
 * `text` is the start of the file. */
#ifndef INPUT_STRAYS_H
#define INPUT_STRAYS_H

#include "input/sniff.h"

/* Whether a folder that holds an entry of this name is a diagnostic tool's bundle. */
bool is_sign_of_bundle(const char *entry);

/* Whether the file has objects that were saved from a cluster, which nobody can be asked to correct. */
bool is_from_cluster(const char *text, size_t size);

/* Whether an archive's member would be hidden in a folder, as the ._ files of macOS are. */
bool is_hidden_member(const char *name);

/* Whether a diagnostic tool saves containers' logs under this path.  They can contain anything, including
 * text that looks like input. */
bool is_container_log(const char *path);

/* Other logs are left unread too, unless they show
 * that they are audit logs or kubectl's output.  Outside bundles, only a folder named logs has such logs. */
bool is_unrelated_log(const char *name, const char *text, size_t size, bool in_bundle);

/* Whether it is Troubleshoot's report that it could not list objects of a kind that podsim reads. */
bool reports_failed_listing(const char *name, const char *text);

/* Whether the name is that of a file of objects or audit events. */
bool name_suggests_objects(const char *name);

/* Whether a file looks as if it holds objects or audit events, in case it turns out to be unreadable.  Helm
 * templates do.  Documentation, pictures, databases and a chart's values do not. */
bool may_hold_objects(const char *name, const char *text, size_t size,
                      const struct detected_format *detected);

#endif
