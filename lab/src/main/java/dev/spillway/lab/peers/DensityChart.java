package dev.spillway.lab.peers;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.internal.chartpart.Chart;
import org.knowm.xchart.style.Styler;
import tools.jackson.databind.json.JsonMapper;

/** Draws the density curves from the points that lab/peers stored. */
public final class DensityChart {
    /** One arm with that many pods. Speeds are percentages of what the pods, but for the leaker, were asked to do. */
    record Point(String arm, int pods, int killed, double meanSpeed, double slowestSpeed) {
        static Point of(Run run, int pods) {
            return new Point(
                    run.arm().name(),
                    pods,
                    run.killed().size(),
                    Math.round(1000 * run.meanSpeed()) / 10.0,
                    Math.round(1000 * run.slowestSpeed()) / 10.0);
        }
    }

    private DensityChart() {}

    static void store(List<Point> points, Path file) throws IOException {
        Files.write(
                file,
                points.stream().map(JsonMapper.shared()::writeValueAsString).toList());
    }

    public static void draw(Path stored, Path picture) throws IOException {
        List<Point> points = Files.readAllLines(stored).stream()
                .map(line -> JsonMapper.shared().readValue(line, Point.class))
                .toList();
        BitmapEncoder.saveBitmap(
                List.<Chart>of(
                        chart("Work done by all pods, %", points, Point::meanSpeed),
                        chart("Work done by the slowest pod, %", points, Point::slowestSpeed),
                        chart("Innocent pods killed", points, Point::killed)),
                1,
                3,
                picture.toString(),
                BitmapEncoder.BitmapFormat.PNG);
    }

    private static XYChart chart(String title, List<Point> points, ToDoubleFunction<Point> figure) {
        XYChart chart = new XYChartBuilder()
                .width(440)
                .height(400)
                .title(title)
                .xAxisTitle("Pods (their limits allow " + Density.PODS_BY_LIMITS + ")")
                .build();
        chart.getStyler()
                .setLegendPosition(Styler.LegendPosition.OutsideS)
                .setLegendLayout(Styler.LegendLayout.Vertical)
                .setChartBackgroundColor(Color.WHITE);
        points.stream()
                .collect(Collectors.groupingBy(Point::arm, LinkedHashMap::new, Collectors.toList()))
                .forEach((arm, own) -> chart.addSeries(
                        arm,
                        own.stream().mapToDouble(Point::pods).toArray(),
                        own.stream().mapToDouble(figure).toArray()));
        Optional.ofNullable(chart.getSeriesMap().get(Arm.SPILLWAY.name())).ifPresent(own -> {
            own.setLineColor(Color.BLACK);
            own.setMarkerColor(Color.BLACK);
        });
        return chart;
    }
}
