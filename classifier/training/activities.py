"""Fitting the bundled weights for activities: `python -m classifier.training.activities FOLDER`.

The folder holds `sentfin.jsonl.gz` and `finentity.jsonl.gz`. Each of the three parts is a logistic
regression in which a cue's weight is the sum of a part that several outcomes share and a part of their own.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from classifier.activities.cues import cue_scale, role_cues, status_cues, type_cues
from classifier.activities.finder import OTHER_STATUSES, WEIGHTS_FILE, ActivityModel
from classifier.activities.opening import Sentence
from classifier.activities.weights import STEP, Weights
from classifier.activity_types import ACTIVITY_TYPES
from classifier.english.activity_words import meanings
from classifier.text.words import WordTable
from classifier.training.activity_examples import Example, open_examples, variants, written_examples

Matrix = NDArray[np.float64]
#: From the log-odds of every row and outcome, the loss and its gradient.
Loss = Callable[[Matrix], tuple[float, Matrix]]
#: A row's cues, its type, and the right choice or None.
Choice = tuple[set[str], str, str | None]

#: Each example is varied afresh so many times. With fewer, one new example moves the results by chance.
_ROUNDS = 9
#: A round gives four variants, so a cue of one example alone is not fitted.
_LEAST_ROWS = 5 * _ROUNDS
_TYPE_PENALTY, _ROLE_PENALTY, _STATUS_PENALTY = 3.0, 24.0, 18.0
#: A meaning stands for words that the examples lack, so it should carry the weight rather than the word.
_MEANING_SCALE = 2.5
_BIAS_SCALE = 10.0
#: The share of cues hidden from each row, so that no answer rests on one cue.
_DROPOUT = 0.3
#: Words about something else are no evidence against a type, so its own negative weights cost more.
_AGAINST_PENALTY = 10.0
_ITERATIONS = 100


def fit_activities(examples: Sequence[Example]) -> ActivityModel:
    rng, table = random.Random(0), WordTable()
    lenders = [example for example in examples if not (example.title and example.text)]
    varied = [variant for example in [*examples] * _ROUNDS for variant in variants(example, lenders, rng)]
    openings = [example.sentences(table) for example in varied]
    types = _fit_types(varied, openings)
    model = ActivityModel(meanings(), types, types, types)
    roles: list[Choice] = []
    statuses: list[Choice] = []
    for example, sentences in zip(varied, openings, strict=True):
        for activity in example.activities:
            type = activity.type
            reports = model.reports(
                type, sentences, model.log_odds(sentences)[:, types.columns[type]].tolist()
            )
            roles += [
                (cues, type, activity.roles.get(id)) for id, cues in role_cues(sentences, reports).items()
            ]
            statuses.append((status_cues(reports), type, activity.status))
    return replace(
        model,
        roles=_fit_choices(roles, ACTIVITY_TYPES, _ROLE_PENALTY, shared=1.0),
        statuses=_fit_choices(statuses, dict.fromkeys(ACTIVITY_TYPES, OTHER_STATUSES), _STATUS_PENALTY, 0.0),
    )


def _fit_types(examples: Sequence[Example], openings: Sequence[list[Sentence]]) -> Weights:
    """Labels are of whole examples, whose odds are the sum of their sentences' odds."""
    types = list(ACTIVITY_TYPES)
    named = [{activity.type for activity in example.activities} for example in examples]
    truth = np.array(
        [[t in own or (t == "earnings" and "profit-warning" in own) for t in types] for own in named]
    )
    sentences = [(number, s) for number, own in enumerate(openings) for s in own if s.words]
    owner = np.array([number for number, _ in sentences])
    summing = csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
    cue_sets = [type_cues(sentence) for _, sentence in sentences]
    rows = [{cue: cue_scale(cues) for cue in cues} for cues in cue_sets]

    def loss(log_odds: Matrix) -> tuple[float, Matrix]:
        each = np.exp(log_odds.clip(-40, 40))
        odds = summing @ each
        value = np.log1p(odds).sum() - np.log(odds[truth]).sum()
        return value, ((odds / (1 + odds) - truth) / odds)[owner] * each

    sharing = np.vstack([np.eye(len(types)), np.full(len(types), 0.5)])
    return _fit(rows, types, sharing, loss, _TYPE_PENALTY, _AGAINST_PENALTY)


def _fit_choices(
    choices: Sequence[Choice], options: dict[str, tuple[str, ...]], penalty: float, shared: float
) -> Weights:
    """Among a type's options and one more, whose log-odds are 0."""
    pairs = [(type, option) for type, own in options.items() for option in own]
    allowed = np.array([[type == own for own, _ in pairs] for _, type, _ in choices])
    truth = np.array([[(type, chosen) == pair for pair in pairs] for _, type, chosen in choices])

    def loss(log_odds: Matrix) -> tuple[float, Matrix]:
        odds = np.exp(log_odds.clip(-40, 40)) * allowed
        total = 1 + odds.sum(1, keepdims=True)
        return np.log(total).sum() - log_odds[truth].sum(), odds / total - truth

    names = sorted({option for _, option in pairs})
    by_option = [[float(option == name) for _, option in pairs] for name in names]
    own = np.eye(len(pairs)) * (0.8 if shared else 0.5)
    sharing = np.vstack([own, by_option, np.full(len(pairs), shared)])
    rows = [dict.fromkeys(cues, 1.0) for cues, _, _ in choices]
    return _fit(rows, [" ".join(pair) for pair in pairs], sharing, loss, penalty)


def _fit(
    rows: Sequence[dict[str, float]],
    outcomes: list[str],
    sharing: Matrix,
    loss: Loss,
    penalty: float,
    against: float = 1.0,
) -> Weights:
    """`sharing` says how much each fitted part adds to each outcome."""
    rows = [row | {"": 1.0} for row in rows]  # Its weights are the biases.
    counts = Counter(cue for row in rows for cue in row)
    cues = sorted(cue for cue, count in counts.items() if count >= _LEAST_ROWS)
    columns = {cue: column for column, cue in enumerate(cues)}
    scales = np.array(list(map(_scale, cues)))
    cells = [
        (n, columns[cue], value) for n, row in enumerate(rows) for cue, value in row.items() if cue in columns
    ]
    at, column, value = map(np.array, zip(*cells, strict=True))
    kept = np.random.default_rng(0).random(len(value)) >= _DROPOUT
    value = np.where(column == 0, value, value * kept / (1 - _DROPOUT))
    matrix = csr_array((value * scales[column], (at, column)), shape=(len(rows), len(cues)))

    def objective(flat: Matrix) -> tuple[float, Matrix]:
        parts = flat.reshape(len(cues), -1)
        value, gradient = loss(matrix @ (parts @ sharing))
        pull = penalty * parts
        pull[1:, : len(outcomes)] *= np.where(parts[1:, : len(outcomes)] < 0, against, 1)
        return value + float(np.vdot(pull, parts)) / 2, (matrix.T @ gradient @ sharing.T + pull).ravel()

    start = np.zeros(len(cues) * len(sharing))
    found = minimize(
        objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS, "maxcor": 5}
    )
    weights = found.x.reshape(len(cues), -1) @ sharing * scales[:, None]
    table = (weights / STEP).round().clip(-127, 127).astype(np.int8)
    table[0] = 0
    useful = [0, *np.flatnonzero(np.abs(table).max(1) > 1)]
    return Weights(outcomes, [cues[row] for row in useful], table[useful], weights[0].astype(np.float32))


def _scale(cue: str) -> float:
    """A cue with a larger scale is penalised less."""
    if not cue:
        return _BIAS_SCALE
    return _MEANING_SCALE if cue.lstrip("<>").isalpha() and cue.isupper() else 1.0


def save(model: ActivityModel) -> None:
    arrays = model.types.to_arrays("types") | model.roles.to_arrays("roles")
    arrays |= model.statuses.to_arrays("statuses")
    np.savez_compressed(WEIGHTS_FILE, allow_pickle=False, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    save(fit_activities([*written_examples(), *open_examples(parser.parse_args().folder)]))


if __name__ == "__main__":
    main()
