/* fields.h - the fields that podsim keeps of claims' templates and of pods' volumes */
#ifndef DECODE_KINDS_STORAGE_FIELDS_H
#define DECODE_KINDS_STORAGE_FIELDS_H

#include "format/field_filter.h"

/* Old manifests name the class in this annotation, which still takes precedence over storageClassName. */
#define CLASS_ANNOTATION "volume.beta.kubernetes.io/storage-class"
#define SELECTED_NODE_ANNOTATION "volume.kubernetes.io/selected-node"
#define NO_PROVISIONER "kubernetes.io/no-provisioner"

/* The member in which podsim adds what it has inferred to a claim or a class.  No input can set it. */
#define INFERRED "inferred"

extern const struct field claim_template_fields[];
extern const struct field pod_volume_fields[];

#endif
