from tests.manifest.conftest import hub_key  # noqa: F401
