"""A likelihood as a function on a space: the few operations from which all inference is built."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import sympy
from flint import arb
from sympy import Symbol

from ..errors import InputError, Undecided
from ..expr.algebra import evaluate, log_abs
from ..expr.nodes import Node, constants_in
from ..expr.pointwise import table_of
from ..expr.to_sympy import expression_of, text_of
from ..hints import ExpressionLike, HypothesisLike
from ..real import (
    Piece,
    Region,
    Value,
    log,
    working,
)
from ..real.precision import OutOfTime, at_most, bits
from ..spaces.integral import hole_with_mass
from ..spaces.level_sets import image_region, level_region
from ..spaces.lower_end import lower_end
from ..spaces.measure import Measure
from ..spaces.space import WHOLE_SPACE, Hypothesis, Point, Space, Subset, check_names
from ..spaces.supremum import maximisers, supremum_over
from ..spaces.validity import check_on, check_this_case
from ..spaces.witness import Source
from ..validation import as_flag
from .derivatives import Matrix, gradient_at, hessian_at, inverse, near
from .labels import (
    VOUCHED,
)

_SECONDS_TO_REFUTE = 2


class _Doubtful(Value):
    """A quantity of a likelihood whose sign has no proof. It has an estimate, and no digits."""

    def __init__(self, value: Value, reason: str) -> None:
        self.value, self.reason = value, reason

    def _enclose(self) -> arb:
        raise Undecided(self.reason)

    def _guess(self) -> arb:
        return arb(self.value.estimate(bits() * 3 // 10))


class LikelihoodFunction:
    """A function on a space that is real and not negative. Its arguments are already read and checked.

    Likelihood sets and the inference methods use `value_at`, `enclosures_at`, `mass`, `supremum`, `maximisers` and
    `level_set`. A likelihood that is held in another form overrides those, with `is_symbolic`, `_doubt` and
    `_in_derivations`, and may make `_formula` a cached property. Only what rewrites the formula then builds it.
    The everyday tools also use `text`, `log_at`, `score_at`, `information_at`, `separation` and `limits`.
    """

    _formula: Node
    _sound_measure: Measure | None = None  # the latest that was found to put no mass where L has no value

    def _start(self, space: Space, constants: Iterable[Symbol] | None, assume_nonnegative: bool) -> None:
        if not isinstance(constants, Symbol | Iterable | None):
            raise InputError(f"constants must be sympy Symbols, not {constants!r:.60}")
        self.space, self.assume_nonnegative = space, as_flag(assume_nonnegative, "assume_nonnegative")
        self.constants = frozenset([constants] if isinstance(constants, Symbol) else constants or ())

    def _check_constants(self) -> None:
        if self.constants:
            if not all(isinstance(c, Symbol) and c not in self.space.regions for c in self.constants):
                raise InputError(f"constants must be sympy Symbols that are not parameters, not {set(self.constants)}")
            check_names([*self.space.regions, *self.constants])

    @classmethod
    def _of(
        cls, formula: Node, space: Space, constants: Iterable[Symbol] | None = (), assume_nonnegative: bool = False
    ) -> Self:
        self = cls.__new__(cls)
        self._start(space, constants, assume_nonnegative)
        self._formula = formula
        if formula.has_symbols:
            self.constants = self.constants.union(*[value.free_symbols for value in constants_in(formula)])
        self._check_constants()
        return self

    @functools.cached_property
    def expr(self) -> sympy.Expr:
        """The likelihood as a sympy expression."""
        return expression_of(self._formula)

    @property
    def parameters(self) -> tuple[Symbol, ...]:
        return self.space.parameters

    @functools.cached_property
    def _doubt(self) -> Undecided | None:
        """Why L is not proved to be real and not negative, unless it is, or the user vouches for it."""
        try:
            with at_most(_SECONDS_TO_REFUTE) if self.assume_nonnegative else working():
                check_on(self.space, self._formula)
        except InputError as error:
            raise InputError(f"the likelihood is not valid on its space: {error}") from None
        except Undecided as error:
            if isinstance(error, OutOfTime) and not self.assume_nonnegative:
                raise  # a larger budget may yet prove it
            return None if self.assume_nonnegative else error
        return None

    def require_valid(self) -> None:
        """Raise unless L is proved to be real and not negative, or the user vouches for that."""
        if self._doubt is not None:
            raise self._doubt

    @property
    def node(self) -> Node:
        """The formula, proved on first use to be real and not negative."""
        self.require_valid()
        return self._formula

    @functools.cached_property
    def source(self) -> Source:
        """The factors of L as they were given, against which answers are checked."""
        return (self._formula,)

    def _if_nonnegative(self, quantity: Callable[[Node], Value]) -> Value:
        """A quantity that rests on L >= 0. With no proof of that it has only an estimate, unless the user vouches."""
        if self._doubt is not None and not (self.constants or self.space.is_symbolic):
            return _Doubtful(quantity(self._formula), str(self._doubt))
        value = quantity(self.node)
        return value.named(VOUCHED) if self.assume_nonnegative else value

    @property
    def is_symbolic(self) -> bool:
        """Whether L or its space has free symbols."""
        return self._formula.has_symbols or self.space.is_symbolic

    @property
    def _in_derivations(self) -> object:
        return self._formula

    @property
    def form(self) -> LikelihoodFunction:
        """What answers this likelihood's operations: itself, unless it is held in another form."""
        return self

    def text(self, latex: bool = False) -> str:
        """The formula, or words that stand for it."""
        return text_of(self._formula, latex)

    def hypothesis(self, A: HypothesisLike | Hypothesis) -> Hypothesis:
        """A user's hypothesis, checked against the parameters."""
        return self.space.hypothesis(A, self.constants)

    def read(self, expression: ExpressionLike, name: str, where_real: bool = False) -> Node:
        """A user's function of the parameters and of this likelihood's constants."""
        return self.space.read_function(expression, name, self.constants, where_real)

    def quantity(self, of: ExpressionLike | None) -> ExpressionLike:
        """What `of` stands for: text is a parameter's name, and None is the only parameter."""
        names = {x.name: x for x in self.parameters}
        if of is None and len(names) == 1:
            return self.parameters[0]
        if of is None:
            raise InputError(f"there are several parameters, so say which with of=: {', '.join(names)}")
        if isinstance(of, str) and of not in names:
            raise InputError(
                f"there is no parameter {of!r:.60}; the parameters are {', '.join(names)}. "
                "For a function of them, give a sympy expression"
            )
        return names[of] if isinstance(of, str) else of

    def value_at(self, point: Point) -> Value:
        """L at a point of the space. Raises `Undefined` where it has no value."""
        return evaluate(self.node, point)

    def log_at(self, point: Point) -> Value:
        """log L at a point where L is positive."""
        return log(self.value_at(point))

    def score_at(self, point: Point) -> list[Value]:
        """The gradient of log L at a point where L is positive, in the order of `parameters`."""
        return gradient_at(log_abs(near(self.node, point)), self.parameters, point)

    def information_at(self, point: Point) -> Matrix:
        """Minus the Hessian of log L at a point where L is positive."""
        return hessian_at(-log_abs(near(self.node, point)), self.parameters, point)

    def covariance_at(self, point: Point) -> Matrix:
        """The inverse of the observed information."""
        return inverse(self.information_at(point))

    def separation(self) -> str | None:
        """If the data are separated, a sentence that names the direction in which L rises for ever."""
        return None

    def limits(self) -> dict[Symbol, Value]:
        """Under separation, where the parameters tend as L nears its supremum. Those with no one limit are left out."""
        return {}

    def enclosures_at(self, points: Sequence[Point]) -> list[arb] | None:
        """Quick balls around L at many points, or None if there is no quick way. Call it inside `working`."""
        table = table_of(self.node, self.parameters, len(points))
        return table.balls([point[x] for x in self.parameters] for point in points) if table else None

    def mass(self, over: Subset | Hypothesis, measure: Measure) -> Value:
        """The integral of L over a subset."""
        if self.space.discrete and self._doubt is None and measure is not self._sound_measure:
            self._refuse_mass_at_holes(measure)
            self._sound_measure = measure
        return self._if_nonnegative(lambda f: measure.integral(f, over))

    def mass_from_below(self, measure: Measure) -> Value:
        """A positive number that is at most the integral of L over the space, and may be much quicker to find."""
        return lower_end(self.mass(WHOLE_SPACE, measure))

    def _refuse_mass_at_holes(self, measure: Measure) -> None:
        """A point where L has no value is not in the space, so Q may put no mass on it."""
        with working():
            hole = hole_with_mass(self.space, self._formula, measure.terms)
        if hole is not None:
            where = ", ".join(f"{x} = {value}" for x, value in hole.items())
            raise InputError(f"the likelihood is not valid on its space: it has no value at {where}, where Q has mass")

    def supremum(self, over: Subset | Hypothesis) -> Value:
        """The supremum of L over a subset."""
        return self._if_nonnegative(lambda f: supremum_over(self.space, f, over, self.source))

    def maximisers(self) -> list[dict[Symbol, Piece]]:
        """The boxes and points on which L attains its supremum. With free symbols, for the case in hand."""
        return maximisers(self.space, self.node, self.source)

    def level_set(self, level: Value, strict: bool, of: Node | None = None, of_source: Source = ()) -> Region:
        """The values of the only parameter, or of the function `of`, where L > level (or >= if not strict).

        `of_source` is `of` as the user gave it. With free symbols, the answer is for the case in hand.
        """
        check_this_case(self.space, self.node)
        if of is None:
            return level_region(self.space, self.node, level, strict, self.source)
        return image_region(self.space, self.node, level, strict, of, (self.source, of_source or (of,)))
