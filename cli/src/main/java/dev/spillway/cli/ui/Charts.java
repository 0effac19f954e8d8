package dev.spillway.cli.ui;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.Decision;
import dev.spillway.model.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A timeline as columns for the page's charts. Sizes are in MiB, and null where there is none. */
record Charts(List<Long> timesMillis, List<ScopeSeries> scopes, List<PodSeries> pods, List<Mark> marks) {
    private static final int MAX_MARKS = 100;

    record ScopeSeries(String name, List<@Nullable Long> headroom) {}

    record PodSeries(
            String path,
            List<@Nullable Long> used,
            List<@Nullable Long> fence,
            List<@Nullable Long> request,
            List<@Nullable Long> limit) {}

    record Mark(long timeMillis, Kind kind) {}

    /** Time runs by the node's uptime, so that a recording that was played fast keeps its shape. */
    static Charts of(
            List<Timeline.Frame> frames, long clockOffsetMillis, Stream<String> pods, Stream<Decision> decisions) {
        List<Mark> marks = decisions
                .map(decision -> new Mark(decision.origin().uptimeMillis() + clockOffsetMillis, decision.kind()))
                .toList();
        return new Charts(
                frames.stream()
                        .map(frame -> frame.uptimeMillis() + clockOffsetMillis)
                        .toList(),
                frames.stream()
                        .flatMap(frame -> frame.scopes().stream())
                        .map(ScopeBar::name)
                        .distinct()
                        .map(name -> scope(frames, name))
                        .toList(),
                pods.distinct()
                        .filter(path ->
                                frames.stream().anyMatch(frame -> frame.pods().containsKey(path)))
                        .map(path -> new PodSeries(
                                path,
                                column(frames, path, Timeline.Point::usedBytes),
                                column(frames, path, Timeline.Point::fenceBytes),
                                column(frames, path, Timeline.Point::requestBytes),
                                column(frames, path, point -> point.limitBytes() == 0 ? -1 : point.limitBytes())))
                        .toList(),
                marks.subList(Math.max(0, marks.size() - MAX_MARKS), marks.size()));
    }

    private static ScopeSeries scope(List<Timeline.Frame> frames, String name) {
        List<@Nullable Long> headroom = new ArrayList<>();
        for (Timeline.Frame frame : frames) {
            headroom.add(frame.scopes().stream()
                    .filter(bar -> bar.name().equals(name))
                    .findFirst()
                    .map(bar -> bar.headroomBytes() / MIB)
                    .orElse(null));
        }
        return new ScopeSeries(name, headroom);
    }

    private static List<@Nullable Long> column(
            List<Timeline.Frame> frames, String path, ToLongFunction<Timeline.Point> bytes) {
        List<@Nullable Long> values = new ArrayList<>();
        for (Timeline.Frame frame : frames) {
            Timeline.Point point = frame.pods().get(path);
            values.add(
                    point == null || bytes.applyAsLong(point) < 0
                            ? null
                            : Long.valueOf(bytes.applyAsLong(point) / MIB));
        }
        return values;
    }
}
