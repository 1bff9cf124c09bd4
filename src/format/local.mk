libpodsim_a_SOURCES += \
	%D%/archive.c %D%/archive.h \
	%D%/bounds.h \
	%D%/byte_source.c %D%/byte_source.h \
	%D%/columns.c %D%/columns.h \
	%D%/cron.c %D%/cron.h \
	%D%/csv.c %D%/csv.h \
	%D%/documents.c %D%/documents.h \
	%D%/evaluation.c %D%/evaluation.h \
	%D%/expression.c %D%/expression.h \
	%D%/expression_functions.c %D%/expression_functions.h \
	%D%/field_filter.c %D%/field_filter.h \
	%D%/host_list.c %D%/host_list.h \
	%D%/json_records.c %D%/json_records.h \
	%D%/lines.c %D%/lines.h \
	%D%/prometheus_answers.c %D%/prometheus_answers.h \
	%D%/prometheus_text.c %D%/prometheus_text.h \
	%D%/sample_sink.h \
	%D%/stream.c %D%/stream.h \
	%D%/time_zone.c %D%/time_zone.h \
	%D%/value.cpp %D%/value.h \
	%D%/yaml_json.c %D%/yaml_json.h \
	%D%/yaml_numbers.c %D%/yaml_numbers.h \
	%D%/yaml_writer.c %D%/yaml_writer.h \
	%D%/yaml_source.c %D%/yaml_source.h \
	%D%/cel/cel.h \
	%D%/cel/evaluate.c \
	%D%/cel/functions.c \
	%D%/cel/operators.c \
	%D%/cel/parse.c \
	%D%/cel/patterns.c \
	%D%/cel/program_internal.h \
	%D%/cel/semver.c \
	%D%/cel/tokens.c %D%/cel/tokens.h \
	%D%/cel/types.c
