//! Three rival splitters behind C functions, which the timing loops of pretok-bench call without Python.

mod abi;
mod bitstreams;
mod chain;
mod lexers;

#[pyo3::pymodule]
mod _native {
    use std::collections::HashMap;

    use pyo3::exceptions::{PyKeyError, PyValueError};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::abi::Handle;
    use crate::chain::{Chain, StageSpec};
    use crate::{abi, bitstreams, lexers};

    #[pymodule_export]
    const BITCANNON_VERSION: &str = env!("bitcannon-version");
    #[pymodule_export]
    const FANCY_VERSION: &str = env!("fancy-regex-version");
    #[pymodule_export]
    const LOGOS_VERSION: &str = env!("logos-version");
    #[pymodule_export]
    const TARGET_CPU: &str = env!("target-cpu");

    #[pyfunction]
    fn fancy(stages: Vec<StageSpec>) -> PyResult<Handle> {
        Chain::new(stages).map(Handle::new).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    #[pyfunction]
    fn logos(grammar: String) -> PyResult<Handle> {
        lexers::named(&grammar).ok_or_else(|| PyKeyError::new_err(grammar))
    }

    #[pyfunction]
    fn bitcannon(grammar: String) -> PyResult<Handle> {
        bitstreams::named(&grammar).ok_or_else(|| PyKeyError::new_err(grammar))
    }

    #[pyfunction]
    fn bitcannon_regexes() -> HashMap<&'static str, Vec<String>> {
        bitstreams::regexes().into_iter().collect()
    }

    #[pyfunction]
    fn bitcannon_instruction_sets() -> &'static str {
        bitstreams::instruction_sets()
    }

    #[pyfunction]
    fn errors() -> HashMap<i64, &'static str> {
        abi::MESSAGES.into_iter().map(|(failure, message)| (failure as i64, message)).collect()
    }
}
