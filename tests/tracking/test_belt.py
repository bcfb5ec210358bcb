from benchmarks.belt import events_of, frames, plates


def test_filmed_parts_give_an_event_each_and_no_wrong_serial(tmp_path):
    row = plates(5, seed=3)
    events, _ = events_of(frames(row, seed=3), tmp_path)
    assert [(event.number, event.values["serial"]) for event in events] == [
        (number, plate.serial) for number, plate in enumerate(row, 1)
    ]
