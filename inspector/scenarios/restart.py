"""Starts afresh: puts the server back with the project's `reset` steps, and opens a clean page."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from inspector.core.agent_restrictions import is_confined
from inspector.core.inspector import Inspector
from inspector.files.yaml_reader import YamlFile, read_yaml
from inspector.model.errors import SetupError
from inspector.model.paths import value_at
from inspector.model.settings import Settings
from inspector.model.values import copy_value
from inspector.scenarios.executor import Executor
from inspector.scenarios.loading import StepReader, require_variables
from inspector.scenarios.scenario import PlacedStep, Scenario


def reset_of(settings: Settings) -> Scenario:
    """Steps that an agent wrote get no reset, which would let them wipe the server at will."""
    written = [] if is_confined() else settings.reset
    # Only the file has the lines, and the spelling of what is typed.
    file = read_yaml(settings.reset_file) if written and settings.reset_file else None
    if file is None or value_at(file.value, ("reset",)) != written:
        file = YamlFile(Path("reset"), {"reset": copy_value(written)})
    reader = StepReader()
    steps = reader.read(file, ("reset",), "setup")
    if any(placed.step.restart or placed.step.network is not None for placed in steps):
        raise file.error(("reset",), "`restart` and `network` steps cannot be part of `reset`.")
    return Scenario("reset", file.path, steps, variables=reader.variables)


async def restart(inspector: Inspector, environment: Mapping[str, str] | None = None) -> None:
    """It serves as the first `open` too. Network rules stay, and do not apply to the reset."""
    reset, executor = reset_of(inspector.settings), Executor(inspector, environment)
    require_variables(reset, environment)
    executor.learn_secrets(reset)
    run_reset = partial(_run, executor, reset.steps)
    if inspector.manifest:
        await inspector.open()
        await run_reset()
    elif all(placed.step.kind.outside_page for placed in reset.steps):
        await inspector.open(before_load=run_reset)
    else:
        await inspector.open()
        rules = inspector.network_rules
        await inspector.set_network([])
        try:
            await run_reset()
        finally:
            await inspector.set_network(rules)
        await inspector.open()


async def _run(executor: Executor, steps: list[PlacedStep]) -> None:
    for placed in steps:
        if not (result := await executor.run(placed)).passed:
            raise SetupError(f"A reset step failed at {result.explanation}")
