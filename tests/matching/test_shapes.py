import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.scenes import Part, Pose, texture
from edge import InputError, ShapeModel
from edge.matching.pyramid import Pyramid
from edge.matching.targets import Search, find_targets, load_target
from edge.results import wrap_angle

PART = Part()
MODEL = ShapeModel.from_picture(PART.template())
places = st.floats(0, 1)
angles = st.floats(-180, 180)


def assert_found(matches, poses, px=0.2, degrees=0.5):
    assert len(matches) == len(poses)
    for pose in poses:
        match = min(matches, key=lambda match: abs(complex(match.x - pose.x, match.y - pose.y)))
        assert (match.x, match.y) == pytest.approx(pose[:2], abs=px)
        assert abs(wrap_angle(match.angle - pose.angle)) < degrees
        assert match.scale == pytest.approx(pose.scale, rel=0.01)


@given(places, places, angles, st.integers(0, 99))
def test_a_part_in_clutter_is_placed_to_a_tenth_of_a_pixel(x, y, angle, seed):
    pose = Pose(70 + 180 * x, 70 + 100 * y, angle)
    assert_found(MODEL.find(PART.scene([pose], (320, 240), clutter=10, seed=seed)), [pose], 0.1, 0.2)


def exhaustive_best(model, picture):
    """Return the best score, as the method defines it, of every whole pixel and every other degree."""
    gradient = cv2.Sobel(picture, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(picture, cv2.CV_32F, 0, 1)
    edges = model.template.levels[0]
    unit = np.where(abs(gradient) > 8 * edges.faintest, gradient / np.maximum(abs(gradient), 1), 0)
    offsets, normals = edges.points[:, :2] @ (1, 1j), edges.points[:, 2:4] @ (1, 1j)
    spectrum, best = np.fft.fft2(unit), (-1,)
    for angle in range(-180, 180, 2):
        turn, drawn = np.exp(-1j * np.radians(angle)), np.zeros(picture.shape, complex)
        moved = np.rint(offsets * turn)
        np.add.at(drawn, (moved.imag.astype(int), moved.real.astype(int)), normals * turn)
        scores = np.fft.ifft2(spectrum * np.fft.fft2(drawn).conj()).real / len(offsets)
        y, x = np.unravel_index(scores.argmax(), scores.shape)
        centre = (
            complex(x, y)
            + ((1 + 1j) * (model.taught_region[2] - 1) / 2 - complex(*model.template.centroid)) * turn
        )
        best = max(best, (scores.max(), centre.real, centre.imag, angle))
    return best


@settings(max_examples=15)
@given(st.integers(0, 999), places, places, angles, st.booleans())
def test_the_pyramid_finds_what_an_exhaustive_search_finds(seed, x, y, angle, is_there):
    part = Part(56, seed)
    model = ShapeModel.from_picture(part.template())
    picture = part.scene([Pose(34 + 60 * x, 34 + 28 * y, angle)] * is_there, (128, 96), clutter=4, seed=seed)
    score, *pose = exhaustive_best(model, picture)
    matches = model.find(picture, min_score=0.8)
    assert_found(matches, [Pose(*pose)] if score >= 0.8 else [], px=1.5, degrees=5)
    assert [match.score for match in matches] == pytest.approx([score] * is_there, abs=0.05)


@pytest.mark.parametrize(("side", "pen"), [(16, None), (40, None), (120, 1), (400, 2), (2000, None)])
def test_any_size_and_thin_lines_need_no_settings(side, pen):
    part, pose = Part(side, 3, pen), Pose(0.6 * side + 20.3, 0.6 * side + 20.7, 33)
    picture = part.scene([pose], (side * 5 // 4 + 50,) * 2)
    assert_found(ShapeModel.from_picture(part.template()).find(picture), [pose], 0.3, 3 if side < 20 else 0.5)


def test_every_instance_is_reported_once_and_best_first():
    poses = [Pose(80 + 120 * (n % 5), 90 + 150 * (n // 5), 47 * n) for n in range(15)]
    picture = PART.scene(poses, clutter=20)
    matches = MODEL.find(picture)
    assert_found(matches, poses)
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    assert MODEL.find(picture, max_matches=3) == matches[:3]


def test_ranges_and_regions_limit_the_search():
    poses = [Pose(120, 120, 175), Pose(330, 200, 10, 1.25), Pose(520, 350, -60, 0.8)]
    picture = PART.scene(poses)
    assert_found(MODEL.find(picture), poses[:1])
    assert_found(MODEL.find(picture, scales=(0.7, 1.4)), poses)
    assert_found(MODEL.find(picture, scales=(0.7, 1.4), angles=(170, 190)), poses[:1])
    assert_found(MODEL.find(picture, scales=(0.7, 1.4), region=(430, 260, 300, 300)), poses[2:])


def test_polarity():
    pose = Pose(200, 200, 20)
    picture = PART.scene([pose])
    half = picture.astype(int)
    half[:, :200] = 245 - half[:, :200]
    assert MODEL.find(255 - picture) == []
    assert_found(MODEL.find(255 - picture, polarity="either"), [pose])
    assert_found(MODEL.find(half.astype(np.uint8), polarity="local"), [pose])


def test_a_hidden_or_cut_part_is_found_and_a_look_alike_is_not():
    poses = [Pose(200, 200, 0), Pose(622, 300, 90)]
    picture = PART.scene(poses)
    picture[:176, 140:260] = 160
    assert_found(MODEL.find(picture), poses, px=0.3)
    assert [MODEL.find(Part(seed=seed).scene(poses, clutter=40)) for seed in range(1, 9)] == [[]] * 8


@pytest.mark.parametrize(("corners", "symmetry"), [(3, 3), (4, 4), (6, 6), (90, 0)])
def test_a_symmetric_part_is_reported_once(corners, symmetry):
    ring = 239.5 * (1 + 1j) + 170 * np.exp(2j * np.pi * np.arange(corners) / corners)
    fine = cv2.fillPoly(
        np.full((480, 480), 200, np.uint8),
        [np.rint(np.c_[ring.real, ring.imag] * 16).astype(np.int32)],
        40,
        cv2.LINE_AA,
        4,
    )
    template = cv2.resize(fine, (120, 120), interpolation=cv2.INTER_AREA)
    model = ShapeModel.from_picture(template)
    assert model.template.symmetry == symmetry
    assert_found(model.find(np.pad(template, 40, "edge")), [Pose(99.5, 99.5)])


@given(st.integers(0, 999))
def test_a_small_plate_is_not_taken_for_a_symmetric_one(seed):
    assert ShapeModel.from_picture(Part(40, seed).template()).template.symmetry == 1


def test_a_mask_leaves_edges_out():
    template, mask = PART.template(), np.full((120, 120), 255, np.uint8)
    template[4:14, 4:60], mask[:20] = 0, 0
    model = ShapeModel.from_picture(template, mask=mask)
    assert model.points[:, 1].min() > 16
    assert model.find(PART.scene([Pose(200, 200, 70)]))[0].score > 0.95


@pytest.mark.parametrize(
    "template",
    [
        np.full((50, 50), 90, np.uint8),
        np.repeat(np.uint8([[0] * 25 + [200] * 25]), 50, 0),
        PART.scene([], (60, 60), noise=5),
    ],
)
def test_a_template_without_usable_edges_is_refused(template):
    with pytest.raises(InputError, match="no usable edges"):
        ShapeModel.from_picture(template)


@given(
    st.integers(1, 150), st.integers(1, 150), st.integers(1, 3), st.sampled_from(["same", "either", "local"])
)
def test_any_size_and_stride_gives_what_a_copy_gives(width, height, stride, polarity):
    """With NUMBA_BOUNDSCHECK=1 this also shows that no kernel reads outside its arrays."""
    picture = np.minimum(texture(450, 450), PART.scene([Pose(40, 30, 50)], (450, 450)))[
        : height * stride : stride, : width * stride : stride
    ]
    search = {"polarity": polarity, "scales": (0.3, 1.1), "min_score": 0.3}
    assert MODEL.find(picture, **search) == MODEL.find(picture.copy(), **search)


@given(st.integers(6, 140), st.integers(6, 140))
def test_shrinking_agrees_with_opencv(width, height):
    picture = np.random.default_rng(width).integers(0, 256, (height, width), np.uint8)
    pyramid, even = Pyramid(picture), picture[: height & ~1, : width & ~1]
    half = cv2.resize(even, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
    assert (pyramid.level(1).pixels == half).all()
    assert (pyramid.level(2).pixels == cv2.pyrDown(half, borderType=cv2.BORDER_REPLICATE)).all()
    resized = cv2.resize(picture, None, fx=0.7701, fy=0.7701)
    assert cv2.norm(pyramid.shrunk(1 / 0.7701).pixels, resized, cv2.NORM_INF) <= 2


def test_several_models_are_found_in_one_call_and_near_their_last_poses():
    other = Part(90, 5)
    targets = [(MODEL, Search()), (ShapeModel.from_picture(other.template(), name="other"), Search())]

    def picture(shift):
        return np.minimum(PART.scene([Pose(150 + shift, 150)]), other.scene([Pose(450, 300 + shift, 80)]))

    before = find_targets(picture(0), targets)
    assert {match.name for match in before} == {"shape", "other"}
    for shift in (8, 120):
        assert_found(
            find_targets(picture(shift), targets, before),
            [Pose(150 + shift, 150), Pose(450, 300 + shift, 80)],
        )


def test_a_saved_model_finds_the_same(tmp_path):
    MODEL.save(tmp_path / "shape.npz")
    picture = PART.scene([Pose(200, 200, 20)])
    assert load_target(tmp_path / "shape.npz").find(picture) == MODEL.find(picture)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "format '2'"),
        ({"judged": 40}, "damaged"),
        ({"steps": np.array([4096.0] * 5)}, "damaged"),
        ({"corners": np.zeros((400, 5), np.float32)}, "damaged"),
        ({"kind": "digits"}, "teach shape"),
        ({"rotations": np.array([object()])}, "damaged"),
    ],
)
def test_a_damaged_or_foreign_model_is_refused(tmp_path, changes, cause):
    MODEL.save(path := tmp_path / "shape.npz")
    np.savez(path, **dict(np.load(path)) | changes)
    with pytest.raises(InputError, match=cause):
        load_target(path)


@pytest.mark.parametrize(
    "search", [{"scales": (0.01, 1)}, {"scales": (0.2, 9)}, {"angles": (0, 999)}, {"max_matches": 0}]
)
def test_a_search_past_the_limits_is_refused(search):
    with pytest.raises(InputError, match=next(iter(search))):
        MODEL.find(PART.template(), **search)
