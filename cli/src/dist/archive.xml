<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>${project.version}</id>
  <formats><format>tar.gz</format></formats>
  <baseDirectory>spillway-${project.version}</baseDirectory>
  <files>
    <file><source>src/dist/spillway</source><outputDirectory>bin</outputDirectory><fileMode>0755</fileMode></file>
    <file><source>src/main/jib/app/jvm.options</source><outputDirectory>lib</outputDirectory></file>
    <file><source>target/spillway-completion.bash</source><outputDirectory>completion</outputDirectory></file>
    <file><source>target/spillway-cli.jar</source><outputDirectory>lib</outputDirectory></file>
  </files>
  <fileSets>
    <fileSet><directory>target/lib</directory><outputDirectory>lib</outputDirectory></fileSet>
  </fileSets>
</assembly>
