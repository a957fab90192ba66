"""The options of the commands that use a model."""

from argparse import ArgumentParser, Namespace

from inspector.agents.loop.agent import AgentOptions
from inspector.agents.loop.model_endpoint import KEY_VARIABLE, MODEL_VARIABLE, URL_VARIABLE, Endpoint
from inspector.model.errors import InputError


def add_model_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("model", f"A key is read from {KEY_VARIABLE}.").add_argument
    add("--endpoint", metavar="URL", help=f"an OpenAI-compatible endpoint (default: {URL_VARIABLE})")
    add("--model", metavar="NAME", help=f"the model's name there (default: {MODEL_VARIABLE})")
    add(
        "--max-steps",
        metavar="N",
        type=int,
        default=AgentOptions.steps,
        help="requests for a prompt (default: 20)",
    )
    add("--constrain", action="store_true", help="hold replies to a schema, for a model with no tool calling")
    add("--temperature", metavar="T", type=float, help="default: the server's")
    add("--max-tokens", metavar="N", type=int, help="for each reply (default: the server's)")
    add("--model-timeout", metavar="SECONDS", type=float, default=120, help="for each reply (default: 120)")
    add("--submit", action="store_true", help="press the submit button of a form that waits for a person")


def endpoint_from(args: Namespace) -> Endpoint:
    if not 0 < args.model_timeout <= 86_400:
        raise InputError("--model-timeout takes a number of seconds above 0, up to 86,400.")
    return Endpoint.find(args.endpoint, args.model, args.model_timeout)


def options_from(args: Namespace, *, changes: bool, check: bool) -> AgentOptions:
    if args.temperature is not None and not 0 <= args.temperature <= 2:
        raise InputError("--temperature takes a number from 0 to 2.")
    if args.max_tokens is not None and args.max_tokens < 1:
        raise InputError("--max-tokens takes a number above 0.")
    fields = {name: getattr(args, name) for name in ("temperature", "max_tokens")}
    given = {name: value for name, value in fields.items() if value is not None}
    return AgentOptions(args.max_steps, args.constrain, changes, check, given)
