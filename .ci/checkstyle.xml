<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is Spotless's job. These rules keep files and methods to one job, and tests free of sleeps. -->
<module name="Checker">
  <module name="FileLength"><property name="max" value="450"/></module>
  <module name="TreeWalker">
    <module name="MethodLength"><property name="max" value="70"/></module>
    <module name="CyclomaticComplexity">
      <property name="max" value="18"/>
      <property name="switchBlockAsSingleDecisionPoint" value="true"/>
    </module>
    <module name="NestedIfDepth"><property name="max" value="2"/></module>
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="OneTopLevelClass"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="ParameterName"/>
    <module name="RegexpSinglelineJava">
      <property name="id" value="sleep"/>
      <property name="format" value="\.sleep\("/>
      <property name="message" value="Tests wait for a condition, never for a time."/>
    </module>
  </module>
  <module name="SuppressionSingleFilter">
    <property name="id" value="sleep"/>
    <property name="files" value="src[\\/]main"/>
  </module>
</module>
