//! The gpt2, cl100k and o200k patterns as logos grammars.
//!
//! A regex takes its first alternative that matches and logos takes the longest, so each rule leaves out
//! the texts that an earlier alternative would win. logos has no lookahead either: `\s+(?!\S)` is a plain
//! run of `Spaces`, from which the caller takes the last character back.
//!
//! All of plane 1, U+10000 to U+1FFFF, counts as symbols. That is right for emoji and wrong for the
//! plane's letters, marks and digits, whose states would double the automata and the time to build them.

use logos::Logos;

#[derive(Logos, PartialEq)]
#[logos(subpattern letter = r"[\p{L}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern number = r"[\p{N}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern symbol = r"[[^\s\p{L}\p{N}]\x{10000}-\x{1FFFF}]")]
pub enum Gpt2 {
    #[regex(r"'([stmd]|re|ve|ll)| ?((?&letter)+|(?&number)+|(?&symbol)+)")]
    Piece,
    #[regex(r"\s+")]
    Spaces,
}

#[derive(Logos, PartialEq)]
#[logos(subpattern letter = r"[\p{L}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern number = r"[\p{N}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern symbol = r"[[^\s\p{L}\p{N}]\x{10000}-\x{1FFFF}]")]
#[logos(subpattern prefix = r"[[^\r\n\p{L}\p{N}']\x{10000}-\x{1FFFF}]")]
pub enum Cl100k {
    // After an apostrophe, a word runs on only if it does not begin as a contraction.
    #[regex(
        r"(?x) '(?i:[stmdrvl]|re|ve|ll)
        | ( (?&prefix)? (?&letter)
          | '( [\p{L}--[sSſtTmMdDrRvVlL\x{10000}-\x{1FFFF}]]
                | [rRvV] [\p{L}--[eE\x{10000}-\x{1FFFF}]]
                | [lL] [\p{L}--[lL\x{10000}-\x{1FFFF}]] ) ) (?&letter)*
        | (?&number){1,3}
        | \x20? (?&symbol)+ [\r\n]*
        | \s* [\r\n]"
    )]
    Piece,
    #[regex(r"[\s--[\r\n]]+")]
    Spaces,
}

#[derive(Logos, PartialEq)]
#[logos(subpattern capital = r"[\p{Lu}\p{Lt}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern not_small = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern not_capital = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern number = r"[\p{N}--\x{10000}-\x{1FFFF}]")]
#[logos(subpattern symbol_or_mark = r"[[^\s\p{L}\p{N}]\x{10000}-\x{1FFFF}]")]
#[logos(subpattern symbol = r"[[^\s\p{L}\p{N}\p{M}]\x{10000}-\x{1FFFF}]")]
#[logos(subpattern prefix = r"[[^\r\n\p{L}\p{N}\p{M}]\x{10000}-\x{1FFFF}]")]
pub enum O200k {
    // The regex's second alternative is left with capitals alone. A mark that comes first, or after one
    // symbol or space, starts a word and so never a run of symbols.
    #[regex(
        r"(?x) (?&prefix)? ( (?&not_small)* (?&not_capital)+ | (?&capital)+ ) ('(?i:[stmd]|re|ve|ll))?
        | (?&number){1,3}
        | ( (?&symbol) | (\x20 | (?&symbol)) (?&symbol) (?&symbol_or_mark)* ) [\r\n/]*
        | \s* [\r\n]"
    )]
    Piece,
    #[regex(r"[\s--[\r\n]]+")]
    Spaces,
}
