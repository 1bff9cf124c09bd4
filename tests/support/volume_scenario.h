/* volume_scenario.h - short manifests of claims, volumes and StorageClasses for tests */
#ifndef TESTS_VOLUME_SCENARIO_H
#define TESTS_VOLUME_SCENARIO_H

#include "tests/support/scenario.h"

/* clang-format off */
#define ZONE "topology.kubernetes.io/zone"
#define HOST "kubernetes.io/hostname"
#define NO_PROVISIONER_NAME "kubernetes.io/no-provisioner"
#define WAITS ", volumeBindingMode: WaitForFirstConsumer"
#define IS_DEFAULT WITH("storageclass.kubernetes.io/is-default-class: 'true'")
#define CLASS(name, provisioner, meta, more) OBJ("StorageClass", name, meta, ", provisioner: " provisioner more)
#define ALLOWED(zones) ", allowedTopologies: [{matchLabelExpressions: [{key: " ZONE ", values: [" zones "]}]}]"
#define CSI_NODE(node, meta, driver) OBJ("CSINode", node, meta, ", spec: {drivers: [{name: disk" driver "}]}")
#define LIMIT(count) ", allocatable: {count: " count "}"
#define KEYS(keys) ", topologyKeys: [" keys "]"
#define ASKS(class, mode, size) \
    "storageClassName: " class ", accessModes: [" mode "], resources: {requests: {storage: " size "}}"
#define ONCE(class) ASKS(class, "ReadWriteOnce", "1Gi")
#define CLAIM(name, meta, spec) OBJ("PersistentVolumeClaim", name, meta, ", spec: {" spec "}")
#define OFFERS(class, size) \
    "storageClassName: " class ", accessModes: [ReadWriteOnce], capacity: {storage: " size "}"
#define REACHES(key, value) \
    ", nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: " key ", operator: In, " \
    "values: [" value "]}]}]}}"
#define VOLUME(name, meta, spec) OBJ("PersistentVolume", name, meta, ", spec: {" spec "}")
#define MOUNT(claim) "{name: " claim ", persistentVolumeClaim: {claimName: " claim "}}"
#define USES(claim) ", volumes: [" MOUNT(claim) "]"
#define EPHEMERAL(spec) ", volumes: [{name: e, ephemeral: {volumeClaimTemplate: {spec: {" spec "}}}}]"
#define SET(replicas, claim) \
    WORKLOAD("StatefulSet", "", "replicas: " replicas ", podManagementPolicy: Parallel, volumeClaimTemplates: " \
             "[{metadata: {name: data}, spec: {" claim "}}], " TEMPLATE("1", "", ""))
/* clang-format on */

#endif
