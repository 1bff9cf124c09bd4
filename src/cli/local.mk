podsim_SOURCES += \
	%D%/advice/files.c %D%/advice/files.h \
	%D%/advice/proof_commands.c %D%/advice/proof_commands.h \
	%D%/batch.c %D%/batch.h \
	%D%/command.c %D%/command.h \
	%D%/command_line.c %D%/command_line.h \
	%D%/explain_question.c %D%/explain_question.h \
	%D%/explained_replay.c %D%/explained_replay.h \
	%D%/inputs.c %D%/inputs.h \
	%D%/loaded_inputs.c %D%/loaded_inputs.h \
	%D%/main.c \
	%D%/output_file.c %D%/output_file.h \
	%D%/piped_files.c %D%/piped_files.h \
	%D%/policy_in_input.c %D%/policy_in_input.h \
	%D%/progress_bar.c %D%/progress_bar.h \
	%D%/prometheus_options.c %D%/prometheus_options.h \
	%D%/report_output.c %D%/report_output.h \
	%D%/safe_streams.c %D%/safe_streams.h \
	%D%/what_ifs.c %D%/what_ifs.h \
	%D%/commands/advise.c \
	%D%/commands/compare.c \
	%D%/commands/explain.c \
	%D%/commands/fit.c \
	%D%/commands/generate.c \
	%D%/commands/import.c \
	%D%/commands/inspect.c \
	%D%/commands/lesson.c \
	%D%/commands/merge.c \
	%D%/commands/policies.c \
	%D%/commands/replay.c \
	%D%/commands/report.c \
	%D%/commands/size.c \
	%D%/commands/survive.c \
	%D%/commands/sweep.c \
	%D%/commands/verify.c
