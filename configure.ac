AC_INIT([Lightcone], [0.1.0], [], [lightcone])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-dist-gzip dist-xz tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-g -O3}"
AC_PROG_CC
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
AS_IF([test "$enable_werror" = yes], [LC_CFLAGS="$LC_CFLAGS -Werror"])
AC_SUBST([LC_CFLAGS])

AC_MSG_CHECKING([whether functions can be compiled per x86-64 level])
AC_LINK_IFELSE([AC_LANG_PROGRAM(
    [[__attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) int f(void) { return 0; }]],
    [[return f();]])],
  [simd="AVX-512 or AVX2, chosen at run time"
   AC_DEFINE([HAVE_TARGET_CLONES], [1], [Functions can be compiled per x86-64 level.])],
  [simd="as CFLAGS allow"])
AC_MSG_RESULT([$simd])

PKG_CHECK_MODULES([CORE], [gio-2.0 >= 2.74 libxml-2.0 libarchive libxxhash >= 0.8 pangocairo cairo-pdf])
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_74], [The oldest GLib that we support.])
AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_74], [Warn of calls that it lacks.])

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
CORE_CFLAGS=$(echo " $CORE_CFLAGS" | sed 's/ -I/ -isystem /g')
GUI_CFLAGS=$(echo " $GUI_CFLAGS" | sed 's/ -I/ -isystem /g')

AC_CONFIG_FILES([Makefile po/Makefile.in])
AC_OUTPUT

AC_MSG_NOTICE([

  Lightcone $PACKAGE_VERSION
    window:        $enable_gui
    translations:  $USE_NLS
    SIMD:          $simd
    prefix:        $prefix
])
