package dev.spillway.cli.report;

import static dev.spillway.model.Units.MIB;

import dev.spillway.model.Units;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** One chart, laid out for the template. Every text in it is escaped there. */
record Chart(String title, List<Series> series, List<Tick> xTicks, List<Tick> yTicks, List<Marker> markers) {
    private static final double LEFT = 70;
    private static final double RIGHT = 530;
    private static final double TOP = 14;
    private static final double BOTTOM = 130;
    private static final List<String> COLOURS =
            List.of("#2563a8", "#e08a1e", "#3f9b6b", "#9467bd", "#17a2b8", "#8c564b", "#d377b4", "#a3a832", "#9aa3ad");

    record Series(String name, String colour, String points, boolean filled) {}

    record Tick(String at, String label) {}

    record Marker(String at, String style, String label) {}

    /** Something that happened, at a time since the node's first sample. */
    record Event(long elapsedMillis, String style, String label) {}

    /** Values are bytes or bytes per second, by series and then by frame. NaN is unknown, and is left out. */
    static Chart of(
            String title,
            String unitSuffix,
            long[] elapsedMillis,
            Map<String, double[]> values,
            boolean stacked,
            List<Event> events) {
        long startMillis = elapsedMillis[0];
        double spanMillis = (double) Math.max(1, elapsedMillis[elapsedMillis.length - 1] - startMillis);
        DoubleUnaryOperator x = millis ->
                LEFT + (RIGHT - LEFT) * Math.max(0, Math.min(1, (millis - (double) startMillis) / spanMillis));
        Map<String, double[]> heights = new LinkedHashMap<>();
        double[] below = new double[elapsedMillis.length];
        values.forEach((name, series) -> {
            Arrays.setAll(below, i -> (stacked ? below[i] : 0) + series[i]);
            heights.put(name, below.clone());
        });
        double most = Math.max(
                (double) MIB,
                heights.values().stream()
                        .flatMapToDouble(Arrays::stream)
                        .filter(value -> !Double.isNaN(value))
                        .max()
                        .orElse(0));
        DoubleUnaryOperator y = value -> BOTTOM - (BOTTOM - TOP) * Math.max(0, value) / most;
        List<Series> series = new ArrayList<>();
        heights.forEach((name, height) -> {
            String line = IntStream.range(0, height.length)
                    .filter(i -> !Double.isNaN(height[i]))
                    .mapToObj(i -> number(x.applyAsDouble((double) elapsedMillis[i])) + ","
                            + number(y.applyAsDouble(height[i])))
                    .collect(Collectors.joining(" "));
            // The tallest layer is painted first, and each lower one over it.
            series.add(
                    stacked ? 0 : series.size(),
                    new Series(
                            name,
                            COLOURS.get(series.size() % COLOURS.size()),
                            stacked ? LEFT + "," + BOTTOM + " " + line + " " + RIGHT + "," + BOTTOM : line,
                            stacked));
        });
        return new Chart(
                title,
                series,
                IntStream.rangeClosed(0, 4)
                        .mapToDouble(i -> (double) startMillis + spanMillis * i / 4)
                        .mapToObj(millis -> new Tick(number(x.applyAsDouble(millis)), Units.seconds(millis / 1e3)))
                        .toList(),
                DoubleStream.of(0, most / 2, most)
                        .mapToObj(value -> new Tick(number(y.applyAsDouble(value)), Units.bytes(value) + unitSuffix))
                        .toList(),
                events.stream()
                        .map(event -> new Marker(
                                number(x.applyAsDouble((double) event.elapsedMillis())), event.style(), event.label()))
                        .toList());
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, "%.1f", value);
    }
}
