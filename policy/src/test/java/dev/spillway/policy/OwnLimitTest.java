package dev.spillway.policy;

import static dev.spillway.model.Units.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.spillway.model.PodFacts;
import dev.spillway.policy.file.PolicyFiles;
import dev.spillway.policy.pods.Facts;
import dev.spillway.testkit.Pods;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnLimitTest {
    private static final Policy POLICY =
            PolicyFiles.parse("ownLimit: {resizeNamespaces: [apps]}", "policy").base();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2Gi                  | 1250
            1100Mi               | 1100
            1.125Gi              | 1152
            proxy=9Gi, main=1Gi  | 1024
            500Mi                | 1000
            proxy=2Gi            | 1000
            main=2Gi,oops        | 1000
            2GB                  | 1000
            2000                 | 1000
            1e999999999          | 1000
            -2Gi                 | 1000
            ''                   | 1000
            """)
    void aLimitRisesByAStepUpToACeilingThatIsUnderstoodAndNeverFalls(String ceiling, long nextMebibytes) {
        PodFacts pod = Facts.of(Pods.named("apps", "a", "n")
                .editMetadata()
                .addToAnnotations(Annotations.MEMORY_CEILING, ceiling)
                .endMetadata()
                .build());

        assertThat(POLICY.ownLimit().nextLimitBytes(pod, "main", 1000 * MIB)).isEqualTo(nextMebibytes * MIB);
        assertThat(POLICY.ownLimit()
                        .objectionToResize(pod, "main", 1000 * MIB, POLICY.protections())
                        .isPresent())
                .isEqualTo(nextMebibytes == 1000);
    }
}
