import cmath
import math
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.fields.sighting import Sighting
from edge.results import Match, Reading
from edge.settings import CameraSettings, FieldSettings, TargetSettings
from edge.tracking.ballot import Ballot
from edge.tracking.events import Parts

SIZE, FPS = (640, 480), 30
SERIAL = FieldSettings("serial", (0, 0, 9, 9), "part")
CAMERA = CameraSettings(target=(TargetSettings(Path("part.npz"), events=True),), field=(SERIAL,))


def quad(x, y, angle, width, height):
    turn = cmath.rect(1, -math.radians(angle))
    corners = (complex(a * width, b * height) / 2 * turn for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    return tuple((x + corner.real, y + corner.imag) for corner in corners)


def film(frames, camera=CAMERA, fps=FPS, finish=True):
    """Take frames of (x, y, angle, text), and return the events and each frame's tracks."""
    parts, events, tracks = Parts(camera), [], []
    for number, frame in enumerate(frames):
        seen = [part for part in frame if -10 < part[0] < SIZE[0] + 10]
        scores = [min(1, 0.6 + min(x, SIZE[0] - x) / 160) for x, *_ in seen]
        matches = [
            Match("part", x, y, angle, 1, score, quad(x, y, angle, 120, 70))
            for (x, y, angle, _), score in zip(seen, scores, strict=True)
        ]
        places = [quad(x, y, angle, 80, 20) for x, y, angle, _ in seen]
        sightings = [
            Sighting(text and Reading(text, int(text), 0.95, 0, place, ()), place=place)
            for (*_, text), place in zip(seen, places, strict=True)
        ]
        matches, new = parts.see(matches, {"serial": sightings or [Sighting()]}, SIZE, number / fps, number)
        events += new
        tracks.append([match.track for match in matches])
    return events + (parts.finish() if finish else []), tracks


def serials(frames, **options):
    return [event.values["serial"] for event in film(frames, **options)[0]]


def passing(texts, speed=10, gap=150, frames=200):
    return [[(n * speed - k * gap, 200, 0, text) for k, text in enumerate(texts)] for n in range(frames)]


@pytest.mark.parametrize("speed", [2, 10, 45, 70])
def test_like_neighbours_are_an_event_each(speed):
    texts = ["17", "17", None, "17", "4", "4"]
    events, _ = film(passing(texts, speed, frames=1700 // speed + 2 * FPS), finish=False)
    assert [event.values for event in events] == [{"serial": text} for text in texts]
    assert [(event.number, event.track) for event in events] == [(n, n) for n in range(1, 7)]


def test_a_part_that_goes_further_than_its_length_a_frame_is_one():
    assert serials(passing(["1", "2", "3"], 170, 900, 20)) == ["1", "2", "3"]


@pytest.mark.parametrize("goes_on_hidden", [0, 0.5, 1])
def test_a_part_that_is_hidden_is_one_whether_or_not_the_belt_stops(goes_on_hidden):
    frames = passing(["1", "1", "2"], 5, frames=300)
    frames[70 : 70 + int(30 * goes_on_hidden)] = [[]] * 30
    assert serials(frames) == ["1", "1", "2"]


@pytest.mark.parametrize("stop", [0, 64])
def test_a_part_that_flickers_at_the_border_of_a_standing_belt_is_one(stop):
    frames = passing(["5"])
    frames[stop:stop] = ([frames[stop]] * 5 + [[]] * 90) * 3
    assert serials(frames) == ["5"]


def test_a_part_that_has_left_does_not_claim_a_new_one_while_its_event_waits():
    frames = passing(["1", "2", "3"], 37, 200, 40)
    frames = [[part for part in frame if part[3] != "1" or part[0] < 400] for frame in frames]
    frames += [[]] * 25 + [[(37 * n, 200, 0, "4")] for n in range(30)]
    assert serials(frames) == ["1", "2", "3", "4"]


def test_a_standing_part_does_not_outvote_its_other_views():
    frames = passing(["1234"])
    frames[30:30] = [[(300, 200, 0, "1284")]] * 1000
    assert serials(frames) == ["1234"]


def test_a_part_that_is_swapped_behind_a_hand_is_another():
    def lying(text):
        return [[(300, 200, 0, text)]] * 20 + [[]] * 15

    events, tracks = film(lying("11") + lying("11") + lying("12"))
    assert [(event.track, event.values["serial"]) for event in events] == [(1, "11"), (2, "12")]
    assert tracks[-16] == [2]


def test_one_picture_a_part_is_enough_for_a_slow_camera():
    frames = [[(300, 200, 0, text)] if text else [] for text in ("7", None, "7", "8", "8", "9", None, "9")]
    assert serials(frames, fps=0.1) == ["7", "7", "8", "9", "9"]


def test_a_reading_that_breaks_a_rule_has_no_vote():
    frames = [[(10 * n, 200, 0, "123" if n % 3 else "1234")] for n in range(70)]
    assert serials(frames) == [None]
    assert serials(frames, camera=replace(CAMERA, field=(replace(SERIAL, digits=4),))) == ["1234"]


def test_without_events_matches_still_keep_their_tracks():
    camera = replace(CAMERA, target=(TargetSettings(Path("part.npz")),))
    events, tracks = film([frame[:: (-1) ** n] for n, frame in enumerate(passing(["1", "2"]))], camera)
    assert events == []
    assert tracks[30:32] == [[1, 2], [2, 1]]


def test_new_settings_end_only_the_parts_whose_target_changed():
    parts, match = Parts(CAMERA), Match("part", 300, 200, 0, 1, 1, quad(300, 200, 0, 120, 70))
    parts.see([match], {"serial": [Sighting()]}, SIZE, 0, 0)
    parts.reconfigure(replace(CAMERA, field=(replace(SERIAL, digits=4),)))
    assert parts.see([match], {"serial": [Sighting()]}, SIZE, 0.1, 0)[1] == []
    parts.reconfigure(CameraSettings())
    assert [event.track for event in parts.see([], {}, SIZE, 0.2, 0)[1]] == [1]
    assert parts.finish() == []


@pytest.mark.parametrize(
    ("votes", "winner"),
    [
        ({"480213": 20, "480218": 3, None: 5}, "480213"),
        ({"480213": 12, "480218": 9}, None),
        ({"480213": 12, "4802": 7}, "480213"),
        ({"4802": 20, "480213": 4}, None),
        ({"1": 2, None: 30}, None),
        ({"480213": 6, None: 60}, "480213"),
        ({str(n): 1 for n in range(500)}, None),
    ],
)
def test_a_text_needs_a_clear_lead(votes, winner):
    ballot = Ballot()
    for text, count in votes.items():
        for _ in range(count):
            ballot.add(text, 0.95, has_moved=True)
    assert ballot.winner() == winner


def rough_belt(count, dice):
    """Return serials and frames of a belt that jerks, with lost frames, missed matches and misreads."""
    parts, along, text = [], 0, "100000"
    for _ in range(count):
        text = text if dice.random() < 0.2 else str(dice.randrange(10**5, 10**6))
        parts.append((along, dice.uniform(100, 380), dice.choice([0, dice.uniform(-180, 180)]), text))
        along += dice.uniform(140, 260)
    frames, gone, speed, wanted, first = [], -20, 0, 15, 0

    def read(text):
        return dice.choices([text, None, text[:4], str(int(text) + dice.randrange(9))], [75, 15, 5, 5])[0]

    while gone < along + SIZE[0]:
        wanted = dice.choice([0, 8, 15, 25]) if dice.random() < 0.05 else wanted
        speed += max(min(wanted - speed, 5), -5)
        gone += speed
        first += first < count and gone - parts[first][0] > SIZE[0] + 20
        near = [part for part in parts[first : first + 8] if dice.random() > 0.05]
        frame = [(gone - x + dice.gauss(0, 0.2), y, angle, read(text)) for x, y, angle, text in near]
        frames.append(frame if dice.random() > 0.03 else [])
    return [text for *_, text in parts], frames


def assert_an_event_each(count, seed):
    truth, frames = rough_belt(count, random.Random(seed))
    found = serials(frames)
    assert len(found) == count
    assert all(text in (true, None) for text, true in zip(found, truth, strict=True))
    assert found.count(None) <= 1 + count // 50


def test_a_thousand_parts_give_a_thousand_events_and_no_wrong_serial():
    assert_an_event_each(1000, 0)


@settings(max_examples=20)
@given(st.integers(1, 10**6))
def test_any_belt_gives_an_event_a_part(seed):
    assert_an_event_each(12, seed)
