"""Reads a manifest, and says where a mistake is."""

from pathlib import Path

from inspector.files.yaml_reader import read_yaml
from inspector.manifest.format import Manifest
from inspector.model.values import Json


def load_manifest(path: Path | str) -> Manifest:
    file = read_yaml(Path(path))
    if not isinstance(file.value, dict) or file.value.keys() & {"steps", "lanes"}:
        raise file.error((), "This is not a manifest, which has `name`, `actions` and `state`.")
    given = _without_empty_keys(file.value)
    for section in ("actions", "state"):
        if isinstance(entries := given.get(section), list):
            raise file.error((section,), f"Give `{section}` as keys, each under its name, and not as a list.")
        if isinstance(entries, dict):
            given[section] = {name: _without_empty_keys(entry) for name, entry in entries.items()}
    if ("name",) in file.spellings and "name" in given:
        given["name"] = file.spellings["name",]
    manifest = file.validate(Manifest, given)
    for place, message in manifest.mistakes():
        raise file.error(place, message)
    return manifest


def _without_empty_keys(value: Json) -> Json:
    return (
        {key: each for key, each in value.items() if each is not None} if isinstance(value, dict) else value
    )
