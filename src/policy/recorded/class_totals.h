/* class_totals.h - running totals, by cause, of the time that a class of like pods has waited
 *
 * Charging a class costs the same however many pods it has.  A pod takes its share in one step, later. */
#ifndef POLICY_RECORDED_CLASS_TOTALS_H
#define POLICY_RECORDED_CLASS_TOTALS_H

#include "run/joint_waits.h"

/* Zeroed totals are empty. */
struct class_totals {
    usec accounted_to; /* the owner may advance this over time for which no pod will ask */
    VEC(struct cause_total) causes;
};

struct cause_total {
    struct reason reason;
    stretch_series stretches;
    VEC(usec) sightings; /* each reason.seen so far */
    uint32_t series;     /* its place in joint_waits, or NONE if no pod refers to it */
};

/* As run_charge, for the whole class.  reason.seen must be NEVER, or a microsecond into the charged time. */
void class_totals_charge(struct class_totals *totals, struct reason reason, usec until);

/* Charge a pod as if it had been given each of the class's charges, from its own accounted_to on.  A pod that
 * was never refused has no back-off, and is behind other pods instead.  The run must not keep wait periods.
 */
void class_totals_settle(struct class_totals *totals, struct run *run, uint32_t id, bool was_refused,
                         struct joint_waits *joint);

/* Hand `joint` the series that it refers to, and free the rest. */
void class_totals_close(struct class_totals *totals, struct joint_waits *joint);

#endif
