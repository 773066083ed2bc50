"""The measure Q: densities, point masses, mixtures and truncations."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy import Symbol

from ..distributions.formulas import Sample
from ..distributions.variables import Variable, affine, checked_masses, finite_masses, is_random, read_variable
from ..errors import InputError, Undecided
from ..expr.algebra import substitute
from ..expr.nodes import ONE_NODE, Const, Node, Var, factors, lift, multiply, value_of
from ..hints import ExpressionLike, NumberLike, RandomVariable, RangeLike
from ..real import ONE, ZERO, Exact, Piece, Region, Value, as_value, gamma, product, total, working
from ..real.arithmetic import as_integer
from ..real.cases import require_real, value_by_cases
from ..real.comparison import is_never_negative, order_if_known
from .integral import integral_over
from .space import EVERYWHERE, Hypothesis, Point, Space, Subset, check_names
from .terms import Atoms, MeasureTerm
from .validity import check_on, check_this_case

BLIND_CHOICE = "The frequentist guarantees need Q and the space to be chosen without looking at the data."
Group = tuple[Symbol, ...]
Affine = tuple[Value, Value]  # (a, b) of a + b*x
MeasureLike: TypeAlias = "ExpressionLike | Mapping[Any, Any] | Dirichlet | Mixture | Truncated | None"
"""A Q: a `sympy.stats` variable, a density, point masses, or a dict of those by parameter. None is uniform."""


class Mixture(NamedTuple):
    parts: tuple[tuple[NumberLike, MeasureLike], ...]


class Truncated(NamedTuple):
    q: MeasureLike
    to: RangeLike | None


class Dirichlet:
    """The Dirichlet distribution, as Q for parameters on a simplex: `q={(a, b, c): Dirichlet(1, 1, 2)}`."""

    def __init__(self, *weights: NumberLike) -> None:
        self.weights = [as_value(weight, "a Dirichlet weight") for weight in weights]
        if any(order_if_known(weight, ZERO) in (-1, 0) for weight in self.weights):
            raise InputError(f"Dirichlet weights must be positive, not {weights}")

    def __repr__(self) -> str:
        return f"Dirichlet({', '.join(str(weight.exact) for weight in self.weights)})"


def mixture(*parts: tuple[NumberLike, MeasureLike]) -> Mixture:
    """A Q that mixes others, each given as (weight, q). It can stand for one parameter or for all.

    >>> spike_and_slab = mixture(("1/2", {0.5: 1}), ("1/2", None))  # None is the uniform default
    """
    if not parts or not all(isinstance(part, tuple) and len(part) == 2 for part in parts):
        raise InputError("mixture takes (weight, q) pairs, as in mixture((0.5, {0: 1}), (0.5, None))")
    return Mixture(parts)


def truncated(q: MeasureLike, to: RangeLike | None = None) -> Truncated:
    """q cut down to the parameter's range, or to the interval `to`, and scaled to have mass 1."""
    return Truncated(q, to)


class Measure:
    """A sum of terms, each a product of a density and point masses."""

    def __init__(self, space: Space, q: MeasureLike = None, proper: bool = True) -> None:
        self.space, self.given, self.proper = space, q, proper
        self._checks: list[Callable[[], object]] = []  # what symbols leave open about Q being a measure
        self.terms = self._joint(q)
        self.is_symbolic = q is not None and any(map(_has_symbols, self.terms))

    def integral(self, f: Node, over: Subset | Hypothesis = EVERYWHERE) -> Value:
        """The integral of f >= 0. With free symbols, the cases in which Q is not valid are left out."""

        def in_this_case() -> Value:
            for check in self._checks:
                check()
            return integral_over(self.space, f, over, self.terms, self.is_symbolic)

        return value_by_cases(in_this_case) if self._checks else in_this_case()

    def _require_positive(self, value: Value, name: str, or_zero: bool = False) -> None:
        if value.free_symbols:
            self._checks.append(functools.partial(_check_sign, value, (0, 1) if or_zero else (1,), name))

    def _masses(self, masses: list[tuple[Any, Value]], name: str, proper: bool) -> list[tuple[Any, Value]]:
        """The masses, checked now as far as their symbols allow, and the rest in each case."""
        for _, mass in masses:
            self._require_positive(mass, name, or_zero=True)
        if proper and any(mass.free_symbols for _, mass in masses):
            self._checks.append(functools.partial(_check_one, total(mass for _, mass in masses), name))
        return checked_masses(masses, name, proper)

    def __repr__(self) -> str:
        def written(part: MeasureLike) -> str:
            if isinstance(part, sympy.Expr) and is_random(part) and hasattr(part.pspace, "distribution"):
                found = read_variable(part, "Q")
                return f"{found.name}({', '.join(map(str, found.parameters))})"
            if isinstance(part, Mixture):
                return " + ".join(f"{weight} * {written(each)}" for weight, each in part.parts)
            if isinstance(part, Mapping) and all(isinstance(key, Symbol | tuple) for key in part):
                return ", ".join(f"{key} ~ {written(each)}" for key, each in part.items())
            return (
                f"truncated {written(part.q)}"
                if isinstance(part, Truncated)
                else "uniform"
                if part is None
                else str(part)
            )

        return written(self.given)

    def atoms(self) -> list[tuple[dict[Symbol, Value], Value]]:
        """The points that have mass of their own, each once."""
        found: dict[Any, tuple[dict[Symbol, Value], Value]] = {}
        for term in self.terms:
            if sum(map(len, term.atoms)) == len(self.space.regions):
                for point, mass in term.points():
                    key = tuple(point[x].key for x in self.space.regions)
                    found[key] = point, term.weight * mass + (found[key][1] if key in found else ZERO)
        return list(found.values())

    def is_uniform(self) -> bool:
        """Whether the space is finite and each of its points has the same mass."""
        size = self.space.size
        if size is None or self.given is None:
            return size is not None
        masses = [mass for _, mass in self.atoms()]
        return len(masses) == size and all(order_if_known(mass * size, ONE) == 0 for mass in masses)

    def _joint(self, q: Any) -> list[MeasureTerm]:
        everyone = self.space.parameters
        if q is None or not (isinstance(q, Mapping) and all(map(_names_parameters, q))):
            if isinstance(q, Mixture):
                return self._mixed(q, self._joint)
            return self._component(everyone, q)
        groups = {key if isinstance(key, tuple) else (key,): part for key, part in q.items()}
        named = [x for group in groups for x in group]
        if named:
            check_names([*everyone, *named])
        if len(set(named)) < len(named) or not set(named) <= set(everyone):
            raise InputError(f"q must name each of the parameters {everyone} at most once, not {tuple(named)}")
        groups |= {group: None for group in self.space.simplices if not set(group) & set(named)}
        groups |= {(x,): None for x in everyone if not any(x in group for group in groups)}
        terms = [self._component(group, part) for group, part in groups.items()]
        return terms[0] if len(terms) == 1 else [MeasureTerm.product(parts) for parts in itertools.product(*terms)]

    def _mixed(self, q: Mixture, read: Callable[[MeasureLike], list[MeasureTerm]]) -> list[MeasureTerm]:
        weights = self._masses([("a part", as_value(w, "a weight")) for w, _ in q.parts], "the mixture", self.proper)
        return [term.times(weight) for (_, weight), (_, part) in zip(weights, q.parts) for term in read(part)]

    def _component(self, group: Group, q: Any, strict: bool = True) -> list[MeasureTerm]:
        """The measure for one parameter or group. Unless `strict`, mass may lie outside the space."""
        for cells in self.space.simplices:
            if set(cells) & set(group) and not set(cells) <= set(group):
                raise InputError(f"the parameters {cells} lie on a simplex, so they share one Q")
        if q is None:
            return [MeasureTerm.product([self._uniform(part) for part in self._factors(group)])]
        name, strict = f"Q for {', '.join([x.name for x in group])}", strict and self.proper
        if isinstance(q, Mixture):
            return self._mixed(q, lambda part: self._component(group, part, strict))
        if isinstance(q, Truncated):
            terms = self._component(group, q.q, strict=False)
            if q.to is not None:
                (x,) = group
                terms = [term.within(x, Space({x: q.to}).regions[x]) for term in terms]
            return self._normalised(terms, group, name, must_be_one=False)
        if isinstance(q, Mapping):
            masses = [(self._point(group, point, name), as_value(mass, name)) for point, mass in q.items()]
            return [self._atoms(group, self._masses(masses, name, strict), name, strict)]
        if isinstance(q, Dirichlet):
            return [self._dirichlet(group, q.weights)]
        if is_random(q):
            return self._random(group, q, name, strict)
        if isinstance(q, sympy.Expr) and any(map(is_random, q.free_symbols)):
            variable, shift, scale = affine(q, name)
            return self._random(group, variable, name, strict, (as_value(shift, name), as_value(scale, name)))
        return self._density(group, q, name, strict)

    def _factors(self, group: Group) -> list[Group]:
        if not self.space.simplices:
            return [(x,) for x in group]
        simplices = [cells for cells in self.space.simplices if set(cells) <= set(group)]
        return simplices + [(x,) for x in group if not any(x in cells for cells in simplices)]

    def _uniform(self, group: Group) -> MeasureTerm:
        if len(group) > 1:
            return self._dirichlet(group, [ONE] * len(group))
        (x,) = group
        pieces = self.space.regions[x].pieces
        if x in self.space.discrete:
            return self._counting(group).times(ONE / len(pieces))
        if pieces[0].low.is_infinite() or pieces[-1].high.is_infinite():
            raise InputError(
                f"the range of {x} is unbounded, so Q has no default; pass one, such as "
                f"q={{{x}: stats.Normal('q', 0, 10)}}. {BLIND_CHOICE}"
            )
        return MeasureTerm(ONE / total(piece.high - piece.low for piece in pieces), ONE_NODE, {}, {})

    def _counting(self, group: Group) -> MeasureTerm:
        finite = [x for x in group if x in self.space.discrete]
        return MeasureTerm(
            ONE, ONE_NODE, {(x,): [((p.low,), ONE) for p in self.space.regions[x].pieces] for x in finite}, {}
        )

    def _dirichlet(self, group: Group, weights: list[Value]) -> MeasureTerm:
        if not any(set(group) == set(cells) for cells in self.space.simplices) or len(weights) != len(group):
            raise InputError(f"a Dirichlet Q needs one weight for each parameter of a simplex, not {group}")
        for weight in weights:
            self._require_positive(weight, "a Dirichlet Q")
        density = multiply([(Var(x), weight - 1) for x, weight in zip(group, weights)])
        return MeasureTerm(gamma(total(weights)) / product(map(gamma, weights)), density, {}, {})

    def _point(self, group: Group, given: Any, name: str) -> tuple[Value, ...]:
        values = given if isinstance(given, tuple) else (given,)
        if len(values) != len(group):
            raise InputError(f"each point of {name} must have {len(group)} coordinates, not {given}")
        return tuple(as_value(value, name) for value in values)

    def _atoms(self, group: Group, masses: Atoms, name: str, strict: bool) -> MeasureTerm:
        keys = {x: {p.low.key for p in self.space.regions[x].pieces if p.is_point} for x in group}
        kept = []
        for values, mass in masses:
            point = dict(zip(group, values))
            if all(value.key in keys[x] for x, value in point.items()) or self.space.holds(point):
                kept.append((values, mass))
                if any(value.free_symbols for value in values):
                    self._checks.append(functools.partial(_check_inside, self.space, point, name))
            elif strict and order_if_known(mass, ZERO) != 0:
                raise InputError(f"{name} puts mass on {', '.join(map(str, values))}, which is outside the space")
        return MeasureTerm(ONE, ONE_NODE, {group: kept}, {})

    def _random(
        self, group: Group, variable: RandomVariable, name: str, strict: bool, line: Affine = (ZERO, ONE)
    ) -> list[MeasureTerm]:
        """The distribution of shift + scale * variable, where `line` holds those two."""
        shift, scale = line
        if not hasattr(variable.pspace, "distribution"):
            raise InputError(f"{name} is a conditioned variable; use truncated(q, to=(low, high)) instead")
        found = read_variable(variable, name)
        if found.name == "MultivariateBeta":
            return [self._dirichlet(group, Dirichlet(*found.parameters[0]).weights)]
        if len(group) > 1:
            raise InputError(f"{name} must be a joint density, or give each parameter its own Q in a dict")
        (x,) = group
        if any(self.space.other_symbols(part, name, None) != part.free_symbols for part in found.parameters):
            raise InputError(f"{name} depends on a parameter; give the joint density instead")
        if (masses := finite_masses(found, name)) is not None:
            masses = self._masses(masses, name, proper=False)
            return [self._atoms(group, [((shift + scale * point,), mass) for point, mass in masses], name, strict)]
        return self._with_density(x, found, name, strict, line)

    def _with_density(self, x: Symbol, found: Variable, name: str, strict: bool, line: Affine) -> list[MeasureTerm]:
        continuous = isinstance(found.source.set, sympy.Interval)
        if continuous == (x in self.space.discrete) or (strict and not continuous):
            raise InputError(f"{name} puts mass outside the space; to cut it down, use truncated(q)")
        for parameter, signs in _allowed_signs(found):
            self._checks.append(functools.partial(_check_sign, as_value(parameter, name), signs, name))
        density, ends = self._density_and_ends(x, found, name, continuous, line)
        support = self._support(x, ends, name, continuous, strict)
        terms = [self._counting((x,))._replace(density=density).within(x, support)]
        if found.family is not None:
            return terms
        # sympy states some supports wrongly and takes any formula for a density, so check it like a user's own.
        self._check_density(Space({x: self.space.regions[x] & support}), density, name)
        return self._normalised(terms, (x,), name, must_be_one=True) if strict else terms

    def _density_and_ends(
        self, x: Symbol, found: Variable, name: str, continuous: bool, line: Affine
    ) -> tuple[Node, list[Value]]:
        (shift, scale), read = line, self.space.reader(name).read
        if continuous and found.family is not None:
            parameters = [read(part) for part in found.parameters]
            density = found.family.joint(Sample([Var(x)], [1]), *parameters)
            ends = [value_of(lift(end)) for end in found.family.support(*parameters)]
        else:
            density, ends = read(found.exactly(name).pdf(x)), [as_value(end, name) for end in found.ends(name)]
        if shift is not ZERO or scale is not ONE:
            side = order_if_known(scale, ZERO)
            if not (side and continuous and (shift + scale).free_symbols.isdisjoint(self.space.regions)):
                raise InputError(f"{name} may be a + b*variable only for a continuous variable and constants a, b != 0")
            density = substitute(density, {x: (Var(x) - shift) / scale}) / (side * scale)
            ends = [
                end * side if end.is_infinite() else shift + scale * end
                for end in (ends if side > 0 else reversed(ends))
            ]
        return density, ends

    def _support(self, x: Symbol, ends: list[Value], name: str, continuous: bool, strict: bool) -> Region:
        support = Region([Piece(ends[0], ends[1], continuous, continuous)])
        if not any(end.is_infinite() for end in ends):
            self._require_positive(ends[1] - ends[0], name, or_zero=not continuous)
        if strict:
            within = functools.partial(_check_support, support, x, self.space.regions[x], name)
            if self.space.is_symbolic or any(end.free_symbols for end in ends):
                self._checks.append(within)
            else:
                within()
        if continuous:
            return support
        return Region([piece for piece in self.space.regions[x].pieces if as_integer(piece.low) is not None]) & support

    def _density(self, group: Group, q: Any, name: str, strict: bool) -> list[MeasureTerm]:
        if isinstance(q := self.space.as_typed(q), sympy.Expr):
            self.space.other_symbols(q, name, None)
            density = self.space.reader(name).read(q)
        else:
            density = Const(as_value(q, f"{name}, unless it is a sympy.stats variable, density or dict of masses,"))
        if not density.variables <= set(group):
            raise InputError(f"{name} depends on other parameters; give one joint density, keyed by a tuple of them")
        self._check_density(self.space.only(group), density, name)
        if (scale := factors(density)[0]).free_symbols:  # a posterior cancels it
            self._checks.append(functools.partial(_check_sign, scale, (-1, 1), name))
        terms = [self._counting(group)._replace(density=density)]
        return self._normalised(terms, group, name, must_be_one=True) if strict else terms

    def _normalised(self, terms: list[MeasureTerm], group: Group, name: str, must_be_one: bool) -> list[MeasureTerm]:
        """Enclosures cannot prove a mass of exactly 1, so refuse what is shown to differ and divide by the rest."""
        symbolic = any(map(_has_symbols, terms)) or self.space.is_symbolic

        find = functools.partial(_usable_mass, self.space.only(group), terms, name, must_be_one)
        mass = value_by_cases(find) if symbolic else integral_over(self.space.only(group), ONE_NODE, EVERYWHERE, terms)
        if mass.free_symbols:
            self._checks.append(find)
            if must_be_one and mass.exact is not None:
                return terms  # in each case that is kept, the mass is 1
        if not mass.free_symbols:
            with working(64), suppress(Undecided):
                ball = mass.ball()
                if ball.is_zero() or mass.is_infinite() or (must_be_one and not ball.contains(1)):
                    raise InputError(
                        f"{name} is not a probability measure: its mass on the space is {mass}. Only posterior "
                        "takes an improper prior; truncated(q) rescales a finite mass"
                    )
        return [term.times(ONE / mass) for term in terms]

    def _check_density(self, space: Space, density: Node, name: str) -> None:
        try:
            check_on(space, density)
        except InputError as error:
            raise InputError(f"{name} is not a density: {error}") from None
        if density.has_symbols or space.is_symbolic:
            self._checks.append(functools.partial(check_this_case, space, density))


def _allowed_signs(found: Variable) -> Iterator[tuple[sympy.Expr, tuple[int, ...]]]:
    """Each symbolic parameter for which sympy's own check rules out a sign, with the signs that are left."""
    stand_ins = {-1: sympy.Dummy(negative=True), 0: sympy.S.Zero, 1: sympy.Dummy(positive=True)}
    for index, parameter in enumerate(arguments := found.source.args):
        if isinstance(parameter, sympy.Expr) and parameter.free_symbols:
            signs = []
            for sign, stand_in in stand_ins.items():
                with suppress(ValueError):
                    found.source.check(*arguments[:index], stand_in, *arguments[index + 1 :])
                    signs.append(sign)
            if len(signs) < len(stand_ins):
                yield parameter, tuple(signs)


def _check_sign(value: Value, allowed: tuple[int, ...], name: str) -> None:
    require_real(value)
    if not (allowed == (0, 1) and is_never_negative(value)) and value.sign() not in allowed:
        raise InputError(f"{name} is not a measure, since {value} is out of range")


def _check_one(mass: Value, name: str) -> None:
    """A formula that is 1 whatever its symbols are opens no case."""
    if mass.free_symbols and mass.exact is not None and sympy.simplify(mass.exact) != 1 and mass != ONE:
        raise InputError(f"{name} is not a probability measure: its mass on the space is {mass}")


def _usable_mass(space: Space, terms: list[MeasureTerm], name: str, must_be_one: bool) -> Value:
    """The mass of symbolic terms in the case in hand."""
    mass = integral_over(space, ONE_NODE, EVERYWHERE, terms, symbolic=True)
    if mass.is_infinite() or mass.exact == 0:
        raise InputError(f"{name} is not a probability measure: its mass on the space is {mass}")
    if must_be_one:
        _check_one(mass, name)
    return mass


def _check_inside(space: Space, point: Point, name: str) -> None:
    if not space.holds_in_this_case(point):
        raise InputError(f"{name} puts mass on {', '.join(map(str, point.values()))}, which is outside the space")


def _check_support(support: Region, x: Symbol, region: Region, name: str) -> None:
    if any(not piece.is_point for piece in (support - region).pieces):
        raise InputError(
            f"{name} is not a probability measure on the space: it covers {support}, but {x} lies in "
            f"{region}. To cut it down, use truncated(q)"
        )


def _names_parameters(key: Any) -> bool:
    return isinstance(key, Symbol) or (isinstance(key, tuple) and all(isinstance(x, Symbol) for x in key))


def _has_symbols(term: MeasureTerm) -> bool:
    atoms = (value for masses in term.atoms.values() for point, mass in masses for value in (*point, mass))
    ends = (end for region in term.supports.values() for piece in region.pieces for end in (piece.low, piece.high))
    values = itertools.chain([term.weight], atoms, ends)
    return term.density.has_symbols or any(type(value) is not Exact and value.free_symbols for value in values)
