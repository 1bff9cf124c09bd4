AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(srcdir)/src -iquote $(srcdir) $(DEPENDENCY_CFLAGS) $(CMOCKA_CFLAGS)
warnings = -Wall -Wextra -Wpedantic -Wconversion -Wformat=2 -Wvla $(STRICT)

# Scores must match upstream's to the last bit, so multiplications and additions are never fused.  The two flags after
# that change no result; they let loops with divisions and comparisons be vectorised.
AM_CFLAGS = -std=c17 -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
	$(warnings) -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(SANITIZE)
AM_CXXFLAGS = -std=c++17 -pthread $(warnings) $(SANITIZE)

bin_PROGRAMS = podsim
podsim_LDADD = libpodsim.a $(DEPENDENCY_LIBS) -lstdc++ -lm
podsim_SOURCES = \
	src/cli/command.c src/cli/command.h src/cli/explain.c src/cli/generate.c src/cli/import.c \
	src/cli/inspect.c src/cli/main.c src/cli/output_file.c src/cli/output_file.h src/cli/policies.c \
	src/cli/progress_bar.c src/cli/progress_bar.h src/cli/replay.c src/cli/report.c src/cli/study.c \
	src/cli/study.h src/cli/verify.c

noinst_LIBRARIES = libpodsim.a
libpodsim_a_SOURCES = \
	src/base/arena.c src/base/arena.h src/base/bits.h src/base/duration.c src/base/duration.h \
	src/base/error.c src/base/error.h src/base/hash.c src/base/hash.h src/base/heap.c src/base/heap.h \
	src/base/map.c src/base/map.h src/base/mem.c src/base/mem.h src/base/notes.c src/base/notes.h \
	src/base/progress.h src/base/samples.c src/base/samples.h src/base/slots.c src/base/slots.h \
	src/base/suggest.c src/base/suggest.h src/base/symbols.c src/base/symbols.h src/base/text.c \
	src/base/text.h src/base/vec.c src/base/vec.h \
	src/model/catalog.c src/model/catalog.h src/model/census.c src/model/census.h src/model/change.h \
	src/model/clients.c src/model/clients.h src/model/cluster.c src/model/cluster.h src/model/demand.c \
	src/model/demand.h src/model/history.c src/model/history.h src/model/labels.c src/model/labels.h \
	src/model/node.c src/model/node.h src/model/object.c src/model/object.h src/model/quantity.c \
	src/model/quantity.h src/model/shape.c src/model/shape.h src/model/trace.c src/model/trace.h \
	src/model/write.h \
	src/input/admission.c src/input/admission.h src/input/audit.c src/input/audit_lines.c \
	src/input/capture.c src/input/columns.c src/input/columns.h src/input/decode.c src/input/decode.h \
	src/input/decode_objects.c src/input/decode_pod.c src/input/decode_requests.c \
	src/input/decode_selectors.c src/input/distil.c src/input/distil.h src/input/distil_claims.c \
	src/input/distil_owners.c src/input/distil_revisions.c src/input/distil_tasks.c src/input/documents.c \
	src/input/documents.h src/input/fold.h src/input/fold_objects.c src/input/fold_pods.c \
	src/input/fold_timeline.c src/input/kinds.c src/input/kinds.h src/input/load.c src/input/load.h \
	src/input/manifests.c src/input/reader.h src/input/schema.c src/input/schema.h src/input/stream.c \
	src/input/stream.h src/input/trace_file.c src/input/trace_file.h src/input/value.cpp src/input/value.h \
	src/input/yaml_json.c src/input/yaml_json.h \
	src/engine/agenda.c src/engine/agenda.h src/engine/bucket.h src/engine/budgets.c \
	src/engine/calibration.c src/engine/calibration.h src/engine/controllers.c src/engine/controllers.h \
	src/engine/daemon_set.c src/engine/deployment.c src/engine/engine.c src/engine/engine.h \
	src/engine/engine_internal.h src/engine/feeds.c src/engine/job.c src/engine/nodes.c src/engine/owner.c \
	src/engine/owner.h src/engine/pods.c src/engine/run.c src/engine/run.h src/engine/scheduler.h \
	src/engine/settings.c src/engine/settings.h src/engine/stateful_set.c \
	src/policy/bundled.h src/policy/policy.h src/policy/policy_load.c src/policy/policy_run.c \
	src/policy/kube/accounting.c src/policy/kube/attempt.c src/policy/kube/cause.c src/policy/kube/config.c \
	src/policy/kube/config.h src/policy/kube/decider.c src/policy/kube/decider.h \
	src/policy/kube/decider_internal.h src/policy/kube/diagnosis.c src/policy/kube/filtering.c \
	src/policy/kube/lineup.c src/policy/kube/lineup.h src/policy/kube/message.c src/policy/kube/message.h \
	src/policy/kube/plugin.h src/policy/kube/preemption.c src/policy/kube/preemption.h \
	src/policy/kube/profile.c src/policy/kube/queue.c src/policy/kube/queue.h src/policy/kube/registry.c \
	src/policy/kube/scheduler.c src/policy/kube/scheduler.h src/policy/kube/scheduler_internal.h \
	src/policy/kube/scoring.c src/policy/kube/sieve.c src/policy/kube/tiers.c src/policy/kube/tiers.h \
	src/policy/kube/wakeups.c \
	src/policy/kube/plugins/balanced_allocation.c src/policy/kube/plugins/image_locality.c \
	src/policy/kube/plugins/node_affinity.c src/policy/kube/plugins/node_ports.c \
	src/policy/kube/plugins/node_unschedulable.c src/policy/kube/plugins/pod_affinity.c \
	src/policy/kube/plugins/resource_weights.c src/policy/kube/plugins/resource_weights.h \
	src/policy/kube/plugins/resources_fit.c src/policy/kube/plugins/spread_domains.c \
	src/policy/kube/plugins/spread_domains.h src/policy/kube/plugins/taint_toleration.c \
	src/policy/kube/plugins/tier_reservation.c src/policy/kube/plugins/topology_spread.c \
	src/policy/kube/plugins/volume_binding.c \
	src/policy/recorded/panel.c src/policy/recorded/panel.h src/policy/recorded/recorded.c \
	src/policy/recorded/recorded.h src/policy/recorded/timeline.c src/policy/recorded/timeline.h \
	src/policy/recorded/waits.c \
	src/results/database.c src/results/database.h src/results/metrics.c src/results/metrics.h \
	src/results/rows.c src/results/rows.h src/results/schema.c src/results/schema.h src/results/store.c \
	src/results/store.h src/results/store_state.c \
	src/analysis/examine.c src/analysis/examine.h src/analysis/generate.c src/analysis/generate.h \
	src/analysis/hindsight.c src/analysis/judge.c src/analysis/judge.h src/analysis/nominations.c \
	src/analysis/past.c src/analysis/past.h src/analysis/rule.c src/analysis/rule.h src/analysis/rulings.c \
	src/analysis/verify.c src/analysis/verify.h \
	src/report/charts.c src/report/explanation.c src/report/explanation.h src/report/format.c \
	src/report/format.h src/report/inspection.c src/report/inspection.h src/report/node_table.c \
	src/report/story.c src/report/summary.c src/report/summary.h src/report/verification.c \
	src/report/verification.h
nodist_libpodsim_a_SOURCES = bundled_policies.c

policiesdir = $(pkgdatadir)/policies
dist_policies_DATA = policies/recorded.yaml policies/default.yaml policies/binpack.yaml policies/priority-tier.yaml

bundled_policies.c: $(dist_policies_DATA) build-aux/embed-policies
	$(AM_V_GEN)(cd $(srcdir) && build-aux/embed-policies $(dist_policies_DATA)) >$@.tmp && mv $@.tmp $@
CLEANFILES = bundled_policies.c

dist_man_MANS = \
	man/podsim-explain.1 man/podsim-generate.1 man/podsim-import.1 man/podsim-inspect.1 man/podsim-model.7 \
	man/podsim-policies.1 man/podsim-policy.5 man/podsim-replay.1 man/podsim-report.1 man/podsim-results.5 \
	man/podsim-scenario.5 man/podsim-trace.5 man/podsim-verify.1 man/podsim.1

# The demo's recording and the incident are installed; the other recordings serve the tests.
nobase_dist_pkgdata_DATA = traces/README.md traces/busy/audit.log.gz \
	traces/incident/scenario.yaml traces/incident/policy.yaml

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = tests/unit.c tests/unit.h tests/scenario.c tests/scenario.h \
	tests/random_scenario.c tests/random_scenario.h
LDADD = tests/libsupport.a $(podsim_LDADD) $(CMOCKA_LIBS)
check_PROGRAMS = \
	tests/test_containers tests/test_controllers tests/test_decoding tests/test_demand tests/test_properties \
	tests/test_scheduler tests/test_values
command_tests = \
	tests/commands.test tests/explain.test tests/formats.test tests/perf.test tests/replay.test \
	tests/verify.test
TESTS = $(check_PROGRAMS) $(command_tests)
AM_TESTS_ENVIRONMENT = PATH='$(abs_builddir)':$$PATH; export PATH;

EXTRA_DIST = LICENSE README.md bootstrap build-aux/embed-policies traces \
	$(command_tests) tests/lib.sh tests/samples tests/bench/run

bench: podsim$(EXEEXT)
	$(srcdir)/tests/bench/run ./podsim$(EXEEXT)

# clang-tidy with the build's own flags, a file a target so that make -j shares them out.
tidy_sources = $(filter %.c %.cpp, $(libpodsim_a_SOURCES) $(podsim_SOURCES) $(tests_libsupport_a_SOURCES)) \
	$(check_PROGRAMS:=.c)
tidy: $(tidy_sources:=.tidy)
%.tidy: %
	$(AM_V_GEN)clang-tidy --quiet $< -- $(if $(filter %.cpp, $<), -std=c++17, -std=c17) $(DEFS) $(AM_CPPFLAGS)

.PHONY: bench tidy
