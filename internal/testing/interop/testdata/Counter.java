import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.state.Stores;

/**
 * A Kafka Streams application that counts values, through a repartition topic and a state store. It hangs on the value
 * "hang". A restore stops at the 1,000th record for as long as the gate file exists.
 *
 * <p>Arguments: the input topic, the gate file, and properties as key=value.
 */
public class Counter {
    public static void main(String[] args) {
        Properties properties = new Properties();
        for (int i = 2; i < args.length; i++) {
            String[] pair = args[i].split("=", 2);
            properties.put(pair[0], pair[1]);
        }
        properties.put("default.key.serde", Serdes.StringSerde.class);
        properties.put("default.value.serde", Serdes.StringSerde.class);
        properties.put("commit.interval.ms", "100");
        properties.put("repartition.purge.interval.ms", "100");
        properties.put("restore.consumer.max.poll.records", "100");

        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(args[0])
            .peek((key, value) -> {
                while (value.equals("hang")) {
                    LockSupport.park();
                }
            })
            .groupBy((key, value) -> value, Grouped.as("values"))
            .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));

        KafkaStreams streams = new KafkaStreams(builder.build(), properties);
        streams.setGlobalStateRestoreListener(new StateRestoreListener() {
            public void onRestoreStart(TopicPartition partition, String store, long start, long end) {}

            public void onRestoreEnd(TopicPartition partition, String store, long restored) {}

            public void onBatchRestored(TopicPartition partition, String store, long last, long count) {
                if (last + 1 >= 1000 && Files.exists(Path.of(args[1]))) {
                    System.out.println("restored " + (last + 1));
                    while (Files.exists(Path.of(args[1]))) {
                        LockSupport.parkNanos(50_000_000);
                    }
                }
            }
        });
        streams.start();
    }
}
