"""The one search loop: its order, what it rules out, and what it leaves when interrupted."""

from flint import arb

from exactlik.enclosure.branch_bound import BranchAndBound, Incumbent


def visited(search):
    """Names grow by a letter at each cut, down to two letters."""
    names = []
    for cell in search:
        names.append(cell.box)
        if cell.depth < 2:
            search.branch(cell, [cell.box + "a", cell.box + "b"])
    return names


def test_among_equal_bounds_the_oldest_goes_first_unless_depth_first():
    assert visited(BranchAndBound("")) == ["", "a", "b", "aa", "ab", "ba", "bb"]
    assert visited(BranchAndBound("", depth_first=True)) == ["", "b", "bb", "ba", "a", "ab", "aa"]


def test_the_highest_bound_goes_first_and_a_tie_with_the_incumbent_is_kept():
    incumbent = Incumbent()
    incumbent.offer(arb(2))
    search = BranchAndBound(incumbent=incumbent)
    for bound in (2, 1, 5, 3):
        search.add(bound, arb(bound))
    assert [cell.box for cell in search] == [5, 3, 2]


def test_bounds_with_more_bits_than_the_working_precision_keep_their_order():
    search = BranchAndBound()
    for last in (1, 3, 2):
        search.add(last, arb(2**5000 + last))
    assert [cell.box for cell in search] == [3, 2, 1]


def test_an_incumbent_takes_only_what_a_ball_proves():
    incumbent = Incumbent()
    incumbent.offer(arb(3, 1))
    incumbent.offer(arb.nan())
    assert incumbent.beats(arb(1.9))
    assert not incumbent.beats(arb(2))


def test_an_interrupted_search_keeps_the_box_in_hand():
    search = BranchAndBound("a", "b", "c")
    for cell in search:
        if cell.box == "b":
            break
    assert search.unsettled() == ["b", "c"]
