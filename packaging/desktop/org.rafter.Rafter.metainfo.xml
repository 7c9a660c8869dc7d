<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.rafter.Rafter</id>
  <name>Rafter</name>
  <summary>See what bounds a loop on a roofline</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Rafter is a roofline visualizer for lectures and homework. It measures your computer, counts
      the flops and bytes of a loop as you type it, and shows whether compute, bandwidth or a
      loop-carried dependency binds it.
    </p>
    <p>It comes with a gallery of kernels and with lessons, and exports figures for slides.</p>
  </description>
  <launchable type="desktop-id">org.rafter.Rafter.desktop</launchable>
  <provides>
    <binary>rafter</binary>
    <mediatype>application/x-rafter</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="1.5.0" date="2027-01-09"/>
    <release version="1.4.0" date="2027-01-08"/>
    <release version="1.3.0" date="2027-01-08"/>
    <release version="1.2.0" date="2027-01-08"/>
    <release version="1.1.0" date="2027-01-04"/>
    <release version="1.0.0" date="2027-01-04"/>
  </releases>
</component>
