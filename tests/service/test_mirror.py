import pickle

from hypothesis import given
from hypothesis import strategies as st

from edge.pipeline.outcome import Carryover, Look
from edge.service.mirror import Mirror


def piped(message):
    return pickle.loads(pickle.dumps(message))


@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from("ab"), st.booleans(), st.booleans())))
def test_workers_that_take_turns_get_the_hints_that_were_meant(turns):
    links, known = [(Mirror(), Mirror()) for _ in range(2)], {"a": {}, "b": {}}
    for number, (worker, camera, reads_anew, is_taken) in enumerate(turns):
        ours, theirs = links[worker]
        hints = Carryover(dict(known[camera]))
        assert theirs.restored(camera, piped(ours.shortened(camera, hints))) == hints
        assert not any(ours.shortened(camera, hints).looks.values())
        looks = {"main": Look((number, 1), ())} if reads_anew else {}
        theirs.note(camera, looks)
        ours.note(camera, looks := piped(looks))
        if is_taken:
            known[camera] |= looks
