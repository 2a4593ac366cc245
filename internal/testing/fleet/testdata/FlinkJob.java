import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * A Flink job that reads a topic and discards it.
 *
 * <p>Arguments: the broker, the group, the topic, and the milliseconds between checkpoints.
 */
public class FlinkJob {
    public static void main(String[] args) throws Exception {
        Configuration configuration = new Configuration();
        for (String key : new String[] {"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"}) {
            configuration.setString(key, "127.0.0.1");
        }
        var environment = StreamExecutionEnvironment.createLocalEnvironment(1, configuration);
        environment.enableCheckpointing(Long.parseLong(args[3]));
        var source = KafkaSource.<String>builder()
            .setBootstrapServers(args[0]).setGroupId(args[1]).setTopics(args[2])
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
        environment.fromSource(source, WatermarkStrategy.noWatermarks(), args[2]).sinkTo(new DiscardingSink<>());
        environment.execute(args[1]);
    }
}
