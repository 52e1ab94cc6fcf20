//! A chain of splits on fancy-regex, with the library's default limits, as tiktoken and tokenizers run it.

use std::sync::OnceLock;

use fancy_regex::{CompileError, Error, Regex, RegexBuilder, RegexInput, RuntimeError};
use pyo3::FromPyObject;

use crate::abi::{Failure, Pieces, Span, Splitter};

const GAP: usize = 0;
const MATCH: usize = 1;

/// A stage as Python describes it. The tables are indexed by the kind of segment, `GAP` or `MATCH`.
#[derive(FromPyObject)]
pub struct StageSpec {
    regex: String,
    cuts: [[bool; 2]; 2],
    drops: [bool; 2],
    retries_after_empty_match: bool,
}

struct Stage {
    spec: StageSpec,
    regex: Regex,
    /// The same regex, barred from matching nothing. Only Python's way from match to match needs it.
    non_empty: OnceLock<Result<Regex, Error>>,
}

pub struct Chain(Vec<Stage>);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::RuntimeError(RuntimeError::StackOverflow) => Failure::StackLimit,
            Error::RuntimeError(RuntimeError::BacktrackLimitExceeded) => Failure::BacktrackLimit,
            _ => Failure::Search,
        }
    }
}

impl Stage {
    fn new(spec: StageSpec) -> Result<Self, Error> {
        Ok(Self { regex: Regex::new(&spec.regex)?, spec, non_empty: OnceLock::new() })
    }

    /// The end of a non-empty match that starts exactly at `position`.
    #[cold]
    fn retry(&self, text: &str, position: usize) -> Result<Option<usize>, Failure> {
        match self.non_empty.get_or_init(|| RegexBuilder::new(&self.spec.regex).find_not_empty(true).build())
        {
            Ok(regex) => {
                let found = regex.find_input(RegexInput::new(text).from_pos(position).anchored(true))?;
                Ok(found.map(|hit| hit.end()))
            }
            Err(Error::CompileError(error)) if matches!(**error, CompileError::PatternCanNeverMatch) => {
                Ok(None)
            }
            Err(_) => Err(Failure::Search),
        }
    }

    /// Reports each match in order, empty ones too.
    #[inline]
    fn each_match(
        &self,
        text: &str,
        mut found: impl FnMut(usize, usize) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if !self.spec.retries_after_empty_match {
            for result in self.regex.find_iter(text) {
                let hit = result?;
                found(hit.start(), hit.end())?;
            }
            return Ok(());
        }
        let mut position = 0;
        while let Some(hit) = self.regex.find_from_pos(text, position)? {
            found(hit.start(), hit.end())?;
            position = hit.end();
            if hit.start() < position {
                continue;
            }
            let Some(next) = text[position..].chars().next() else { break };
            match self.retry(text, position)? {
                Some(end) => {
                    found(position, end)?;
                    position = end;
                }
                None => position += next.len_utf8(),
            }
        }
        Ok(())
    }

    /// Reports each non-empty piece that the stage's behaviour makes of the matches and gaps.
    #[inline]
    fn each_piece(
        &self,
        text: &str,
        mut piece: impl FnMut(usize, usize) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let StageSpec { cuts, drops, .. } = self.spec;
        // The open piece is start..end, and `previous` is the kind of its last segment.
        let (mut start, mut end, mut previous) = (0, 0, GAP);
        let mut append = |kind: usize, segment_end: usize| -> Result<(), Failure> {
            if kind == GAP && segment_end <= end {
                return Ok(());
            }
            if cuts[previous][kind] {
                if start < end && !drops[previous] {
                    piece(start, end)?;
                }
                start = end;
            }
            (end, previous) = (segment_end, kind);
            Ok(())
        };
        self.each_match(text, |match_start, match_end| {
            append(GAP, match_start)?;
            append(MATCH, match_end)
        })?;
        append(GAP, text.len())?;
        if start < end && !drops[previous] { piece(start, end) } else { Ok(()) }
    }
}

fn split(stages: &[Stage], text: &str, offset: usize, pieces: &mut Pieces) -> Result<(), Failure> {
    match stages {
        [] => pieces.push(offset, offset + text.len()),
        [last] => last.each_piece(text, |start, end| pieces.push(offset + start, offset + end)),
        [first, rest @ ..] => {
            first.each_piece(text, |start, end| split(rest, &text[start..end], offset + start, pieces))
        }
    }
}

impl Chain {
    pub fn new(specs: Vec<StageSpec>) -> Result<Self, Error> {
        specs.into_iter().map(Stage::new).collect::<Result<_, _>>().map(Self)
    }
}

impl Splitter for Chain {
    fn split(&mut self, text: &str, out: &mut [Span]) -> Result<usize, Failure> {
        let mut pieces = Pieces::new(out);
        split(&self.0, text, 0, &mut pieces)?;
        Ok(pieces.count)
    }
}
