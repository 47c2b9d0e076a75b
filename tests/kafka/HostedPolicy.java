import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Limits topic settings as hosted services do, by the topic's prefix. */
public class HostedPolicy implements CreateTopicPolicy {
    static final Map<String, Long> LEAST =
        Map.of("segment.ms", 14_400_000L, "max.compaction.lag.ms", 21_600_000L);
    static final Set<String> SERVERLESS =
        Set.of("cleanup.policy", "max.message.bytes", "message.timestamp.type", "retention.ms");

    public void validate(RequestMetadata request) {
        request.configs().forEach((name, value) -> {
            boolean low = LEAST.containsKey(name) && Long.parseLong(value) < LEAST.get(name);
            boolean refused = switch (request.topic().split("\\.")[0]) {
                case "limited" -> low || name.equals("file.delete.delay.ms");
                case "serverless" -> !SERVERLESS.contains(name);
                case "small" -> name.equals("max.message.bytes");
                default -> false;
            };
            if (refused) throw new PolicyViolationException(name + " is not allowed.");
        });
    }

    public void configure(Map<String, ?> configs) {}

    public void close() {}
}
