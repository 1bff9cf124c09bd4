libpodsim_a_SOURCES += \
	%D%/advice/advice_json.c \
	%D%/advice/advice_page.c \
	%D%/advice/advice_report.h \
	%D%/advice/advice_text.c \
	%D%/advice/conclusion.c %D%/advice/conclusion.h \
	%D%/export/export.c %D%/export/export.h \
	%D%/export/prometheus.c \
	%D%/fit/fit_json.c \
	%D%/fit/fit_markdown.c \
	%D%/fit/fit_report.h \
	%D%/fit/fit_text.c \
	%D%/fit/sentences.c %D%/fit/sentences.h \
	%D%/fit/verdict.c %D%/fit/verdict.h \
	%D%/lesson/arrivals.c %D%/lesson/arrivals.h \
	%D%/lesson/cluster_facts.c %D%/lesson/cluster_facts.h \
	%D%/lesson/frame_text.c %D%/lesson/frame_text.h \
	%D%/lesson/lesson.c %D%/lesson/lesson.h \
	%D%/lesson/lesson_page.c \
	%D%/lesson/marks.c %D%/lesson/marks.h \
	%D%/lesson/node_diagram.c %D%/lesson/node_diagram.h \
	%D%/page/curves.c \
	%D%/page/drain_tables.c \
	%D%/page/openings.c \
	%D%/page/page.c %D%/page/page.h \
	%D%/page/run_tables.c \
	%D%/page/sections.h \
	%D%/page/slider/left_out.c \
	%D%/page/slider/nodes.c \
	%D%/page/slider/pods.c \
	%D%/page/slider/slider.c \
	%D%/page/slider/slider_internal.h \
	%D%/page/sweep_charts.c \
	%D%/page/sweep_section.c \
	%D%/page/timeline_charts.c \
	%D%/page/verdict_tables.c \
	%D%/render/capture.h \
	%D%/render/causes.c %D%/render/causes.h \
	%D%/render/comparison_notes.c %D%/render/comparison_notes.h \
	%D%/render/document.c %D%/render/document.h \
	%D%/render/drain_opening.c %D%/render/drain_opening.h \
	%D%/render/escape.c %D%/render/escape.h \
	%D%/render/format.c %D%/render/format.h \
	%D%/render/gpu_overview.c %D%/render/gpu_overview.h \
	%D%/render/opening.c %D%/render/opening.h \
	%D%/render/release.c %D%/render/release.h \
	%D%/render/subject.c %D%/render/subject.h \
	%D%/render/svg_chart.c %D%/render/svg_chart.h \
	%D%/survival/survival.h \
	%D%/survival/survival_json.c \
	%D%/survival/survival_page.c \
	%D%/survival/survival_text.c \
	%D%/survival/wording.c %D%/survival/wording.h \
	%D%/sweep/conclusion.c %D%/sweep/conclusion.h \
	%D%/sweep/figures.c %D%/sweep/figures.h \
	%D%/text/assumptions.c %D%/text/assumptions.h \
	%D%/text/batch.c %D%/text/batch.h \
	%D%/text/capacity.c %D%/text/capacity.h \
	%D%/text/charts.c %D%/text/charts.h \
	%D%/text/comparison.c %D%/text/comparison.h \
	%D%/text/difference_tables.c %D%/text/difference_tables.h \
	%D%/text/disruptions.c %D%/text/disruptions.h \
	%D%/text/drain_history.c %D%/text/drain_history.h \
	%D%/text/drains.c %D%/text/drains.h \
	%D%/text/events.c %D%/text/events.h \
	%D%/text/explanation.c %D%/text/explanation.h \
	%D%/text/inspection.c %D%/text/inspection.h \
	%D%/text/job_story.c %D%/text/job_story.h \
	%D%/text/metric_lines.c %D%/text/metric_lines.h \
	%D%/text/node_history.c \
	%D%/text/node_table.c \
	%D%/text/obstacles.c %D%/text/obstacles.h \
	%D%/text/pod_autoscalers.c %D%/text/pod_autoscalers.h \
	%D%/text/pod_history.c \
	%D%/text/release.c %D%/text/release.h \
	%D%/text/services.c %D%/text/services.h \
	%D%/text/sizing.c %D%/text/sizing.h \
	%D%/text/summary.c %D%/text/summary.h \
	%D%/text/sweep.c %D%/text/sweep.h \
	%D%/text/verification.c %D%/text/verification.h \
	%D%/text/explain/compared_scores.c %D%/text/explain/compared_scores.h \
	%D%/text/explain/span.c %D%/text/explain/span.h
