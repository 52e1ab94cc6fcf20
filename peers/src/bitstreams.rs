//! bitcannon, called as tokenizers 1.0 calls it: classify, then one grammar, over reused scratch space.

use bitcannon::classes::class_runs_into;
use bitcannon::classify::{classify, mask};

use crate::abi::{Failure, Handle, Span, Splitter};

/// Grows to the longest text seen and is never cleared.
#[derive(Default)]
struct Scratch {
    tags: Vec<u8>,
    starts: Vec<u64>,
    flags: Vec<u64>,
    later: Vec<u64>,
}

fn grow<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> Result<(), Failure> {
    if buffer.len() < len {
        buffer.try_reserve(len - buffer.len()).map_err(|_| Failure::Memory)?;
        buffer.resize(len, T::default());
    }
    Ok(())
}

impl Scratch {
    #[cold]
    fn fit(&mut self, len: usize) -> Result<(), Failure> {
        let words = len.div_ceil(64) + 1;
        grow(&mut self.starts, words)?;
        grow(&mut self.flags, words)?;
        grow(&mut self.later, 2 * words)?;
        // Last, because its length vouches for the others.
        grow(&mut self.tags, len)
    }
}

/// Generic over the grammar, so that each is inlined into a C function of its own.
struct Bitcannon<G> {
    grammar: G,
    scratch: Scratch,
    spill: Vec<Span>,
}

impl<G> Splitter for Bitcannon<G>
where
    G: Fn(&[u8], &mut Scratch, &mut [Span]) -> usize + Send + Sync + 'static,
{
    fn split(&mut self, text: &str, out: &mut [Span]) -> Result<usize, Failure> {
        self.classify(text)?;
        // bitcannon demands room for a piece per byte. The harness gives that; other callers pay for a copy.
        let fits = out.len() >= text.len();
        if !fits {
            grow(&mut self.spill, text.len())?;
        }
        let target = if fits { &mut *out } else { &mut self.spill };
        let count = (self.grammar)(text.as_bytes(), &mut self.scratch, target);
        if !fits {
            out.get_mut(..count).ok_or(Failure::Capacity)?.copy_from_slice(&self.spill[..count]);
        }
        Ok(count)
    }

    #[inline]
    fn classify(&mut self, text: &str) -> Result<(), Failure> {
        if self.scratch.tags.len() < text.len() {
            self.scratch.fit(text.len())?;
        }
        classify(text.as_bytes(), &mut self.scratch.tags[..text.len()]);
        Ok(())
    }
}

fn handle(grammar: impl Fn(&[u8], &mut Scratch, &mut [Span]) -> usize + Send + Sync + 'static) -> Handle {
    Handle::new(Bitcannon { grammar, scratch: Scratch::default(), spill: Vec::new() })
}

pub fn named(grammar: &str) -> Option<Handle> {
    macro_rules! run {
        ($function:expr, $($bitmap:ident),+) => {
            handle(|text, scratch, out| {
                $function(text, &scratch.tags[..text.len()], $(&mut scratch.$bitmap,)+ out)
            })
        };
    }
    Some(match grammar {
        "gpt2" => run!(bitcannon::bitcannon_byte_level, starts, flags),
        "cl100k" => run!(bitcannon::bitcannon_cl100k, starts, flags),
        "qwen2" => run!(bitcannon::bitcannon_qwen, starts, flags),
        "qwen3.5" => run!(bitcannon::bitcannon_qwen35, starts),
        "o200k" => run!(bitcannon::bitcannon_o200k, starts, flags, later),
        "tekken" => run!(bitcannon::bitcannon_tekken, starts, flags, later),
        "kimi-k2" => run!(bitcannon::bitcannon_kimi, starts, flags, later),
        "deepseek" => run!(bitcannon::bitcannon_deepseek, starts),
        // The parameters are the classes to drop, to isolate, and to keep apart from the rest.
        "bert" => run!(class_runs_into::<{ mask::WS }, { mask::PUNCT }, 0>, starts, flags),
        "whitespace" => run!(class_runs_into::<{ mask::WS }, 0, { mask::WORD }>, starts, flags),
        "whitespace-split" => run!(class_runs_into::<{ mask::WS }, 0, 0>, starts, flags),
        "digits" => run!(class_runs_into::<0, 0, { mask::NUMERIC }>, starts, flags),
        "individual-digits" => run!(class_runs_into::<0, { mask::NUMERIC }, 0>, starts, flags),
        "punctuation" => run!(class_runs_into::<0, { mask::PUNCT }, 0>, starts, flags),
        "punctuation-removed" => run!(class_runs_into::<{ mask::PUNCT }, 0, 0>, starts, flags),
        _ => return None,
    })
}

/// The regexes that the crate gives as the specification of its grammars.
pub fn regexes() -> Vec<(&'static str, Vec<String>)> {
    use bitcannon::regexes::{CL100K, DEEPSEEK, GPT2, KIMI_K2, O200K, QWEN35, TEKKEN};
    vec![
        ("gpt2", vec![GPT2.into()]),
        ("cl100k", vec![CL100K.into()]),
        ("qwen2", vec![CL100K.replace(r"\p{N}{1,3}", r"\p{N}")]),
        ("qwen3.5", vec![QWEN35.into()]),
        ("o200k", vec![O200K.into()]),
        ("tekken", vec![TEKKEN.into()]),
        ("kimi-k2", vec![KIMI_K2.into()]),
        ("deepseek", DEEPSEEK.iter().map(|&regex| regex.into()).collect()),
    ]
}

/// Follows the crate's own run-time dispatch, which it does not expose.
pub fn instruction_sets() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    {
        use std::is_x86_feature_detected as has;
        if has!("avx512vbmi") && has!("avx512bw") && has!("avx512vl") {
            return "classify: AVX-512 VBMI, 16 bytes a step; bitstreams: SSSE3";
        }
        if has!("ssse3") && has!("sse4.1") {
            return "classify: SSE4.1; bitstreams: SSSE3";
        }
    }
    if cfg!(target_arch = "aarch64") { "NEON" } else { "scalar classify" }
}
