package dev.spillway.collector.kernel;

import static dev.spillway.model.Units.MIB;
import static java.util.Objects.requireNonNullElse;

import dev.spillway.model.BadInputException;
import dev.spillway.model.MachineReading;
import dev.spillway.model.NumaReading;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads the machine and its NUMA nodes. Only the meminfo files are required here; anything else that is missing reads as null. */
public final class HostReader {
    private static final String NODES = "sys/devices/system/node";
    private static final Pattern NODE_FOLDER = Pattern.compile("node\\d{1,4}");
    private static final Pattern POOL_FOLDER = Pattern.compile("hugepages-\\d{1,9}kB");
    private static final Pattern UPTIME = Pattern.compile("\\s*(\\d{1,12}(\\.\\d{1,9})?)(\\s.*)?", Pattern.DOTALL);

    private final KernelFiles files;
    private final @Nullable Integer givenPageSizeBytes;

    /** With no page size given, it is worked out from the files. */
    public HostReader(KernelFiles files, @Nullable Integer pageSizeBytes) {
        if (pageSizeBytes != null
                && (Integer.bitCount(pageSizeBytes) != 1 || pageSizeBytes < 4096 || pageSizeBytes > MIB)) {
            throw new BadInputException(
                    "--page-size must be a power of two from 4096 to 1048576 bytes, not " + pageSizeBytes);
        }
        this.files = files;
        this.givenPageSizeBytes = pageSizeBytes;
    }

    public HostReading read() {
        KeyValues meminfo = meminfo("proc/meminfo");
        Long uptimeMillis = uptimeMillis(files);
        String bootId = files.optional("proc/sys/kernel/random/boot_id");
        KeyValues vmstat = KeyValues.parse(files.optional("proc/vmstat"));

        List<NodeFiles> nodes = nodes(meminfo, vmstat);
        int pageSizeBytes = givenPageSizeBytes != null ? givenPageSizeBytes : pageSizeBytes(nodes);
        Map<Integer, Watermarks> watermarks = Watermarks.parse(files.optional("proc/zoneinfo"), () -> {
            Long kibibytes = files.numberIfPresent("proc/sys/vm/min_free_kbytes");
            return kibibytes == null ? null : kibibytes / (pageSizeBytes / 1024);
        });
        BitSet normal = IdList.parse(files.optional(NODES + "/has_normal_memory"));
        List<NumaReading> readings = nodes.stream()
                .map(node -> reading(node, meminfo, watermarks.get(node.id()), normal, pageSizeBytes))
                .toList();
        return new HostReading(
                bootId == null ? null : bootId.trim(),
                uptimeMillis,
                pageSizeBytes,
                machine(meminfo, vmstat),
                readings,
                nodes.stream().collect(Collectors.toUnmodifiableMap(NodeFiles::id, NodeFiles::cpus)));
    }

    private record NodeFiles(int id, KeyValues meminfo, KeyValues vmstat, BitSet cpus) {}

    private List<NodeFiles> nodes(KeyValues machineMeminfo, KeyValues machineVmstat) {
        List<String> folders = files.list(NODES, NODE_FOLDER.asMatchPredicate());
        if (folders.isEmpty()) {
            // A kernel built without NUMA has CPUs in sysfs but no nodes.
            BitSet cpus = IdList.parse(files.optional("sys/devices/system/cpu/online"));
            if (cpus == null) {
                throw files.problem(NODES, "lists no NUMA node");
            }
            return List.of(new NodeFiles(0, machineMeminfo, machineVmstat, cpus));
        }
        BitSet online = IdList.parse(files.optional(NODES + "/online"));
        List<NodeFiles> nodes = new ArrayList<>();
        for (String folder : folders) {
            int id = Integer.parseInt(folder.substring("node".length()));
            String path = NODES + "/" + folder;
            if (online == null || online.get(id)) {
                nodes.add(new NodeFiles(
                        id,
                        meminfo(path + "/meminfo"),
                        KeyValues.parse(files.optional(path + "/vmstat")),
                        requireNonNullElse(IdList.parse(files.optional(path + "/cpulist")), new BitSet())));
            }
        }
        return nodes.stream()
                .filter(node -> node.meminfo().orZero("MemTotal") > 0)
                .sorted(Comparator.comparingInt(NodeFiles::id))
                .toList();
    }

    private KeyValues meminfo(String path) {
        KeyValues meminfo = KeyValues.parse(files.required(path));
        for (String key : List.of("MemTotal", "MemFree")) {
            if (meminfo.get(key) == null) {
                throw files.problem(path, "has no " + key);
            }
        }
        return meminfo;
    }

    /**
     * meminfo gives in bytes what vmstat gives in pages, so their ratio is the page size. This holds for a recording
     * from another machine too, where this machine's own page size would be wrong. The largest counter drifts least
     * between the two reads.
     */
    private static int pageSizeBytes(List<NodeFiles> nodes) {
        long bytes = 0;
        long pages = 0;
        for (NodeFiles node : nodes) {
            for (Map.Entry<String, String> pair : Map.of(
                            "MemFree", "nr_free_pages", "AnonPages", "nr_anon_pages", "FilePages", "nr_file_pages")
                    .entrySet()) {
                if (node.vmstat().orZero(pair.getValue()) > pages
                        && node.meminfo().get(pair.getKey()) != null) {
                    pages = node.vmstat().orZero(pair.getValue());
                    bytes = node.meminfo().orZero(pair.getKey());
                }
            }
        }
        for (int size : new int[] {8192, 16_384, 65_536}) {
            if (pages > 0 && Math.abs((double) bytes / pages / size - 1) < 0.2) {
                return size;
            }
        }
        return 4096;
    }

    private NumaReading reading(
            NodeFiles node, KeyValues machine, @Nullable Watermarks marks, @Nullable BitSet normal, long pageBytes) {
        KeyValues meminfo = node.meminfo();
        boolean device = node.cpus().isEmpty() && normal != null && !normal.get(node.id());
        boolean cacheKnown = meminfo.get("Active(file)") != null && meminfo.get("Inactive(file)") != null;
        return new NumaReading(
                node.id(),
                device,
                meminfo.orZero("MemTotal"),
                meminfo.orZero("MemFree"),
                hugePagesBytes(node, machine),
                cacheKnown ? meminfo.sum("Active(file)", "Inactive(file)") : null,
                meminfo.get("SReclaimable"),
                meminfo.get("AnonPages"),
                meminfo.get("Shmem"),
                marks == null ? null : marks.minPages() * pageBytes,
                marks == null ? null : marks.lowPages() * pageBytes,
                marks == null ? null : marks.highPages() * pageBytes,
                marks == null ? null : marks.reservePages() * pageBytes,
                node.vmstat().refaultPages(""),
                node.vmstat().get("pgsteal_kswapd"),
                null);
    }

    /** meminfo counts the pool of the default size alone, so the folders, one for each size, come first. */
    private long hugePagesBytes(NodeFiles node, KeyValues machine) {
        String pools = NODES + "/node" + node.id() + "/hugepages";
        Long bytes = null;
        for (String pool : files.list(pools, POOL_FOLDER.asMatchPredicate())) {
            long sizeBytes =
                    1024 * Long.parseLong(pool.substring("hugepages-".length(), pool.length() - "kB".length()));
            bytes = KeyValues.plus(
                    bytes,
                    KeyValues.number(files.optional(pools + "/" + pool + "/nr_hugepages"), Math.max(1, sizeBytes)));
        }
        return bytes != null ? bytes : node.meminfo().orZero("HugePages_Total") * machine.orZero("Hugepagesize");
    }

    private MachineReading machine(KeyValues meminfo, KeyValues vmstat) {
        Pressure pressure = Pressure.parse(files.optional("proc/pressure/memory"));
        Long kswapdSteal = vmstat.reclaimPages("pgsteal_kswapd");
        return new MachineReading(
                meminfo.orZero("MemTotal"),
                meminfo.orZero("MemFree"),
                meminfo.get("MemAvailable"),
                meminfo.get("SwapTotal") == null ? null : meminfo.orZero("SwapTotal") - meminfo.orZero("SwapFree"),
                KeyValues.number(files.optional("proc/sys/vm/watermark_scale_factor"), 1),
                kswapdSteal != null ? kswapdSteal : vmstat.get("kswapd_steal"),
                vmstat.reclaimPages("pgscan_kswapd"),
                vmstat.reclaimPages("pgsteal_direct"),
                vmstat.reclaimPages("pgscan_direct"),
                vmstat.get("oom_kill"),
                pressure.someMicros(),
                pressure.fullMicros(),
                swapFreeBytes(meminfo),
                meminfo.get("Inactive(file)"));
    }

    private @Nullable Long swapFreeBytes(KeyValues meminfo) {
        boolean shunned =
                meminfo.orZero("SwapFree") > 0 && Objects.equals(files.numberIfPresent("proc/sys/vm/swappiness"), 0L);
        return shunned ? Long.valueOf(0) : meminfo.get("SwapFree");
    }

    /** Null when it cannot be read. */
    public static @Nullable Long uptimeMillis(KernelFiles files) {
        Matcher uptime = UPTIME.matcher(requireNonNullElse(files.optional("proc/uptime"), ""));
        return uptime.matches()
                ? new BigDecimal(uptime.group(1)).movePointRight(3).longValue()
                : null;
    }

    /** MemAvailable alone, which is far cheaper than a whole reading. Zero when it cannot be read. */
    public static long availableBytes(KernelFiles files) {
        return KeyValues.parse(files.optional("proc/meminfo")).orZero("MemAvailable");
    }
}
