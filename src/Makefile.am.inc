# The library. It is given no GTK flags, so it cannot come to need them.
noinst_LIBRARIES += liblightcone.a

# What decides the bytes of a cache.
stored_sources = \
	src/base/lc-arena.c \
	src/base/lc-arena.h \
	src/base/lc-base.c \
	src/base/lc-base.h \
	src/base/lc-folder.c \
	src/base/lc-folder.h \
	src/base/lc-json.cpp \
	src/base/lc-json.h \
	src/base/lc-map.h \
	src/base/lc-parallel.c \
	src/base/lc-parallel.h \
	src/base/lc-paths.c \
	src/base/lc-paths.h \
	src/base/lc-progress.c \
	src/base/lc-progress.h \
	src/base/lc-sink.c \
	src/base/lc-sink.h \
	src/base/lc-sort.c \
	src/base/lc-sort.h \
	src/base/lc-text.c \
	src/base/lc-text.h \
	src/base/lc-value.c \
	src/base/lc-value.h \
	src/base/lc-xml.c \
	src/base/lc-xml.h \
	src/clocks/lc-cone.c \
	src/clocks/lc-cone.h \
	src/clocks/lc-knowledge.c \
	src/clocks/lc-knowledge.h \
	src/clocks/lc-lamport.c \
	src/clocks/lc-lamport.h \
	src/clocks/lc-order.c \
	src/clocks/lc-order.h \
	src/clocks/lc-repair.c \
	src/clocks/lc-repair.h \
	src/clocks/lc-skew.c \
	src/clocks/lc-skew.h \
	src/clocks/lc-vector-text.c \
	src/clocks/lc-vector-text.h \
	src/clocks/lc-vector.c \
	src/clocks/lc-vector.h \
	src/clocks/lc-walk.c \
	src/clocks/lc-walk.h \
	src/formats/lc-archive.c \
	src/formats/lc-archive.h \
	src/formats/lc-call-stream.c \
	src/formats/lc-call-stream.h \
	src/formats/lc-chrome-model.c \
	src/formats/lc-chrome-private.h \
	src/formats/lc-chrome-reader.c \
	src/formats/lc-chrome-records.c \
	src/formats/lc-chrome-stacks.c \
	src/formats/lc-chrome-writer.c \
	src/formats/lc-chrome.h \
	src/formats/lc-ctf-files.c \
	src/formats/lc-ctf.h \
	src/formats/lc-debug-info.c \
	src/formats/lc-debug-info.h \
	src/formats/lc-format.c \
	src/formats/lc-format.h \
	src/formats/lc-ftrace-line.c \
	src/formats/lc-ftrace-private.h \
	src/formats/lc-ftrace-text.c \
	src/formats/lc-ftrace-wrappers.c \
	src/formats/lc-ftrace.h \
	src/formats/lc-hermes-normalize.c \
	src/formats/lc-hermes-reader.c \
	src/formats/lc-hermes.h \
	src/formats/lc-import.c \
	src/formats/lc-import.h \
	src/formats/lc-input.c \
	src/formats/lc-input.h \
	src/formats/lc-nope-encode.c \
	src/formats/lc-nope-names.c \
	src/formats/lc-nope-reader.c \
	src/formats/lc-nope-writer.c \
	src/formats/lc-nope.h \
	src/formats/lc-otf-files.c \
	src/formats/lc-otf.h \
	src/formats/lc-otf2-files.c \
	src/formats/lc-otf2.h \
	src/formats/lc-pipeline.c \
	src/formats/lc-pipeline.h \
	src/formats/lc-read-options.c \
	src/formats/lc-read-options.h \
	src/formats/lc-recording-calls.c \
	src/formats/lc-recording-groups.c \
	src/formats/lc-recording-layout.h \
	src/formats/lc-recording-private.h \
	src/formats/lc-recording-reader.c \
	src/formats/lc-recording-sources.c \
	src/formats/lc-recording-sources.h \
	src/formats/lc-recording.c \
	src/formats/lc-recording.h \
	src/formats/lc-scenario.c \
	src/formats/lc-scenario.h \
	src/formats/lc-shiviz-layout.c \
	src/formats/lc-shiviz-messages.c \
	src/formats/lc-shiviz-private.h \
	src/formats/lc-shiviz-reader.c \
	src/formats/lc-shiviz-writer.c \
	src/formats/lc-shiviz.h \
	src/formats/lc-source.c \
	src/formats/lc-source.h \
	src/formats/lc-stage.c \
	src/formats/lc-stage.h \
	src/formats/lc-systrace-writer.c \
	src/formats/lc-unpack.c \
	src/formats/lc-unpack.h \
	src/loader/lc-cache-file.c \
	src/loader/lc-cache-file.h \
	src/loader/lc-cache.c \
	src/loader/lc-cache.h \
	src/loader/lc-loader.c \
	src/loader/lc-loader.h \
	src/loader/lc-normalize.c \
	src/loader/lc-normalize.h \
	src/timeline/lc-kernel.c \
	src/timeline/lc-kernel.h \
	src/timeline/lc-names.c \
	src/timeline/lc-names.h \
	src/timeline/lc-timeline-line.c \
	src/timeline/lc-timeline-points.c \
	src/timeline/lc-timeline-private.h \
	src/timeline/lc-timeline.c \
	src/timeline/lc-timeline.h \
	src/trace/lc-block.c \
	src/trace/lc-block.h \
	src/trace/lc-builder.c \
	src/trace/lc-builder.h \
	src/trace/lc-collective.c \
	src/trace/lc-collective.h \
	src/trace/lc-edges.c \
	src/trace/lc-edges.h \
	src/trace/lc-event-set.c \
	src/trace/lc-event-set.h \
	src/trace/lc-event.h \
	src/trace/lc-flow.h \
	src/trace/lc-kept.h \
	src/trace/lc-lens.c \
	src/trace/lc-lens.h \
	src/trace/lc-match.c \
	src/trace/lc-match.h \
	src/trace/lc-merge.c \
	src/trace/lc-merge.h \
	src/trace/lc-mpi-collectives.c \
	src/trace/lc-mpi-messages.c \
	src/trace/lc-mpi-private.h \
	src/trace/lc-mpi.c \
	src/trace/lc-mpi.h \
	src/trace/lc-pairs.c \
	src/trace/lc-pairs.h \
	src/trace/lc-process-writer.c \
	src/trace/lc-process-writer.h \
	src/trace/lc-summary.c \
	src/trace/lc-summary.h \
	src/trace/lc-trace.c \
	src/trace/lc-trace.h \
	src/trace/lc-track-writer.c \
	src/trace/lc-track-writer.h \
	src/trace/lc-track.c \
	src/trace/lc-track.h \
	src/trace/lc-wanted.c \
	src/trace/lc-wanted.h \
	src/trace/lc-warning.c \
	src/trace/lc-warning.h

derived_sources = \
	src/analysis/lc-calls.c \
	src/analysis/lc-calls.h \
	src/analysis/lc-check-buffering.c \
	src/analysis/lc-check-deadlocks.c \
	src/analysis/lc-check-private.h \
	src/analysis/lc-check.c \
	src/analysis/lc-check.h \
	src/analysis/lc-diff.c \
	src/analysis/lc-diff.h \
	src/analysis/lc-fields.c \
	src/analysis/lc-fields.h \
	src/analysis/lc-filter.c \
	src/analysis/lc-filter.h \
	src/analysis/lc-inbox.c \
	src/analysis/lc-inbox.h \
	src/analysis/lc-loose-ends.c \
	src/analysis/lc-loose-ends.h \
	src/analysis/lc-marks.c \
	src/analysis/lc-marks.h \
	src/analysis/lc-normal.c \
	src/analysis/lc-normal.h \
	src/analysis/lc-overview.c \
	src/analysis/lc-overview.h \
	src/analysis/lc-path.c \
	src/analysis/lc-path.h \
	src/analysis/lc-profile.c \
	src/analysis/lc-profile.h \
	src/analysis/lc-query-parse.c \
	src/analysis/lc-query-run.c \
	src/analysis/lc-query.h \
	src/analysis/lc-races.c \
	src/analysis/lc-races.h \
	src/analysis/lc-report.c \
	src/analysis/lc-report.h \
	src/analysis/lc-stats.c \
	src/analysis/lc-stats.h \
	src/analysis/lc-tally.c \
	src/analysis/lc-tally.h \
	src/analysis/lc-time.c \
	src/analysis/lc-time.h \
	src/analysis/lc-waits.c \
	src/analysis/lc-waits.h \
	src/diagram/lc-charts.c \
	src/diagram/lc-charts.h \
	src/diagram/lc-export.c \
	src/diagram/lc-export.h \
	src/diagram/lc-frame.c \
	src/diagram/lc-frame.h \
	src/diagram/lc-graph.c \
	src/diagram/lc-graph.h \
	src/diagram/lc-lanes.c \
	src/diagram/lc-lanes.h \
	src/diagram/lc-layout-density.c \
	src/diagram/lc-layout-events.c \
	src/diagram/lc-layout-labels.c \
	src/diagram/lc-layout-legend.c \
	src/diagram/lc-layout-margins.c \
	src/diagram/lc-layout-messages.c \
	src/diagram/lc-layout-overlay.c \
	src/diagram/lc-layout-survey.c \
	src/diagram/lc-layout-ties.c \
	src/diagram/lc-layout-tracks.c \
	src/diagram/lc-layout.h \
	src/diagram/lc-overlay.c \
	src/diagram/lc-overlay.h \
	src/diagram/lc-paint-cairo.c \
	src/diagram/lc-paint-pixels.c \
	src/diagram/lc-paint-svg.c \
	src/diagram/lc-paint.h \
	src/diagram/lc-pick.c \
	src/diagram/lc-pick.h \
	src/diagram/lc-pixel.h \
	src/diagram/lc-raster.c \
	src/diagram/lc-raster.h \
	src/diagram/lc-rows.c \
	src/diagram/lc-rows.h \
	src/diagram/lc-scene.c \
	src/diagram/lc-scene.h \
	src/diagram/lc-shape.c \
	src/diagram/lc-shape.h \
	src/diagram/lc-style.c \
	src/diagram/lc-style.h \
	src/diagram/lc-viewport.c \
	src/diagram/lc-viewport.h \
	src/diagram/lc-workspace-read.c \
	src/diagram/lc-workspace-write.c \
	src/diagram/lc-workspace.c \
	src/diagram/lc-workspace.h \
	src/launch/lc-child.c \
	src/launch/lc-child.h \
	src/launch/lc-load-arguments.c \
	src/launch/lc-load-arguments.h \
	src/launch/lc-record.c \
	src/launch/lc-record.h

otf2_sources = \
	src/formats/lc-otf2-common.c \
	src/formats/lc-otf2-definitions.c \
	src/formats/lc-otf2-mpi.c \
	src/formats/lc-otf2-private.h \
	src/formats/lc-otf2-reader.c \
	src/formats/lc-otf2-threads.c \
	src/formats/lc-otf2-write-events.c \
	src/formats/lc-otf2-writer.c \
	src/formats/lc-otf2-writer.h

otf_sources = \
	src/formats/lc-otf-definitions.c \
	src/formats/lc-otf-private.h \
	src/formats/lc-otf-reader.c

ctf_sources = \
	src/formats/lc-ctf-fields.c \
	src/formats/lc-ctf-graph.c \
	src/formats/lc-ctf-merge.c \
	src/formats/lc-ctf-metadata.c \
	src/formats/lc-ctf-private.h \
	src/formats/lc-ctf-programs.c \
	src/formats/lc-ctf-reader.c \
	src/formats/lc-ctf-stream.c

liblightcone_a_SOURCES = $(stored_sources) $(derived_sources)
stamped_sources = $(stored_sources)

if HAVE_OTF2
liblightcone_a_SOURCES += $(otf2_sources)
stamped_sources += $(otf2_sources)
endif

if HAVE_OTF
liblightcone_a_SOURCES += $(otf_sources)
stamped_sources += $(otf_sources)
endif

if HAVE_CTF
liblightcone_a_SOURCES += $(ctf_sources)
stamped_sources += $(ctf_sources)
endif

lc-source-stamp.h: $(stamped_sources)
	$(AM_V_GEN)echo "#define LC_SOURCE_STAMP \"$$(cd $(srcdir) && cat $(stamped_sources) | cksum)\"" >$@

BUILT_SOURCES += lc-source-stamp.h
CLEANFILES += lc-source-stamp.h
