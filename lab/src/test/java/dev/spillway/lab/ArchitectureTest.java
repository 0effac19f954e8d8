package dev.spillway.lab;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.time.Instant;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.spillway");
    private static final String[] PURE = {
        "dev.spillway.model", "dev.spillway.policy", "dev.spillway.ranker.engine", "dev.spillway.actuator.guard"
    };

    @ParameterizedTest
    @ValueSource(strings = {"collector", "ranker", "actuator"})
    void onlyTheCliAndTheLabDependOnAService(String service) {
        String own = "dev.spillway." + service + "..";
        noClasses()
                .that()
                .resideOutsideOfPackages(own, "dev.spillway.cli..", "dev.spillway.lab..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(own)
                .check(CODE);
    }

    @Test
    void onlyThePlatformUsesReactorKafka() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.spillway.platform")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("reactor.kafka..")
                .check(CODE);
    }

    @Test
    void decisionLogicIsPlainJavaWithNoClock() {
        String[] allowed = Stream.concat(
                        Stream.of(PURE),
                        Stream.of(
                                "java.lang..",
                                "java.util",
                                "java.util.function",
                                "java.util.stream",
                                "java.util.regex",
                                "java.time",
                                "java.nio.charset",
                                "org.jspecify..",
                                ""))
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAnyPackage(PURE)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed)
                .check(CODE);
        noClasses()
                .that()
                .resideInAnyPackage(PURE)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(System.class, Thread.class, Clock.class, Instant.class, Random.class)
                .check(CODE);
    }
}
