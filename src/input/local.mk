libpodsim_a_SOURCES += \
	%D%/coverage.c %D%/coverage.h \
	%D%/earlier_cron_jobs.c %D%/earlier_cron_jobs.h \
	%D%/files.c %D%/files.h \
	%D%/load.c %D%/load.h \
	%D%/sniff.c %D%/sniff.h \
	%D%/stored_writes.c %D%/stored_writes.h \
	%D%/strays.c %D%/strays.h \
	%D%/usage_series.c %D%/usage_series.h \
	%D%/demand/demand_admission.c \
	%D%/demand/demand_autoscaling.c \
	%D%/demand/demand_build.c %D%/demand/demand_build.h \
	%D%/demand/demand_builder.h \
	%D%/demand/demand_cordons.c \
	%D%/demand/demand_cron_jobs.c \
	%D%/demand/demand_delays.c \
	%D%/demand/demand_gangs.c \
	%D%/demand/demand_operators.c \
	%D%/demand/demand_outages.c \
	%D%/demand/demand_owners.c \
	%D%/demand/demand_pdbs.c \
	%D%/demand/demand_pod_autoscalers.c \
	%D%/demand/demand_pvcs.c \
	%D%/demand/demand_revisions.c \
	%D%/demand/demand_tasks.c \
	%D%/demand/demand_volcano_jobs.c \
	%D%/demand/demand_volcano_terms.c \
	%D%/demand/gang_run_times.c \
	%D%/demand/gang_spec.c \
	%D%/demand/gangs/koordinator_gangs.c \
	%D%/demand/job_labels.c \
	%D%/demand/gangs/native_gang_spec.c \
	%D%/demand/kueue/admissions.c \
	%D%/demand/kueue/selectors.c \
	%D%/demand/operator_owners.c %D%/demand/operator_owners.h \
	%D%/demand/operator_roles.c %D%/demand/operator_roles.h \
	%D%/demand/operator_versions.c \
	%D%/demand/selected_labels.c %D%/demand/selected_labels.h \
	%D%/demand/storage_evidence.c %D%/demand/storage_evidence.h \
	%D%/demand/devices/demand_devices.c %D%/demand/devices/demand_devices.h \
	%D%/history/admission.c %D%/history/admission.h \
	%D%/history/admission_defaults.c \
	%D%/history/anonymize.c \
	%D%/history/anonymize_cel.c %D%/history/anonymize_cel.h \
	%D%/history/applied_manifests.c %D%/history/applied_manifests.h \
	%D%/history/apply_refusals.c %D%/history/apply_refusals.h \
	%D%/history/history_builder.h \
	%D%/history/history_changes.c \
	%D%/history/history_clients.c \
	%D%/history/history_devices.c \
	%D%/history/history_names.c \
	%D%/history/history_objects.c \
	%D%/history/history_pods.c \
	%D%/history/history_selector_deletions.c \
	%D%/history/history_timeline.c \
	%D%/history/limit_range_bounds.c \
	%D%/history/manifest_patches.c %D%/history/manifest_patches.h \
	%D%/history/pod_readiness.c \
	%D%/history/pod_records.c %D%/history/pod_records.h \
	%D%/history/remaining_work.c \
	%D%/history/rewrite.h \
	%D%/history/window.c \
	%D%/instance_types/documents.c \
	%D%/instance_types/draft.c %D%/instance_types/draft.h \
	%D%/instance_types/instance_types.c %D%/instance_types/instance_types.h \
	%D%/instance_types/providers.c \
	%D%/instance_types/table.c \
	%D%/objects/applying.c %D%/objects/applying.h \
	%D%/objects/capture.c \
	%D%/objects/capture_status.c \
	%D%/objects/claim_checks.c %D%/objects/claim_checks.h \
	%D%/objects/cron_jobs.c %D%/objects/cron_jobs.h \
	%D%/objects/embedded_annotations.c \
	%D%/objects/events.c %D%/objects/events.h \
	%D%/objects/huge_numbers.c %D%/objects/huge_numbers.h \
	%D%/objects/manifest_checks.c \
	%D%/objects/manifests.c \
	%D%/objects/patch.h \
	%D%/objects/patch_apply.c \
	%D%/objects/patch_defaults.c \
	%D%/objects/patch_internal.h \
	%D%/objects/patch_keep.c \
	%D%/objects/patch_managers.c \
	%D%/objects/patch_merge.c \
	%D%/objects/patch_operations.c \
	%D%/objects/phases.h \
	%D%/objects/places.c %D%/objects/places.h \
	%D%/objects/reader.h \
	%D%/objects/sent_objects.c %D%/objects/sent_objects.h \
	%D%/objects/stated_release.c %D%/objects/stated_release.h \
	%D%/objects/stored_template.h \
	%D%/objects/three_way_merge.c %D%/objects/three_way_merge.h \
	%D%/objects/unknown_kinds.c %D%/objects/unknown_kinds.h \
	%D%/objects/unmodelled_kinds.c %D%/objects/unmodelled_kinds.h \
	%D%/objects/operators/conversion.c %D%/objects/operators/conversion.h \
	%D%/objects/operators/custom_object_list.h \
	%D%/objects/operators/custom_objects.c %D%/objects/operators/custom_objects.h \
	%D%/objects/operators/descriptions.c %D%/objects/operators/descriptions.h \
	%D%/objects/operators/operator_writes.c \
	%D%/prometheus/client.c %D%/prometheus/client.h \
	%D%/prometheus/completion.c %D%/prometheus/completion.h \
	%D%/prometheus/completion_internal.h \
	%D%/prometheus/completion_overlaps.c \
	%D%/prometheus/completion_specs.c \
	%D%/prometheus/container_usage.c %D%/prometheus/container_usage.h \
	%D%/prometheus/families.c %D%/prometheus/families.h \
	%D%/prometheus/fetch.c %D%/prometheus/fetch.h \
	%D%/prometheus/lifetimes.c %D%/prometheus/lifetimes.h \
	%D%/prometheus/lifetimes_build.c \
	%D%/prometheus/lifetimes_internal.h \
	%D%/prometheus/metric_files.c %D%/prometheus/metric_files.h \
	%D%/prometheus/names.c %D%/prometheus/names.h \
	%D%/prometheus/query.c %D%/prometheus/query.h \
	%D%/prometheus/rebuild.c %D%/prometheus/rebuild.h \
	%D%/prometheus/rebuild_internal.h \
	%D%/prometheus/rebuild_objects.c \
	%D%/prometheus/rebuild_pods.c \
	%D%/prometheus/rebuild_removals.c \
	%D%/prometheus/rebuild_specs.c \
	%D%/prometheus/rebuild_timeline.c \
	%D%/prometheus/rebuild_volumes.c \
	%D%/prometheus/rebuild_writes.c \
	%D%/prometheus/selector.c %D%/prometheus/selector.h \
	%D%/prometheus/store.c %D%/prometheus/store.h \
	%D%/readers/audit.c %D%/readers/audit.h \
	%D%/readers/audit_wrappers.c \
	%D%/readers/clocks.c %D%/readers/clocks.h \
	%D%/readers/custom_events.c \
	%D%/readers/described_nodes.c %D%/readers/described_nodes.h \
	%D%/readers/described_objects.c \
	%D%/readers/dump_lists.c %D%/readers/dump_lists.h \
	%D%/readers/event_tables.c %D%/readers/event_tables.h \
	%D%/readers/export_pages.c %D%/readers/export_pages.h \
	%D%/readers/implied_kinds.c %D%/readers/implied_kinds.h \
	%D%/readers/job_log.c %D%/readers/job_log.h \
	%D%/readers/job_log_nodes.c \
	%D%/readers/log_gaps.c %D%/readers/log_gaps.h \
	%D%/readers/openb.c %D%/readers/openb.h \
	%D%/readers/pasted_lines.c %D%/readers/pasted_lines.h \
	%D%/readers/repeated_preemption.c %D%/readers/repeated_preemption.h \
	%D%/readers/sacct.c \
	%D%/readers/swf.c \
	%D%/readers/text_files.c %D%/readers/text_files.h \
	%D%/readers/trace_file.c %D%/readers/trace_file.h \
	%D%/readers/unusable_files.c %D%/readers/unusable_files.h \
	%D%/readers/usage_table.c %D%/readers/usage_table.h \
	%D%/readers/watch.c %D%/readers/watch.h
