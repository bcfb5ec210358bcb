import tomllib
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.console.toml_text import TomlText

FIELDS = ("camera", 0, "field")
FILE = """# Top.
[[camera]]
light_on = '''
[[camera.field]]
# not a comment'''

# About a.
[[camera.field]]
name = "a"   # the first
region = [
  [1], # one
]
when.text = "1.8.0"
# max = 5

[[camera.target]]
model = "x"

# About b.
[[ camera . "field" ]]
  'name' = "b = c"

  [camera.field.when]
  text = "2.8.0"

  [[camera.field.dial]]
  scale = 0.1

# About the stream.
[stream]
"""
INLINE = """[[camera]]
field = [
  { name = "a", when = { text = "1.8.0" } },  # the first
  { name = "b", dial = [{ scale = 0.1 }] },
]
# About the stream.
[stream]"""


def test_a_new_key_goes_with_its_table_and_a_changed_one_keeps_its_comment():
    text = TomlText(FILE)
    text.update((*FIELDS, 0), {}, {"name": "z"})
    text.update((*FIELDS, 1), {}, {"min": 1})
    assert str(text) == FILE.replace('"a" ', '"z" ').replace('c"\n', 'c"\n  min = 1\n')


def test_a_removed_table_takes_its_own_heading_and_no_other():
    text = TomlText(FILE)
    text.remove((*FIELDS, 1))
    assert str(text) == FILE[: FILE.index("# About b")] + FILE[FILE.index("# About the") :]


def test_a_new_table_goes_above_the_next_ones_heading():
    text = TomlText(FILE)
    text.append(FIELDS, {"name": "new", "unit": None})
    assert str(text) == FILE.replace("# About the", '[[camera.field]]\nname = "new"\n\n# About the')


@pytest.mark.parametrize("file", [FILE, INLINE, "[[camera]]\nfield = []\n"])
def test_a_field_can_be_added_by_hand_when_the_last_is_gone(file):
    text = TomlText(file)
    text.append(FIELDS, {"name": "new"})
    while text.item(FIELDS):
        text.remove((*FIELDS, 0))
    assert tomllib.loads(f"{text}[[camera.field]]\n")["camera"][0]["field"] == [{}]


changes = st.fixed_dictionaries(
    {},
    optional={
        "name": st.text(max_size=5),
        "min": st.none() | st.integers(-5, 5),
        "units": st.none() | st.lists(st.text(max_size=2), min_size=1, max_size=2),
        "when": st.none()
        | st.fixed_dictionaries({"text": st.text(max_size=3)}, optional={"region": st.just([1])}),
        "dial": st.none()
        | st.sampled_from([[{"scale": 0.1}, {"scale": 1}], [{"scale": 1}], [{"scale": 0.1}]]),
    },
)


@given(
    st.sampled_from([FILE, INLINE]),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(st.tuples(st.integers(0, 3), st.none() | changes), max_size=4),
)
def test_any_edits_give_the_expected_data_and_keep_the_line_ends(file, newline, edits):
    text, expected = TomlText(file.replace("\n", newline)), tomllib.loads(file)
    fields = expected["camera"][0]["field"]
    for place, change in edits:
        if place >= len(fields):
            text.append(FIELDS, change or {})
            fields.append({})
            place = -1
        elif change is None:
            text.remove((*FIELDS, place))
            del fields[place]
            continue
        else:
            text.update((*FIELDS, place), deepcopy(fields[place]), change)
        fields[place] = {
            key: item for key, item in (fields[place] | (change or {})).items() if item is not None
        }
    found = tomllib.loads(str(text))
    found["camera"][0].setdefault("field", [])
    for field in (*fields, *found["camera"][0]["field"]):
        field["dial"] = sorted(dial["scale"] for dial in field.get("dial", ()))
    assert found == expected
    assert f"# About the stream.{newline}[stream]" in str(text)
    assert str(text).count("\n") == str(text).count(newline)
