"""Check the set-up and, given a target, explain what an agent finds there and why."""

from argparse import ArgumentParser, Namespace

from inspector.cli import options
from inspector.cli.terminal import print_json, say
from inspector.doctor import Check, check_setup

_STYLES = {"ok": "green", "info": "cyan", "warning": "bold yellow", "error": "bold red"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help=options.TARGET_HELP)
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    checkup = await check_setup(options.settings_from(args), args.record)
    if args.json:
        print_json(checkup.model_dump())
        return checkup.exit_code
    found = [
        Check(name=each.code, status=each.severity, message=each.message, repair=each.repair)
        for each in checkup.diagnostics
    ]
    for check in checkup.checks + found:
        say((f"{check.status:<8}", _STYLES[check.status]), (f"{check.name}: ", "bold"), check.message)
        if check.repair:
            say((f"{'':<8}{check.repair}", "dim"))
    return checkup.exit_code
