<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/lightcone/Lightcone">
    <file>ui/bookmarks-pane.ui</file>
    <file>ui/events-pane.ui</file>
    <file>ui/legend-pane.ui</file>
    <file alias="gtk/menus.ui">ui/menus.ui</file>
    <file>ui/preferences.ui</file>
    <file>ui/problems-pane.ui</file>
    <file>ui/report-pane.ui</file>
    <file>ui/properties-pane.ui</file>
    <file>ui/read-options.ui</file>
    <file>ui/search-bar.ui</file>
    <file>ui/shortcuts.ui</file>
    <file>ui/source-pane.ui</file>
    <file>ui/status-bar.ui</file>
    <file>ui/style.css</file>
    <file>ui/trace-view.ui</file>
    <file>ui/window.ui</file>
    <file alias="icons/scalable/apps/org.lightcone.Lightcone.svg">icons/org.lightcone.Lightcone.svg</file>
  </gresource>
</gresources>
