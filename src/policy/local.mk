libpodsim_a_SOURCES += \
	%D%/components.c %D%/components.def \
	%D%/config_conversion.c %D%/config_conversion.h \
	%D%/gang_notes.c %D%/gang_notes.h \
	%D%/loading.c %D%/loading.h \
	%D%/policy_load.c \
	%D%/policy_run.c \
	%D%/stored_policy.c %D%/stored_policy.h \
	%D%/backfill/backfill.c %D%/backfill/backfill.h \
	%D%/backfill/declaration.c %D%/backfill/declaration.h \
	%D%/backfill/fitting.c \
	%D%/backfill/job_queue.c %D%/backfill/job_queue.h \
	%D%/backfill/pass.c \
	%D%/backfill/room_counts.c \
	%D%/causes/causes.c \
	%D%/cluster_autoscaler/autoscaler.c %D%/cluster_autoscaler/autoscaler.h \
	%D%/cluster_autoscaler/blocking_pods.c \
	%D%/cluster_autoscaler/boot_times.c \
	%D%/cluster_autoscaler/cluster_snapshot.c %D%/cluster_autoscaler/cluster_snapshot.h \
	%D%/cluster_autoscaler/config.c \
	%D%/cluster_autoscaler/declaration.c %D%/cluster_autoscaler/declaration.h \
	%D%/cluster_autoscaler/flags.c \
	%D%/cluster_autoscaler/launches.c \
	%D%/cluster_autoscaler/new_nodes.c %D%/cluster_autoscaler/new_nodes.h \
	%D%/cluster_autoscaler/node_groups.c \
	%D%/cluster_autoscaler/obstacles.c \
	%D%/cluster_autoscaler/pending_pods.c \
	%D%/cluster_autoscaler/pools.h \
	%D%/cluster_autoscaler/prepare.c \
	%D%/cluster_autoscaler/priority_rules.c \
	%D%/cluster_autoscaler/reading.h \
	%D%/cluster_autoscaler/removals.c \
	%D%/cluster_autoscaler/scale_down.c \
	%D%/cluster_autoscaler/scale_up.c \
	%D%/cluster_autoscaler/similar_pools.c \
	%D%/cluster_autoscaler/utilization.c \
	%D%/common/boot_delay.c %D%/common/boot_delay.h \
	%D%/common/extended_resources.c %D%/common/extended_resources.h \
	%D%/common/gang_fit_error.c %D%/common/gang_fit_error.h \
	%D%/common/node_loss.h \
	%D%/common/permissions.h \
	%D%/common/recovery.c %D%/common/recovery.h \
	%D%/common/recovery_causes.c %D%/common/recovery_causes.h \
	%D%/common/routing.c %D%/common/routing.h \
	%D%/component/component.h \
	%D%/component/policy.h \
	%D%/descheduler/arguments.c %D%/descheduler/arguments.h \
	%D%/descheduler/config.c %D%/descheduler/config.h \
	%D%/descheduler/declaration.c %D%/descheduler/declaration.h \
	%D%/descheduler/default_evictor.c %D%/descheduler/default_evictor.h \
	%D%/descheduler/descheduler.c \
	%D%/descheduler/node_fit.c %D%/descheduler/node_fit.h \
	%D%/descheduler/pass.c %D%/descheduler/pass.h \
	%D%/descheduler/plugin.h \
	%D%/descheduler/pod_facts.c %D%/descheduler/pod_facts.h \
	%D%/descheduler/pod_index.c %D%/descheduler/pod_index.h \
	%D%/descheduler/registry.c %D%/descheduler/registry.h \
	%D%/descheduler/skip_reason.c %D%/descheduler/skip_reason.h \
	%D%/descheduler/koordinator/arbitration.c \
	%D%/descheduler/koordinator/custom_priority.c \
	%D%/descheduler/koordinator/load_args.c %D%/descheduler/koordinator/load_args.h \
	%D%/descheduler/koordinator/low_node_load.c \
	%D%/descheduler/koordinator/migration_filter.c \
	%D%/descheduler/koordinator/migration_log.c %D%/descheduler/koordinator/migration_log.h \
	%D%/descheduler/koordinator/migration_rules.c %D%/descheduler/koordinator/migration_rules.h \
	%D%/descheduler/koordinator/migrations.c %D%/descheduler/koordinator/migrations.h \
	%D%/descheduler/koordinator/migrations_internal.h \
	%D%/descheduler/koordinator/pod_order.c %D%/descheduler/koordinator/pod_order.h \
	%D%/descheduler/koordinator/reserver.c %D%/descheduler/koordinator/reserver.h \
	%D%/descheduler/plugins/high_node_utilization.c \
	%D%/descheduler/plugins/loaded.c \
	%D%/descheduler/plugins/low_node_utilization.c \
	%D%/descheduler/plugins/plugins.def \
	%D%/descheduler/plugins/pod_life_time.c \
	%D%/descheduler/plugins/remove_duplicates.c \
	%D%/descheduler/plugins/unmodelled.c \
	%D%/descheduler/plugins/utilization.c %D%/descheduler/plugins/utilization.h \
	%D%/descheduler/plugins/violated_anti_affinity.c \
	%D%/descheduler/plugins/violated_node_affinity.c \
	%D%/descheduler/plugins/violated_spread.c \
	%D%/descheduler/plugins/violated_taints.c \
	%D%/devices/devices.c \
	%D%/devices/gated_objects.c %D%/devices/gated_objects.h \
	%D%/devices/taint_eviction.c %D%/devices/taint_eviction.h \
	%D%/drains/budget_holds.c %D%/drains/budget_holds.h \
	%D%/drains/declaration.c %D%/drains/declaration.h \
	%D%/drains/drains.c \
	%D%/extended_resource_toleration/extended_resource_toleration.c \
	%D%/extender/declaration.c %D%/extender/declaration.h \
	%D%/extender/endpoint.c %D%/extender/endpoint.h \
	%D%/extender/extender.c %D%/extender/extender.h \
	%D%/extender/extender_calls.c \
	%D%/extender/extender_client.c %D%/extender/extender_client.h \
	%D%/extender/replies.c %D%/extender/replies.h \
	%D%/extender/wire.c %D%/extender/wire.h \
	%D%/hpa/behavior.c %D%/hpa/behavior.h \
	%D%/hpa/declaration.c %D%/hpa/declaration.h \
	%D%/hpa/hpa.c \
	%D%/hpa/replica_calculator.c %D%/hpa/replica_calculator.h \
	%D%/hpa/targets.c %D%/hpa/targets.h \
	%D%/karpenter/boot_times.c \
	%D%/karpenter/candidates.c \
	%D%/karpenter/config.c \
	%D%/karpenter/consolidation.c \
	%D%/karpenter/consolidation_bound.c %D%/karpenter/consolidation_bound.h \
	%D%/karpenter/declaration.c %D%/karpenter/declaration.h \
	%D%/karpenter/disruption.c \
	%D%/karpenter/hosts.c %D%/karpenter/hosts.h \
	%D%/karpenter/karpenter.c %D%/karpenter/karpenter.h \
	%D%/karpenter/node_claims.c \
	%D%/karpenter/obstacles.c \
	%D%/karpenter/offer_index.c %D%/karpenter/offer_index.h \
	%D%/karpenter/offers.c \
	%D%/karpenter/plan.c %D%/karpenter/plan.h \
	%D%/karpenter/pool_limits.c %D%/karpenter/pool_limits.h \
	%D%/karpenter/pools.c %D%/karpenter/pools.h \
	%D%/karpenter/provisioning.c \
	%D%/karpenter/residents.c %D%/karpenter/resident_summary.h \
	%D%/karpenter/solver.c %D%/karpenter/solver.h \
	%D%/karpenter/termination.c \
	%D%/karpenter/topology.c %D%/karpenter/topology.h \
	%D%/kube/framework/block.c %D%/kube/framework/block.h \
	%D%/kube/framework/cause.c \
	%D%/kube/framework/config.c %D%/kube/framework/config.h \
	%D%/kube/framework/diagnosis.c \
	%D%/kube/framework/extender_filter.c \
	%D%/kube/framework/filtering.c \
	%D%/kube/framework/framework.c %D%/kube/framework/framework.h \
	%D%/kube/framework/framework_internal.h \
	%D%/kube/framework/koordinator.c %D%/kube/framework/koordinator.h \
	%D%/kube/framework/lasting_cause.c \
	%D%/kube/framework/loop.h \
	%D%/kube/framework/message.c %D%/kube/framework/message.h \
	%D%/kube/framework/node_snapshot.c %D%/kube/framework/node_snapshot.h \
	%D%/kube/framework/plugin.h \
	%D%/kube/framework/plugin_cache.c \
	%D%/kube/framework/pod_group.c %D%/kube/framework/pod_group.h \
	%D%/kube/framework/pod_group_preemption.c \
	%D%/kube/framework/preemption.c %D%/kube/framework/preemption.h \
	%D%/kube/framework/profile.c \
	%D%/kube/framework/reasons.c %D%/kube/framework/reasons.h \
	%D%/kube/framework/retry_events.c \
	%D%/kube/framework/room_refusals.c %D%/kube/framework/room_refusals.h \
	%D%/kube/framework/scoring.c \
	%D%/kube/framework/tiers.c %D%/kube/framework/tiers.h \
	%D%/kube/framework/victim_costs.c \
	%D%/kube/plugins/balanced_allocation.c \
	%D%/kube/plugins/coscheduling.c \
	%D%/kube/plugins/crowded_nodes.c %D%/kube/plugins/crowded_nodes.h \
	%D%/kube/plugins/dynamic_resources.c \
	%D%/kube/plugins/gang_scheduling.c \
	%D%/kube/plugins/image_locality.c \
	%D%/kube/plugins/koordinator_coscheduling.c \
	%D%/kube/plugins/node_affinity.c \
	%D%/kube/plugins/node_declared_features.c \
	%D%/kube/plugins/node_ports.c \
	%D%/kube/plugins/node_unschedulable.c \
	%D%/kube/plugins/plugins.def \
	%D%/kube/plugins/pod_affinity.c \
	%D%/kube/plugins/registry.c \
	%D%/kube/plugins/resource_weights.c %D%/kube/plugins/resource_weights.h \
	%D%/kube/plugins/resources_fit.c \
	%D%/kube/plugins/spread_domains.c %D%/kube/plugins/spread_domains.h \
	%D%/kube/plugins/taint_toleration.c \
	%D%/kube/plugins/tier_reservation.c \
	%D%/kube/plugins/topology_spread.c \
	%D%/kube/plugins/gpu/best_fit.c \
	%D%/kube/plugins/gpu/dot_product.c \
	%D%/kube/plugins/gpu/fgd.c \
	%D%/kube/plugins/gpu/gpu_clustering.c \
	%D%/kube/plugins/gpu/gpu_packing.c \
	%D%/kube/plugins/gpu/gpu_scores.c %D%/kube/plugins/gpu/gpu_scores.h \
	%D%/kube/plugins/gpu/random.c \
	%D%/kube/plugins/storage/pod_claims.c %D%/kube/plugins/storage/pod_claims.h \
	%D%/kube/plugins/storage/volume_binding.c \
	%D%/kube/plugins/storage/volume_limits.c \
	%D%/kube/plugins/storage/volume_restrictions.c \
	%D%/kube/plugins/storage/volume_zone.c \
	%D%/kube/scheduler/accounting.c %D%/kube/scheduler/accounting.h \
	%D%/kube/scheduler/attempt.c %D%/kube/scheduler/attempt.h \
	%D%/kube/scheduler/binding.c %D%/kube/scheduler/binding.h \
	%D%/kube/scheduler/event_handlers.c %D%/kube/scheduler/event_handlers.h \
	%D%/kube/scheduler/followers.c %D%/kube/scheduler/followers.h \
	%D%/kube/scheduler/pod_group_cycle.c %D%/kube/scheduler/pod_group_cycle.h \
	%D%/kube/scheduler/pod_group_members.c %D%/kube/scheduler/pod_group_members.h \
	%D%/kube/scheduler/queue.c %D%/kube/scheduler/queue.h \
	%D%/kube/scheduler/repeats.c %D%/kube/scheduler/repeats.h \
	%D%/kube/scheduler/requeue.c %D%/kube/scheduler/requeue.h \
	%D%/kube/scheduler/retry_limit.c %D%/kube/scheduler/retry_limit.h \
	%D%/kube/scheduler/scheduler.c %D%/kube/scheduler/scheduler.h \
	%D%/kube/scheduler/scheduler_state.h \
	%D%/kube/scheduler/stage_state.h \
	%D%/kube/scheduler/stages.c %D%/kube/scheduler/stages.h \
	%D%/kueue/cluster_queues.c \
	%D%/kueue/cohort_trees.c \
	%D%/kueue/configuration.c \
	%D%/kueue/controller.c %D%/kueue/controller.h \
	%D%/kueue/cycle.c \
	%D%/kueue/elastic.c \
	%D%/kueue/entry_order.c \
	%D%/kueue/flavors.c \
	%D%/kueue/found_workloads.c \
	%D%/kueue/gates.c \
	%D%/kueue/job_plans.c \
	%D%/kueue/jobs.c \
	%D%/kueue/kueue.h \
	%D%/kueue/local_usage.c \
	%D%/kueue/pending_classes.c \
	%D%/kueue/quota_usage.c %D%/kueue/quota_usage.h \
	%D%/kueue/readiness.c \
	%D%/kueue/setup.h \
	%D%/kueue/state.c \
	%D%/kueue/references.c \
	%D%/kueue/stop_policies.c \
	%D%/kueue/variants.c \
	%D%/kueue/wait_reasons.c \
	%D%/kueue/workload_status.c %D%/kueue/workload_status.h \
	%D%/kueue/preemption/classical.c \
	%D%/kueue/preemption/fair.c \
	%D%/kueue/preemption/victim_search.h \
	%D%/kueue/preemption/victims.c \
	%D%/kueue/topology/assignment.c \
	%D%/kueue/topology/placing.c \
	%D%/kueue/topology/topology.h \
	%D%/kueue/topology/tree.c \
	%D%/node_lifecycle/node_lifecycle.c %D%/node_lifecycle/node_lifecycle.h \
	%D%/node_usage/node_usage.c %D%/node_usage/node_usage.h \
	%D%/plugin_host/accessors.c \
	%D%/plugin_host/hook_types.h \
	%D%/plugin_host/hooks.c %D%/plugin_host/hooks.h \
	%D%/plugin_host/instance.c %D%/plugin_host/instance.h \
	%D%/plugin_host/kube_stages.c %D%/plugin_host/kube_stages.h \
	%D%/plugin_host/loaded_plugin.h \
	%D%/plugin_host/plugins.c %D%/plugin_host/plugins.h \
	%D%/queues/batch_systems.c %D%/queues/batch_systems.h \
	%D%/queues/queue_plan.h \
	%D%/queues/queue_settings.c \
	%D%/queues/queue_translation.c \
	%D%/queues/queues.c %D%/queues/queues.h \
	%D%/recorded/class_totals.c %D%/recorded/class_totals.h \
	%D%/recorded/expectations.c \
	%D%/recorded/kueue_evictions.c \
	%D%/recorded/rebuilt_cluster.c %D%/recorded/rebuilt_cluster.h \
	%D%/recorded/recorded.c %D%/recorded/recorded.h \
	%D%/recorded/timeline.c %D%/recorded/timeline.h \
	%D%/recorded/waits.c \
	%D%/volcano/arguments.c %D%/volcano/arguments.h \
	%D%/volcano/blockers.c %D%/volcano/blockers.h \
	%D%/volcano/cache.c %D%/volcano/cache.h \
	%D%/volcano/clauses.c %D%/volcano/clauses.h \
	%D%/volcano/conf.c %D%/volcano/conf.h \
	%D%/volcano/declaration.c %D%/volcano/declaration.h \
	%D%/volcano/equivalent_jobs.c %D%/volcano/equivalent_jobs.h \
	%D%/volcano/groups.c %D%/volcano/groups.h \
	%D%/volcano/hyper_nodes.c %D%/volcano/hyper_nodes.h \
	%D%/volcano/job_message.c %D%/volcano/job_message.h \
	%D%/volcano/network.c %D%/volcano/network.h \
	%D%/volcano/plugin.h \
	%D%/volcano/profiles.c %D%/volcano/profiles.h \
	%D%/volcano/queue_tree.c %D%/volcano/queue_tree.h \
	%D%/volcano/registry.c %D%/volcano/registry.h \
	%D%/volcano/room.c %D%/volcano/room.h \
	%D%/volcano/scheduler.c %D%/volcano/scheduler.h \
	%D%/volcano/session.c %D%/volcano/session.h \
	%D%/volcano/session_run.c %D%/volcano/session_run.h \
	%D%/volcano/setup.h \
	%D%/volcano/statement.c %D%/volcano/statement.h \
	%D%/volcano/subgroups.c %D%/volcano/subgroups.h \
	%D%/volcano/tiers.c %D%/volcano/tiers.h \
	%D%/volcano/volcano.c %D%/volcano/volcano.h \
	%D%/volcano/wait_reasons.c %D%/volcano/wait_reasons.h \
	%D%/volcano/actions/actions.def %D%/volcano/actions/actions.h \
	%D%/volcano/actions/allocate.c \
	%D%/volcano/actions/allocate_subgroups.c \
	%D%/volcano/actions/backfill.c \
	%D%/volcano/actions/bundles.c \
	%D%/volcano/actions/enqueue.c \
	%D%/volcano/actions/evicting.c \
	%D%/volcano/actions/gang_eviction.c \
	%D%/volcano/actions/placing.c \
	%D%/volcano/actions/preempt.c \
	%D%/volcano/actions/reclaim.c \
	%D%/volcano/actions/turns.c \
	%D%/volcano/plugins/binpack.c \
	%D%/volcano/plugins/capacity.c \
	%D%/volcano/plugins/conformance.c \
	%D%/volcano/plugins/drf.c %D%/volcano/plugins/drf.h \
	%D%/volcano/plugins/drf_tree.c \
	%D%/volcano/plugins/gang.c \
	%D%/volcano/plugins/loaded.c %D%/volcano/plugins/loaded.h \
	%D%/volcano/plugins/network_topology_aware.c \
	%D%/volcano/plugins/nodeorder.c \
	%D%/volcano/plugins/overcommit.c \
	%D%/volcano/plugins/plugins.def \
	%D%/volcano/plugins/predicates.c \
	%D%/volcano/plugins/priority.c \
	%D%/volcano/plugins/proportion.c \
	%D%/volcano/plugins/quota.c %D%/volcano/plugins/quota.h \
	%D%/volcano/plugins/sla.c
