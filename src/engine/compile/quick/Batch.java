import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;

/**
 * Compiles the programs in the folders 0, 1, 2 and so on, each with a compiler of its own.
 *
 * <p>N.arguments holds the arguments for folder N, and N.built is made once its classes are whole.
 */
public final class Batch {
    public static void main(String[] words) throws IOException {
        for (int at = 0; Files.exists(Path.of(at + ".arguments")); at++) {
            List<String> arguments = List.of(Files.readString(Path.of(at + ".arguments")).split("\0"));
            if (compiles(arguments)) {
                Files.createFile(Path.of(at + ".built"));
            }
        }
    }

    /** The messages are dropped: a program that fails here is compiled again on its own. */
    private static boolean compiles(List<String> arguments) {
        OutputStream nowhere = OutputStream.nullOutputStream();
        String[] words = arguments.toArray(new String[0]);
        return ToolProvider.getSystemJavaCompiler().run(null, nowhere, nowhere, words) == 0;
    }
}
