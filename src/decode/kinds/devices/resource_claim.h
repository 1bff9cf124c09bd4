/* resource_claim.h - the annotations by which a ResourceClaim says what its pod made it for */
#ifndef DECODE_KINDS_DEVICES_RESOURCE_CLAIM_H
#define DECODE_KINDS_DEVICES_RESOURCE_CLAIM_H

#define POD_CLAIM_ANNOTATION "resource.kubernetes.io/pod-claim-name"
#define EXTENDED_RESOURCE_ANNOTATION "resource.kubernetes.io/extended-resource-claim"

#endif
