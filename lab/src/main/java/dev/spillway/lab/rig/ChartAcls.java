package dev.spillway.lab.rig;

import dev.spillway.platform.kafka.Kafka;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The ACLs that the chart lists. */
public final class ChartAcls {
    private ChartAcls() {}

    /** Grants exactly those, each to the user named after its part. */
    public static void grant(Kafka asAdministrator) throws ExecutionException, InterruptedException {
        List<AclBinding> acls = new ArrayList<>();
        YAMLMapper.shared()
                .readTree(Tools.ROOT.resolve("k8s/chart/files/acls.yaml"))
                .forEachEntry((user, types) ->
                        types.forEachEntry((type, names) -> names.forEachEntry((name, operations) -> operations.forEach(
                                operation -> acls.add(binding(user, type, name, operation.asString()))))));
        try (Admin admin = asAdministrator.admin()) {
            admin.createAcls(acls).all().get();
        }
    }

    private static AclBinding binding(String user, String type, String name, String operation) {
        return new AclBinding(
                new ResourcePattern(
                        type.equals("topics") ? ResourceType.TOPIC : ResourceType.GROUP,
                        "spillway." + name,
                        PatternType.LITERAL),
                new AccessControlEntry(
                        "User:" + user,
                        "*",
                        AclOperation.fromString(operation.replace("Configs", "_Configs")),
                        AclPermissionType.ALLOW));
    }
}
