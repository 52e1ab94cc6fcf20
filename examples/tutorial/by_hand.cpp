// Llama 3's split, written by hand and wrong on purpose, as such code often is. docs/tutorial.md finds the faults.
//
//   (?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+
#include <clocale>
#include <cstdint>
#include <cwctype>
#include <string>
#include <vector>

namespace {

const char *const has_unicode = std::setlocale(LC_CTYPE, "C.UTF-8");

bool is_letter(char32_t c) { return std::iswalpha(c); }
bool is_digit(char32_t c) { return std::iswdigit(c); }
bool is_space(char32_t c) { return std::iswspace(c); }
bool is_line_end(char32_t c) { return c == '\r' || c == '\n'; }
bool is_symbol(char32_t c) { return !is_space(c) && !is_letter(c) && !is_digit(c); }

size_t piece_end(const std::u32string &text, size_t start) {
    auto run_end = [&](size_t at, bool (*test)(char32_t)) {
        while (at < text.size() && test(text[at])) at++;
        return at;
    };
    char32_t first = text[start];
    if (first == '\'')
        for (std::u32string ending : {U"s", U"t", U"re", U"ve", U"m", U"ll", U"d"})
            if (text.compare(start + 1, ending.size(), ending) == 0) return start + 1 + ending.size();

    size_t end = run_end(start + 1, is_letter);
    if (is_letter(first) || (end > start + 1 && !is_line_end(first) && !is_digit(first))) return end;

    for (end = start; end < text.size() && end < start + 3 && is_digit(text[end]);) end++;
    if (end > start) return end;

    size_t symbols = start + (first == ' ');
    if ((end = run_end(symbols, is_symbol)) > symbols) return run_end(end, is_line_end);

    end = run_end(start, is_space);
    for (size_t at = end; at > start; at--)
        if (is_line_end(text[at - 1])) return at;
    return end < text.size() && end > start + 1 ? end - 1 : end;
}

} // namespace

// The function that pretok-bench calls: it writes each piece's start and end, and returns the number of pieces.
extern "C" int64_t pretok_split(const uint8_t *utf8, size_t len, uint32_t *spans, size_t) {
    std::u32string text;
    std::vector<uint32_t> offsets;
    for (size_t at = 0; at < len;) {
        offsets.push_back(at);
        int size = utf8[at] < 0x80 ? 1 : utf8[at] < 0xE0 ? 2 : utf8[at] < 0xF0 ? 3 : 4;
        char32_t c = utf8[at++] & (size == 1 ? 0x7F : 0x7F >> size);
        while (--size) c = c << 6 | (utf8[at++] & 0x3F);
        text.push_back(c);
    }
    offsets.push_back(len);

    int64_t count = 0;
    for (size_t start = 0; start < text.size(); count++) {
        *spans++ = offsets[start];
        start = piece_end(text, start);
        *spans++ = offsets[start];
    }
    return count;
}
