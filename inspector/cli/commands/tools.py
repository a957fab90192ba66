"""List the tools that a page offers, in all of its frames."""

from argparse import ArgumentParser, Namespace

from inspector.cli import options
from inspector.cli.terminal import print_json, say, warn_of
from inspector.core.inspector import Inspector
from inspector.model.text import counted, shorten
from inspector.model.tools import Tool


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", metavar="TARGET", help=options.TARGET_HELP)
    options.add_target_options(parser, json=True)


async def run(args: Namespace) -> int:
    settings = options.settings_from(args)
    async with Inspector(options.required_target(settings), settings, record=args.record) as inspector:
        tools, diagnostics = await inspector.list_tools(), inspector.diagnostics
        page = inspector.recording.latest
    warn_of(diagnostics)
    if args.json:
        print_json(
            {
                "url": page.url,
                "api": page.api,
                "tools": [tool.model_dump(mode="json") for tool in tools],
                "diagnostics": [diagnostic.model_dump() for diagnostic in diagnostics],
            }
        )
    else:
        print_tools(tools, page.url)
    return 0


def print_tools(tools: list[Tool], url: str) -> None:
    for tool in tools:
        tags = [hint.removesuffix("Hint") for hint, on in tool.annotations.items() if on is True]
        tags += ["form"] if tool.kind == "declarative" else []
        tags += [f"in {tool.frame}"] if tool.frame_name else []
        say((tool.name, "bold"), f"({_parameters(tool)})", (f"  [{', '.join(tags)}]" if tags else "", "cyan"))
        say((f"    {shorten(' '.join(tool.description.split()), 200)}", "dim"))
    say(f"{counted(len(tools), 'tool')} on {url}")


def _parameters(tool: Tool) -> str:
    schema = tool.input_schema if isinstance(tool.input_schema, dict) else {}
    names, required = schema.get("properties"), schema.get("required")
    if not isinstance(names, dict):
        return ""
    return ", ".join(
        name if isinstance(required, list) and name in required else f"{name}?" for name in names
    )
