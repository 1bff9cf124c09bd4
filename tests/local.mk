tests_libsupport_a_SOURCES = \
	%D%/support/audit_scenario.h \
	%D%/support/descheduler_scenario.h \
	%D%/support/device_scenario.h \
	%D%/support/gang_scenario.h \
	%D%/support/kueue_scenario.h \
	%D%/support/properties.c \
	%D%/support/properties.h \
	%D%/support/random_scenario.c \
	%D%/support/random_scenario.h \
	%D%/support/scenario.c \
	%D%/support/scenario.h \
	%D%/support/karpenter_scenario.h \
	%D%/support/volcano_scenario.h \
	%D%/support/unit.c \
	%D%/support/unit.h \
	%D%/support/volume_scenario.h \
	%D%/unit/policy/descheduler/clusters.h

c_tests = \
	%D%/fidelity/test_patches \
	%D%/property/test_admission \
	%D%/property/test_backlog \
	%D%/property/test_causes \
	%D%/property/test_cluster_autoscaler \
	%D%/property/test_scale_down \
	%D%/property/test_deployments \
	%D%/property/test_descheduler \
	%D%/property/test_gang_groups \
	%D%/property/test_devices \
	%D%/property/test_gates \
	%D%/property/test_karpenter \
	%D%/property/test_kueue_trees \
	%D%/property/test_lifecycle \
	%D%/property/test_native_gangs \
	%D%/property/test_upgrades \
	%D%/property/test_operators \
	%D%/property/test_pod_autoscalers \
	%D%/property/test_releases \
	%D%/property/test_scheduler \
	%D%/property/test_size \
	%D%/property/test_volcano \
	%D%/property/test_volumes \
	%D%/unit/analysis/test_comparison \
	%D%/unit/base/test_containers \
	%D%/unit/decode/test_decoding \
	%D%/unit/decode/test_listed_fields \
	%D%/unit/engine/test_controller_interface \
	%D%/unit/engine/test_gangs \
	%D%/unit/engine/test_lifecycle \
	%D%/unit/engine/test_quotas \
	%D%/unit/engine/test_workloads \
	%D%/unit/format/test_cel \
	%D%/unit/format/test_cel_types \
	%D%/unit/format/test_cron \
	%D%/unit/format/test_csv \
	%D%/unit/input/test_demand \
	%D%/unit/input/test_instance_types \
	%D%/unit/input/test_logs \
	%D%/unit/model/test_clients \
	%D%/unit/model/test_label_index \
	%D%/unit/model/test_quantity \
	%D%/unit/policy/backfill/test_backfill \
	%D%/unit/policy/cluster_autoscaler/test_autoscaler \
	%D%/unit/policy/cluster_autoscaler/test_flags \
	%D%/unit/policy/cluster_autoscaler/test_recorded_autoscaler \
	%D%/unit/policy/karpenter/test_karpenter \
	%D%/unit/policy/descheduler/test_configuration \
	%D%/unit/policy/descheduler/test_custom_priority \
	%D%/unit/policy/descheduler/test_default_evictor \
	%D%/unit/policy/descheduler/test_high_node_utilization \
	%D%/unit/policy/descheduler/test_low_node_utilization \
	%D%/unit/policy/descheduler/test_migration_controller \
	%D%/unit/policy/descheduler/test_node_affinity \
	%D%/unit/policy/descheduler/test_node_taints \
	%D%/unit/policy/descheduler/test_pod_anti_affinity \
	%D%/unit/policy/descheduler/test_pod_life_time \
	%D%/unit/policy/descheduler/test_remove_duplicates \
	%D%/unit/policy/descheduler/test_topology_spread \
	%D%/unit/policy/kube/test_coscheduling \
	%D%/unit/policy/kube/test_devices \
	%D%/unit/policy/kube/test_gpus \
	%D%/unit/policy/kube/test_koordinator \
	%D%/unit/policy/kube/test_native_gangs \
	%D%/unit/policy/kube/test_releases \
	%D%/unit/policy/kube/test_scheduler \
	%D%/unit/policy/kube/test_volumes \
	%D%/unit/policy/kueue/test_kueue \
	%D%/unit/policy/kueue/test_lifetimes \
	%D%/unit/policy/kueue/test_sharing \
	%D%/unit/policy/kueue/test_topology \
	%D%/unit/policy/queues/test_queues \
	%D%/unit/policy/test_causes \
	%D%/unit/policy/test_declarations \
	%D%/unit/policy/test_growing_cluster \
	%D%/unit/policy/test_several_schedulers \
	%D%/unit/policy/volcano/test_evictions \
	%D%/unit/policy/volcano/test_topology \
	%D%/unit/policy/volcano/test_upstream_cases \
	%D%/unit/policy/volcano/test_volcano \
	%D%/unit/report/test_escape \
	%D%/unit/results/test_gpu_contention \
	%D%/unit/results/test_metrics

# With the main function of fuzz_main.c, for seeds.test.  `make fuzz` links the same sources with libFuzzer.
fuzz_targets = %D%/fuzz/cel %D%/fuzz/described_nodes %D%/fuzz/extender_reply %D%/fuzz/input %D%/fuzz/metrics %D%/fuzz/policy
%C%_fuzz_cel_SOURCES = %D%/fuzz/cel.c %D%/support/fuzz_main.c
%C%_fuzz_described_nodes_SOURCES = %D%/fuzz/described_nodes.c %D%/support/fuzz_main.c
%C%_fuzz_extender_reply_SOURCES = %D%/fuzz/extender_reply.c %D%/support/fuzz_main.c
%C%_fuzz_input_SOURCES = %D%/fuzz/input.c %D%/support/fuzz_main.c
%C%_fuzz_metrics_SOURCES = %D%/fuzz/metrics.c %D%/support/fuzz_main.c
%C%_fuzz_policy_SOURCES = %D%/fuzz/policy.c %D%/support/fuzz_main.c

command_tests = \
	%D%/cli/bundles.test \
	%D%/cli/causes.test \
	%D%/cli/cluster_autoscaler.test \
	%D%/cli/advise.test \
	%D%/cli/advise_money.test \
	%D%/cli/advise_scheduler.test \
	%D%/cli/answers.test \
	%D%/cli/commands.test \
	%D%/cli/compare.test \
	%D%/cli/cron_jobs.test \
	%D%/cli/descheduling.test \
	%D%/cli/described_nodes.test \
	%D%/cli/devices.test \
	%D%/cli/events.test \
	%D%/cli/explain.test \
	%D%/cli/explain_inputs.test \
	%D%/cli/explain_spans.test \
	%D%/cli/extender.test \
	%D%/cli/file_cases.test \
	%D%/cli/first_difference.test \
	%D%/cli/fit.test \
	%D%/cli/fit_agrees.test \
	%D%/cli/fit_apply.test \
	%D%/cli/fit_charts.test \
	%D%/cli/fit_reports.test \
	%D%/cli/gpu_gangs.test \
	%D%/cli/gpus.test \
	%D%/cli/inputs.test \
	%D%/cli/koordinator.test \
	%D%/cli/koordinator_examples.test \
	%D%/cli/koordinator_guide.test \
	%D%/cli/kueue_cases.test \
	%D%/cli/kueue_snapshots.test \
	%D%/cli/lesson.test \
	%D%/cli/marking.test \
	%D%/cli/lifecycle.test \
	%D%/cli/survive.test \
	%D%/cli/survive_snapshots.test \
	%D%/cli/upgrade.test \
	%D%/cli/upgrade_snapshots.test \
	%D%/cli/limits.test \
	%D%/cli/log_cases.test \
	%D%/cli/log_formats.test \
	%D%/cli/log_gaps.test \
	%D%/cli/nodes.test \
	%D%/cli/openings.test \
	%D%/cli/operators.test \
	%D%/cli/outages.test \
	%D%/cli/page.test \
	%D%/cli/slider.test \
	%D%/cli/partial_logs.test \
	%D%/cli/plugin.test \
	%D%/cli/pod_autoscalers.test \
	%D%/cli/pools.test \
	%D%/cli/prometheus_files.test \
	%D%/cli/prometheus_faults.test \
	%D%/cli/prometheus_server.test \
	%D%/cli/promtool.test \
	%D%/cli/readme.test \
	%D%/cli/reference.test \
	%D%/cli/released_plugin.test \
	%D%/cli/releases.test \
	%D%/cli/real_files.test \
	%D%/cli/replay.test \
	%D%/cli/report.test \
	%D%/cli/safety.test \
	%D%/cli/size.test \
	%D%/cli/size_answers.test \
	%D%/cli/starting_point.test \
	%D%/cli/stored_formats.test \
	%D%/cli/sweep.test \
	%D%/cli/threads.test \
	%D%/cli/volcano_cases.test \
	%D%/cli/volcano_snapshots.test \
	%D%/cli/volcano.test \
	%D%/cli/volumes.test \
	%D%/cli/what_if.test \
	%D%/fidelity/cluster_autoscaler.test \
	%D%/fidelity/devices.test \
	%D%/fidelity/gangs.test \
	%D%/fidelity/kube_scheduler.test \
	%D%/fidelity/large_recording.test \
	%D%/fidelity/karpenter.test \
	%D%/fidelity/koordinator.test \
	%D%/fidelity/kueue.test \
	%D%/fidelity/lifecycle.test \
	%D%/fidelity/pod_autoscalers.test \
	%D%/fidelity/prometheus.test \
	%D%/fidelity/volcano.test \
	%D%/fidelity/releases.test \
	%D%/fuzz/seeds.test \
	%D%/tools/check_layout.test \
	%D%/tools/recorder.test

check_LIBRARIES = tests/libsupport.a
LDADD = tests/libsupport.a $(podsim_LDADD) $(CMOCKA_LIBS)
check_PROGRAMS = $(c_tests) $(fuzz_targets)
TESTS = $(c_tests) $(command_tests)
AM_TESTS_ENVIRONMENT = PATH='$(abs_builddir)':$$PATH; export PATH;

EXTRA_DIST += $(command_tests) tests/support/lib.sh tests/support/capacity_lib.sh tests/support/browser.sh \
	tests/support/layout_faults.js \
	tests/support/snapshot_lib.sh tests/support/workloads_lib.sh tests/support/make_bundles.py tests/prometheus \
	tests/cases tests/recorder tests/samples tests/bench tests/fuzz/fuzz.h tests/fuzz/run tests/fuzz/write-seeds

bench: podsim$(EXEEXT)
	$(srcdir)/tests/bench/run ./podsim$(EXEEXT) $(ONLY)

SECONDS_EACH = 600
fuzz:
	$(srcdir)/tests/fuzz/run $(SECONDS_EACH) $(ONLY)
fuzz-%: tests/fuzz/%.c libpodsim.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $< $(podsim_LDADD)

.PHONY: bench fuzz
