package dev.spillway.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PortsTest {
    @Test
    void noPortIsGivenTwiceThoughNoneIsBoundYet() {
        assertThat(IntStream.generate(Ports::free).limit(500)).doesNotHaveDuplicates();
    }
}
