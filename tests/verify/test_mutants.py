"""The suite against diff: PCRE2 runs each mutant, and neither side of the comparison is our automaton."""

from collections import Counter

import pytest
from mutants import MAIN_MODELS, mutants
from split_oracles import IS_FULL_RUN, first_mismatch

from pretok_bench import models
from pretok_bench.checking.drift import stable_examples
from pretok_bench.engines.registry import select_engines
from pretok_bench.suite.parts import Suite
from pretok_bench.tables import compiler
from pretok_bench.verify.schedule import batches
from pretok_bench.workers.worker import Worker

(PCRE2,) = select_engines(["pcre2"])


class Answers:
    """The suite with its right splits, worked out once and only as far as a mutant gets."""

    def __init__(self, model, worker):
        parts = Suite(stable_examples(compiler.marked_dfa(model.stages))).parts().values()
        self._rest = (
            (batch, worker.split(batch)) for texts in parts for batch in batches(map(str.encode, texts))
        )
        self._known = []

    def __iter__(self):
        yield from self._known
        for answer in self._rest:
            self._known.append(answer)
            yield answer


def some_mutants(name):
    """Of those that `diff` calls equal, a quick run takes only one, as each goes through the whole suite."""
    wanted = Counter(different=3, equal=int(name == "gpt2"))
    for mutant, counterexample in mutants(name):
        kind = "different" if counterexample else "equal"
        if IS_FULL_RUN or wanted[kind] > 0:
            wanted[kind] -= 1
            yield mutant, kind
        if not (IS_FULL_RUN or +wanted):
            return


@pytest.mark.parametrize("name", MAIN_MODELS if IS_FULL_RUN else ["gpt2", "deepseek"])
def test_the_suite_catches_exactly_the_mutants_that_diff_calls_different(name):
    model = models.load_model(name)
    counts, misjudged = Counter(), []
    with Worker(PCRE2, model) as original:
        answers = Answers(model, original)
        for mutant, kind in some_mutants(name):
            with Worker(PCRE2, mutant) as worker:
                is_caught = any(first_mismatch(batch, right, worker.split(batch)) for batch, right in answers)
            counts[kind] += 1
            if is_caught != (kind == "different"):
                misjudged.append((mutant.name, kind))
    assert not misjudged, misjudged
    assert counts["different"] >= (50 if IS_FULL_RUN else 3)
    if IS_FULL_RUN or name == "gpt2":
        assert counts["equal"]
