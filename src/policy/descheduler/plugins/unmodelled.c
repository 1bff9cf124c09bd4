/* unmodelled.c - plugins that upstream has and podsim does not model
 *
 * A policy may enable them.  They evict nothing, and cause a warning. */
#include "policy/descheduler/plugin.h"

const struct deschedule_plugin remove_failed_pods_plugin = {
    .name = "RemoveFailedPods",
    .point = POINT_DESCHEDULE,
};

const struct deschedule_plugin too_many_restarts_plugin = {
    .name = "RemovePodsHavingTooManyRestarts",
    .point = POINT_DESCHEDULE,
};

const struct deschedule_plugin fragmentation_aware_plugin = {
    .name = "FragmentationAware",
    .point = POINT_BALANCE,
};

const struct deschedule_plugin scale_down_bin_pack_plugin = {
    .name = "ScaleDownBinPack",
    .point = POINT_BALANCE,
};
