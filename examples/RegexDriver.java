// Java's regex engine as a command that times itself. To check a splitter of your own, replace `split`.
//
//     pretok-bench --model o200k --engine "java=cmd:java examples/RegexDriver.java {model}" --engine fsm
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class RegexDriver {
    static final String CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
    static final String UPPER = "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]";
    static final String LOWER = "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]";
    static final String LEAD = "[^\\r\\n\\p{L}\\p{N}]?";
    static final String OTHER = " ?[^\\s\\p{L}\\p{N}]+";
    static final String BLANKS = "\\s+(?!\\S)|\\s+";
    static final String LINES = "\\s*[\\r\\n]+|" + BLANKS;

    static final Map<String, List<String>> MODELS = Map.of(
        "gpt2", List.of("'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+|" + OTHER + "|" + BLANKS),
        "cl100k", List.of(CONTRACTION + "|" + LEAD + "\\p{L}+|\\p{N}{1,3}|" + OTHER + "[\\r\\n]*|" + LINES),
        "o200k", List.of(
            LEAD + UPPER + "*" + LOWER + "+" + CONTRACTION + "?|" + LEAD + UPPER + "+" + LOWER + "*"
                + CONTRACTION + "?|\\p{N}{1,3}|" + OTHER + "[\\r\\n/]*|" + LINES),
        "deepseek", List.of(
            "\\p{N}{1,3}",
            "[\\x{4e00}-\\x{9fa5}\\x{3040}-\\x{30ff}]+",
            "[!-/:-@\\[-`{-~][A-Za-z]+|[^\\r\\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\\r\\n]*|"
                + LINES));

    static final List<Matcher> stages = new ArrayList<>();

    /** Each stage cuts the pieces of the one before into its matches and the gaps between them. */
    static List<String> split(String text) {
        List<String> pieces = List.of(text);
        for (Matcher stage : stages) {
            List<String> outer = pieces;
            pieces = new ArrayList<>();
            for (String piece : outer) {
                int done = 0;
                for (stage.reset(piece); stage.find(); done = stage.end()) {
                    if (done < stage.start()) pieces.add(piece.substring(done, stage.start()));
                    pieces.add(stage.group());
                }
                if (done < piece.length()) pieces.add(piece.substring(done));
            }
        }
        return pieces;
    }

    static String time(List<String> texts, long loops) {
        long pieces = 0, start = System.nanoTime();
        for (long loop = 0; loop < loops; loop++) {
            pieces = 0;
            for (String text : texts) pieces += split(text).size();
        }
        long elapsed = System.nanoTime() - start;
        return "{\"pieces\": " + pieces + ", \"ns\": " + elapsed + "}";
    }

    /** The strings in a line of JSON, keys too. Java has no JSON reader of its own. */
    static List<String> stringsIn(String json) {
        List<String> strings = new ArrayList<>();
        for (int at = json.indexOf('"'); at >= 0; at = json.indexOf('"', at + 1)) {
            StringBuilder string = new StringBuilder();
            for (char c; (c = json.charAt(++at)) != '"'; string.append(c)) {
                if (c != '\\') continue;
                c = json.charAt(++at);
                if (c == 'u') {
                    c = (char) Integer.parseInt(json, at + 1, at + 5, 16);
                    at += 4;
                } else if ("bfnrt".indexOf(c) >= 0) {
                    c = "\b\f\n\r\t".charAt("bfnrt".indexOf(c));
                }
            }
            strings.add(string.toString());
        }
        return strings;
    }

    static String asJson(List<String> pieces) {
        StringBuilder json = new StringBuilder("[");
        for (String piece : pieces) {
            json.append(json.length() > 1 ? ",\"" : "\"");
            for (char c : piece.toCharArray()) {
                if (c < ' ') json.append("\\u00").append(c >> 4).append(Character.forDigit(c & 15, 16));
                else json.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
            json.append('"');
        }
        return json.append(']').toString();
    }

    public static void main(String[] args) throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        if (args.length != 1 || !MODELS.containsKey(args[0])) {
            String names = String.join(", ", new TreeSet<>(MODELS.keySet()));
            out.println("{\"unsupported\": \"the driver has only " + names + "\"}");
            return;
        }
        // Without this flag, \s and (?i) know only ASCII.
        for (String regex : MODELS.get(args[0]))
            stages.add(Pattern.compile(regex, Pattern.UNICODE_CHARACTER_CLASS).matcher(""));
        out.println("{\"timed\": true, \"warm_up\": 2, \"version\": \"" + Runtime.version()
            + "\", \"settings\": \"java.util.regex; returns strings, not offsets\"}");
        List<String> texts = List.of();
        for (String line; (line = in.readLine()) != null; ) {
            List<String> strings = stringsIn(line);
            if (line.startsWith("\"")) out.println(asJson(split(strings.get(0))));
            else if (strings.get(0).equals("texts")) texts = strings.subList(1, strings.size());
            else out.println(time(texts, Long.parseLong(line.replaceAll("\\D", ""))));
        }
    }
}
