/* stated_release.h - the version of Kubernetes that an object states */
#ifndef INPUT_OBJECTS_STATED_RELEASE_H
#define INPUT_OBJECTS_STATED_RELEASE_H

#include "format/value.h"
#include "model/write.h"

/* Set the write's `release` if the object is a Node, or the pod of the cluster's own kube-scheduler. */
void capture_stated_release(struct write *write, const char *name, struct value object);

#endif
