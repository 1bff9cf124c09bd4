/* openb.h - reads Alibaba's GPU trace of 2023, which is a CSV list of nodes and one of pods
 *
 * Nodes and pods get the form that they have in the FGD simulator's manifests.  A node offers the resources
 * gpu-count and gpu-milli, and has its GPU model as a label.  A pod's annotations give its number of GPUs,
 * the thousandths that it needs of each, and the models that it accepts, separated by "|". */
#ifndef INPUT_READERS_OPENB_H
#define INPUT_READERS_OPENB_H

#include "input/objects/reader.h"

bool starts_openb(const char *text, size_t size);

/* Return 0, or -1 with the decoder's error set.  The error starts with "NAME:LINE". */
int read_openb(struct reader *reader, const char *name, const char *text, size_t size);

#endif
