import pytest

from tests.packaging.user import ROOT, User


@pytest.fixture
def user(tmp_path, whole_browser):
    return User(tmp_path)


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The last commit, with nothing built or installed in it."""
    folder = tmp_path_factory.mktemp("clone")
    User(folder).run("git", "clone", ROOT, folder)
    return folder
