from classifier.learning.material import Choice
from classifier.learning.selection import MOST_TRIALS, Trial, select
from classifier.learning.verdict import Verdict


def trials(fails):
    tried = []

    def trial(choice):
        tried.append(choice)
        return Trial(choice, None, Verdict(not fails(choice), "worse"))

    return trial, tried


def test_the_harmful_batches_are_found_among_good_ones():
    trial, _ = trials(lambda choice: choice.batches & {"c", "feed"})
    selection = select(trial, ["old"], [["a", "b", "c", "d"], ["feed"]])
    assert selection.harmful == {"c": "worse", "feed": "worse"}
    assert selection.best.choice == Choice(frozenset({"old", "a", "b", "d"}))


def test_labels_are_not_blamed_for_what_the_stream_does():
    selection = select(trials(lambda choice: choice.stream)[0], [], [["a"]])
    assert (selection.harmful, selection.best.choice) == ({}, Choice(frozenset("a"), stream=False))
    nothing = select(trials(lambda _: True)[0], [], [["a"]])
    assert (nothing.best, nothing.harmful) == (None, {})


def test_the_search_is_bounded_and_makes_progress():
    trial, tried = trials(lambda choice: choice.batches)
    assert select(trial, [], [[str(number) for number in range(5000)]]).harmful
    assert len(tried) == len(set(tried)) <= MOST_TRIALS
