"""Tells a refusal in any language, by how a step differs from a run of it that nobody disturbed."""

from inspector.model.paths import leaves
from inspector.model.values import Json
from inspector.races.live.page_run import LaneStep, PageRun
from inspector.races.live.step_writes import overlap, place_of, words_in

# Words are compared by their beginnings, so that a plural is no new word.
_STEM = 4


def declined(run: PageRun, step: LaneStep, usual: LaneStep | None) -> bool:
    """Tells whether a step that ended without an error said no all the same."""
    if usual is None or step.read_only or not step.accepted:
        return False
    work, usual_work = step.work, usual.work
    did_it_all = bool(work.places) and overlap(usual_work.places, work.places) == usual_work.places
    if step.call is None:
        # A person is answered on the screen.
        message = _stems(words_in([each.after for each in work.changes])) - _stems(usual.writes.words)
        return not did_it_all and bool(message - _data_words(run, step))
    if run.answer(step) == run.answer(usual):
        return False
    if usual_work.places and not work.places and not step.sent_a_write:
        return True
    own = own_words(run, step, usual)
    if own and own <= _stems(work.words):
        # What it wrote is its message.
        return True
    return not did_it_all and not is_in_form(run, step, usual)


def is_in_form(run: PageRun, step: LaneStep, usual: LaneStep) -> bool:
    """Tells whether the answer is the usual one with other data in it."""
    ours, theirs = _form(run.answer(step)), _form(run.answer(usual))
    return ours <= theirs and not own_words(run, step, usual)


def own_words(run: PageRun, step: LaneStep, usual: LaneStep) -> set[str]:
    """Returns the words of an answer that come neither from the usual answer nor from another step."""
    known = _stems(words_in(run.answer(usual), keys=True)) | _data_words(run, step)
    return _stems(words_in(run.answer(step))) - known


def _data_words(run: PageRun, step: LaneStep) -> set[str]:
    others = [each for each in run.steps.values() if each is not step]
    said = words_in([step.args, *(each.result for each in others)], keys=True)
    return _stems(said.union(*(each.writes.words for each in others)))


def _form(answer: Json) -> set[Json]:
    """A list holds data, of any length. Around it, a new key or a flag turned over says something else."""
    return {
        (place_of(path), leaf if isinstance(leaf, bool | None) else isinstance(leaf, str))
        for path, leaf in leaves(answer)
        if place_of(path) == path
    }


def _stems(words: set[str]) -> set[str]:
    return {word[:_STEM] for word in words}
