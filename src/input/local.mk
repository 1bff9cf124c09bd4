libpodsim_a_SOURCES += \
	%D%/files.c %D%/files.h \
	%D%/load.c %D%/load.h \
	%D%/sniff.c %D%/sniff.h \
	%D%/demand/distil.c %D%/demand/distil.h \
	%D%/demand/distil_admissions.c \
	%D%/demand/distil_autoscaling.c \
	%D%/demand/distil_claims.c \
	%D%/demand/distil_cordons.c \
	%D%/demand/distil_gangs.c \
	%D%/demand/distil_owners.c \
	%D%/demand/distil_revisions.c \
	%D%/demand/distil_rosters.c \
	%D%/demand/distil_tasks.c \
	%D%/demand/gang_terms.c \
	%D%/demand/gang_work.c \
	%D%/history/admission.c %D%/history/admission.h \
	%D%/history/admission_defaults.c \
	%D%/history/fold.h \
	%D%/history/fold_changes.c \
	%D%/history/fold_lives.c %D%/history/fold_lives.h \
	%D%/history/fold_names.c \
	%D%/history/fold_objects.c \
	%D%/history/fold_pods.c \
	%D%/history/fold_selections.c \
	%D%/history/fold_timeline.c \
	%D%/history/retell.h \
	%D%/history/retell_anonymously.c \
	%D%/history/retell_window.c \
	%D%/objects/capture.c \
	%D%/objects/cron_jobs.c \
	%D%/objects/manifest_checks.c \
	%D%/objects/manifests.c \
	%D%/objects/patch.h \
	%D%/objects/patch_apply.c \
	%D%/objects/patch_keep.c \
	%D%/objects/places.c %D%/objects/places.h \
	%D%/objects/reader.h \
	%D%/readers/audit.c %D%/readers/audit.h \
	%D%/readers/audit_wrappers.c \
	%D%/readers/clocks.c \
	%D%/readers/event_tables.c \
	%D%/readers/job_log.c %D%/readers/job_log.h \
	%D%/readers/job_log_nodes.c \
	%D%/readers/openb.c \
	%D%/readers/sacct.c \
	%D%/readers/swf.c \
	%D%/readers/text_files.c \
	%D%/readers/trace_file.c %D%/readers/trace_file.h \
	%D%/readers/watch.c %D%/readers/watch.h
