import javax.tools.ToolProvider;

/** Runs javac against this JVM's class path, which holds Kafka's jars, and prints that path. */
public class Compile {
    public static void main(String[] args) {
        System.out.print(System.getProperty("java.class.path"));
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, args));
    }
}
