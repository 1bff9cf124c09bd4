/* stored_writes.h - brings the writes of trace files in formats 1 and 2 up to date */
#ifndef INPUT_STORED_WRITES_H
#define INPUT_STORED_WRITES_H

#include "input/objects/reader.h"

/* Those formats keep a ReplicationController's pod template in its body.  Move it to where a workload's is.
 */
void update_stored_writes(struct reader *reader, size_t first);

#endif
