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

dnl PODSIM_NEED(PREFIX, MODULE, DEBIAN-PACKAGE, [TEST, LIBS]): every library that is missing or too old is named in one
dnl message.  Some systems package a library without its pkg-config file; there TEST is a program to link with LIBS.
AC_DEFUN([PODSIM_NEED], [
  found=yes
  PKG_CHECK_MODULES([$1], [$2], [], [found=no])
  m4_ifval([$4], [AS_IF([test $found = no], [
    AC_MSG_CHECKING([for $2 without pkg-config])
    saved_LIBS=$LIBS LIBS="$5 $LIBS"
    AC_LINK_IFELSE([$4], [found=yes $1_LIBS="$5"])
    LIBS=$saved_LIBS
    AC_MSG_RESULT([$found])])])
  AS_IF([test $found = no], [
    version=`$PKG_CONFIG --modversion m4_bpatsubst([$2], [ .*]) 2>/dev/null`
    missing="$missing
  $2 (Debian: $3)${version:+, but this system has $version}"])
  DEPENDENCY_CFLAGS="$DEPENDENCY_CFLAGS $[]$1_CFLAGS"
  DEPENDENCY_LIBS="$DEPENDENCY_LIBS $[]$1_LIBS"])

dnl No version here may be newer than that of RHEL 9 or Ubuntu 22.04.
PODSIM_NEED([ZLIB], [zlib >= 1.2.11], [zlib1g-dev])
PODSIM_NEED([ARCHIVE], [libarchive >= 3.5], [libarchive-dev])
AC_LANG_PUSH([C++])
saved_CXXFLAGS=$CXXFLAGS CXXFLAGS="-std=c++17 $CXXFLAGS"
PODSIM_NEED([SIMDJSON], [simdjson >= 1.0], [libsimdjson-dev],
  [AC_LANG_PROGRAM([[#include <simdjson.h>
                     static_assert(simdjson::SIMDJSON_VERSION_MAJOR >= 1);]],
                   [[return simdjson::dom::parser().allocate(1);]])], [-lsimdjson])
CXXFLAGS=$saved_CXXFLAGS
AC_LANG_POP([C++])
PODSIM_NEED([JANSSON], [jansson >= 2.13], [libjansson-dev])
PODSIM_NEED([YAML], [yaml-0.1 >= 0.2.2], [libyaml-dev])
PODSIM_NEED([HDF5], [hdf5 >= 1.10.3], [libhdf5-dev],
  [AC_LANG_PROGRAM([[#include <hdf5.h>]], [[return H5Dwrite_chunk(0, 0, 0, 0, 0, 0);]])], [-lhdf5])
PODSIM_NEED([SQLITE], [sqlite3 >= 3.34], [libsqlite3-dev])
PODSIM_NEED([CURL], [libcurl >= 7.62], [libcurl4-openssl-dev])
PODSIM_NEED([XXHASH], [libxxhash >= 0.8], [libxxhash-dev])
AC_CHECK_LIB([csv], [csv_parse], [DEPENDENCY_LIBS="$DEPENDENCY_LIBS -lcsv"], [missing="$missing
  libcsv (Debian: libcsv-dev)"])
AS_IF([test -n "$missing"],
  [AC_MSG_ERROR([these libraries are missing or too old; install them and configure again:$missing])])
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
