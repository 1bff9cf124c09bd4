/* host_list.h - expand Slurm's host lists, such as gpu[01-03,07],cpu9 */
#ifndef FORMAT_HOST_LIST_H
#define FORMAT_HOST_LIST_H

#include "base/symbols.h"

/* Append the symbol of each host name to `all`.  Return false if the list is malformed or too long. */
bool host_list_expand(struct symbols *symbols, const char *list, index_vec *all);

#endif
