import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A share consumer that accepts some records and then hangs, while it stays in its group.
 *
 * <p>Arguments: the broker, the group, the client id, the topic, and how many records to accept, in tens.
 */
public class Acceptor {
    public static void main(String[] args) {
        Map<String, Object> properties = Map.of(
            "bootstrap.servers", args[0], "group.id", args[1], "client.id", args[2],
            "share.acquire.mode", "record_limit", "max.poll.records", 10);
        var consumer = new KafkaShareConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(List.of(args[3]));
        for (int left = Integer.parseInt(args[4]); left > 0; ) {
            left -= consumer.poll(Duration.ofSeconds(1)).count();
            consumer.commitSync();
        }
        while (true) {
            LockSupport.park();
        }
    }
}
