/* drain_requests.h - add --drain and --upgrade to a demand: see struct drain_request */
#ifndef WHATIF_DRAIN_REQUESTS_H
#define WHATIF_DRAIN_REQUESTS_H

#include "whatif/node_edits.h"

void request_drain(struct trace *trace, const node_list *nodes, usec time);

/* Return 0, or -1 with the decoder's error set. */
int request_upgrade(struct trace *trace, struct decoder *decoder, const node_list *nodes, usec time);

#endif
