<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-webmcp-recording">
    <comment>WebMCP Inspector recording</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="webmcp-inspector"/>
    <glob pattern="*.wmcp"/>
  </mime-type>
</mime-info>
