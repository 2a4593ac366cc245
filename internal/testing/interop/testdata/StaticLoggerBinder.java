package org.slf4j.impl;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/**
 * Writes the authorizer's log to the file in the property authorizer.log, at the level that Kafka ships with, and all
 * other warnings to the one in warnings.log. The jars of Kafka 4 bring no SLF4J binding of their own.
 */
public class StaticLoggerBinder {
    public static StaticLoggerBinder getSingleton() {
        return new StaticLoggerBinder();
    }

    public String getLoggerFactoryClassStr() {
        return getClass().getName();
    }

    public ILoggerFactory getLoggerFactory() {
        Logger authorizer = toFile("authorizer.log", "info|warn|error"), others = toFile("warnings.log", "warn|error");
        return name -> name.equals("kafka.authorizer.logger") ? authorizer : others;
    }

    private static Logger toFile(String property, String levels) {
        if (System.getProperty(property) == null) {
            return NOPLogger.NOP_LOGGER;
        }
        PrintStream file;
        try {
            file = new PrintStream(new FileOutputStream(System.getProperty(property), true), true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return (Logger) Proxy.newProxyInstance(Logger.class.getClassLoader(), new Class<?>[] {Logger.class}, (logger, method, args) -> {
            if (method.getName().matches(levels)) {
                file.println(Arrays.deepToString(args));
            }
            return method.getName().matches("(?i)is(" + levels + ")Enabled") ? true : method.invoke(NOPLogger.NOP_LOGGER, args);
        });
    }
}
