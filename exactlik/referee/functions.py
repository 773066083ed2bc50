"""Judging what a function returns, and finding the smallest input on which it fails."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import InputError
from .calling import Caller
from .cases import doubles, size_of, smaller
from .claims import exact_double
from .quantity import HardCase, Inputs
from .steps import Steps, finished
from .summary import Row, Verification
from .verdicts import WRONG, Rules, judge_row
from .work import Runner

_SHRINKING_CALLS, _SHRINKING_SECONDS = 400, 5
_REFUSALS = (ValueError, KeyError, NotImplementedError)  # what a function raises for a word that it does not know


class _Call(NamedTuple):
    row: Row
    was_refused: bool
    unchecked: list[str]


def received(inputs: Inputs) -> Inputs:
    """The inputs with each double as the exact number that it is."""
    return {name: exact_double(x) if isinstance(x, float) else x for name, x in inputs.items()}


def _judge_call(caller: Caller, rules: Rules, case: HardCase) -> Steps[_Call]:
    why, inputs = case
    exact = received(inputs) | {name: 1 - exact_double(1 - inputs[name]) for name in caller.complemented}
    try:
        returned, crash = caller.call(inputs), None
    except (Exception, SystemExit) as error:  # whatever the other program raises is a finding about it
        returned, crash = None, error
    claims, unchecked = caller.claims(returned), caller.unchecked(returned)
    checks = yield from judge_row(caller.quantity, exact, claims, rules)
    if crash is not None:
        reason = f"it raised {type(crash).__name__}: {crash}"
        checks = [c._replace(given="error", reason=reason) if c.verdict == WRONG else c for c in checks]
    shown = {c.name: inputs[c.name] for c in caller.quantity.inputs if c.name not in caller.unused}
    was_refused = type(crash) in _REFUSALS and checks[0].verdict == WRONG
    return _Call(Row(why, shown, checks), was_refused, unchecked)


def _smallest(caller: Caller, rules: Rules, rows: Sequence[Row], fixed: Inputs) -> Row | None:
    """The failure with the smallest counts, shrunk for as long as it still fails."""
    failed = [row for row in rows if row.verdict == WRONG]
    best = min(failed, key=lambda row: size_of(caller.quantity, fixed | row.inputs), default=None)
    calls, deadline = _SHRINKING_CALLS, time.monotonic() + _SHRINKING_SECONDS
    while best is not None:
        for inputs in smaller(caller.quantity, fixed | best.inputs, fixed):
            if (calls := calls - 1) < 0 or time.monotonic() > deadline:
                return best
            if (row := finished(_judge_call(caller, rules, ("shrunk", inputs))).row).verdict == WRONG:
                best = row
                break
        else:
            return best
    return None


def _unknown_words(caller: Caller, calls: Sequence[_Call], fixed: Inputs) -> list[tuple[str, str]]:
    """The choices that an optional parameter always refused. statsmodels, for one, has its own word for "less"."""
    rows = [call.row for call in calls]
    accepted = [call.row for call in calls if not call.was_refused]
    return [
        (column.name, word)
        for column in caller.quantity.inputs
        if column.name in caller.defaults.keys() - fixed.keys()
        for word in column.choices
        if accepted
        and word != caller.defaults[column.name]
        and any(row.inputs[column.name] == word and row.place != "given" for row in rows)
        and not any(row.inputs[column.name] == word for row in accepted)
    ]


def verify_calls(
    caller: Caller, given: Inputs, cases: Callable[[Inputs], list[HardCase]], rules: Rules, run: Runner
) -> Verification:
    """`cases` makes the inputs, given those that are fixed."""
    quantity = caller.quantity
    unused = {
        name: caller.preset.get(name, quantity.input(name).default) for name in caller.unused if name not in given
    }
    if missing := [name for name, default in unused.items() if default is None]:
        raise InputError(f"the function does not take {', '.join(missing)}; set it, as in {missing[0]}=...")
    fixed = doubles(quantity, unused | given)
    calls = run(functools.partial(_judge_call, caller, rules), cases(fixed))
    rows = [call.row for call in calls]
    notes = [f"The function does not take {name}, so {name} = {unused[name]} was used." for name in unused]
    if unchecked := dict.fromkeys(name for call in calls for name in call.unchecked):
        notes.append(f"Not checked: {', '.join(map(repr, unchecked))}.")
    for name, word in _unknown_words(caller, calls, fixed):
        rows = [row for row in rows if row.inputs[name] != word]
        notes.append(f"The function refuses {name} = {word}, so that was not checked.")
    return Verification(quantity.name, rows, notes, _smallest(caller, rules, rows, fixed))
