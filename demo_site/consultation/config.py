import os
from datetime import date
from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, HttpUrl, SecretStr

_FROM_ENVIRONMENT = ("database_url", "model_url", "model", "model_key", "today")


class Config(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)

    database_url: SecretStr | None = None
    model_url: HttpUrl | None = None
    model: str = "default"
    model_key: SecretStr | None = None
    today: date | None = None
    catalogue: Path = Path(__file__).parent.parent / "store/catalogue.json"
    # How long a request waits for the reply before it answers "working", in seconds.
    patience: float = 5
    posts_per_minute: int = 1200

    @classmethod
    def from_environment(cls) -> "Config":
        given = {name: os.environ.get(f"HALDEN_{name.upper()}", "").strip() for name in _FROM_ENVIRONMENT}
        return cls.model_validate({name: value for name, value in given.items() if value})

    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        folder = user_data_path("webmcp-inspector", appauthor=False, ensure_exists=True)
        return f"sqlite:///{folder / 'consultations.sqlite'}"
