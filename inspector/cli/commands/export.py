"""Convert a recording to a scenario, an HTML page, JSON Lines, a pytest test, Redux state or evals."""

import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inspector.cli.terminal import say
from inspector.exports.formats import FORMATS, SUFFIXES, ExportOptions, export, exported
from inspector.model.errors import InputError
from inspector.recording.reader import Recording


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", type=Path, help="a .wmcp file")
    parser.add_argument(
        "--to", metavar="FORMAT", help=f"{', '.join(FORMATS)} (default: by the file's ending)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
    parser.add_argument("--steps", metavar="FIRST-LAST", help="a part of it, numbered as by `show`")
    parser.add_argument(
        "--pictures", action="store_true", help="keep pictures in the HTML; they cannot be redacted"
    )


def run(args: Namespace) -> int:
    path = None if args.output == Path("-") else args.output
    format = (args.to or "").lower() or (path and SUFFIXES.get(path.suffix.lower()))
    if not format:
        raise InputError(f"Choose a format with --to: {', '.join(FORMATS)}.")
    options = ExportOptions(path, _parse_range(args.steps), args.pictures)
    with Recording.open(args.recording) as recording:
        if path is None:
            pieces, omissions = exported(recording, format, options)
            sys.stdout.buffer.writelines(piece.encode() for piece in pieces)
            sys.stdout.flush()
        else:
            omissions = export(recording, format, options)
            say(f"Wrote {path}.", stderr=True)
        for omission in omissions:
            say((omission, "yellow"), stderr=True)
        say((f"Hidden: {', '.join(recording.info.hidden_paths) or 'nothing'}", "dim"), stderr=True)
    return 0


def _parse_range(text: str | None) -> tuple[int, int | None]:
    found = re.fullmatch(r"\s*(\d{1,9})?\s*([-–])?\s*(\d{1,9})?\s*", text or "-")
    if found is None or (found[3] and not found[2]):
        raise InputError(f"--steps takes a range such as 4-9, 4- or 4, not {text!r}.")
    last = found[3] if found[2] else found[1]
    return int(found[1] or 1), None if last is None else int(last)
