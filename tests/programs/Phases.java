package demo;

/** Compiles, runs and unloads one class after another, each on a thread that has its name. */
public class Phases {
    public static class Phase0 implements Runnable {
        static volatile long sink;

        static long churn(long value) {
            for (int i = 0; i < 200; i++)
                value = value * 31 + (value >>> 7);
            return value;
        }

        public void run() {
            for (int i = 0; i < 50000; i++)
                sink = churn(sink);
        }
    }

    static class Loader extends ClassLoader {
        Runnable make(String name) throws Exception {
            byte[] model = Phases.class.getResourceAsStream("Phases$Phase0.class").readAllBytes();
            byte[] bytes = new String(model, "ISO-8859-1").replace("Phase0", name).getBytes("ISO-8859-1");
            return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static void runPhase(String name) throws Exception {
        Thread thread = new Thread(new Loader().make(name), name);
        thread.start();
        thread.join();
    }

    public static void main(String[] arguments) throws Exception {
        Solver.awaitAgent();
        for (char letter = 'A'; letter <= 'H'; letter++) {
            runPhase("Phase".concat(String.valueOf(letter)));
            System.gc();
        }
    }
}
