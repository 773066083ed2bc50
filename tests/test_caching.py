import pickle

from exactlik.caching import Caching, remembered, shared, sharing


class Thing(Caching):
    def __init__(self):
        self.asked = []


@remembered
def fact(thing, question):
    thing.asked.append(question)


def test_a_fact_is_found_once_for_each_owner_and_is_not_pickled():
    first, second = Thing(), Thing()
    for thing, question in [(first, 1), (first, 1), (first, 2), (second, 1)]:
        fact(thing, question)
    assert (first.asked, second.asked) == ([1, 2], [1])
    assert vars(pickle.loads(pickle.dumps(first))) == {"asked": [1, 2]}


def test_things_are_shared_by_maker_and_key_within_one_block():
    with sharing():
        first = shared(1, Thing)
        assert shared(1, Thing) is first
        assert shared(2, Thing) is not first and shared(1, list) == []
    assert shared(1, Thing) is not first and shared(1, Thing) is not shared(1, Thing)
