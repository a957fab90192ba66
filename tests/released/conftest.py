from tests.agents.conftest import model, no_model, served_model  # noqa: F401
from tests.cli.conftest import here  # noqa: F401
