"""`teach digits`: lessons in what one device shows."""

import argparse
import logging
from pathlib import Path

from edge.cli.options import add_region
from edge.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pictures", nargs="*", type=Path, metavar="PICTURE")
    add("--text", nargs="+", action="extend", default=[], help="what each picture shows")
    add("-o", "--output", type=Path, metavar="MODEL", help="default: the model that --add-to or --from names")
    add("--add-to", "--from", type=Path, metavar="MODEL", help="keep the lessons of this model")
    add_region(parser, "where the number is, in every picture")
    add("--insist", action="store_true", help="keep a lesson that looks like a slip, or does not read back")
    add("--list", type=Path, metavar="MODEL", help="print a model's lessons, each with its ID")
    add("--crops", type=Path, metavar="DIR", help="with --list, write each lesson's picture there")
    add("--forget", metavar="ID", help="drop a lesson of the model that --from names")


def run(args: argparse.Namespace) -> int:
    if bool(args.pictures) + bool(args.list) + bool(args.forget) != 1:
        raise InputError("give pictures with --text, or --list MODEL, or --forget ID --from MODEL")
    if args.list:
        _list(args.list, args.crops)
    elif args.forget:
        _forget(args)
    else:
        _add(args)
    return 0


def _add(args: argparse.Namespace) -> None:
    from camera.pictures import load_picture
    from edge.digits.lessons import DoubtfulLesson, Example, add_lessons

    if len(args.text) != len(args.pictures):
        raise InputError(f"{len(args.pictures)} pictures came with {len(args.text)} texts; give one for each")
    if not (output := args.output or args.add_to):
        raise InputError("say where the model goes, with -o MODEL")
    pairs = zip(args.pictures, args.text, strict=True)
    examples = [Example(load_picture(path), text, str(path)) for path, text in pairs]
    try:
        report = add_lessons(examples, output, earlier=args.add_to, region=args.region, insist=args.insist)
    except DoubtfulLesson as doubt:
        raise InputError(f"{doubt}. If it is right, add --insist") from doubt
    logging.log(logging.WARNING if report.misread else logging.INFO, "wrote %s: %s", output, report.summary)


def _list(model: Path, crops: Path | None) -> None:
    import cv2

    from edge.atomic import write_atomically
    from edge.digits.lessons import list_lessons

    lessons = list_lessons(model)
    if not lessons:
        logging.info("%s has templates, but no lessons", model)
    for lesson in lessons:
        print(f"{lesson.id}  {lesson.text}" + "  (insisted on)" * lesson.insisted)
        if crops:
            write_atomically(crops / f"{lesson.id}.png", cv2.imencode(".png", lesson.crop)[1].tobytes())


def _forget(args: argparse.Namespace) -> None:
    from edge.digits.lessons import forget_lesson

    if not args.add_to:
        raise InputError("say which model has the lesson, with --from MODEL")
    output = args.output or args.add_to
    if not (report := forget_lesson(args.add_to, args.forget, output)):
        raise InputError(f"that is the only lesson of {args.add_to}; delete the file, and read without it")
    logging.info("wrote %s: %s", output, report.summary)
