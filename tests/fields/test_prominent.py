from tests.fields.rig import Rig, seen

LABEL = seen("2024", y=300, height=45)


def test_main_is_the_tallest_number():
    assert Rig(region=None).show(seen("123456", y=300, height=25), "7.5", seconds=1).story == ["7.5"]


def test_main_does_not_jump_between_numbers_of_similar_size():
    rig = Rig(region=None)
    for step in range(20):
        rig.show(
            seen("11.1", height=52 - step % 2 * 5), seen("22.2", y=300, height=47 + step % 2 * 5), frames=9
        )
    assert rig.story == ["11.1"]


def test_a_blank_display_does_not_adopt_a_label_even_after_the_lights_were_out():
    rig = Rig(region=None).show("12.5", LABEL, seconds=1).show(LABEL, seconds=10).show(seconds=10)
    assert rig.show(LABEL, seconds=10).show("3.0", LABEL, seconds=1).story == ["12.5", "unreadable", "3.0"]


def test_a_blank_display_does_not_adopt_a_second_display_that_changes():
    rig = Rig(region=None).show("12.5", seen("10", y=300, height=45), seconds=1)
    for count in range(11, 20):
        rig.show(seen(str(count), y=300, height=45), seconds=1)
    assert rig.story == ["12.5", "unreadable"]


def test_a_knock_that_puts_the_label_in_its_place_does_not_confuse_it():
    rig = Rig(region=None).show("12.5", LABEL, seconds=1)
    rig.show(seen("47.0", y=-100), seen("2024", y=100, height=45), seconds=1)
    assert rig.story == ["12.5", "47.0"]


def test_it_follows_a_moving_number_and_takes_a_new_sheet_elsewhere():
    rig = Rig(region=None)
    for step in range(60):
        rig.show(seen("42" if step < 30 else "57", right=300 + 4 * step), LABEL)
    assert rig.show(seen("903", right=150, y=200), LABEL, seconds=1).story == ["42", "57", "903"]


def test_a_display_that_comes_on_takes_over_from_small_print():
    small = seen("180", y=300, height=20)
    rig = Rig(region=None).show(small, seconds=1).show("64.5", small, seconds=1).show(small, seconds=5)
    assert rig.story == ["180", "64.5", "unreadable"]


def test_a_stray_reading_does_not_move_its_place():
    rig = Rig(region=None).show("12.5", seconds=1)
    rig.show("12.5", seen("1", right=600, height=200), frames=3).show(seen("1", right=600), frames=2)
    assert rig.show("47.0", seen("1", right=600), seconds=1).story == ["12.5", "47.0"]
