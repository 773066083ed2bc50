"""The joint density of independent observations from a `sympy.stats` variable."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Mapping

import sympy

from ..distributions.families import Distribution
from ..distributions.formulas import Sample, where_not_negative
from ..distributions.long_samples import MANY_OBSERVATIONS, narrowed_to
from ..distributions.variables import Variable, affine, is_random, read_variable
from ..errors import InputError
from ..expr.algebra import fix, is_infinite_constant, substitute
from ..expr.domain import hull
from ..expr.nodes import ONE_NODE, ZERO_NODE, Const, Node, Opaque, Var, branch, lift, product, value_of
from ..hints import ColumnLike, RandomVariable
from ..reading.from_sympy import Reader
from ..real import INFINITY, ZERO, require_between
from ..real.arithmetic import as_integer
from ..real.comparison import order_if_known
from ..real.expressions import check_depth
from ..real.inputs import is_time
from ..spaces.space import EVERYWHERE, Space
from ..spaces.supremum import supremum_over
from ..spaces.validity import check_on
from ..validation import as_column
from .covariates import Covariates, blaming, equal_rows, is_boolean, read_covariates
from .laplace import LaplaceSample
from .observations import LongObservations, Observations

Move = Callable[[Node], Node]
MANY_KINKS = 30  # of a Laplace likelihood; with fewer, solving between each two is quick
_POSITIVE = [ZERO_NODE, lift(INFINITY)]
_OUTSIDE = "it is outside the distribution's support"


def _is_flag(x: object) -> bool:
    return (is_boolean(x) or (isinstance(x, numbers.Real) and not is_time(x))) and x in (0, 1)


def _standardised(variable: RandomVariable) -> tuple[Variable, list[sympy.Expr]]:
    """The distribution of Z, with a and b if X is written as a + b*Z."""
    check_depth(variable, "rv")
    if is_random(variable) or not isinstance(variable, sympy.Expr):
        return read_variable(variable, "rv"), []
    inner, *line = affine(variable, "rv")
    return read_variable(inner, "rv"), line


def _to_standard(line: list[Node], space: Space) -> tuple[Move | None, Node]:
    """The map from X to Z, and b, for X = a + b*Z."""
    if not line:
        return None, ONE_NODE
    shift, scale = line
    if scale.variables:
        _require(scale, space, "the scale in rv must not be negative")
    elif not order_if_known(value_of(scale), ZERO):
        raise InputError("the scale in rv must have a known sign; declare its symbols with positive=True")
    return lambda x: (x - shift) / scale, scale


def _require(node: Node, space: Space, complaint: str) -> None:
    try:
        check_on(space, node)
    except InputError as error:
        raise InputError(f"{complaint} anywhere in the space, but {error}") from None


def _family(
    found: Variable, space: Space, reader: Reader, columns: list[sympy.Symbol]
) -> tuple[Distribution, list[Node]]:
    """The family and its parameters. One that is not in the table takes the covariates as its parameters."""
    if found.family is not None:
        return found.family, [reader.read(part) for part in found.parameters]
    source, x = found.exactly("rv"), sympy.Dummy("x", real=True)
    if not hasattr(source, "pdf") and not hasattr(source, "dict"):
        raise InputError(f"sympy gives no density for the {found.name} distribution")
    if not hasattr(source, "dict"):
        formula, ends = source.pdf(x), found.ends("rv")
    elif isinstance(source.dict, Mapping | sympy.Dict):
        formula = sympy.Piecewise(*[(mass, sympy.Eq(x, point)) for point, mass in source.dict.items()], (0, True))
        ends = -sympy.oo, sympy.oo
    else:
        raise InputError(f"the number of outcomes of the {found.name} distribution must not be a symbol")
    density = Reader([*space.regions, *columns, x], "rv", [*space.discrete, x]).read(formula)

    def no_survival(*_: Node) -> Node:
        raise InputError(f"censoring is not supported for the {found.name} distribution")

    low, high = map(reader.read, ends)
    integer = not hasattr(source, "dict") and not source.set.has(sympy.Interval)
    return Distribution(
        found.name,
        {column.name: "real" for column in columns},
        lambda s, *row: s.product(lambda at: substitute(density, {x: at, **dict(zip(columns, row))})),
        no_survival,
        lambda *row: (substitute(low, dict(zip(columns, row))), substitute(high, dict(zip(columns, row)))),
        integer=integer,
        jointly_bounded=True,
        tabled=hasattr(source, "dict"),
    ), [Var(column) for column in columns]


def _checked(family: Distribution, parameters: list[Node], found: Variable, space: Space) -> list[Node]:
    if found.family is None:
        return parameters
    checked = []
    for allowed, node, given in zip(family.parameters.values(), parameters, found.parameters):
        if allowed != "real":
            _require(node, space, f"the {found.name} parameter {given} must not be negative")
        if allowed in ("chance", "open chance"):
            _require(1 - node, space, f"1 minus the chance {given} must not be negative")
        if allowed == "positive" and type(node) is Const:  # with free symbols, each case of an answer repeats the check
            checked.append(lift(require_between("a parameter", node.value, 0, None, "[")))
        else:
            checked.append(node)
    return checked


def _censoring(censored: ColumnLike | None, event: ColumnLike | None, size: int) -> list[bool]:
    """Whether each observation is censored."""
    if censored is not None and event is not None:
        raise InputError("give censored or event, not both: each is the opposite of the other")
    name, given = ("censored", censored) if event is None else ("event", event)
    if given is None:
        return [False] * size
    flags = as_column(given, name)
    if len(flags) != size or not all(map(_is_flag, flags)):
        raise InputError(f"{name} must hold True or False for each of the {size} observations")
    return [bool(flag) == (event is None) for flag in flags]


def joint_density(
    variable: RandomVariable,
    data: ColumnLike,
    space: Space,
    censored: ColumnLike | None = None,
    event: ColumnLike | None = None,
    covariates: Covariates | None = None,
) -> Node | LaplaceSample:
    """The density at each observation that was seen, times P(X > x) at each that was censored."""
    found, line = _standardised(variable)
    raw = as_column(data, "data")
    if not raw:
        raise InputError("data has no observations")
    is_censored = _censoring(censored, event, len(raw))
    in_rv = set().union(*[part.free_symbols for part in (*found.source.args, *line)])
    columns = read_covariates(covariates, in_rv, space, len(raw))
    reader = Reader([*space.regions, *columns], "rv", space.discrete, hull(space.regions))
    family, parameters = _family(found, space, reader, list(columns))
    shift_and_scale = [reader.read(part) for part in line]

    def at(positions: list[int]) -> Observations | None:
        chosen = raw if len(positions) == len(raw) else [raw[i] for i in positions]
        return Observations(chosen, positions) if positions else None

    groups = []
    for row, positions in equal_rows(columns, len(raw)):
        seen, unseen = at([i for i in positions if not is_censored[i]]), at([i for i in positions if is_censored[i]])
        with blaming(row, positions[0]):
            own = _checked(family, [fix(node, row) for node in parameters], found, space)
            standardise, scale = _to_standard([fix(node, row) for node in shift_and_scale], space)
        if found.name == "Laplace" and not columns and (held := _as_laplace(seen, unseen, own, shift_and_scale, space)):
            return held
        groups.append(_identically_distributed(seen, unseen, family, own, standardise, scale, space))
    return product(groups)


def _as_laplace(
    seen: Observations | None, unseen: Observations | None, parameters: list[Node], line: list[Node], space: Space
) -> LaplaceSample | None:
    """For a long sample whose centre is a parameter, and whose scale is known or is the only other one."""
    shift, stretch = line or (ZERO_NODE, ONE_NODE)
    centre, scale = shift + stretch * parameters[0], stretch * parameters[1]
    if seen is None or type(centre) is not Var or scale.has_symbols or space.is_symbolic or space.simplices:
        return None
    has_intervals = not space.discrete and all(len(region.pieces) == 1 for region in space.regions.values())
    is_known = type(scale) is Const and scale.value > 0
    if not (is_known or (type(scale) is Var and scale != centre and unseen is None)):
        return None
    if not has_intervals or space.regions.keys() != centre.variables | scale.variables:
        return None
    if type(scale) is Var and hull(space.regions)[scale.symbol].low < 0:  # a mirrored variable's
        return None
    parts = [seen] if unseen is None else [seen, unseen]
    if sum(len(part.counts) for part in parts) <= MANY_KINKS or not all(part.are_fractions for part in parts):
        return None
    return LaplaceSample(seen.column(True), unseen.column(False) if unseen else None, centre.symbol, scale, space)


def _identically_distributed(
    seen: Observations | None,
    unseen: Observations | None,
    family: Distribution,
    parameters: list[Node],
    standardise: Move | None,
    scale: Node,
    space: Space,
) -> Node:
    ends = [lift(end) for end in family.support(*parameters)]
    move, mirrored = standardise or (lambda x: x), type(scale) is Const and scale.value < 0
    result = inside = ONE_NODE
    if seen is not None:
        moved = _moved(seen, standardise, family, space)
        if family.positive:
            _support(seen, family._replace(open_ends=True), _POSITIVE, move, mirrored)
        inside = _support(seen, family, ends, move, mirrored)
        stretch = 1 if family.integer or family.tabled else (-scale if mirrored else scale) ** seen.n
        result *= _all_integers(seen, moved) if family.integer else ONE_NODE
        result *= inside * family.joint(moved, *parameters) / stretch
        if standardise is None and (inside.variables or family.jointly_bounded):
            _check_possible(seen, family, parameters, ends, space)
    if unseen is not None:
        if mirrored:
            raise InputError("censoring needs a positive scale in rv")
        _check_censored(unseen, family, ends, move)
        moved = _moved(unseen, standardise, family, space, None if seen is None else inside)
        result *= _survivals(moved, family, ends, parameters)
    return result


def _moved(
    data: Observations, standardise: Move | None, family: Distribution, space: Space, inside: Node | None = None
) -> Sample:
    """The standardised observations, as a column if they are many.

    `inside` is the indicator of the support of other observations, if there are any. Those then decide L's limits.
    """
    sample: Sample = data
    is_long = len(data.counts) > MANY_OBSERVATIONS and data.are_fractions
    is_continuous = not (family.integer or family.tabled or family.jointly_bounded)
    if is_continuous and not (space.is_symbolic or space.simplices) and is_long:
        sample = LongObservations(
            data, narrowed_to(inside or ONE_NODE, hull(space.regions)), exact_limits=inside is None
        )
    return sample if standardise is None else sample.map(standardise)


def _survivals(sample: Sample, family: Distribution, ends: list[Node], parameters: list[Node]) -> Node:
    exists = product(map(where_not_negative, family.margins(*parameters)))
    times = sample.map(_floor) if family.integer else sample
    return exists * times.product(lambda x: _survival(family, x, ends, parameters))


def _floor(node: Node) -> Node:
    if node.variables:
        return Opaque(sympy.floor, node)
    return node if node.has_symbols else lift(math.floor(value_of(node)))


def _all_integers(sample: Observations, moved: Sample) -> Node:
    """The indicator that every standardised observation is an integer."""
    result = ONE_NODE
    for x, node in zip(sample.distinct, moved.observations):
        if node.variables:
            result *= branch(node - _floor(node), ZERO_NODE, ONE_NODE, ZERO_NODE)
        elif not node.has_symbols and as_integer(value_of(node)) is None:
            raise sample.error(x, "is impossible: " + ("it is not a whole number" if moved is sample else _OUTSIDE))
    return result


def _support(sample: Observations, family: Distribution, ends: list[Node], move: Move, mirrored: bool = False) -> Node:
    """The indicator that every observation is in the support. One that never is raises an error."""
    inside = ONE_NODE
    extremes = (sample.greatest, sample.least) if mirrored else (sample.least, sample.greatest)
    for x, end, side in zip(extremes, ends, (1, -1)):
        if x is not None and not is_infinite_constant(end):
            gap = side * (move(Const(sample.read(x))) - end)
            holds = branch(gap, ZERO_NODE, ZERO_NODE if family.open_ends else ONE_NODE, ONE_NODE)
            if holds == ZERO_NODE:
                raise sample.error(x, f"is impossible: {_OUTSIDE}")
            inside *= holds
        if end.variables or move(ONE_NODE).variables:  # a symbolic observation is in a fixed support by assumption
            observations = () if is_infinite_constant(end) or sample.decimals else sample.observations
            for node in (node for node in observations if node.has_symbols):
                inside *= branch(
                    side * (move(node) - end), ZERO_NODE, ZERO_NODE if family.open_ends else ONE_NODE, ONE_NODE
                )
    return inside


def _check_censored(sample: Observations, family: Distribution, ends: list[Node], move: Move) -> None:
    """A time outside a fixed support is a slip, but a count that starts at 1 may be censored at 0."""
    allowed = _POSITIVE if family.positive else [ZERO_NODE if ends[0] == ONE_NODE else ends[0], ends[1]]
    _support(sample, family._replace(open_ends=False), allowed, move)


def _survival(family: Distribution, x: Node, ends: list[Node], parameters: list[Node]) -> Node:
    """P(X > x), which is 1 before the support and 0 after it."""
    before = ONE_NODE if is_infinite_constant(ends[0]) else x - ends[0] + (1 if family.integer else 0)
    after = ONE_NODE if is_infinite_constant(ends[1]) else ends[1] - x
    if branch(before, ZERO_NODE, ZERO_NODE, ONE_NODE) == ZERO_NODE or (family.positive and x == ZERO_NODE):
        return ONE_NODE
    if branch(after, ZERO_NODE, ZERO_NODE, ONE_NODE) == ZERO_NODE:
        return ZERO_NODE
    return branch(before, ONE_NODE, ONE_NODE, branch(after, ZERO_NODE, ZERO_NODE, family.survival(x, *parameters)))


def _check_possible(
    sample: Observations, family: Distribution, parameters: list[Node], ends: list[Node], space: Space
) -> None:
    """Where the support moves with the parameters, an extreme observation may be impossible under all of them."""
    for x in sample.distinct if len(sample.distinct) <= 20 and space.size else (sample.least, sample.greatest):
        if x is None:
            continue
        single = Observations([x], [0])
        chance = _support(single, family, ends, lambda at: at)
        chance = chance * family.joint(single, *parameters) if space.size else chance
        if not chance.has_symbols and supremum_over(space, chance, EVERYWHERE).sign() == 0:
            raise sample.error(x, "is impossible at every point of the space")
