/* ignored.h - --ignore: the kinds and the paths that the user vouches for
 *
 * Nothing that can be read is left out.  An omission that the user vouches for only stops being a warning. */
#ifndef BASE_IGNORED_H
#define BASE_IGNORED_H

#include "base/notes.h"

typedef SPAN(char const *) word_list;

/* Whether an entry is this path, a folder that holds it, its last component, or a pattern that matches it. */
bool path_is_ignored(word_list ignored, const char *path);

/* Turn each omission that `ignored` vouches for into a skipped item.  An omission that names no kind and no
 * file is vouched for only if all the `inputs` are. */
void ignore_omissions(struct notes *notes, word_list ignored, word_list inputs);

#define IGNORED_NOTE "omissions that --ignore vouches for"

#endif
