import json

SHOP = """
var model = {seats: 41, total: 4900, count: 0};
const book = () => { model.seats--; model.total += 1250; model.count++; };
tool('sound', () => {
  book();
  seats.textContent = model.seats;
  $('li b').textContent = `$${(model.total / 100).toFixed(2)}`;
});
tool('faulty', book);
"""
BODY = "<h1 id=seats>41</h1><ul><li>Basket<li>Total <b>$49.00</b></ul><p id=errors>0</p>"


async def test_the_printed_line_makes_inferred_bindings_permanent(here, write_page, tmp_path):
    words = "call", write_page(BODY, SHOP), "--state", "model"
    sound = (await here(*words, "sound")).stdout
    assert 'parity, inferred: ui.seats shows "40", and app.seats is 40' in sound
    assert ", but" not in sound
    (tmp_path / "webmcp-inspector.yaml").write_text(sound.rpartition(".yaml:  ")[2])
    kept = json.loads((await here(*words, "sound", "--json")).stdout)
    assert sorted((row["binding"]["path"], row["verdict"]) for row in kept["parity"]) == [
        ("app.seats", "match"),
        ("app.total", "match"),
    ]
    assert kept["inferred_parity"] == []


async def test_a_screen_left_behind_is_told_but_not_a_small_number(here, write_page):
    done = await here("call", write_page(BODY, SHOP), "--state", "model", "faulty", "--json")
    [row] = json.loads(done.stdout)["inferred_parity"]
    assert (row["screen"], row["rendered"], row["path"], row["value"]) == ("ui.seats", "41", "app.seats", 40)
    assert (done.returncode, row["verdict"], row["binding"]["selector"]) == (0, "mismatch", "#seats")
