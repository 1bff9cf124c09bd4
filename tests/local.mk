tests_libsupport_a_SOURCES = \
	%D%/audit_scenario.h \
	%D%/descheduler_scenario.h \
	%D%/gang_scenario.h \
	%D%/properties.c \
	%D%/properties.h \
	%D%/random_scenario.c \
	%D%/random_scenario.h \
	%D%/scenario.c \
	%D%/scenario.h \
	%D%/unit.c \
	%D%/unit.h

check_PROGRAMS = \
	%D%/test_admission_properties \
	%D%/test_backfill \
	%D%/test_comparing \
	%D%/test_containers \
	%D%/test_controllers \
	%D%/test_coscheduling \
	%D%/test_csv \
	%D%/test_decoding \
	%D%/test_demand \
	%D%/test_descheduling \
	%D%/test_descheduling_properties \
	%D%/test_escape \
	%D%/test_gangs \
	%D%/test_gpus \
	%D%/test_kueue \
	%D%/test_pools \
	%D%/test_pools_properties \
	%D%/test_pools_recorded \
	%D%/test_properties \
	%D%/test_queues \
	%D%/test_scheduler \
	%D%/test_schedulers \
	%D%/test_values \
	%D%/test_volcano \
	%D%/test_volcano_properties \
	%D%/test_volcano_upstream

command_tests = \
	%D%/commands.test \
	%D%/compare.test \
	%D%/descheduling.test \
	%D%/explain.test \
	%D%/extender.test \
	%D%/fit.test \
	%D%/formats.test \
	%D%/gpus.test \
	%D%/inputs.test \
	%D%/lesson.test \
	%D%/limits.test \
	%D%/page.test \
	%D%/perf.test \
	%D%/plugin.test \
	%D%/pools.test \
	%D%/promtool.test \
	%D%/readme.test \
	%D%/replay.test \
	%D%/report.test \
	%D%/size.test \
	%D%/sweep.test \
	%D%/verify.test \
	%D%/volcano.test \
	%D%/what_if.test \
	%D%/wrappings.test

check_LIBRARIES = tests/libsupport.a
LDADD = tests/libsupport.a $(podsim_LDADD) $(CMOCKA_LIBS)
TESTS = $(check_PROGRAMS) $(command_tests)
AM_TESTS_ENVIRONMENT = PATH='$(abs_builddir)':$$PATH; export PATH;

EXTRA_DIST += $(command_tests) tests/lib.sh tests/capacity_lib.sh tests/browser.sh tests/samples tests/bench tests/fuzz

bench: podsim$(EXEEXT)
	$(srcdir)/tests/bench/run ./podsim$(EXEEXT) $(ONLY)

SECONDS_EACH = 600
fuzz:
	$(srcdir)/tests/fuzz/run $(SECONDS_EACH) $(ONLY)
fuzz-%: tests/fuzz/%.c libpodsim.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $< $(podsim_LDADD)

.PHONY: bench fuzz
