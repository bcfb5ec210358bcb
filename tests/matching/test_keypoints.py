import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.scenes import texture
from edge import InputError, KeypointModel
from edge.matching.keypoints.detectors import Keypoints
from edge.matching.keypoints.pairs import consistent, without_noise
from edge.matching.keypoints.surf import surf
from edge.matching.targets import load_target
from edge.matching.taught import template_corners

POSTER = texture(260, 200, seed=1)
SLANTED = np.float32([(90, 70), (350, 40), (370, 290), (110, 250)])
DETECTORS = pytest.mark.parametrize("detector", ["sift", "orb", "surf"])


def scene(*quads):
    picture = texture(800, 480, seed=2)
    for quad in quads:
        warp = cv2.getPerspectiveTransform(np.float32(template_corners(260, 200)), quad)
        cv2.warpPerspective(POSTER, warp, (800, 480), picture, borderMode=cv2.BORDER_TRANSPARENT)
    return picture


@DETECTORS
def test_a_saved_model_gives_the_perspective_quad(detector, tmp_path):
    KeypointModel.from_picture(POSTER, detector=detector).save(tmp_path / "poster.npz")
    model = load_target(tmp_path / "poster.npz")
    [match] = model.find(scene(SLANTED))
    assert np.abs(match.quad - SLANTED).max() < (5 if detector == "orb" else 1.5)
    assert model.find(scene()) == []


@pytest.mark.parametrize("detector", ["sift", "surf"])
def test_two_instances_have_their_own_angles_and_scales(detector):
    turned = cv2.transform(
        np.float32(template_corners(260, 200))[None], cv2.getRotationMatrix2D((129.5, 99.5), 120, 0.9)
    )[0]
    picture, model = (
        scene(SLANTED, turned + np.float32((470, 150))),
        KeypointModel.from_picture(POSTER, detector=detector),
    )
    assert len(model.find(picture)) == 2
    [match] = model.find(picture, angles=(90, 150))
    assert (match.x, match.y, match.angle, 100 * match.scale) == pytest.approx((599.5, 249.5, 120, 90), abs=1)


@DETECTORS
def test_a_plain_template_is_refused_and_a_plain_or_tiny_picture_has_no_match(detector):
    with pytest.raises(InputError, match="more texture"):
        KeypointModel.from_picture(np.full((99, 99), 7, np.uint8), detector=detector)
    model = KeypointModel.from_picture(POSTER, detector=detector)
    assert [model.find(np.zeros(shape, np.uint8)) for shape in ((1, 1), (3, 900), (200, 200))] == [[]] * 3


@given(st.floats(40, 60), st.floats(40, 60), st.floats(3, 6))
def test_surf_finds_a_blob_where_it_is(x, y, sigma):
    rows, columns = np.mgrid[:120, :110]
    picture = np.uint8(20 + 200 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2)))
    assert np.linalg.norm(surf(picture, 9)[0] - (x, y), axis=1).min() < 0.7


@given(st.integers(0, 999))
def test_the_mahalanobis_test_keeps_an_affine_map_and_drops_most_wrong_pairs(seed):
    dice = np.random.default_rng(seed)
    places = dice.uniform(0, 300, (200, 2))
    pairs = np.stack((places, places @ (np.eye(2) + dice.uniform(-0.3, 0.3, (2, 2))) + 50), axis=1)
    pairs[:30, 1] = dice.uniform(-200, 600, (30, 2))
    kept = np.isin(pairs[:, 0, 0], consistent(pairs)[:, 0, 0])
    assert kept[30:].mean() > 0.8 > 0.4 > kept[:30].mean()


def test_k_means_drops_a_stray_keypoint():
    places = np.float32([(260, 260), *np.random.default_rng(0).uniform(0, 100, (400, 2))])
    kept = without_noise(Keypoints(places, places)).places
    assert kept.max() < 100
    assert len(kept) > 380
