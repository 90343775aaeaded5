package demo;

import java.util.function.LongUnaryOperator;

/** Usage: Solver WAY[,WAY...] MS. Works in each way for that much CPU time, and exits with 7. */
public class Solver {
    static volatile long sink;

    static native long spin(long rounds);

    static long mix(long value) {
        for (int i = 0; i < 64; i++)
            value = value * 6364136223846793005L + (value >>> 29); // line: mix
        return value;
    }

    static long relax(long[] cells) {
        long sum = 0;
        for (long cell : cells)
            sum += mix(cell + sum); // line: call of mix
        return sum;
    }

    static long relax(String text, int rounds) {
        long sum = text.length();
        for (int i = 0; i < rounds; i++)
            sum = sum * 31 + (sum >>> 7);
        return sum;
    }

    static long apply(LongUnaryOperator operator) {
        return operator.applyAsLong(sink);
    }

    static long mixed() {
        return relax(new long[60]) + relax("text", 2000) + apply(value -> {
            for (int i = 0; i < 1000; i++)
                value = value * 33 + (value >>> 5);
            return value;
        });
    }

    interface Shape {
        long area(long side);
    }

    record Square() implements Shape {
        public long area(long side) { return side * side; }
    }

    record Strip() implements Shape {
        public long area(long side) { return side + 1; }
    }

    record Dot() implements Shape {
        public long area(long side) { return 1; }
    }

    static final Shape[] SHAPES = {new Square(), new Strip(), new Dot()};

    // Most of its time goes to prologues, epilogues and stubs, where a frame pointer misleads.
    static long measure() {
        long sum = 0;
        for (int i = 0; i < 999; i++)
            sum += SHAPES[i % 3].area(sum);
        return sum;
    }

    static long step(String way) {
        return switch (way) {
            case "mixed" -> mixed();
            case "calls" -> measure();
            default -> spin(20000);
        };
    }

    static String read(String path) throws Exception {
        try (var file = new java.io.FileInputStream(path)) {
            return new String(file.readAllBytes());
        }
    }

    static long cpuMs() throws Exception {
        return Long.parseLong(read("/proc/thread-self/schedstat").split(" ")[0]) / 1000000;
    }

    static void work(String way, long ms) throws Exception {
        for (long end = cpuMs() + ms; cpuMs() < end;)
            for (int i = 0; i < 400; i++)
                sink += step(way);
    }

    static void awaitAgent() throws Exception {
        while (!read("/proc/self/maps").contains("libdogfish-java"))
            Thread.sleep(20);
    }

    public static void main(String[] arguments) throws Exception {
        if (System.getProperty("library") != null)
            System.load(System.getProperty("library"));
        if (Boolean.getBoolean("await"))
            awaitAgent();
        for (String way : arguments[0].split(","))
            work(way, 30);
        System.out.println("warm");
        for (String way : arguments[0].split(","))
            work(way, Long.parseLong(arguments[1]));
        System.exit(7);
    }
}
