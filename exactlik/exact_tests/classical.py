"""The classical exact tests and confidence sets for chances, rates and 2 by 2 tables."""

from __future__ import annotations

from ..distributions.conditional import ConditionalCount, TableLike, TablesLike, first_cells, read_table, read_tables
from ..distributions.summable import BinomialCount, NegativeBinomialCount, PoissonCount, chance_of
from ..errors import InputError
from ..hints import Alternative, NumberLike
from ..limits import MAX_COUNT
from ..real import ONE, ZERO, Exact, Label, Piece, Region, Value
from ..real.arithmetic import is_exactly
from ..real.comparison import order_if_known
from ..special.quantiles import beta_quantile
from ..validation import ALTERNATIVES, as_alternative, as_choice, as_count, as_finite, as_positive, as_probability
from .p_values import Method, p_value, p_value_if_certain
from .parameters import BinomialChance, BinomialOdds, Parameter, PoissonRate
from .sets import confidence_set

KINDS = ("equitailed", "upper", "lower")  # of interval, in the order of the alternatives

LOW = Label("low", r"\theta_*", "The lower limit, Walley section 6.3: Beta({0}, {1}) has {2} below it")
HIGH = Label("high", r"\theta^*", "The upper limit, Walley section 6.3: Beta({0}, {1}) has {2} above it")
CLOPPER_PEARSON = Label("C", "C", "The Clopper-Pearson interval for {0} successes in {1} trials, with alpha = {2}")
BINOMIAL = "The binomial p-value, Walley (6.2): X counts the successes in {1} trials with chance {2}"
WAITING = "The negative binomial p-value: X counts the failures before success {1}, with chance {2}"
POISSON = "The Poisson p-value: X counts the events in an exposure of {1}, at the rate {2}"
RATE_RATIO = "The p-value of the rate ratio {2}: X counts the first group's events among {1}, each with chance {3}"
FISHER = "Fisher's exact p-value: X is the first cell of a table with the margins of {1}"
STRATIFIED = "The exact stratified p-value: X adds the first cells of {1} tables, given their margins"
MCNEMAR = "McNemar's exact p-value: X counts the top right pairs among {1} discordant ones, each with chance {2}"


def read_count(number: NumberLike, name: str, least: int = 0) -> int:
    return as_count(number, name, least, MAX_COUNT)


def _successes_and_trials(x: NumberLike, n: NumberLike) -> tuple[int, int]:
    successes, trials = read_count(x, "x"), read_count(n, "n")
    if successes > trials:
        raise InputError(f"the successes x = {successes} must not exceed the trials n = {trials}")
    return successes, trials


def tails_for(alpha: Value, kind: str) -> tuple[Value | None, Value | None]:
    """The shares of alpha below and above an interval; None where it has no limit."""
    if as_choice(kind, "kind", KINDS) == "equitailed":
        half = alpha / 2
        return half, half
    return (None, alpha) if kind == "upper" else (alpha, None)


def beta_limits(x: Value, y: Value, s: Value, below: Value | None, above: Value | None) -> Region:
    """The closed interval that leaves `below` of Beta(x, y + s) and `above` of Beta(x + s, y) outside."""
    low = ZERO if below is None else beta_quantile(x, y + s, below)
    high = ONE if above is None else beta_quantile(x + s, y, above, upper=True)
    low = low if low is ZERO else low.named(LOW, x, y + s, below)
    high = high if high is ONE else high.named(HIGH, x + s, y, above)
    return Region([Piece(low, high)])


def clopper_pearson(
    x: NumberLike, n: NumberLike, alpha: NumberLike = 0.05, alternative: Alternative = "two-sided"
) -> Region:
    """The closed interval of chances that exact binomial tests of x successes in n trials do not reject.

    Each tail gets alpha / 2. With "less" all of alpha goes to an upper limit, with "greater" to a lower one.

    >>> clopper_pearson(1, 6, 0.05)
    [0.00421074, 0.641235]
    """
    successes, trials = _successes_and_trials(x, n)
    size, side = as_probability(alpha, "alpha"), as_alternative(alternative)
    tails = tails_for(size, KINDS[ALTERNATIVES.index(side)])
    region = beta_limits(Exact(successes), Exact(trials - successes), ONE, *tails)
    return region.named(CLOPPER_PEARSON, successes, trials, size)


def _binomial_p_value(
    x: int, n: int, chance: Value, alternative: Alternative, method: Method, meaning: str, *details: object
) -> Value:
    for end, certain in ((ZERO, 0), (ONE, n)):
        if order_if_known(chance, end) == 0:
            return p_value_if_certain(certain, x, alternative, method)
    return p_value(BinomialCount(n, chance), x, alternative, method, meaning, *details)


def binomial_test(
    x: NumberLike,
    n: NumberLike,
    p: NumberLike = 0.5,
    alternative: Alternative = "two-sided",
    method: Method = "minlike",
) -> Value:
    """The exact p-value of x successes in n trials, against a chance of success other than p.

    "greater" is P(X >= x), Walley (6.2), and "less" is P(X <= x). `method` makes it two-sided:
    "minlike" adds the outcomes no more probable than x, "central" doubles the smaller tail, and
    "blaker" adds the outcomes whose smaller tail is no larger. "mid-p" is "central" with half the
    chance of x in each tail, and halves it in a one-sided test too. Ties are decided exactly.

    >>> binomial_test(1, 6, 0.5, "less").exact
    7/64
    """
    successes, trials = _successes_and_trials(x, n)
    chance = as_probability(p, "p", "[]")
    return _binomial_p_value(successes, trials, chance, alternative, method, BINOMIAL, trials, chance)


def binomial_interval(
    x: NumberLike,
    n: NumberLike,
    alpha: NumberLike = 0.05,
    alternative: Alternative = "two-sided",
    method: Method = "central",
) -> Region:
    """The chances at which `binomial_test` exceeds alpha, with their ends. "central" is Clopper and Pearson's.

    >>> binomial_interval(5, 20, method="blaker")
    [0.104081, 0.473989]
    """
    successes, trials = _successes_and_trials(x, n)
    subject = "chances, given {1} successes in {2} trials,"
    return confidence_set(BinomialChance(trials), successes, alpha, alternative, method, subject, successes, trials)


def negative_binomial_test(
    successes: NumberLike,
    failures: NumberLike,
    p: NumberLike = 0.5,
    alternative: Alternative = "two-sided",
    method: Method = "minlike",
) -> Value:
    """The exact p-value where sampling went on until there were that many successes.

    "less" is the alternative that the chance of success is below p, which many failures support.

    >>> negative_binomial_test(1, 5, 0.5, "less").exact
    1/32
    """
    wanted, observed = read_count(successes, "successes", least=1), read_count(failures, "failures")
    chance, side = as_probability(p, "p", "]"), as_alternative(alternative)
    if side != "two-sided":  # a lower chance of success gives more failures
        side = "greater" if side == "less" else "less"
    if order_if_known(chance, ONE) == 0:
        return p_value_if_certain(0, observed, side, method)
    return p_value(NegativeBinomialCount(Exact(wanted), chance), observed, side, method, WAITING, wanted, chance)


def _exposure(number: NumberLike, name: str) -> Value:
    return as_positive(as_finite(number, name, observed=True), name)


def poisson_test(
    x: NumberLike,
    exposure: NumberLike = 1,
    rate: NumberLike = 1,
    alternative: Alternative = "two-sided",
    method: Method = "minlike",
) -> Value:
    """The exact p-value of x events in this exposure, against another rate. `method` is as in `binomial_test`.

    >>> poisson_test(10, 2, 3)
    0.101275
    """
    events, time, null = read_count(x, "x"), _exposure(exposure, "exposure"), as_positive(rate, "rate", or_zero=True)
    if order_if_known(null, ZERO) == 0:
        return p_value_if_certain(0, events, alternative, method)
    return p_value(PoissonCount(time * null), events, alternative, method, POISSON, time, null)


def poisson_interval(
    x: NumberLike,
    exposure: NumberLike = 1,
    alpha: NumberLike = 0.05,
    alternative: Alternative = "two-sided",
    method: Method = "central",
) -> Region:
    """The rates at which `poisson_test` exceeds alpha, with their ends. "central" is Garwood's interval.

    >>> poisson_interval(10, 2)
    [2.39769, 9.19518]
    """
    events, time = read_count(x, "x"), _exposure(exposure, "exposure")
    subject = "rates, given {1} events in an exposure of {2},"
    return confidence_set(PoissonRate(time), events, alpha, alternative, method, subject, events, time)


def _two_rates(x1: NumberLike, t1: NumberLike, x2: NumberLike, t2: NumberLike) -> tuple[int, int, Value]:
    """The first count, the total, and the first exposure over the second."""
    first = read_count(x1, "x1")
    return first, first + read_count(x2, "x2"), _exposure(t1, "t1") / _exposure(t2, "t2")


def rate_ratio_test(
    x1: NumberLike,
    t1: NumberLike,
    x2: NumberLike,
    t2: NumberLike,
    ratio: NumberLike = 1,
    alternative: Alternative = "two-sided",
    method: Method = "minlike",
) -> Value:
    """The exact p-value that rate 1 over rate 2 is `ratio`, from x1 events in exposure t1 and x2 in t2.

    Given the total, x1 is binomial. `method` is as in `binomial_test`.

    >>> rate_ratio_test(2, 10, 9, 10).exact
    67/1024
    """
    first, both, exposures = _two_rates(x1, t1, x2, t2)
    null = as_positive(ratio, "ratio", or_zero=True)
    chance = chance_of(null * exposures)
    return _binomial_p_value(first, both, chance, alternative, method, RATE_RATIO, both, null, chance)


def rate_ratio_interval(
    x1: NumberLike,
    t1: NumberLike,
    x2: NumberLike,
    t2: NumberLike,
    alpha: NumberLike = 0.05,
    alternative: Alternative = "two-sided",
    method: Method = "central",
) -> Region:
    """The ratios of rate 1 to rate 2 at which `rate_ratio_test` exceeds alpha, with their ends.

    >>> rate_ratio_interval(8, 2214, 162, 2222)
    [0.0210389, 0.100006]
    """
    first, both, exposures = _two_rates(x1, t1, x2, t2)
    subject = "rate ratios, given that {1} of {2} events fell in the first group,"
    return confidence_set(BinomialOdds(both, exposures), first, alpha, alternative, method, subject, first, both)


def fisher_exact(
    table: TablesLike, alternative: Alternative = "two-sided", *, odds_ratio: NumberLike = 1, method: Method = "minlike"
) -> Value:
    """The p-value of Fisher's exact test for the table [[a, b], [c, d]], or for a list with one table a stratum.

    "greater" is the alternative that the odds ratio ad/bc exceeds `odds_ratio`. `method` is as in `binomial_test`.

    >>> fisher_exact([[0, 1], [11, 0]], "less").exact
    1/12
    """
    tables, null = read_tables(table), as_positive(odds_ratio, "odds_ratio", or_zero=True)
    observed = sum(each.a for each in tables)
    if order_if_known(null, ZERO) == 0:
        return p_value_if_certain(first_cells(tables, ONE).first, observed, alternative, method)
    meaning, data = (FISHER, tables[0].rows) if len(tables) == 1 else (STRATIFIED, len(tables))
    meaning += "" if is_exactly(null, 1) else ", at the odds ratio {2}"
    return p_value(first_cells(tables, null), observed, alternative, method, meaning, data, null)


def odds_ratio_interval(
    tables: TablesLike, alpha: NumberLike = 0.05, alternative: Alternative = "two-sided", method: Method = "central"
) -> Region:
    """The odds ratios ad/bc at which `fisher_exact` exceeds alpha, with their ends, for one table or a list of strata.

    >>> odds_ratio_interval([[75, 285], [1, 1140]])
    [51.5568, 12015.2]
    """
    strata = read_tables(tables)
    if len(strata) == 1:
        subject, data = "odds ratios, given the margins of {1},", strata[0].rows
    else:
        subject, data = "common odds ratios, given the margins of {1} tables,", len(strata)  # type: ignore[assignment]
    parameter, observed = Parameter(ConditionalCount.of(strata)), sum(each.a for each in strata)
    return confidence_set(parameter, observed, alpha, alternative, method, subject, data)


def mcnemar_exact(
    table: TableLike, alternative: Alternative = "two-sided", method: Method = "central", *, odds_ratio: NumberLike = 1
) -> Value:
    """McNemar's exact p-value for the matched pairs [[a, b], [c, d]], of which b and c are discordant.

    "greater" is the alternative that the odds ratio within pairs, estimated by b/c, exceeds `odds_ratio`.

    >>> mcnemar_exact([[21, 9], [2, 12]]).exact
    67/1024
    """
    _, b, c, _ = read_table(table)
    chance = chance_of(as_positive(odds_ratio, "odds_ratio", or_zero=True))
    return _binomial_p_value(b, b + c, chance, alternative, method, MCNEMAR, b + c, chance)


def mcnemar_interval(
    table: TableLike, alpha: NumberLike = 0.05, alternative: Alternative = "two-sided", method: Method = "central"
) -> Region:
    """The odds ratios within pairs at which `mcnemar_exact` exceeds alpha, with their ends.

    >>> mcnemar_interval([[21, 9], [2, 12]])
    [0.931412, 42.7997]
    """
    _, b, c, _ = read_table(table)
    subject = "odds ratios within pairs, given that {1} of {2} discordant pairs are in the top right cell,"
    return confidence_set(BinomialOdds(b + c, ONE), b, alpha, alternative, method, subject, b, b + c)
