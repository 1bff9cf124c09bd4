AC_INIT([podsim], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl The fast path's loops are written for the compiler to vectorise, which it does in full only at -O3.
: "${CFLAGS=-O3 -g}" "${CXXFLAGS=-O2 -g}"
AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_SUBST([ARFLAGS], [cr])
AC_PROG_RANLIB
AC_SYS_LARGEFILE
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing; install it (Debian: pkg-config)])])
PKG_PROG_PKG_CONFIG

dnl PODSIM_NEED(PREFIX, PKG-CONFIG-NAME, DEBIAN-PACKAGE): every missing library is named in one message.
AC_DEFUN([PODSIM_NEED], [
  PKG_CHECK_MODULES([$1], [$2], [], [missing="$missing
  $2 (Debian: $3)"])
  DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $[]$1_CFLAGS"
  DEPENDENCY_LIBS="$DEPENDENCY_LIBS $[]$1_LIBS"])
PODSIM_NEED([ZLIB], [zlib], [zlib1g-dev])
PODSIM_NEED([SIMDJSON], [simdjson], [libsimdjson-dev])
PODSIM_NEED([JANSSON], [jansson], [libjansson-dev])
PODSIM_NEED([YAML], [yaml-0.1], [libyaml-dev])
PODSIM_NEED([HDF5], [hdf5], [libhdf5-dev])
PODSIM_NEED([SQLITE], [sqlite3], [libsqlite3-dev])
PODSIM_NEED([CURL], [libcurl], [libcurl4-openssl-dev])
PODSIM_NEED([XXHASH], [libxxhash], [libxxhash-dev])
AC_CHECK_LIB([csv], [csv_parse], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lcsv"], [missing="$missing
  libcsv (Debian: libcsv-dev)"])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([these libraries are missing; install them and configure again:$missing])])
dnl Other people's headers are not held to our warnings.
AC_SUBST([DEPENDENCY_CFLAGS], [`echo " $DEPENDENCY_CFLAGS" | sed 's/ -I/ -isystem /g'`])
AC_SUBST([DEPENDENCY_LIBS])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka (Debian: libcmocka-dev)])])

AC_ARG_ENABLE([strict], [AS_HELP_STRING([--enable-strict], [treat compiler warnings as errors])])
AS_IF([test "$enable_strict" = yes], [AC_SUBST([STRICT], [-Werror])])

AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers@<:@=thread@:>@], [build with ASan and UBSan, or with ThreadSanitizer])])
dnl The code that chooses scans runs before ThreadSanitizer has started, and would crash.
AS_CASE([$enable_sanitizers],
  [yes], [SANITIZE='-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all'],
  [thread], [SANITIZE=-fsanitize=thread enable_dispatch=no],
  [no | ''], [SANITIZE=],
  [AC_MSG_ERROR([--enable-sanitizers=$enable_sanitizers is unknown; write yes or thread])])
AC_SUBST([SANITIZE])

AC_ARG_ENABLE([dispatch],
  [AS_HELP_STRING([--disable-dispatch], [build only the portable scans, not AVX ones chosen at run time])])
AS_IF([test "$enable_dispatch" != no], [
  AC_MSG_CHECKING([whether scans can be chosen at run time])
  AC_LINK_IFELSE(
    [AC_LANG_PROGRAM([[__attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
                       static int f(void) { return 0; }]],
                     [[return f();]])],
    [AC_MSG_RESULT([yes]); AC_DEFINE([HAVE_TARGET_CLONES], [1])],
    [AC_MSG_RESULT([no])])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
