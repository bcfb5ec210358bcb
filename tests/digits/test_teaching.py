import json

import cv2
import numpy as np
import pytest

from edge import InputError, Reader
from edge.cli.main import main
from edge.digits.glyphs.labelling import labelled_inks
from edge.digits.glyphs.teaching import save_taught_digits
from tests.digits.drawing import noisy, printed, write_mnist

# A script of the user's own, in which each digit is written as a letter.
OWN_SCRIPT = str.maketrans("0123456789", "AEFHKMPRXY")


def own(number, **options):
    return printed(" ".join(number.translate(OWN_SCRIPT)), **options)


@pytest.mark.parametrize("method", ["auto", "edge"])
def test_digits_that_no_model_knows_are_read_once_taught(tmp_path, method):
    for name, text in (("a", "01234"), ("b", "56789")):
        cv2.imwrite(str(tmp_path / f"{name}.png"), own(text))
    model = tmp_path / "own.npz"
    assert main(["teach", "digits", f"{tmp_path}/a.png", "--text", "01234", "-o", str(model)]) == 0
    assert (
        main(
            [
                "teach",
                "digits",
                f"{tmp_path}/b.png",
                "--text",
                "56789",
                "-o",
                str(model),
                "--add-to",
                str(model),
            ]
        )
        == 0
    )
    reader = Reader(method, digits=model)
    for number, angle in (("9051", 25), ("3867", -30), ("42", 0)):
        picture = noisy(own(number, height=36, angle=angle))
        assert [reading.text for reading in reader.read(picture)] == [number]
        assert number not in [reading.text for reading in Reader(method).read(picture)]


def test_teaching_some_digits_keeps_the_shipped_ones(tmp_path):
    assert save_taught_digits(labelled_inks(printed("-1.25", angle=12), "-1.25"), tmp_path / "some.npz") == [
        0,
        3,
        4,
        6,
        7,
        8,
        9,
    ]
    assert [one.text for one in Reader("edge", digits=tmp_path / "some.npz").read(printed("5870"))] == [
        "5870"
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("24", "no row of 2"), ("2473800", "no row of 7"), ("24788", "look like 24738"), ("kg", "1 to 40")],
)
def test_a_text_that_is_not_the_pictures_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        labelled_inks(printed("24738"), text)


@pytest.mark.parametrize("method", ["pixel", "edge", "pca"])
def test_a_folder_of_labelled_digits_becomes_a_model(tmp_path, capsys, method):
    for part, heights in (("train", (30, 40, 50)), ("test", (35,))):
        for digit, height in np.ndindex(10, len(heights)):
            (folder := tmp_path / part / str(digit)).mkdir(parents=True, exist_ok=True)
            cv2.imwrite(
                str(folder / f"{height}.png"), noisy(own(str(digit), height=heights[height], size=(72, 72)))
            )
    assert main(["teach", "glyphs", f"{tmp_path}/train", "-o", f"{tmp_path}/own.npz"]) == 0
    assert (
        main(
            ["evaluate", f"{tmp_path}/test", "--method", method, "--digits", f"{tmp_path}/own.npz", "--json"]
        )
        == 0
    )
    assert json.loads(capsys.readouterr().out)["accuracy"] == 1


@pytest.mark.parametrize(
    ("method", "suffix"), [("auto", ".gz"), ("pixel", ""), ("edge", ""), ("pca", ""), ("cnn", "")]
)
def test_evaluate_counts_a_mistake_and_draws_it(tmp_path, capsys, method, suffix):
    data = write_mnist(tmp_path / "mnist", [0, 2, 3, 5], shown=[0, 2, 3, 7], suffix=suffix)
    assert main(["evaluate", str(data), "--method", method, "--json", "--mistakes", f"{tmp_path}/m.png"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["accuracy"], report["confusion"][5][7], report["accuracy_by_digit"][:3]) == (
        0.75,
        1,
        [1, None, 1],
    )
    assert cv2.imread(f"{tmp_path}/m.png").min() == 0


def test_half_an_mnist_file_is_named(tmp_path, caplog):
    path = write_mnist(tmp_path, [1, 2]) / "t10k-images-idx3-ubyte.gz"
    path.write_bytes(path.read_bytes()[:60])
    assert main(["evaluate", str(tmp_path)]) == 2
    assert path.name in caplog.text
