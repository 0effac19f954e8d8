<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.spillway</groupId>
    <artifactId>spillway</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>spillway-ranker</artifactId>
  <description>The decision engine and the stream around it</description>

  <properties>
    <image.skip>false</image.skip>
    <image.name>ranker</image.name>
    <image.main>dev.spillway.ranker.RankerCommand</image.main>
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

  <profiles>
    <profile>
      <id>mutation</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <configuration>
              <targetClasses>
                <param>dev.spillway.ranker.engine.*</param>
              </targetClasses>
              <targetTests>
                <param>dev.spillway.ranker.engine.*</param>
              </targetTests>
              <!-- The first is slow, and the second needs files from outside the repository. -->
              <excludedTestClasses>
                <param>*.EnginePropertiesTest</param>
                <param>*.PeerConformanceTest</param>
              </excludedTestClasses>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
