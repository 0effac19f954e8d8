<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.spillway</groupId>
    <artifactId>spillway</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>spillway-cli</artifactId>
  <description>The operator's commands, bundles and the embedded broker</description>

  <dependencies>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-collector</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-ranker</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-actuator</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-server</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-server-common</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-csv</artifactId>
      <version>1.14.1</version>
    </dependency>
    <dependency>
      <groupId>com.github.spullara.mustache.java</groupId>
      <artifactId>compiler</artifactId>
      <version>0.9.14</version>
    </dependency>
    <dependency>
      <groupId>dev.spillway</groupId>
      <artifactId>spillway-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <!-- Tells the launcher how old the build is. The jars cannot, since their dates are fixed. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target><touch file="${project.build.directory}/launcher.stamp"/></target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
