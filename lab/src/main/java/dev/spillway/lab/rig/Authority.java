package dev.spillway.lab.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** A certificate authority of the lab's own, whose files are in one folder. */
public final class Authority {
    private final Path folder;

    public Authority(Path folder) throws IOException, InterruptedException {
        this.folder = Files.createDirectories(folder);
        request("ca", folder.getFileName().toString());
    }

    /** Its own certificate, as PEM. */
    public String certificate() throws IOException {
        return Files.readString(folder.resolve("ca.crt"));
    }

    /** A key and its certificate, as PEM, good for a client of that name or for a server of the lab. */
    public String issue(String name) throws IOException, InterruptedException {
        request(
                name,
                name,
                "-CA",
                file("ca.crt"),
                "-CAkey",
                file("ca.key"),
                "-addext",
                "basicConstraints=CA:FALSE",
                "-addext",
                "subjectAltName=IP:127.0.0.1,IP:" + ControlPlane.GUEST_SIDE_HOST);
        return Files.readString(folder.resolve(name + ".key")) + Files.readString(folder.resolve(name + ".crt"));
    }

    private void request(String file, String commonName, String... more) throws IOException, InterruptedException {
        Child.run(
                Map.of(),
                Stream.concat(
                                Stream.of(
                                        "openssl",
                                        "req",
                                        "-x509",
                                        "-newkey",
                                        "ec",
                                        "-pkeyopt",
                                        "ec_paramgen_curve:P-256",
                                        "-nodes",
                                        "-days",
                                        "2",
                                        "-subj",
                                        "/CN=" + commonName,
                                        "-keyout",
                                        file(file + ".key"),
                                        "-out",
                                        file(file + ".crt")),
                                Stream.of(more))
                        .toArray(String[]::new));
    }

    private String file(String name) {
        return folder.resolve(name).toString();
    }
}
