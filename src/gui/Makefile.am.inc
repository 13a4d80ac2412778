# The window. All but main.c is a library, so that tests and benchmarks can drive it.
gui_sources = \
	src/gui/lc-application.c \
	src/gui/lc-application.h \
	src/gui/lc-bookmarks-pane.c \
	src/gui/lc-diagram-input.c \
	src/gui/lc-diagram-private.h \
	src/gui/lc-diagram.c \
	src/gui/lc-dock.c \
	src/gui/lc-event-table.c \
	src/gui/lc-events-pane.c \
	src/gui/lc-job.c \
	src/gui/lc-job.h \
	src/gui/lc-legend-pane.c \
	src/gui/lc-output.c \
	src/gui/lc-overview-strip.c \
	src/gui/lc-pane.c \
	src/gui/lc-pane.h \
	src/gui/lc-preferences.c \
	src/gui/lc-problems-pane.c \
	src/gui/lc-processes-pane.c \
	src/gui/lc-properties-pane.c \
	src/gui/lc-read-dialog.c \
	src/gui/lc-report-pane.c \
	src/gui/lc-search-bar.c \
	src/gui/lc-session-compare.c \
	src/gui/lc-session-keep.c \
	src/gui/lc-session-search.c \
	src/gui/lc-session-select.c \
	src/gui/lc-session-view.c \
	src/gui/lc-session.c \
	src/gui/lc-session.h \
	src/gui/lc-settings.c \
	src/gui/lc-settings.h \
	src/gui/lc-source-pane.c \
	src/gui/lc-stats-pane.c \
	src/gui/lc-status-bar.c \
	src/gui/lc-trace-actions.c \
	src/gui/lc-trace-actions.h \
	src/gui/lc-trace-view.c \
	src/gui/lc-widgets.c \
	src/gui/lc-widgets.h \
	src/gui/lc-window.c \
	src/gui/lc-window.h

gui_data = \
	data/ui/bookmarks-pane.ui \
	data/ui/events-pane.ui \
	data/ui/legend-pane.ui \
	data/ui/menus.ui \
	data/ui/preferences.ui \
	data/ui/problems-pane.ui \
	data/ui/properties-pane.ui \
	data/ui/read-options.ui \
	data/ui/search-bar.ui \
	data/ui/shortcuts.ui \
	data/ui/source-pane.ui \
	data/ui/status-bar.ui \
	data/ui/style.css \
	data/ui/trace-view.ui \
	data/ui/window.ui \
	data/icons/org.lightcone.Lightcone.svg

gui_schema = data/org.lightcone.Lightcone.gschema.xml
EXTRA_DIST += $(gui_data) $(gui_schema) data/lightcone.gresource.xml

if ENABLE_GUI
gui_cppflags = $(AM_CPPFLAGS) $(GUI_CFLAGS)
gui_ldadd = liblightcone-gui.a $(LDADD) $(GUI_LIBS)

noinst_LIBRARIES += liblightcone-gui.a
liblightcone_gui_a_CPPFLAGS = $(gui_cppflags)
liblightcone_gui_a_SOURCES = $(gui_sources)
nodist_liblightcone_gui_a_SOURCES = lc-resources.c lc-resources.h

bin_PROGRAMS += lightcone-gui
lightcone_gui_CPPFLAGS = $(gui_cppflags)
lightcone_gui_SOURCES = src/gui/main.c
lightcone_gui_LDADD = $(gui_ldadd)

compile_resources = $(GLIB_COMPILE_RESOURCES) --sourcedir=$(srcdir)/data --c-name=lc --manual-register \
	--internal --target=$@ $(srcdir)/data/lightcone.gresource.xml

lc-resources.h: data/lightcone.gresource.xml
	$(AM_V_GEN)$(compile_resources) --generate-header

lc-resources.c: data/lightcone.gresource.xml $(gui_data) lc-resources.h
	$(AM_V_GEN)$(compile_resources) --generate-source

# The program finds its schema and the samples here in a build folder, and in pkgdatadir once
# installed.
share/gschemas.compiled: $(gui_schema) $(nobase_dist_pkgdata_DATA)
	$(AM_V_GEN)rm -rf share && $(MKDIR_P) share/traces && cp -R $(srcdir)/traces/nope $(srcdir)/traces/mpi $(srcdir)/traces/text share/traces && \
		chmod -R u+w share && $(GLIB_COMPILE_SCHEMAS) --strict --targetdir=share $(srcdir)/data

pkgdata_DATA = share/gschemas.compiled
BUILT_SOURCES += lc-resources.c lc-resources.h
CLEANFILES += lc-resources.c lc-resources.h
endif

clean-local:
	rm -rf share
