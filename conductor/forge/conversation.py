"""What has been said on an issue or a pull request. Only people who may write to the repository are heard."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from conductor.forge import text
from conductor.forge.interface import Forge
from conductor.forge.records import Remark, Review
from conductor.words import plain

_CALL = re.compile(r"\s*/conductor(?![\w/.-])[:,]?\s*")


class Conversation:
    """The comments and reviews of an issue and its pull request, as they were when read."""

    def __init__(self, forge: Forge, issue: int | None, pull: int | None) -> None:
        self._forge = forge
        self._thread = pull or issue
        self._comments = [comment for number in (issue, pull) if number for comment in forge.comments(number)]
        self._reviews = forge.reviews(pull) if pull else []
        self._may_write = cache(forge.may_write)
        # Anyone can type a marker, to keep a comment from being posted.
        is_trusted = cache(forge.may_be_conductor)
        self.posted = [key for each in self._comments if (key := text.key_of(each.text)) and is_trusted(each.author)]
        self.last_word = max([0, *(each.at for each in self._comments), *(each.at for each in self._reviews)])

    def post_once(self, key: str, words: str) -> None:
        if self._thread and key not in self.posted:
            self._forge.comment(self._thread, text.marked(key, words))
            self.posted.append(key)

    def remarks(self) -> tuple[Remark, ...]:
        said = sorted(self._said(), key=lambda pair: pair[0])
        return tuple(remark for _, remark in said if self._may_write(remark.author))

    def _said(self) -> Iterator[tuple[float, Remark]]:
        for comment in self._comments:
            if _CALL.match(comment.text):
                yield comment.at, Remark(f"pr-comment-{comment.id}", comment.author, _words(comment.text))
        for place, review in enumerate(self._reviews):
            if remark := _remark_in(review, self._reviews[place + 1 :]):
                yield review.at, remark


def _remark_in(review: Review, later: Sequence[Review]) -> Remark | None:
    """A pull request's author cannot request changes, so `/conductor` counts in any review, and on any line."""
    is_request = review.verdict == "changes"
    is_whole = is_request or bool(_CALL.match(review.text))
    lines = [
        replace(line, path=plain(line.path), text=_words(line.text))
        for line in review.lines
        if is_whole or _CALL.match(line.text)
    ]
    if not is_whole and not lines:
        return None
    withdrawn = is_request and any((each.author, each.verdict) == (review.author, "approval") for each in later)
    words = _words(review.text) if is_whole else ""
    return Remark(f"pr-review-{review.id}", review.author, words, tuple(lines), is_request, withdrawn)


def _words(said: str) -> str:
    call = _CALL.match(said)
    return plain(said[call.end() :] if call else said).strip()
