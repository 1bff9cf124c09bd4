AM_CPPFLAGS = -D_GNU_SOURCE -iquote $(srcdir)/src -iquote $(srcdir) $(DEPENDENCY_CFLAGS) $(CMOCKA_CFLAGS)
warnings = -Wall -Wextra -Wpedantic -Wconversion -Wformat=2 -Wvla $(STRICT)

# Scores must match upstream's to the last bit, so multiplications and additions are never fused.  The two flags after
# that change no result; they let loops with divisions and comparisons be vectorised.
AM_CFLAGS = -std=c17 -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
	$(warnings) -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(SANITIZE)
AM_CXXFLAGS = -std=c++17 -pthread $(warnings) $(SANITIZE)

# Each top folder's local.mk adds to these lists.  The `embedded` files are compiled into the program: see
# src/base/embedded.h.
libpodsim_a_SOURCES =
podsim_SOURCES =
embedded =
nobase_dist_pkgdata_DATA =
EXTRA_DIST = podsim.pc.in LICENSE NEWS README.md bootstrap build-aux/check-layout build-aux/embed-files policies reports \
	traces

include src/local.mk
include man/local.mk
include policies/local.mk
include reports/local.mk
include traces/local.mk
include workloads/local.mk
include tests/local.mk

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

# clang-tidy with the build's own flags, a file a target so that make -j shares them out.
tidy_sources = $(filter %.c %.cpp, $(libpodsim_a_SOURCES) $(podsim_SOURCES) $(tests_libsupport_a_SOURCES)) \
	$(check_PROGRAMS:=.c) tests/support/fuzz_main.c policies/plugin/sample-plugin.c
tidy: $(tidy_sources:=.tidy)
%.tidy: %
	$(AM_V_GEN)clang-tidy --quiet $< -- $(if $(filter %.cpp, $<), -std=c++17, -std=c17) $(DEFS) $(AM_CPPFLAGS) \
		-I$(srcdir)/include

.PHONY: tidy
