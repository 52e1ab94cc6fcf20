//! Runs the logos grammars.

use grammars::{Cl100k, Gpt2, O200k};
use logos::Logos;

use crate::abi::{Failure, Handle, Pieces, Span, Splitter};

struct Lexer<Token> {
    spaces: Token,
}

impl<Token> Splitter for Lexer<Token>
where
    Token: for<'a> Logos<'a, Source = str, Extras = ()> + PartialEq + Send + Sync + 'static,
{
    fn split(&mut self, text: &str, out: &mut [Span]) -> Result<usize, Failure> {
        let mut pieces = Pieces::new(out);
        let (mut base, mut lexer) = (0, Token::lexer(text));
        while let Some(token) = lexer.next() {
            let (start, mut end) = (base + lexer.span().start, base + lexer.span().end);
            // `\s+(?!\S)` leaves its last character to whatever follows.
            if token.is_ok_and(|token| token == self.spaces) && end < text.len() {
                let (last, _) = lexer.slice().char_indices().next_back().unwrap_or_default();
                if last > 0 {
                    end = start + last;
                    (base, lexer) = (end, Token::lexer(&text[end..]));
                }
            }
            pieces.push(start, end)?;
        }
        Ok(pieces.count)
    }
}

pub fn named(grammar: &str) -> Option<Handle> {
    Some(match grammar {
        "gpt2" => Handle::new(Lexer { spaces: Gpt2::Spaces }),
        "cl100k" => Handle::new(Lexer { spaces: Cl100k::Spaces }),
        "o200k" => Handle::new(Lexer { spaces: O200k::Spaces }),
        _ => return None,
    })
}
