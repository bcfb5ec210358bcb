"""`read --csv` and `--plot`: a recording becomes a table."""

import argparse
import logging
from collections.abc import Mapping

from msgspec.structs import replace

from edge.cli.batch import make_room, show_all
from edge.cli.following import Follower
from edge.cli.shots import Shots
from edge.pipeline.frame import Pipeline
from edge.settings import CameraSettings, FieldSettings
from edge.tables.csv_writer import CsvWriter
from edge.tables.places import steady_places
from edge.tables.plot import Plot
from edge.tables.recording_table import RecordingTable, RowTaker
from edge.tables.span import Span

SAMPLES = 24  # frames in which to look for the numbers' places
UNSTATED_LENGTH = 60.0  # seconds to sample, of a file that states none


def with_a_field_a_number(pipeline: Pipeline, shots: Shots, span: Span) -> CameraSettings:
    """Return the camera with a field for each number that keeps its place. With none, `main` remains."""
    length = min(shots.seconds() or span.start + UNSTATED_LENGTH, span.end) - span.start
    sampling = Span(span.start + length / SAMPLES / 2, span.start + length, max(length / SAMPLES, 0.001))
    samples, size = [], (0, 0)
    shots.bar.set_description_str("looking for numbers", refresh=False)
    shots.skip_to(sampling.start)
    for shot in shots:
        with shots.excusing(shot):
            samples.append(pipeline.read(shot.picture))
        size = shot.picture.shape[1], shot.picture.shape[0]
        shot.release()
        if (due := sampling.tick_from(shot.seconds + shot.period)) > sampling.end:
            break
        shots.skip_to(due)
    shots.bar.close()
    fields = []
    for count, place in enumerate(places := steady_places(samples, size), 1):
        fields.append(FieldSettings(f"number{count}" if len(places) > 1 else "main", place.region))
        logging.info(
            "%s is at region = %s, and showed %s", fields[-1].name, list(place.region), place.example
        )
    if samples and not places:
        logging.info("no number keeps its place, so main is the most prominent one")
    return replace(pipeline.settings, field=tuple(fields))


def tabulate(args: argparse.Namespace, pipeline: Pipeline, shots: Shots, span: Span) -> int:
    takers: list[RowTaker] = []
    table = RecordingTable(pipeline.settings, span, takers)
    plot = Plot(table.value_columns)
    if args.plot:
        takers.append(plot.add_row)
    if args.csv:
        takers.append(_csv_printer(table, shots))
    status = show_all(
        args,
        shots,
        Follower(pipeline, shots, span, bool(args.config), bool(args.overlay), table.add),
        not args.csv,
    )
    shots.bar.close()
    if table.reached == span.start:
        return status
    for field, share in table.readable_shares().items():
        logging.info("%s was readable %.1f%% of the time", field, 100 * share)
    if args.plot:
        plot.save(args.plot, min(table.reached, span.end), as_steps=not span.every)
    return status


def _csv_printer(table: RecordingTable, shots: Shots) -> RowTaker:
    writer = CsvWriter("seconds")
    writer.print_header(table.columns)

    def print_row(seconds: float, cells: Mapping[str, str]) -> None:
        make_room(shots)
        writer.write_row(f"{seconds:.3f}", cells)

    return print_row
