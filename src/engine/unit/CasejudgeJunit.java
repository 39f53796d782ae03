import java.io.IOException;
import java.io.PrintStream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the teacher's tests with JUnit, and writes a record for each to casejudge-report.
 * Arguments: the teacher's classes, then "--", then at most one test's id.
 */
public class CasejudgeJunit implements TestExecutionListener {
    private static final int FRAMES = 6;
    private final PrintStream out = new PrintStream("casejudge-report", "UTF-8");
    private final boolean hasOneClass;

    private CasejudgeJunit(boolean hasOneClass) throws IOException {
        this.hasOneClass = hasOneClass;
    }

    public static void main(String[] words) throws IOException {
        int split = java.util.Arrays.asList(words).indexOf("--");
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        // No extension, listener or settings file of the student's is taken.
        request.configurationParameter("junit.jupiter.extensions.autodetection.enabled", "false");
        LauncherConfig config =
                LauncherConfig.builder().enableTestExecutionListenerAutoRegistration(false).build();
        if (split + 1 < words.length) {
            request.selectors(DiscoverySelectors.selectUniqueId(words[split + 1]));
        } else {
            for (int at = 0; at < split; at++) {
                request.selectors(DiscoverySelectors.selectClass(words[at]));
            }
        }
        LauncherFactory.create(config).execute(request.build(), new CasejudgeJunit(split == 1));
        // A thread that the student's code left running must not hold the test up.
        Runtime.getRuntime().halt(0);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String message = result.getThrowable().map(CasejudgeJunit::describe).orElse("");
        boolean hasFailed = result.getStatus() == TestExecutionResult.Status.FAILED;
        boolean hasPassed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
        if (test.isTest()) {
            write(hasPassed ? "ok" : hasFailed ? "fail" : "skip", test, message);
        } else if (hasFailed) {
            write("error", test, message);
        }
    }

    private void write(String status, TestIdentifier test, String message) {
        String id = escape(test.getUniqueId());
        out.println(String.join("\t", status, id, escape(name(test)), escape(message)));
        out.flush();
    }

    private String name(TestIdentifier test) {
        TestSource source = test.getSource().orElse(null);
        if (!(source instanceof MethodSource)) {
            return test.getDisplayName();
        }
        MethodSource method = (MethodSource) source;
        return (hasOneClass ? "" : method.getClassName() + ".") + method.getMethodName();
    }

    /** The error, and the frames that are the teacher's or the student's. */
    private static String describe(Throwable error) {
        boolean isAssertion = error instanceof AssertionError && error.getMessage() != null;
        StringBuilder text = new StringBuilder(isAssertion ? error.getMessage() : error.toString());
        text.setLength(Math.min(text.length(), 2000));
        int frames = 0;
        for (StackTraceElement frame : error.getStackTrace()) {
            boolean isLibrary = frame.getClassName().matches("(org\\.junit|java|jdk|sun)\\..*|CasejudgeJunit");
            if (!isLibrary && frames++ < FRAMES) {
                text.append("\n\tat ").append(frame);
            }
        }
        return text.toString();
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t");
    }
}
