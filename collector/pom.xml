<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.spillway</groupId>
    <artifactId>spillway</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>spillway-collector</artifactId>
  <description>Kernel readers, pod watch and sampling</description>

  <properties>
    <image.skip>false</image.skip>
    <image.name>collector</image.name>
    <image.main>dev.spillway.collector.CollectorCommand</image.main>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-fences</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-platform</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-policy</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
      <!-- The JVM keeps every jar's index in its heap, and the collector never uses these API groups. -->
      <exclusions>
        <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-model-admissionregistration</artifactId></exclusion>
        <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-model-flowcontrol</artifactId></exclusion>
        <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-model-gatewayapi</artifactId></exclusion>
        <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-model-networking</artifactId></exclusion>
        <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-model-resource</artifactId></exclusion>
        <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-model-scheduling</artifactId></exclusion>
        <exclusion><groupId>io.fabric8</groupId><artifactId>kubernetes-model-storageclass</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor.tools</groupId>
      <artifactId>blockhound-junit-platform</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
