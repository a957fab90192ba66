"""Call one tool on a fresh page, and show its outcome and what it changed."""

from argparse import ArgumentParser, Namespace

from pydantic_core import from_json

from inspector.analysis.inferred_parity import inferred_by_call
from inspector.cli import options
from inspector.cli.call_output import print_call, print_inferred, print_mismatches
from inspector.cli.terminal import print_json, warn_of
from inspector.core.diagnostics.messages import distinct, works_only_here
from inspector.core.inspector import Inspector
from inspector.model.errors import InputError, InspectorError
from inspector.model.values import Json


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help=options.TARGET_HELP)
    parser.add_argument("tool", metavar="TOOL", help="the tool's name")
    parser.add_argument("--args", metavar="JSON", default="{}", help="its arguments, as a JSON object")
    parser.add_argument("--frame", metavar="TEXT", help="part of the URL of the frame that has the tool")
    parser.add_argument("--force", action="store_true", help="send arguments that break the schema")
    parser.add_argument("--submit", action="store_true", help="press a waiting form's submit button")
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    arguments, settings = _parse_arguments(args.args), options.settings_from(args)
    if not settings.target:
        raise InputError("Name both a target and a tool: call TARGET TOOL.")
    async with Inspector(settings.target, settings, record=args.record) as inspector:
        try:
            call = await inspector.call(
                args.tool, arguments, frame=args.frame, force=args.force, submit=args.submit
            )
        except InspectorError as error:
            warn_of(each for each in inspector.diagnostics if each.message not in str(error))
            raise
        inferred = await inspector.with_bindings(inferred_by_call(inspector.recording, call))
        page = inspector.recording.latest
        # The call may have left its page, for one that has no need of tools.
        diagnostics = distinct([*works_only_here(inspector.recording), *page.diagnostics])
    warn_of(diagnostics)
    if args.json:
        findings = page.model_dump(mode="json", include={"parity"})
        findings["inferred_parity"] = [row.model_dump(mode="json") for row in inferred]
        findings["diagnostics"] = [each.model_dump() for each in diagnostics]
        print_json(call.model_dump(mode="json") | findings)
    else:
        print_call(call)
        print_mismatches(page.parity, "  ")
        print_inferred(inferred, "  ")
    return 0 if call.ok else 1


def _parse_arguments(text: str) -> Json:
    example = """such as --args '{"id": "lamp"}'"""
    try:
        arguments = from_json(text, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"--args is not JSON ({error}). Give an object, {example}.") from None
    if not isinstance(arguments, dict):
        raise InputError(f"--args must be a JSON object, {example}.")
    return arguments
