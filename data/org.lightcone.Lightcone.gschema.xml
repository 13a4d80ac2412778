<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="lightcone">
  <schema id="org.lightcone.Lightcone" path="/org/lightcone/Lightcone/">
    <key name="theme" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>The theme: system, light or dark</summary>
    </key>
    <key name="start-physical" type="b">
      <default>false</default>
      <summary>Whether a trace first opens on the physical axis</summary>
    </key>
    <key name="start-with-grid" type="b">
      <default>false</default>
      <summary>Whether a trace first opens with a grid</summary>
    </key>
    <key name="use-cache" type="b">
      <default>true</default>
      <summary>Whether large traces are cached</summary>
    </key>
    <key name="source-folders" type="aay">
      <default>[]</default>
      <summary>Where source files are looked for</summary>
    </key>
    <key name="recent-traces" type="aay">
      <default>[]</default>
      <summary>The traces opened last</summary>
    </key>
    <key name="window-size" type="(ii)">
      <default>(1360, 860)</default>
      <summary>The window's size</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="show-explorer" type="b">
      <default>true</default>
      <summary>Whether the explorer is shown</summary>
    </key>
    <key name="show-properties" type="b">
      <default>true</default>
      <summary>Whether Properties is shown</summary>
    </key>
    <key name="show-legend" type="b">
      <default>true</default>
      <summary>Whether the Legend is shown</summary>
    </key>
    <key name="show-details" type="b">
      <default>true</default>
      <summary>Whether the bottom panes are shown</summary>
    </key>
    <key name="details-page" type="i">
      <range min="0" max="10000"/>
      <default>0</default>
      <summary>Which bottom pane is in front</summary>
    </key>
    <key name="explorer-width" type="i">
      <range min="0" max="10000"/>
      <default>190</default>
      <summary>The explorer's width</summary>
    </key>
    <key name="side-width" type="i">
      <range min="0" max="10000"/>
      <default>290</default>
      <summary>The width of Properties and Legend</summary>
    </key>
    <key name="legend-height" type="i">
      <range min="0" max="10000"/>
      <default>310</default>
      <summary>The Legend's height</summary>
    </key>
    <key name="details-height" type="i">
      <range min="0" max="10000"/>
      <default>220</default>
      <summary>The bottom panes' height</summary>
    </key>
  </schema>
</schemalist>
