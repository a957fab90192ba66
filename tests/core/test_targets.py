import httpx
import pytest

from inspector import InputError
from inspector.targets.resolve import serve


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost:3000", "http://localhost:3000"),
        (" 127.0.0.1:8000/a?b=c ", "http://127.0.0.1:8000/a?b=c"),
        ("localhost:3000/index.html", "http://localhost:3000/index.html"),
        ("shop.example.test", "https://shop.example.test"),
        ("HTTP://localhost/", "HTTP://localhost/"),
    ],
)
def test_urls(typed, url):
    with serve(typed) as served:
        assert served == url


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("missing.html", "not a URL, an HTML file"),
        ("./missing/", "not a URL, an HTML file"),
        ("", "not a URL, an HTML file"),
        ("localhost:99999", "not a valid URL"),
        ("demo:stor", "Did you mean store"),
    ],
)
def test_what_is_no_target(typed, message):
    with pytest.raises(InputError, match=message):
        serve(typed)


def test_a_page_is_served_with_its_folder_but_not_its_hidden_files(tmp_path):
    (tmp_path / "my page.html").write_text("<p>Hello")
    (tmp_path / ".env").write_text("KEY=1")
    with serve(f"{tmp_path}/my page.html?x=1") as url, httpx.Client(trust_env=False) as client:
        root = url.removesuffix("my%20page.html?x=1")
        assert client.get(url).text == "<p>Hello"
        assert client.get(f"{root}.env").status_code == client.get(root).status_code == 404
        assert client.get(url, headers={"Host": "elsewhere.test:80"}).status_code == 404
