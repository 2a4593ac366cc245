package org.slf4j.impl;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Set;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/**
 * Writes the authorizer's log to the file in the property authorizer.log, at the level that Kafka ships with. The jars
 * of Kafka 4 bring no SLF4J binding of their own.
 */
public class StaticLoggerBinder {
    private static final Set<String> LEVELS = Set.of("info", "warn", "error");

    public static StaticLoggerBinder getSingleton() {
        return new StaticLoggerBinder();
    }

    public String getLoggerFactoryClassStr() {
        return getClass().getName();
    }

    public ILoggerFactory getLoggerFactory() {
        return name -> name.equals("kafka.authorizer.logger") ? toFile() : NOPLogger.NOP_LOGGER;
    }

    private static Logger toFile() {
        PrintStream file;
        try {
            file = new PrintStream(new FileOutputStream(System.getProperty("authorizer.log"), true), true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return (Logger) Proxy.newProxyInstance(Logger.class.getClassLoader(), new Class<?>[] {Logger.class}, (logger, method, args) -> {
            if (LEVELS.contains(method.getName())) {
                file.println(Arrays.deepToString(args));
            }
            return method.getName().matches("is(Info|Warn|Error)Enabled") ? true : method.invoke(NOPLogger.NOP_LOGGER, args);
        });
    }
}
