/* device_scenario.h - short manifests for Dynamic Resource Allocation.  The driver is gpu.x. */
#ifndef TESTS_DEVICE_SCENARIO_H
#define TESTS_DEVICE_SCENARIO_H

#include "tests/support/scenario.h"

/* clang-format off */
#define DRA(kind, name, meta, more) OBJ(kind, name, meta, ", apiVersion: resource.k8s.io/v1" more)
#define WHERE(expression) ", selectors: [{cel: {expression: '" expression "'}}]"
#define FACT(name) "device.attributes[\"gpu.x\"]." name
#define DEVICE_CLASS(name, more) DRA("DeviceClass", name, "", ", spec: {config: []" more "}")
#define GPU_CLASS DEVICE_CLASS("gpu", WHERE("device.driver == \"gpu.x\""))
#define SLICE_OF(name, meta, pool, spec) DRA("ResourceSlice", name, meta, ", spec: {driver: gpu.x, pool: {name: " pool "}, " spec "}")
#define SLICE(node, devices) SLICE_OF(node, "", node, "nodeName: " node ", devices: [" devices "]")
#define GPU(name, numa) "{name: " name ", attributes: {numa: {int: " numa "}}}, "
#define GPU_NODE(name, devices) NODE(name, "8", "", "") SLICE(name, devices)
#define WANTS(name, more) "{name: " name ", exactly: {deviceClassName: gpu" more "}}, "
#define CHOICE(name, more) "{name: " name ", deviceClassName: gpu" more "}, "
#define FIRST_OF(choices) "{name: r, firstAvailable: [" choices "]}, "
#define CLAIM_TEMPLATE(name, requests, more) \
    DRA("ResourceClaimTemplate", name, "", ", spec: {spec: {devices: {requests: [" requests "]" more "}}}")
#define SHARED_CLAIM(name, requests, more) DRA("ResourceClaim", name, "", ", spec: {devices: {requests: [" requests "]}}" more)
#define FROM(template) ", resourceClaims: [{name: c, resourceClaimTemplateName: " template "}]"
#define SHARES(claim) ", resourceClaims: [{name: c, resourceClaimName: " claim "}]"
/* clang-format on */

#endif
