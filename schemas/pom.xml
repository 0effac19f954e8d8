<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.spillway</groupId>
    <artifactId>spillway</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>spillway-schemas</artifactId>
  <description>Records, their Avro schemas and wire formats</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
      <version>1.12.2</version>
    </dependency>
  </dependencies>
</project>
