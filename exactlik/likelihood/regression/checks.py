"""From the user's arguments to a `Model`, refusing what is outside the family."""

from __future__ import annotations

import dataclasses
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...limits import MAX_PAIRS, MAX_STRATUM_PAIRS
from ...real import HALF, PI, ZERO, Exact, Value, log, total
from ...real.functions import loggamma
from ..regression_options import Family, FrameLike, Options, Ties
from .columns import Array, Column, as_number, combined, distinct_rows, minus
from .design import Design, read_design
from .factors import logarithm
from .frames import Frame, categories_of
from .model import BINARY, CONDITIONAL, SCALED, SIGMA, SURVIVAL, Model
from .rank import dependences
from .separation import comparisons, differences, linked

MAX_TOTAL = 10**15  # of a column of counts, so that their sums are exact in floats

_TAKEN_BY = {
    "trials": BINARY,
    "exposure": ("poisson",),
    "event": (*SURVIVAL, "cox"),
    "strata": CONDITIONAL,
}


class Checked(NamedTuple):
    model: Model
    names: list[str]  # of the coefficients
    rows: int  # of the data


def read_model(formula: str, data: FrameLike, family: Family, options: Options, ties: Ties) -> Checked:
    _check_options(family, options, ties)
    frame = Frame(data)
    design = read_design(formula, frame, [name for name in options if name], family not in CONDITIONAL)
    names = list(design.columns)
    if family in SCALED and SIGMA in names:
        raise InputError(f"the column {SIGMA!r} clashes with the {family} family's own parameter sigma; rename it")
    if not names and family not in SCALED:
        raise InputError(f"the formula {formula!r} gives the {family} family no coefficient to estimate")
    offset = Column.constant(0, frame.rows) if options.offset is None else _numbers(frame, options.offset, "offset")
    nothing = np.zeros(frame.rows, dtype=np.int64)
    model = Model(family, list(design.columns.values()), offset, nothing, nothing, ZERO, nothing, nothing, ties)
    read = _binary if family in BINARY else _survival if family in SURVIVAL else _READERS[family]
    model = read(model, design, frame, options)
    model = model if family in CONDITIONAL else _merged(model)
    _check_rank(model, names)
    return Checked(model, names, frame.rows)


def _check_options(family: Family, options: Options, ties: Ties) -> None:
    for option, name in options._asdict().items():
        if not isinstance(name, str | None):
            raise InputError(f"{option} must be the name of a column, not {name!r:.60}")
        if name is not None and family not in _TAKEN_BY.get(option, (family,)):
            raise InputError(f"the {family} family takes no {option}; that is for {', '.join(_TAKEN_BY[option])}")
    if ties != "efron" and family != "cox":
        raise InputError(f"the {family} family takes no ties; that is for cox")
    if family == "conditional-logistic" and options.strata is None:
        raise InputError("the conditional-logistic family needs strata, the column that names each matched set")


def _numbers(frame: Frame, name: str, option: str) -> Column:
    if not isinstance(column := frame[name], Column):
        raise InputError(f"{option} must name a column of numbers, but {name!r} holds text or categories")
    return column


def _counts(frame: Frame, column: Column, fault: str, most: float = np.inf, advice: str = "") -> Array:
    """Whole numbers from 0 to `most`."""
    floats = column.floats
    bad = (floats < 0) | (floats > most) | (floats != np.floor(floats))
    if column.levels.given is not None:
        bad |= np.array([isinstance(entry, Value) or entry.q != 1 for entry in column.entries])
    frame.refuse(bad, f"{fault}, but is not", advice)
    if floats.sum() > MAX_TOTAL:
        raise InputError(f"{fault}, and its total is past the limit of {MAX_TOTAL:g}")
    return floats.astype(np.int64)


def _log_factorials(counts: Array) -> Value:
    values, repeats = np.unique(counts[counts > 1], return_counts=True)
    return total(loggamma(Exact(n + 1)) * times for n, times in zip(values.tolist(), repeats.tolist()))


def _binary(model: Model, design: Design, frame: Frame, options: Options) -> Model:
    outcome = f"the outcome {design.outcome_name} must be"
    if options.trials is None:
        successes = _counts(frame, design.outcome, f"{outcome} 0 or 1", 1, "; for successes out of n, give trials=")
        return dataclasses.replace(model, events=successes, others=1 - successes)
    successes = _counts(frame, design.outcome, f"{outcome} a count of successes")
    trials = _counts(frame, _numbers(frame, options.trials, "trials"), f"the column {options.trials!r} must be a count")
    frame.refuse(successes > trials, f"{design.outcome_name} exceeds {options.trials}")
    failures = trials - successes
    mixed = (successes > 0) & (failures > 0)
    constant = _log_factorials(trials[mixed]) - _log_factorials(np.append(successes[mixed], failures[mixed]))
    return dataclasses.replace(model, events=successes, others=failures, constant=constant)


def _poisson(model: Model, design: Design, frame: Frame, options: Options) -> Model:
    counts = _counts(frame, design.outcome, f"the outcome {design.outcome_name} must be a count")
    model = dataclasses.replace(model, events=counts, others=np.ones_like(counts), constant=-_log_factorials(counts))
    if options.exposure is None:
        return model
    exposure = _numbers(frame, options.exposure, "exposure")
    signs = exposure.signs()
    frame.refuse(signs < 0, f"the exposure {options.exposure} is negative")
    frame.refuse((signs == 0) & (counts > 0), f"there are events with no exposure ({options.exposure} is 0)")
    model = model.only(signs > 0)  # the other rows have chance 1
    offset = combined(lambda given, time: given + logarithm(time), model.offset, exposure[signs > 0])
    return dataclasses.replace(model, offset=offset)


def _normal(model: Model, design: Design, frame: Frame, options: Options) -> Model:
    offset = combined(minus, model.offset, design.outcome) if options.offset else design.outcome.negated()
    constant = -HALF * frame.rows * log(2 * PI)
    return dataclasses.replace(model, offset=offset, events=np.ones_like(model.events), constant=constant)


def _deaths(frame: Frame, event: str | None) -> Array:
    if event is None:
        return np.ones(frame.rows, dtype=np.int64)
    fault = f"the column {event!r} must be 1 for an event and 0 for a censored time"
    deaths = _counts(frame, _numbers(frame, event, "event"), fault, 1)
    if not deaths.any():
        raise InputError(f"the data have no information: every time is censored ({event} is 0 throughout)")
    return deaths


def _survival(model: Model, design: Design, frame: Frame, options: Options) -> Model:
    deaths, signs = _deaths(frame, options.event), design.outcome.signs()
    frame.refuse(signs < deaths, f"the time {design.outcome_name} must be positive, but is not")
    model = dataclasses.replace(model, events=deaths, others=1 - deaths).only(signs > 0)  # surviving to 0 is certain
    log_times = design.outcome[signs > 0].mapped(logarithm)
    codes, repeats = np.unique(log_times.codes[model.events > 0], return_counts=True)
    jacobian = total(as_number(x) * n for x, n in zip(log_times.levels.entries[codes], repeats.tolist()))
    normal = HALF * int(deaths.sum()) * log(2 * PI) if model.family == "lognormal" else ZERO
    offset = combined(minus, model.offset, log_times) if options.offset else log_times.negated()
    return dataclasses.replace(model, offset=offset, constant=-jacobian - normal)


def _strata(frame: Frame, name: str | None, needs: dict[str, Array]) -> Array:
    """The stratum of each row. Each must have a row of each kind that it `needs`."""
    if name is None:
        return np.zeros(frame.rows, dtype=np.intp)
    labels, codes = categories_of(frame.given(name))
    for kind, rows in needs.items():
        if empty := [labels[i] for i in np.flatnonzero(np.bincount(codes, rows) == 0)]:
            listed = ", ".join(map(repr, empty[:8])) + (f" and {len(empty) - 8} more" if len(empty) > 8 else "")
            raise InputError(
                f"a stratum with no {kind} has no information: {name} = {listed}. Dropping those rows leaves L as it is"
            )
    return codes


def _cox(model: Model, design: Design, frame: Frame, options: Options) -> Model:
    deaths = _deaths(frame, options.event)
    strata = _strata(frame, options.strata, {"event": deaths})
    return dataclasses.replace(model, events=deaths, others=1 - deaths, strata=strata, times=design.outcome.ranks())


def _matched(model: Model, design: Design, frame: Frame, options: Options) -> Model:
    cases = _counts(frame, design.outcome, f"the outcome {design.outcome_name} must be 0 or 1", 1)
    strata = _strata(frame, options.strata, {"case": cases, "control": 1 - cases})
    pairs = np.bincount(strata, cases) * np.bincount(strata, 1 - cases)
    if pairs.max() > MAX_STRATUM_PAIRS or pairs.sum() > MAX_PAIRS:
        raise InputError(
            f"cases times controls is past the limit of {MAX_STRATUM_PAIRS} in one stratum, or {MAX_PAIRS} in all; "
            f"for large strata use the logistic family, with C({options.strata}) in the formula"
        )
    return dataclasses.replace(model, events=cases, others=1 - cases, strata=strata)


_READERS = {"normal": _normal, "poisson": _poisson, "cox": _cox, "conditional-logistic": _matched}


def _merged(model: Model) -> Model:
    """Equal rows as one, and no row with no trials."""
    model = model.only(model.events + model.others > 0)
    if not len(model):
        raise InputError("the data have no information: no row has any trials or exposure")
    first, kinds = distinct_rows([column.codes for column in (*model.design, model.offset)])
    events, others = (np.bincount(kinds, counts).astype(np.int64) for counts in (model.events, model.others))
    return dataclasses.replace(model.only(first), events=events, others=others)


def _check_rank(model: Model, names: list[str]) -> None:
    """The conditional families see only the differences between rows that are compared."""
    within = model.family in CONDITIONAL
    if within:
        groups = linked(len(model), *comparisons(model))
        found = differences(model.design, groups)
    else:
        found = dependences(model.design)
    faults = []
    for j, vector in found.null_space.items():
        others = ", ".join(name for i, name in enumerate(names) if i != j and as_number(vector[i]).sign())
        alone = "does not vary" if within else "is 0 in every row"
        faults.append(f"{names[j]} is a linear combination of {others}" if others else f"{names[j]} {alone}")
    if faults:
        where = " within the strata or risk sets" if within else ""
        raise InputError(
            f"the design is rank deficient{where}, so the data have no information on some coefficients: "
            f"{'; '.join(faults):.600}. Drop those terms"
        )
