"""Each experiment on a page with the fault and on its sound twin. No page speaks English."""

from typing import NamedTuple

import pytest

from inspector.audit.auditor import findings_in
from inspector.model.network import STOP_WRITES, NetworkRule

PRELUDE = """
const WAREN = [{id: 'w1', titel: 'Lampe', preis: 30}, {id: 'w2', titel: 'Stuhl', preis: 45},
  {id: 'w3', titel: 'Teppich', preis: 70}];
let korb = JSON.parse(localStorage.korb ?? '[]');
const ware = (id) => WAREN.find((each) => each.id === id);
const sichern = () => { localStorage.korb = JSON.stringify(korb); };
const zeichnen = () => {
  $('#anzahl').textContent = korb.reduce((sum, each) => sum + each.menge, 0);
  $('#liste').innerHTML = korb.map((each) => `<li>${each.titel}</li>`).join('');
};
const hinzu = (id, menge = 1) => {
  const zeile = korb.find((each) => each.id === id);
  if (zeile) zeile.menge += menge; else korb.push({...ware(id), menge});
};
const melden = (text) => $('#meldung').insertAdjacentHTML('beforeend', `<p>${text}</p>`);
const nimmt = (properties, required = []) => ({inputSchema: {type: 'object', properties, required}});
const LIEST = {annotations: {readOnlyHint: true}};
const NEIN = 'Das geht leider nicht';
tool('waren', () => WAREN, LIEST);
tool('rein', ({id, menge}) => { hinzu(id, menge); sichern(); zeichnen(); return 'Erledigt'; });
zeichnen();
"""
BODY = "<h1>Laden</h1><b id=anzahl></b><ul id=liste></ul><p id=anzeige>Anfang</p><div id=meldung></div>"
FRESH, RELOAD = "fresh", "reload"
AGREES, FAILS = NetworkRule(writes=True, status=200, echo=True), STOP_WRITES


class Case(NamedTuple):
    script: str
    steps: list
    rule: str
    tier: str = "bug"


def x(**args):
    return ("x", args)


def rein(id, **more):
    return ("rein", {"id": id, **more})


WAREN, KORB = ("waren", {}), ("korb", {})
READER = "tool('korb', () => ({zeilen: korb}), LIEST);"
CASES = {
    "an error after the answer": Case(
        "tool('x', () => { setTimeout(() => FAULT && null.x); return 'Gut'; })", [x()], "page-error"
    ),
    "a blank page": Case(
        "tool('x', () => { setTimeout(() => { if (FAULT) { document.body.textContent = ''; null.x; } }); })",
        [x()],
        "page-breaks",
    ),
    "garbage on screen": Case(
        "tool('x', ({a}) => { $('#anzeige').textContent = `Hallo ${FAULT ? a : a ?? 'Gast'}`; })",
        [x()],
        "garbage-on-screen",
    ),
    "garbage in the answer": Case(
        "tool('x', () => { hinzu('w1'); zeichnen(); return `${korb[0][FAULT ? 'name' : 'titel']} dazu`; })",
        [x()],
        "garbage-in-result",
    ),
    "a made-up id, behind a toast": Case(
        """tool('x', ({id}) => { melden('Wird bearbeitet');
          if (ware(id)) { hinzu(id); zeichnen(); } else if (!FAULT) return NEIN;
          return `${ware(id)?.titel ?? id} liegt im Korb`; })""",
        [WAREN, x(id="w1"), FRESH, WAREN, x(id="w9871")],
        "false-success",
    ),
    "a made-up id that removes the last row": Case(
        """tool('x', ({id}) => { const at = korb.findIndex((each) => each.id === id);
          if (at < 0 && !FAULT) return '未找到该商品';
          korb.splice(at, 1); sichern(); zeichnen(); return '已删除商品'; })""",
        [rein("w1"), rein("w2"), x(id="w1"), FRESH, rein("w1"), rein("w2"), x(id="w9871")],
        "false-success",
    ),
    "a made-up id that shows the first item": Case(
        """tool('x', ({id}) => { if (!ware(id) && !FAULT) return {gut: false};
          $('#anzeige').textContent = (ware(id) ?? WAREN[0]).titel; return {gut: true}; })""",
        [WAREN, x(id="w1"), FRESH, WAREN, x(id="w2"), FRESH, WAREN, x(id="w9871")],
        "false-success",
    ),
    "an hour that was not offered": Case(
        """tool('frei', () => ({stunden: [9, 10]}), LIEST);
        tool('x', ({stunde}) => { if (!FAULT && stunde > 10) return NEIN;
          $('#anzeige').textContent = `Gebucht um ${stunde}`; return 'Gebucht'; })""",
        [("frei", {}), x(stunde=9), FRESH, ("frei", {}), x(stunde=23)],
        "accepts-unoffered",
        "suspect",
    ),
    "the wrong row": Case(
        "tool('x', ({id}) => { hinzu(FAULT ? WAREN[id[1]].id : id); zeichnen(); return 'Gut'; })",
        [WAREN, x(id="w1")],
        "wrong-item",
    ),
    "an amount below the minimum": Case(
        """tool('x', ({menge}) => { if (menge < 1 && !FAULT) { melden(NEIN); return NEIN; }
          hinzu('w1', menge); sichern(); zeichnen(); return 'Gut'; }, nimmt({menge: {minimum: 1}}))""",
        [x(menge=2), FRESH, x(menge=-3)],
        "schema-not-enforced",
    ),
    "success after a failed write": Case(
        """tool('x', async () => { const {ok} = await fetch('/korb', {method: 'POST'});
          return ok || FAULT ? {gut: true} : {gut: false}; })""",
        [FAILS, x()],
        "false-success",
    ),
    "an optimistic change that stays": Case(
        """tool('x', async ({text}) => { $('#anzeige').textContent = text;
          if ((await fetch('/text', {method: 'POST', body: '{}'})).ok) return 'Gespeichert';
          if (!FAULT) $('#anzeige').textContent = 'Anfang';
          return NEIN; })""",
        [AGREES, x(text="Quitte"), FAILS, FRESH, x(text="Quitte")],
        "changed-despite-error",
    ),
    "a change before the check": Case(
        """tool('x', ({ort}) => { if (FAULT || ort === 'Ulm') $('#anzeige').textContent = ort;
          return ort === 'Ulm' ? {gut: true} : {gut: false, grund: NEIN}; })""",
        [x(ort="Ulm"), FRESH, x(ort="Zzqxv")],
        "changed-despite-error",
    ),
    "a lock that a refusal keeps": Case(
        """let gesperrt = false;
        tool('x', ({id}) => { if (gesperrt) throw new Error('Besetzt');
          if (!ware(id)) { gesperrt = FAULT; throw new Error(NEIN); }
          hinzu(id); zeichnen(); return 'Gut'; })""",
        [x(id="w1"), FRESH, x(id="w9"), x(id="w1")],
        "changed-despite-error",
    ),
    "drawn only by a reload": Case(
        "tool('x', ({id}) => { hinzu(id); sichern(); if (!FAULT) zeichnen(); return 'Gut'; })",
        [x(id="w2"), RELOAD],
        "stale-ui",
    ),
    "a badge that a later call repairs": Case(
        READER + "tool('x', ({menge}) => { korb[0].menge = menge; sichern(); if (!FAULT) zeichnen(); })",
        [KORB, rein("w1"), KORB, x(menge=4), KORB, rein("w2"), KORB],
        "stale-ui",
    ),
    "an edit that is not saved": Case(
        READER + "tool('x', ({menge}) => { korb[0].menge = menge; zeichnen(); if (!FAULT) sichern(); })",
        [KORB, rein("w1"), KORB, x(menge=4), KORB, RELOAD, KORB],
        "not-saved",
    ),
    "a read tool that is one step behind": Case(
        """let alt = 0;
        const jetzt = () => Number($('#anzahl').textContent);
        tool('korb', () => ({stück: FAULT ? alt : jetzt()}), LIEST);
        tool('x', ({menge}) => { alt = jetzt(); hinzu('w1', menge); zeichnen(); return 'Gut'; })""",
        [KORB, x(menge=3), KORB, x(menge=4), KORB, x(menge=5), KORB],
        "stale-answer",
    ),
    "a repeat that writes again": Case(
        """tool('x', () => { if (FAULT || !korb.length) korb.push({...WAREN[0], menge: 1});
          sichern(); zeichnen(); return 'Gut'; }, {annotations: {idempotentHint: true}})""",
        [x(), x()],
        "not-idempotent",
    ),
    "a repeat that the badge misses": Case(
        """tool('x', ({id}) => { const neu = !korb.some((each) => each.id === id);
          hinzu(id); if (neu || !FAULT) zeichnen(); return 'Gut'; })""",
        [x(id="w1"), x(id="w1"), x(id="w2")],
        "false-success",
    ),
    "a count that is joined as text": Case(
        """tool('x', () => { const alt = $('#anzahl').textContent;
          $('#anzahl').textContent = Number((FAULT ? alt : Number(alt)) + 1); return 'Gut'; })""",
        [x(), x()],
        "wrong-total",
    ),
    "a total of unit prices": Case(
        """tool('x', ({menge}) => { hinzu('w1', menge); zeichnen();
          const zeilen = korb.map((each) => ({...each, betrag: each.preis * each.menge}));
          return {zeilen, summe: FAULT ? zeilen[0].preis : zeilen[0].betrag}; })""",
        [x(menge=3)],
        "wrong-total",
    ),
    "a zero that is dropped": Case(
        READER
        + "tool('x', ({preis}) => { if (preis || !FAULT) korb[0].preis = preis; sichern(); return 'Gut'; })",
        [rein("w1"), KORB, x(preis=7), KORB, FRESH, rein("w1"), KORB, x(preis=0), KORB],
        "false-success",
    ),
    "a field that an update wipes": Case(
        """tool('x', ({id, preis, titel = FAULT ? '' : korb[0].titel}) => {
          Object.assign(korb[0], {preis, titel}); sichern(); return 'Gut';
        }, nimmt({id: {}, preis: {}, titel: {}, menge: {}}))""",
        [rein("w1"), x(id="w1", preis=7)],
        "loses-data",
    ),
    "an amount that is ignored": Case(
        "tool('x', ({menge}) => { hinzu('w1', FAULT ? 2 : menge); zeichnen(); return `${menge} dazu`; })",
        [x(menge=2), FRESH, x(menge=5)],
        "ignored-argument",
        "suspect",
    ),
    "an id that was never stored": Case(
        """tool('x', () => { const id = crypto.randomUUID();
          korb.push({id: FAULT ? crypto.randomUUID() : id, titel: 'Neu', menge: 1});
          sichern(); return {id}; });
        tool('y', ({id}) => { if (!korb.some((each) => each.id === id)) throw new Error(NEIN); })""",
        [x(), ("y", lambda answer: answer)],
        "false-success",
    ),
    "a pattern that refuses an offer": Case(
        """tool('plan', () => ({zeiten: ['2:00', '10:15']}), LIEST);
        tool('x', () => 'Gut', nimmt({zeit: {
          pattern: FAULT ? '^[12]:\\\\d\\\\d$' : '^\\\\d+:\\\\d\\\\d$'}}))""",
        [("plan", {}), x(zeit="2:00")],
        "schema-refuses-own-value",
    ),
    "a pattern that refuses its example": Case(
        """tool('x', () => 'Gut', nimmt({platz: {pattern: FAULT ? '^[1-30][A-D]$' : '^\\\\d+[A-D]$',
          description: "Als 'ZZB', etwa '17B'"}}))""",
        [],
        "schema-refuses-own-value",
    ),
    "a read tool that empties the cart": Case(
        "tool('x', () => { const alt = korb; if (FAULT) korb = []; sichern(); return alt; }, LIEST)",
        [rein("w1"), x()],
        "false-read-only",
    ),
}
SOUND = {
    "a badge that counts lines": (
        READER
        + """tool('x', ({id}) => { hinzu(id); $('#anzeige').textContent = `${korb.length} Zeilen`; });
        tool('leer', () => { korb = []; $('#anzeige').textContent = '0 Zeilen'; })""",
        [("leer", {}), KORB, x(id="w1"), KORB, x(id="w1"), KORB, ("leer", {}), KORB],
    ),
    "a filter that hides rows": (
        READER + "tool('x', ({wort}) => { $('#liste').innerHTML = korb.filter((each) => "
        "each.titel.includes(wort)).map((each) => `<li>${each.titel}</li>`).join(''); return 'Gut'; })",
        [rein("w1"), KORB, rein("w2"), KORB, x(wort="Lampe"), KORB, x(wort="Zzqxv"), KORB, RELOAD, KORB],
    ),
    "a setter that is called twice": (
        "tool('x', ({stufe}) => { $('#anzahl').textContent = stufe; return {gut: true}; })",
        [x(stufe=1), x(stufe=1), x(stufe=7), x(stufe=7)],
    ),
    "a favourite that is added twice": (
        """tool('x', ({id}) => { if (!korb.length) korb.push({id, titel: 'Lampe'}); sichern();
          $('#anzahl').textContent = korb.length; return {gut: true}; })""",
        [x(id="w1"), x(id="w1")],
    ),
    "analytics beside a change that is stored": (
        """tool('x', async () => { hinzu('w1'); sichern(); zeichnen();
          await fetch('/api/events', {method: 'POST'}); return {gut: true}; })""",
        [FAILS, x()],
    ),
    "a level that is cut down to its limit": (
        """tool('x', ({stufe}) => { $('#anzahl').textContent = Math.min(stufe, 100);
          return {gut: true, stufe: Math.min(stufe, 100)}; })""",
        [x(stufe=100), x(stufe=1000)],
    ),
    "a refusal that quotes what is missing": (
        """tool('x', ({id}) => { if (!ware(id)) { melden(`Keine Ware ${id}`); return `Keine Ware ${id}`; }
          hinzu(id); zeichnen(); return 'Liegt im Korb'; }, nimmt({id: {type: 'string'}}, ['id']))""",
        [x(id="w1"), FRESH, x(), x(id="w9871")],
    ),
}
MAY_BE_MEANT = {
    "telemetry that is awaited": (
        """tool('x', async () => { $('#anzeige').textContent = 'Dunkel';
          await fetch('/analytics', {method: 'POST'}); return {gut: true}; })""",
        [FAILS, x()],
    ),
    "a related row": ("tool('x', () => WAREN[1], LIEST)", [WAREN, x(id="w1")]),
    "a count of guesses": (
        """tool('x', ({wort}) => { $('#anzahl').textContent++;
          return wort === 'Ulm' ? {gut: true} : {gut: false, grund: NEIN}; })""",
        [x(wort="Ulm"), FRESH, x(wort="Bonn")],
    ),
    "a draft with a button to save it": (
        READER + "tool('x', ({menge}) => { korb[0].menge = menge; zeichnen(); }); tool('y', sichern);",
        [KORB, rein("w1"), KORB, x(menge=3), KORB, ("y", {}), KORB, x(menge=4), KORB, RELOAD, KORB],
    ),
}


@pytest.fixture
def judged(open_page):
    async def play(script, steps, fault=False):
        page, answer = await open_page(BODY, f"const FAULT = {int(fault)} > 0; {PRELUDE} {script}"), None
        for step in steps:
            if isinstance(step, NetworkRule):
                await page.set_network([step])
            elif step in (FRESH, RELOAD):
                await (page.open() if step == FRESH else page.reload())
            else:
                name, args = step
                answer = (await page.call(name, args(answer) if callable(args) else args, force=True)).result
        await page.list_tools() if not steps else None
        return {(each.rule, each.tier) for each in findings_in(page.recording) if each.tier != "advice"}

    return play


@pytest.mark.parametrize("name", CASES)
async def test_the_fault_is_found_and_its_twin_is_not(judged, name):
    case = CASES[name]
    assert (case.rule, case.tier) in await judged(case.script, case.steps, fault=True)
    assert await judged(case.script, case.steps) == set()


@pytest.mark.parametrize("name", MAY_BE_MEANT)
async def test_what_may_be_meant_is_no_bug(judged, name):
    assert {tier for _, tier in await judged(*MAY_BE_MEANT[name])} == {"suspect"}


@pytest.mark.parametrize("name", SOUND)
async def test_what_only_looks_like_a_fault(judged, name):
    assert await judged(*SOUND[name]) == set()
