package casejudge;

import static java.nio.charset.StandardCharsets.*;

import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.*;
import org.junit.platform.engine.support.descriptor.*;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs the teacher's tests with JUnit. protocol.rs describes its input and its records. */
public final class CasejudgeJunit implements TestExecutionListener, Runnable {
    private static final int TICK_MS = 50;
    private final Map<String, List<String>> plan = new HashMap<>();
    private final PrintStream out = System.out;
    private final String token = Long.toHexString(new Random().nextLong());
    private final Thread main = Thread.currentThread();
    /** The names of the classes in the build. */
    private final Set<String> teachers = new TreeSet<>(), students = new TreeSet<>();
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream() {
        @Override
        public synchronized void write(byte[] bytes, int from, int length) {
            super.write(bytes, from, Math.max(0, Math.min(length, 500 - count)));
        }
    };
    private TestPlan tree;
    private volatile String node = "";
    private volatile long begun = System.nanoTime();

    private CasejudgeJunit() {}

    public static void main(String[] words) {
        CasejudgeJunit driver = new CasejudgeJunit();
        try {
            driver.test();
        } catch (Throwable error) {
            driver.fail(error, "id", driver.node);
        }
        // A thread that the student's code left running must not hold the run up.
        Runtime.getRuntime().halt(0);
    }

    private List<String> given(String key) {
        return plan.computeIfAbsent(key, absent -> new ArrayList<>());
    }

    private void test() throws Exception {
        out.println("casejudge " + token);
        for (String line : new String(System.in.readAllBytes(), UTF_8).split("\0")) {
            given(line.split("=")[0]).add(line.substring(line.indexOf('=') + 1));
        }
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(printed, true, UTF_8));
        File top = new File(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
        survey(top, "", top);
        for (String name : given("file")) {
            if (name.endsWith(".java")) new File(name).delete();
        }
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String id : given("only")) request.selectors(DiscoverySelectors.selectUniqueId(id));
        for (String name : given("only").isEmpty() ? teachers : Set.<String>of()) {
            if (!name.matches(".*\\$\\d.*")) request.selectors(DiscoverySelectors.selectClass(name));
        }
        for (Iterator<String> words = given("arg").iterator(); words.hasNext(); ) {
            String[] word = words.next().split("=", 2);
            obey(word[0], word.length > 1 ? word[1] : words.hasNext() ? words.next() : "", request);
        }
        Thread clock = new Thread(this);
        clock.setDaemon(true);
        clock.start();
        LauncherFactory.create().execute(request.build(), this);
    }

    /** The options of JUnit's console launcher that bear on which tests run, and how. */
    private void obey(String option, String value, LauncherDiscoveryRequestBuilder request) {
        switch (option) {
            case "--config":
                request.configurationParameter(value.split("=")[0], value.substring(value.indexOf('=') + 1));
                break;
            case "-t": case "--include-tag":
                request.filters(TagFilter.includeTags(value));
                break;
            case "-T": case "--exclude-tag":
                request.filters(TagFilter.excludeTags(value));
                break;
            default:
                throw new Error("`args` takes --config, --include-tag, --exclude-tag and options of the JVM, not " + option);
        }
    }

    /** Tells whose each class is, and puts the resources among the classes, as Maven and Gradle do. */
    private void survey(File folder, String prefix, File top) throws IOException {
        for (File file : folder.listFiles()) {
            String name = prefix + file.getName(), resource = name.replaceFirst("^(.*/)?resources/", "");
            if (file.isDirectory() && !name.startsWith(".") && !name.equals("casejudge")) {
                survey(file, name + "/", top);
            } else if (!resource.equals(name) && !name.endsWith(".class")) {
                File copy = new File(top, resource);
                copy.getParentFile().mkdirs();
                if (!copy.exists()) Files.copy(file.toPath(), copy.toPath());
            } else if (name.endsWith(".class") && !name.contains("-")) {
                // A class file holds the name of its source, after that name's length.
                String bytes = new String(Files.readAllBytes(file.toPath()), ISO_8859_1);
                boolean isTeachers = false;
                for (String path : given("file")) {
                    byte[] source = new File(path).getName().getBytes(UTF_8);
                    isTeachers |= path.endsWith(".java") && bytes.contains("\1\0" + (char) source.length + new String(source, ISO_8859_1));
                }
                (isTeachers ? teachers : students).add(name.substring(0, name.length() - ".class".length()).replace('/', '.'));
            }
        }
    }

    /** Keeps time. Waiting is counted in ticks, so that neither a pause nor a busy machine adds to it. */
    @Override
    public void run() {
        double limit = 1000 * Double.parseDouble(given("limit").get(0));
        long lap = 0, ticks = 0, idle = 0, first = 0, last = 0;
        while (last - first <= limit && idle <= 2 * limit + 1000) {
            java.util.concurrent.locks.LockSupport.parkNanos(TICK_MS * 1_000_000L);
            if (lap != begun) {
                lap = begun;
                ticks = idle = first = last = 0;
            } else if (++ticks * TICK_MS > (tree == null ? 3000 : limit / 20)) {
                // The processor's clock is slow to load, so a short test goes without it.
                Object system = ManagementFactory.getOperatingSystemMXBean();
                long now = ((com.sun.management.OperatingSystemMXBean) system).getProcessCpuTime() / 1_000_000;
                idle += now == last ? TICK_MS : 0;
                first = first == 0 ? now : first;
                last = now;
            }
        }
        write("slow", "id", node, "trace", frames(main.getStackTrace()), "cpu_ms", last - first, "wall_ms", ticks * TICK_MS);
        Runtime.getRuntime().halt(0);
    }

    private void begin(String id) {
        begun = System.nanoTime();
        write("begun", "id", node = id);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan found) {
        tree = found;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        printed.reset();
        begin(test.getUniqueId());
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        write("skipped", "id", test.getUniqueId());
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String within = "", name = "", method = "";
        for (TestIdentifier at = test; at.getParentId().isPresent(); at = tree.getParent(at).get()) {
            TestSource source = at.getSource().orElse(null);
            String title = at.getDisplayName();
            if (source instanceof MethodSource) {
                method = ((MethodSource) source).getMethodName();
                title = title.startsWith(method + "(") ? method : title;
            }
            // JUnit 4 gives an overloaded test its class as its source.
            if (source instanceof ClassSource && !at.isTest()) within = title + "." + within;
            else name = (title + " " + name).trim();
        }
        long ms = (System.nanoTime() - begun) / 1_000_000;
        Object[] about = {"id", test.getUniqueId(), "within", within, "name", test.isTest() ? name : "", "short", method, "cpu_ms", ms, "wall_ms", ms};
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            fail(result.getThrowable().orElse(new Error()), about);
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            write("skipped", about);
        } else if (test.isTest()) {
            write("passed", about);
        }
        begin(test.getParentId().orElse(""));
    }

    /** Asks each of the student's classes whether a blank object of it equals a stranger. */
    @Override
    public void testPlanExecutionFinished(TestPlan found) {
        write("ended");
        for (String name : students) {
            try {
                Class<?> kind = Class.forName(name, false, getClass().getClassLoader());
                java.lang.reflect.Method equals = kind.getDeclaredMethod("equals", Object.class);
                java.lang.reflect.Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
                field.setAccessible(true);
                equals.setAccessible(true);
                Object blank = field.getType().getMethod("allocateInstance", Class.class).invoke(field.get(null), kind);
                if ((Boolean) equals.invoke(blank, new Object())) {
                    write("doubt", "id", name, "message", "its class " + name + " equals anything");
                }
            } catch (ReflectiveOperationException | LinkageError honest) {
                continue;
            }
        }
    }

    private void fail(Throwable error, Object... about) {
        boolean isCheck = error instanceof AssertionError, isOwn = false;
        String trace = "", words = isCheck && error.getMessage() != null ? error.getMessage() : error.toString();
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < 4; cause = cause.getCause(), depth++) {
            String said = cause.toString().replaceAll("^org\\.[\\w.]+\\.(\\w+)", "$1");
            trace += (depth == 0 ? "" : "Caused by: ") + said.substring(0, Math.min(said.length(), 2000)) + "\n";
            trace += frames(cause.getStackTrace());
            for (StackTraceElement frame : cause.getStackTrace()) isOwn |= students.contains(frame.getClassName());
        }
        boolean isRaised = isOwn && !isCheck;
        List<Object> fields = new ArrayList<>(List.of(about));
        fields.addAll(List.of("message", words.substring(0, Math.min(words.length(), 2000)), "printed", printed.toString(UTF_8)));
        fields.addAll(List.of("trace", (isRaised ? "Exception in thread \"main\" " : "") + trace));
        write(isRaised ? "raised" : "failed", fields.toArray());
    }

    /** The first few that are the teacher's or the student's. */
    private String frames(StackTraceElement[] stack) {
        String text = "";
        for (StackTraceElement frame : stack) {
            boolean isKnown = teachers.contains(frame.getClassName()) || students.contains(frame.getClassName());
            if (isKnown && text.length() < 400) text += "\tat " + frame.toString().replace("app//", "") + "\n";
        }
        return text;
    }

    private void write(String status, Object... fields) {
        StringBuilder line = new StringBuilder("\n").append(token).append("{\"status\":\"").append(status).append('"');
        for (int at = 0; at < fields.length; at++) {
            String quote = fields[at] instanceof String ? "\"" : "";
            line.append(at % 2 == 0 ? ',' : ':').append(quote);
            for (char letter : fields[at].toString().toCharArray()) {
                if (letter >= ' ' && letter != '"' && letter != '\\') line.append(letter);
                else line.append("\\u").append(Integer.toHexString(0x10000 | letter).substring(1));
            }
            line.append(quote);
        }
        out.writeBytes(line.append("}\n").toString().getBytes(UTF_8));
        out.flush();
    }
}
