"""The digits of one ball or fraction, where it settles them. Call these inside `working`."""

from collections.abc import Callable
from typing import Literal

from flint import arb, fmpq, fmpz

from .balls import is_infinite
from .precision import bits_for

Mode = Literal["nearest", "floor", "ceiling"]
Figures = tuple[fmpz, int | None]  # (m, e) for m * base**e, and (sign, None) for an infinity
_HALF = arb(0.5)


def round_ball(ball: arb, mode: Mode) -> fmpz | None:
    """The integer to which every point of the ball rounds, if there is one and the ball holds no tie."""
    if mode != "nearest":
        return (ball.floor() if mode == "floor" else ball.ceil()).unique_fmpz()
    shifted = ball + _HALF
    return None if shifted.contains_integer() else shifted.floor().unique_fmpz()


def round_fraction(fraction: fmpq, mode: Mode) -> fmpz:
    """Ties go to even."""
    if mode != "nearest":
        return fraction.floor() if mode == "floor" else fraction.ceil()
    nearest, rest = divmod(2 * fraction.p + fraction.q, 2 * fraction.q)
    return nearest - nearest % 2 if rest == 0 else nearest


def bits_of_figures(figures: int, base: int) -> int:
    return bits_for(figures) if base == 10 else figures


def figures_of_ball(ball: arb, figures: int, mode: Mode, base: int) -> Figures | None:
    """The significant figures to which every point of the ball rounds, if they all round alike."""
    if ball.is_zero():
        return fmpz(0), 1 - figures
    if not ball.is_finite():
        return (fmpz(1 if ball > 0 else -1), None) if is_infinite(ball) else None
    if ball.rel_accuracy_bits() < bits_of_figures(figures, base) - 4:
        return None
    return _normalised(ball, figures, base, lambda exponent: round_ball(ball * arb(base) ** -exponent, mode))


def figures_of_fraction(fraction: fmpq, figures: int, mode: Mode, base: int) -> Figures | None:
    if fraction == 0:
        return fmpz(0), 1 - figures
    return _normalised(
        arb(fraction), figures, base, lambda exponent: round_fraction(fraction / fmpq(base) ** exponent, mode)
    )


def _normalised(ball: arb, figures: int, base: int, mantissa_at: Callable[[int], fmpz | None]) -> Figures | None:
    """Start from an exponent that is proved not to be too large; a long mantissa shows that it is too small."""
    size = ball.abs_lower().log() / (arb.const_log10() if base == 10 else arb(base).log())
    if not size.rad() < 1:
        return None
    exponent, too_long = int(size.lower().floor().unique_fmpz()) + 1 - figures, fmpz(base) ** figures
    while (mantissa := mantissa_at(exponent)) is not None:
        if abs(mantissa) < too_long:
            return mantissa, exponent
        exponent += 1
        if abs(mantissa) == too_long:
            return mantissa // base, exponent
    return None


def written_figures(rounded: Figures, figures: int, kind: str = "g", keep_zeros: bool = False) -> str:
    """Decimal figures in Python's format "e" or "g"."""
    mantissa, exponent = rounded
    if exponent is None:
        return "inf" if mantissa > 0 else "-inf"
    leading = exponent + figures - 1
    plain = kind == "g" and -4 <= leading < figures
    text = written_places(mantissa, -exponent if plain else figures - 1)
    if kind == "g" and "." in text and not keep_zeros:
        text = text.rstrip("0").rstrip(".")
    # Python's own text for an integer stops at 4300 digits.
    return text if plain else f"{text}e{'-' if leading < 0 else '+'}{fmpz(abs(leading))!s:0>2}"


def written_places(scaled: fmpz, places: int) -> str:
    """scaled / 10**places in decimals."""
    digits = str(abs(scaled)).rjust(places + 1, "0")  # fmpz prints past Python's 4300-digit limit
    sign = "-" if scaled < 0 else ""
    return sign + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)
