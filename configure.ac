AC_INIT([Lightcone], [0.1.0], [], [lightcone])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-dist-gzip dist-xz tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-g -O3}"
: "${CXXFLAGS=$CFLAGS}"
AC_PROG_CC
AC_PROG_CXX
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AC_PROG_RANLIB
AC_PROG_AWK
AC_PROG_LN_S
PKG_PROG_PKG_CONFIG

AM_GNU_GETTEXT([external])
AM_GNU_GETTEXT_VERSION([0.21])
AC_DEFINE([GETTEXT_PACKAGE], ["lightcone"], [The gettext domain.])

dnl LC_TRY_FLAG(FLAG): adds it to LC_CFLAGS if the compiler takes it.
AC_DEFUN([LC_TRY_FLAG], [
  AC_MSG_CHECKING([whether $CC accepts $1])
  saved_CFLAGS=$CFLAGS
  CFLAGS="$CFLAGS -Werror $1"
  AC_COMPILE_IFELSE([AC_LANG_PROGRAM([])], [LC_CFLAGS="$LC_CFLAGS $1"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
  CFLAGS=$saved_CFLAGS])

LC_CFLAGS="-std=gnu17 -pthread -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
dnl The hot loops are written for the vectorizer, which needs these at -O2.
LC_TRY_FLAG([-ftree-vectorize])
LC_TRY_FLAG([-fvect-cost-model=dynamic])
LC_TRY_FLAG([-fno-math-errno])
LC_TRY_FLAG([-fno-trapping-math])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [LC_CFLAGS="$LC_CFLAGS -Werror"; LC_CXXFLAGS=-Werror])
AC_SUBST([LC_CXXFLAGS], ["-std=c++17 -Wall -Wextra -Wconversion $LC_CXXFLAGS"])
AC_SUBST([LC_CFLAGS])

AC_MSG_CHECKING([whether functions can be compiled per x86-64 level])
AC_LINK_IFELSE([AC_LANG_PROGRAM(
    [[__attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) int f(void) { return 0; }]],
    [[return f();]])],
  [simd="AVX-512 or AVX2, chosen at run time"
   AC_DEFINE([HAVE_TARGET_CLONES], [1], [Functions can be compiled per x86-64 level.])],
  [simd="as CFLAGS allow"])
AC_MSG_RESULT([$simd])

PKG_CHECK_MODULES([CORE], [gio-2.0 >= 2.74 libxml-2.0 libarchive libxxhash >= 0.8 libdw simdjson >= 3.0 pangocairo cairo-pdf])
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_74], [The oldest GLib that we support.])
AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_74], [Warn of calls that it lacks.])

dnl LC_OPTIONAL(NAME, name, WHAT, CHECK): a part that is built if CHECK sets with_name to yes.
AC_DEFUN([LC_OPTIONAL], [
  AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [build without $3 (default: with, if it is there)])])
  wanted=$with_$2
  AS_IF([test "$wanted" != no], [with_$2=no; $4])
  AS_IF([test "$wanted$with_$2" = yesno], [AC_MSG_ERROR([what $3 needs was not found])])
  AS_IF([test "$with_$2" = yes], [AC_DEFINE([HAVE_$1], [1], [The build has $3.])])
  AM_CONDITIONAL([HAVE_$1], [test "$with_$2" = yes])])

LC_OPTIONAL([OTF2], [otf2], [OTF2], [PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0], [with_otf2=yes], [:])])
LC_OPTIONAL([OTF], [otf], [OTF 1], [
  AC_CHECK_PROG([OTFCONFIG], [otfconfig], [otfconfig])
  AS_IF([test -n "$OTFCONFIG"], [
    with_otf=yes
    AC_SUBST([OTF_CFLAGS], [$($OTFCONFIG --includes)])
    AC_SUBST([OTF_LIBS], [$($OTFCONFIG --libs)])])])
LC_OPTIONAL([CTF], [ctf], [CTF], [PKG_CHECK_MODULES([CTF], [babeltrace2 >= 2.0], [with_ctf=yes], [:])])
LC_OPTIONAL([OPENMPI], [openmpi], [the recorder for Open MPI],
  [PKG_CHECK_MODULES([OPENMPI], [ompi-c], [with_openmpi=yes], [:])])
LC_OPTIONAL([MPICH], [mpich], [the recorder for MPICH], [PKG_CHECK_MODULES([MPICH], [mpich], [with_mpich=yes], [:])])
AM_CONDITIONAL([ENABLE_RECORDER], [test "$with_openmpi$with_mpich" != nono])
CORE_CFLAGS="$CORE_CFLAGS $OTF2_CFLAGS $OTF_CFLAGS $CTF_CFLAGS"
CORE_LIBS="$CORE_LIBS $OTF2_LIBS $OTF_LIBS $CTF_LIBS"

AC_ARG_ENABLE([gui], [AS_HELP_STRING([--disable-gui], [build without the window, and so without GTK])], [], [enable_gui=yes])
AS_IF([test "$enable_gui" = yes], [
  PKG_CHECK_MODULES([GUI], [gtk4 >= 4.8 gtksourceview-5], [],
    [AC_MSG_ERROR([the window needs GTK 4.8 and GtkSourceView 5; --disable-gui builds without it])])
  AC_DEFINE([GDK_VERSION_MIN_REQUIRED], [GDK_VERSION_4_8], [The oldest GTK that we support.])
  AC_DEFINE([GDK_VERSION_MAX_ALLOWED], [GDK_VERSION_4_8], [Warn of calls that it lacks.])
  PKG_CHECK_VAR([GLIB_COMPILE_RESOURCES], [gio-2.0], [glib_compile_resources])
  PKG_CHECK_VAR([GLIB_COMPILE_SCHEMAS], [gio-2.0], [glib_compile_schemas])])
AM_CONDITIONAL([ENABLE_GUI], [test "$enable_gui" = yes])

dnl Other people's headers are not held to our warnings.
m4_foreach_w([part], [CORE GUI OPENMPI MPICH], [part[]_CFLAGS=$(echo " $part[]_CFLAGS" | sed 's/ -I/ -isystem /g')
])
AC_CONFIG_FILES([Makefile po/Makefile.in])
AC_OUTPUT

AC_MSG_NOTICE([

  Lightcone $PACKAGE_VERSION
    window:        $enable_gui
    OTF2:          $with_otf2
    OTF 1:         $with_otf
    CTF:           $with_ctf
    recorder:      Open MPI: $with_openmpi, MPICH: $with_mpich
    translations:  $USE_NLS
    SIMD:          $simd
    prefix:        $prefix
])
