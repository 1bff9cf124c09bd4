AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(srcdir)/src -iquote $(srcdir) $(DEPENDENCY_CFLAGS) $(CMOCKA_CFLAGS)
warnings = -Wall -Wextra -Wpedantic -Wconversion -Wformat=2 -Wvla $(STRICT)

# Scores must match upstream's to the last bit, so multiplications and additions are never fused.  The two flags after
# that change no result; they let loops with divisions and comparisons be vectorised.
AM_CFLAGS = -std=c17 -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
	$(warnings) -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(SANITIZE)
AM_CXXFLAGS = -std=c++17 -pthread $(warnings) $(SANITIZE)

include files.am
embedded += traces/audit-policy.yaml

bin_PROGRAMS = podsim
podsim_LDADD = libpodsim.a $(DEPENDENCY_LIBS) -lstdc++ -lm -ldl -lresolv
# Loaded plugins call the functions of podsim/plugin.h, and see no others.
podsim_LDFLAGS = -Wl,--export-dynamic-symbol='podsim_*'

pkginclude_HEADERS = include/podsim/plugin.h
pkgconfigdir = $(datadir)/pkgconfig
pkgconfig_DATA = podsim.pc
podsim.pc: podsim.pc.in Makefile
	$(AM_V_GEN)sed <$(srcdir)/podsim.pc.in -e 's|[@]VERSION@|$(VERSION)|' \
		-e "s|[@]RELATIVE_INCLUDEDIR@|$$(realpath -ms --relative-to='$(pkgconfigdir)' '$(includedir)')|" >$@

noinst_LIBRARIES = libpodsim.a
nodist_libpodsim_a_SOURCES = embedded_files.c

embedded_files.c: $(embedded) build-aux/embed-files Makefile
	$(AM_V_GEN)(cd $(srcdir) && build-aux/embed-files $(embedded)) >$@.tmp && mv $@.tmp $@
CLEANFILES = embedded_files.c podsim.pc

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/podsim

# The demo's recording and the incident are installed; the other recordings serve the tests.
nobase_dist_pkgdata_DATA = $(installed) traces/README.md traces/busy/audit.log.gz \
	traces/incident/scenario.yaml traces/incident/policy.yaml traces/loop/scenario.yaml traces/loop/scheduler.yaml

check_LIBRARIES = tests/libsupport.a
LDADD = tests/libsupport.a $(podsim_LDADD) $(CMOCKA_LIBS)
TESTS = $(check_PROGRAMS) $(command_tests)
AM_TESTS_ENVIRONMENT = PATH='$(abs_builddir)':$$PATH; export PATH;

EXTRA_DIST = podsim.pc.in LICENSE README.md bootstrap build-aux/embed-files policies reports traces \
	$(command_tests) tests/lib.sh tests/capacity_lib.sh tests/browser.sh tests/samples tests/bench tests/fuzz

bench: podsim$(EXEEXT)
	$(srcdir)/tests/bench/run ./podsim$(EXEEXT) $(ONLY)

SECONDS_EACH = 600
fuzz:
	$(srcdir)/tests/fuzz/run $(SECONDS_EACH) $(ONLY)
fuzz-%: tests/fuzz/%.c libpodsim.a
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -fsanitize-link-c++-runtime -o $@ $< $(podsim_LDADD)

# clang-tidy with the build's own flags, a file a target so that make -j shares them out.
tidy_sources = $(filter %.c %.cpp, $(libpodsim_a_SOURCES) $(podsim_SOURCES) $(tests_libsupport_a_SOURCES)) \
	$(check_PROGRAMS:=.c) policies/plugin/sample-plugin.c
tidy: $(tidy_sources:=.tidy)
%.tidy: %
	$(AM_V_GEN)clang-tidy --quiet $< -- $(if $(filter %.cpp, $<), -std=c++17, -std=c17) $(DEFS) $(AM_CPPFLAGS) \
		-I$(srcdir)/include

.PHONY: bench fuzz tidy
