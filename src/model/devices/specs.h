/* specs.h - what podsim reads of Dynamic Resource Allocation: classes, slices, claims and allocations */
#ifndef MODEL_DEVICES_SPECS_H
#define MODEL_DEVICES_SPECS_H

#include "base/hash.h"
#include "model/object.h"

enum {
    MOST_DEVICES_IN_CLAIM = 32,
    MOST_ALTERNATIVES = 8,
    MOST_DEVICE_CONSTRAINTS = 32,
    MOST_CLAIM_USERS = 256
};

/* A pod that requests this, followed by a class's name, gets devices of that class. */
#define CLASS_RESOURCE_PREFIX "deviceclass.resource.kubernetes.io/"

/* What selectors see of a device.  Devices that look alike share one. */
struct cel_value;

/* Equal expressions share one selector. */
struct device_selector {
    const char *unsupported; /* the part of the expression that podsim lacks, or NULL */
    const struct cel_node *program;

    /* Whether the device matches.  If the expression fails, *error says why, and the device is taken to match
     * if the cause is a limit of podsim's.  Not for an unsupported selector. */
    bool (*test)(const struct device_selector *selector, const struct cel_value *device, const char **error);
};

typedef SPAN(const struct device_selector *) device_selectors;

struct device_class {
    device_selectors selectors;
    sym extended_resource; /* or empty */
};

/* The nodes that can use a device. */
struct device_reach {
    sym node; /* if not empty, the only one */
    struct node_selector nodes;
};

struct device_attribute {
    sym name;       /* DOMAIN/NAME */
    uint64_t value; /* a digest of its type and value */
};

struct device_counter {
    sym set, name;
    int64_t amount; /* in thousandths */
};

typedef SPAN(struct device_counter) device_counters;

struct device {
    sym name;
    const struct cel_value *facts;
    SPAN(struct device_attribute) attributes;
    SPAN(struct taint) taints; /* only those that keep claims away */
    device_counters consumes;
    struct device_reach reach;
    bool binds_to_node;     /* once it is allocated, only its first pod's node can use it */
    bool is_shareable;      /* allowMultipleAllocations; its capacity is taken never to run out */
    const char *unmodelled; /* a field that is set, or NULL */
};

struct resource_slice {
    sym driver, pool;
    sym node; /* empty unless the whole slice belongs to one node */
    int64_t generation;
    int64_t pool_size; /* the number of slices in the pool; 0 if it is not stated */
    SPAN(struct device) devices;
    device_counters counters;
};

/* An empty member matches every device. */
struct device_taint_rule {
    bool has_effect; /* it has a selector, and its taint keeps claims away */
    sym driver, pool, device;
    struct taint taint;
};

/* A request's `exactly`, or one entry of its `firstAvailable`. */
struct device_alternative {
    sym name; /* REQUEST, or REQUEST/SUBREQUEST */
    sym class;
    device_selectors selectors;
    uint32_t count;       /* 0 for allocationMode: All */
    uint32_t constraints; /* a bit for each of the claim's constraints that applies */
    int32_t score;        /* what DynamicResources gives for meeting it */
    bool has_admin_access;
    struct node_rules tolerated; /* only its tolerations are set */
};

struct device_request {
    sym name;
    SPAN(struct device_alternative) alternatives;
};

struct device_constraint {
    sym attribute;
    bool is_distinct; /* distinctAttribute, and not matchAttribute */
};

struct allocated_device {
    uint32_t claim; /* an index into the pod's resource_claims; one past them for its extended resources */
    sym request, driver, pool, name;
    sym copy; /* the node, if it is a copy of another and this device is its own; otherwise empty */
    bool has_admin_access;
};

typedef SPAN(struct allocated_device) allocated_devices;

/* A ResourceClaim, or a ResourceClaimTemplate. */
struct resource_claim_spec {
    SPAN(struct device_request) requests;
    SPAN(struct device_constraint) constraints;
    const char *unmodelled; /* a field that is set, or NULL */

    /* From the status.  A trace's history keeps it only while the claim is reserved for pods that the input
     * lacks, because no replay can free those devices. */
    allocated_devices allocation;
};

/* The devices of all of a pod's claims. */
struct pod_devices {
    uint32_t node;
    allocated_devices devices;
};

static inline uint64_t device_key(sym driver, sym pool, sym name, sym copy)
{
    return hash_mix(hash_mix(0, key_pair(driver, pool)), key_pair(name, copy));
}

static inline uint64_t allocated_device_key(const struct allocated_device *device)
{
    return device_key(device->driver, device->pool, device->name, device->copy);
}

static inline bool kind_is_about_devices(enum kind kind)
{
    return kind == KIND_DEVICE_CLASS || kind == KIND_RESOURCE_SLICE || kind == KIND_DEVICE_TAINT_RULE ||
           kind == KIND_RESOURCE_CLAIM || kind == KIND_RESOURCE_CLAIM_TEMPLATE;
}

#endif
