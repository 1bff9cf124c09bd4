libpodsim_a_SOURCES += \
	%D%/advise/advice.c %D%/advise/advice.h \
	%D%/advise/advise.c %D%/advise/advise.h \
	%D%/advise/check.h %D%/advise/checks.def \
	%D%/advise/cluster_facts.c %D%/advise/cluster_facts.h \
	%D%/advise/json_paths.c %D%/advise/json_paths.h \
	%D%/advise/money/assessment.c %D%/advise/money/assessment.h \
	%D%/advise/money/cheaper_types.c \
	%D%/advise/money/cost_plan.c %D%/advise/money/cost_plan.h \
	%D%/advise/money/cost_plan_state.h \
	%D%/advise/money/items.c %D%/advise/money/items.h \
	%D%/advise/money/money.c %D%/advise/money/money.h \
	%D%/advise/money/oversized_requests.c \
	%D%/advise/money/pinned_nodes.c \
	%D%/advise/money/pools.c %D%/advise/money/pools.h \
	%D%/advise/money/request_cuts.c %D%/advise/money/request_cuts.h \
	%D%/advise/money/spare_nodes.c \
	%D%/advise/money/stress.c %D%/advise/money/stress.h \
	%D%/advise/patches.c %D%/advise/patches.h \
	%D%/advise/resilience/budgets.c \
	%D%/advise/resilience/changes.c %D%/advise/resilience/changes.h \
	%D%/advise/resilience/cures.c %D%/advise/resilience/cures.h \
	%D%/advise/resilience/loops.c \
	%D%/advise/resilience/maxima.c \
	%D%/advise/resilience/pending.c \
	%D%/advise/resilience/recovery.c \
	%D%/advise/resilience/replicas.c \
	%D%/advise/resilience/rollouts.c \
	%D%/advise/resilience/services.c %D%/advise/resilience/services.h \
	%D%/advise/scheduler/config_documents.c %D%/advise/scheduler/config_documents.h \
	%D%/advise/scheduler/confirmation.c %D%/advise/scheduler/confirmation.h \
	%D%/advise/scheduler/experiment.c %D%/advise/scheduler/experiment.h \
	%D%/advise/scheduler/families.def \
	%D%/advise/scheduler/families/backoff.c \
	%D%/advise/scheduler/families/coscheduling.c \
	%D%/advise/scheduler/families/descheduler_thresholds.c \
	%D%/advise/scheduler/families/kueue.c \
	%D%/advise/scheduler/families/new_descheduler.c \
	%D%/advise/scheduler/families/request_limits.c \
	%D%/advise/scheduler/families/scoring.c \
	%D%/advise/scheduler/families/volcano.c \
	%D%/advise/scheduler/family.c %D%/advise/scheduler/family.h \
	%D%/advise/scheduler/goal.c %D%/advise/scheduler/goal.h \
	%D%/advise/scheduler/more_nodes.c %D%/advise/scheduler/more_nodes.h \
	%D%/advise/scheduler/policy_documents.c %D%/advise/scheduler/policy_documents.h \
	%D%/advise/scheduler/scheduler_check.c \
	%D%/advise/scheduler/search.c %D%/advise/scheduler/search.h \
	%D%/advise/trial.c %D%/advise/trial.h \
	%D%/advise/value.h \
	%D%/advise/wording.c %D%/advise/wording.h \
	%D%/common/answer.h \
	%D%/common/gate.c %D%/common/gate.h \
	%D%/common/message_compare.c %D%/common/message_compare.h \
	%D%/common/paired.c %D%/common/paired.h \
	%D%/common/rule.c %D%/common/rule.h \
	%D%/common/run_batch.c %D%/common/run_batch.h \
	%D%/common/warm_up.c %D%/common/warm_up.h \
	%D%/compare/comparison.c %D%/compare/comparison.h \
	%D%/compare/comparison_gate.c \
	%D%/compare/comparison_notes.c \
	%D%/compare/comparison_runs.c %D%/compare/comparison_runs.h \
	%D%/compare/deciding_factor.c %D%/compare/deciding_factor.h \
	%D%/compare/divergence.c %D%/compare/divergence.h \
	%D%/compare/ranking.c \
	%D%/compare/seed_count.c %D%/compare/seed_count.h \
	%D%/compare/verdict_text.c \
	%D%/explain/amounts.c %D%/explain/amounts.h \
	%D%/explain/explained.c %D%/explain/explained.h \
	%D%/explain/node_diagnosis.c %D%/explain/node_diagnosis.h \
	%D%/explain/span_waits.c %D%/explain/span_waits.h \
	%D%/explain/stored_cluster.c %D%/explain/stored_cluster.h \
	%D%/explain/stored_devices.c %D%/explain/stored_devices.h \
	%D%/explain/time_span.c %D%/explain/time_span.h \
	%D%/explain/time_zone.c %D%/explain/time_zone.h \
	%D%/explain/volumes.c %D%/explain/volumes.h \
	%D%/fit/caveats.c %D%/fit/caveats.h \
	%D%/fit/change_replay.c %D%/fit/change_replay.h \
	%D%/fit/copies.c %D%/fit/copies.h \
	%D%/fit/fit.c %D%/fit/fit.h \
	%D%/fit/headroom.c %D%/fit/headroom.h \
	%D%/fit/items.c %D%/fit/items.h \
	%D%/fit/obstacle.c %D%/fit/obstacle.h \
	%D%/fit/outcomes.c %D%/fit/outcomes.h \
	%D%/fit/references.c %D%/fit/references.h \
	%D%/fit/service_outcome.c \
	%D%/fit/side_effects.c %D%/fit/side_effects.h \
	%D%/fit/starting_point.c %D%/fit/starting_point.h \
	%D%/generate/generate.c %D%/generate/generate.h \
	%D%/lesson/frames.c %D%/lesson/frames.h \
	%D%/lesson/grading.c %D%/lesson/grading.h \
	%D%/lesson/lesson.c %D%/lesson/lesson.h \
	%D%/lesson/manifest_changes.c %D%/lesson/manifest_changes.h \
	%D%/lesson/marking.c %D%/lesson/marking.h \
	%D%/lesson/rules.c %D%/lesson/rules.h \
	%D%/size/ample.c %D%/size/ample.h \
	%D%/size/largest_first.c %D%/size/largest_first.h \
	%D%/size/lower_bound.c %D%/size/lower_bound.h \
	%D%/size/outages.c %D%/size/outages.h \
	%D%/size/pool_prices.c %D%/size/pool_prices.h \
	%D%/size/pool_types.c %D%/size/pool_types.h \
	%D%/size/resizing.c %D%/size/resizing.h \
	%D%/size/size.c %D%/size/size.h \
	%D%/size/sizing.h \
	%D%/size/trial.c %D%/size/trial.h \
	%D%/size/waiting_pods.c %D%/size/waiting_pods.h \
	%D%/survive/baseline.c %D%/survive/baseline.h \
	%D%/survive/case_message.c %D%/survive/case_message.h \
	%D%/survive/cases.h \
	%D%/survive/domains.c %D%/survive/domains.h \
	%D%/survive/loss_time.c %D%/survive/loss_time.h \
	%D%/survive/outage.c %D%/survive/outage.h \
	%D%/sweep/grid.c %D%/sweep/grid.h \
	%D%/sweep/pareto_front.c \
	%D%/sweep/shards.c \
	%D%/sweep/sweep.c %D%/sweep/sweep.h \
	%D%/verify/admissions.c %D%/verify/admissions.h \
	%D%/verify/decision_check.c \
	%D%/verify/kueue_workloads.c %D%/verify/kueue_workloads.h \
	%D%/verify/lagged_view.c \
	%D%/verify/launches.c \
	%D%/verify/nominations.c \
	%D%/verify/prebind.c %D%/verify/prebind.h \
	%D%/verify/reservations.c %D%/verify/reservations.h \
	%D%/verify/verification.c %D%/verify/verification.h \
	%D%/verify/verifier.c %D%/verify/verifier.h \
	%D%/verify/verify.c %D%/verify/verify.h
