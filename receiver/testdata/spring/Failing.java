import java.util.Map;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.*;
import org.springframework.util.backoff.FixedBackOff;

/** A Spring Kafka listener that fails on every record. Its arguments are a broker, a group and a topic. */
public class Failing {
    public static void main(String[] args) {
        Map<String, Object> config = Map.of("bootstrap.servers", args[0], "group.id", args[1], "auto.offset.reset", "earliest");
        var template = new KafkaTemplate<>(new DefaultKafkaProducerFactory<>(config, new ByteArraySerializer(), new ByteArraySerializer()));
        var errors = new DefaultErrorHandler(new DeadLetterPublishingRecoverer(template), new FixedBackOff(0, 0));
        errors.setSeekAfterError(false); // which would wait for a fetch after each record

        var properties = new ContainerProperties(args[2]);
        properties.setPollTimeout(200);
        properties.setMessageListener((MessageListener<byte[], byte[]>) record -> {
            throw new IllegalStateException("the database is away");
        });
        var container = new KafkaMessageListenerContainer<>(
            new DefaultKafkaConsumerFactory<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer()), properties);
        container.setCommonErrorHandler(errors);
        container.start();
    }
}
