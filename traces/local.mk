lessons = \
	%D%/lessons/01-packing/lesson.yaml %D%/lessons/01-packing/scenario.yaml \
	%D%/lessons/02-fragmentation/lesson.yaml %D%/lessons/02-fragmentation/scenario.yaml \
	%D%/lessons/03-preemption/lesson.yaml %D%/lessons/03-preemption/scenario.yaml \
	%D%/lessons/04-starvation/lesson.yaml %D%/lessons/04-starvation/scenario.yaml \
	%D%/lessons/05-deadlock/lesson.yaml %D%/lessons/05-deadlock/scenario.yaml \
	%D%/lessons/06-backfill/lesson.yaml %D%/lessons/06-backfill/scenario.yaml \
	%D%/lessons/07-fair-share/lesson.yaml %D%/lessons/07-fair-share/scenario.yaml \
	%D%/lessons/08-descheduling-loop/lesson.yaml %D%/lessons/08-descheduling-loop/scenario.yaml \
	%D%/lessons/09-stale-cache/lesson.yaml %D%/lessons/09-stale-cache/scenario.yaml \
	%D%/lessons/10-request-limits/lesson.yaml %D%/lessons/10-request-limits/scenario.yaml \
	%D%/lessons/11-zone-outage/lesson.yaml %D%/lessons/11-zone-outage/scenario.yaml \
	%D%/lessons/12-blocked-drain/lesson.yaml %D%/lessons/12-blocked-drain/scenario.yaml \
	%D%/lessons/13-autoscaler-delay/lesson.yaml %D%/lessons/13-autoscaler-delay/scenario.yaml \
	%D%/lessons/13-autoscaler-delay/usage.csv \
	%D%/lessons/14-device-claims/lesson.yaml %D%/lessons/14-device-claims/scenario.yaml

embedded += $(lessons) %D%/audit-policy.yaml

# The recordings that are not installed serve only the tests.
nobase_dist_pkgdata_DATA += \
	$(lessons) \
	%D%/README.md \
	%D%/busy/audit.log.gz \
	%D%/consolidation/cluster.yaml \
	%D%/consolidation/instance-types.csv \
	%D%/incident/scenario.yaml \
	%D%/incident/policy.yaml \
	%D%/shop/cluster.yaml \
	%D%/shop/release.yaml \
	%D%/loop/scenario.yaml \
	%D%/loop/scheduler.yaml
