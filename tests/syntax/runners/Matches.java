// Reads lines of a regex and texts, all in base64 and apart by commas. Writes the offsets of each text's matches.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

public class Matches {
    static String decode(String field) {
        return new String(Base64.getDecoder().decode(field), StandardCharsets.UTF_8);
    }

    public static void main(String[] args) throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] fields = line.split(",", -1);
            try {
                Pattern pattern = Pattern.compile(decode(fields[0]));
                List<Object> answer = new ArrayList<>();
                for (int index = 1; index < fields.length; index++) {
                    List<Object> spans = new ArrayList<>();
                    Matcher matcher = pattern.matcher(decode(fields[index]));
                    while (matcher.find()) spans.add(List.of(matcher.start(), matcher.end()));
                    answer.add(spans);
                }
                System.out.println(answer);
            } catch (PatternSyntaxException error) {
                System.out.println("null");
            }
        }
    }
}
