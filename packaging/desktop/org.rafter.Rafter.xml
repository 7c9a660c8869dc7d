<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-rafter">
    <comment>Rafter document</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.rafter.Rafter"/>
    <glob pattern="*.rafter"/>
  </mime-type>
</mime-info>
