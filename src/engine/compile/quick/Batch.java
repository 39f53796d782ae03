import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Compiles the programs in the folders 0, 1, 2 and so on, each with a compiler of its own.
 *
 * <p>N.arguments holds the arguments for folder N, and N.built is made once its classes are whole.
 * The one argument names the subfolder for a second form of the classes, which starts sooner.
 */
public final class Batch {
    public static void main(String[] words) throws IOException {
        for (int at = 0; Files.exists(Path.of(at + ".arguments")); at++) {
            Path folder = Path.of(Integer.toString(at));
            List<String> arguments = List.of(Files.readString(Path.of(at + ".arguments")).split("\0"));
            if (!compiles(arguments)) {
                continue;
            }
            if (joinsStrings(folder)) {
                // Linking the first `+` on strings costs a fifth of a short run.
                List<String> inlined = new ArrayList<>(arguments);
                Path quick = Files.createDirectory(folder.resolve(words[0]));
                inlined.set(inlined.indexOf("-d") + 1, quick.toString());
                inlined.add("-XDstringConcat=inline");
                if (!compiles(inlined)) {
                    continue;
                }
            }
            Files.createFile(Path.of(at + ".built"));
        }
    }

    /** The messages are dropped: a program that fails here is compiled again on its own. */
    private static boolean compiles(List<String> arguments) {
        OutputStream nowhere = OutputStream.nullOutputStream();
        String[] words = arguments.toArray(new String[0]);
        return ToolProvider.getSystemJavaCompiler().run(null, nowhere, nowhere, words) == 0;
    }

    private static boolean joinsStrings(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : (Iterable<Path>) files::iterator) {
                if (Files.isRegularFile(file)
                        && file.toString().endsWith(".class")
                        && Files.readString(file, StandardCharsets.ISO_8859_1).contains("StringConcatFactory")) {
                    return true;
                }
            }
        }
        return false;
    }
}
