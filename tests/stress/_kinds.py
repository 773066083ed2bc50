"""How often each kind of problem runs, and the least share of its answers that must be decided."""

from typing import NamedTuple


class Kind(NamedTuple):
    period: int  # it runs in one round out of this many
    floor: float


# The longest start of a check's name that is listed here applies to it.
KINDS = {
    "": Kind(1, 0.9),
    "ends.integrals": Kind(4, 0.9),
    "general.two": Kind(4, 0.9),
    "linked": Kind(4, 0.8),
    "several": Kind(4, 0.8),
    "samples": Kind(8, 0.9),
    "samples.long_sample": Kind(16, 0.9),
    "teaching": Kind(4, 0.9),
    "three": Kind(16, 0.7),
    "coincidences": Kind(4, 0.97),
    "coincidences_relations": Kind(8, 0.97),
    "coincidences_relations.substitution": Kind(32, 0.97),
    "coincidences_relations.discs": Kind(32, 0.97),
    "coincidences.free_symbols": Kind(16, 0.93),
    "coincidences.profiles": Kind(4, 0.95),
    "coincidences.expectations": Kind(8, 0.97),
    "coincidences.suprema_on_a_line": Kind(1, 0.97),
    "coincidences.suprema_in_a_plane": Kind(2, 0.97),
}


def kind_of(name):
    return KINDS[max((start for start in KINDS if name.startswith(start)), key=len)]
