/* request_edits.h - what --requests does to a trace's demand */
#ifndef WHATIF_REQUEST_EDITS_H
#define WHATIF_REQUEST_EDITS_H

#include "decode/decode.h"
#include "model/trace.h"

/* `text` is NAMESPACE/NAME[/CONTAINER]:RESOURCE=QUANTITY,..., and is modified.  All of the workload's pods
 * have the new requests from the start.  Return 0, or -1 with the decoder's error set. */
int request_edits_apply(struct trace *trace, struct decoder *decoder, char *text);

#endif
