package dev.spillway.lab;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.spillway.model.Rule;
import dev.spillway.ranker.engine.detect.Detector;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.spillway");
    private static final String[] PURE = {
        "dev.spillway.model..",
        "dev.spillway.policy",
        "dev.spillway.fences",
        "dev.spillway.ranker.engine..",
        "dev.spillway.actuator.guard"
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

    /** A package may use those before it in its list. A module's own package puts them together, so it comes last. */
    @ParameterizedTest
    @CsvSource({
        "platform, service kafka options",
        "collector, kernel pods lease sampling fence remedy trace",
        "ranker, engine partition",
        "ranker.engine, window scope detect victim remedy episode katalyst",
        "actuator, guard placement eviction remedy kube",
        "cli, text history replay audit explain status advise ui report export sample record policy topics fit pause release cleanup doctor demo"
    })
    void packagesAreStagesWhoseImportsRunOneWay(String module, String order) {
        String root = "dev.spillway." + module;
        List<String> stages = List.of(order.split(" ", -1));
        ToIntFunction<JavaClass> stageOf = type -> {
            if (type.getPackageName().equals(root)) {
                return stages.size();
            }
            String stage = type.getPackageName().substring(root.length() + 1).split("\\.", -1)[0];
            assertThat(stages).as("the stages of %s", module).contains(stage);
            return stages.indexOf(stage);
        };
        JavaClasses own = CODE.that(JavaClass.Predicates.resideInAPackage(root + ".."));

        assertThat(own.stream().map(stageOf::applyAsInt))
                .containsAll(IntStream.range(0, stages.size()).boxed().toList());
        assertThat(own.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> own.contain(use.getTargetClass().getName()))
                        .filter(use ->
                                stageOf.applyAsInt(use.getTargetClass()) > stageOf.applyAsInt(use.getOriginClass())))
                .isEmpty();
    }

    @Test
    void onlyADetectorNamesItsRule() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.spillway.ranker..", "dev.spillway.actuator..")
                .and()
                .doNotImplement(Detector.class)
                .should()
                .accessFieldWhere(DescribedPredicate.describe(
                        "a detector's rule",
                        access -> access.getTargetOwner().isEquivalentTo(Rule.class)
                                && !access.getName().matches("POLICY|AT_FENCE|OOM_KILL.*|.*LIMIT.*")))
                .check(CODE);
    }

    @Test
    void onlyThePlatformUsesReactorKafka() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.spillway.platform.kafka")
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
