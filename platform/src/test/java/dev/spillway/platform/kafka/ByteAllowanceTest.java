package dev.spillway.platform.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class ByteAllowanceTest {
    private final ByteAllowance allowance = new ByteAllowance(100);
    private final List<Delivery<String>> admitted = new ArrayList<>();
    private int commits;

    private void offer(Assignment... assignments) {
        Flux.just(assignments)
                .concatMap(assignment ->
                        allowance.admit(new Delivery<String>(assignment, bad -> Optional.empty(), () -> commits++), 60))
                .subscribe(admitted::add);
    }

    @Test
    void theNextRecordWaitsForAnAcknowledgement() {
        Assignment one = new Assignment(0);
        offer(one, one, one, one);
        assertThat(admitted).hasSize(2);

        admitted.get(0).acknowledge();
        assertThat(admitted).hasSize(3);
        assertThat(commits).isOne();
    }

    @Test
    void aRevokedPartitionsRecordsAreNeverAcknowledgedAndHoldNothingUp() {
        Assignment revoked = new Assignment(0);
        Assignment kept = new Assignment(1);
        offer(revoked, revoked, revoked, kept, kept, kept);

        revoked.end();
        assertThat(admitted).hasSize(5);
    }
}
