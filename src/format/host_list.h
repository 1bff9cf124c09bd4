/* host_list.h - Slurm's short way of naming nodes, as in gpu[01-03,07],cpu9 */
#ifndef FORMAT_HOST_LIST_H
#define FORMAT_HOST_LIST_H

#include "base/symbols.h"

/* Add each name's symbol.  False if the list is malformed or too long. */
bool host_list_expand(struct symbols *symbols, const char *list, index_vec *all);

#endif
