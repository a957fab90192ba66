"""The JSON Schema that editors use. `python -m inspector.scenarios.schema` prints it."""

import json

from inspector.scenarios.format import ScenarioFile


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **ScenarioFile.model_json_schema()}
    return json.dumps(schema | {"title": "WebMCP Inspector scenario"}, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
