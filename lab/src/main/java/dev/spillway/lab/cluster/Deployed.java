package dev.spillway.lab.cluster;

import dev.spillway.lab.guest.Guest;
import dev.spillway.lab.rig.Child;
import dev.spillway.lab.rig.Tools;
import dev.spillway.platform.options.Commands;
import dev.spillway.platform.service.Resources;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The evidence of a whole deployment. */
@Command(
        name = "lab/cluster",
        mixinStandardHelpOptions = true,
        versionProvider = Commands.Version.class,
        description =
                "Run the chart's pods under a real kubelet, against three brokers with mutual TLS and ACLs, through an upgrade, a lost broker, new certificates and a rollback.")
public final class Deployed implements Callable<Integer> {
    private static final String PREVIOUS_RELEASE = "4e48943";

    @Option(names = "--quick", description = "An install, a hold and an eviction, the webhook and the dashboard alone.")
    private boolean quick;

    public static void main(String[] args) {
        System.exit(Commands.of(new Deployed()).execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Path folder = Tools.scratch("cluster");
        System.err.println("Building the guest and the images. Logs are in " + folder);
        Guest.build();
        String script = Tools.ROOT.resolve("lab/guest/images").toString();
        Child.run(
                Map.of(),
                quick
                        ? new String[] {script, folder.toString()}
                        : new String[] {script, folder.toString(), PREVIOUS_RELEASE});
        try (Resources resources = new Resources().closedOnExit()) {
            Drill drill = new Drill(folder, resources);
            try {
                if (quick) {
                    drill.install();
                } else {
                    drill.installPreviousAndUpgrade();
                }
                drill.holdEvictAndWatch();
                if (!quick) {
                    drill.loseABroker();
                    drill.rotateCertificates();
                    drill.rollBack();
                }
                return drill.audit();
            } finally {
                drill.keepLogs();
            }
        }
    }
}
