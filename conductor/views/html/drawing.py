"""Draws a template. Whatever is put into one stays text."""

import re
import time
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from conductor.policy.findings import SERIAL_CHECKS
from conductor.store.schema import seconds_of
from conductor.views import text
from conductor.views.html import wording
from conductor.views.read.findings import folded
from conductor.views.read.report import Report
from conductor.views.read.story import word_for
from conductor.words import counted, plain, some
from musician.states import CONDUCTOR


def draw(template: str, **facts: object) -> str:
    return _environment().get_template(template).render(facts)


def compile_templates() -> None:
    """Or else each is compiled when it is first drawn."""
    for name in _environment().list_templates():
        _environment().get_template(name)


def as_page(report: Report) -> str:
    return draw("report.html", run=report, address=None)


@cache
def asset(name: str) -> Markup:
    """The style or the script. Each is put into the document, which then needs no other file."""
    return Markup((files(__package__) / name).read_text("utf-8"))


def _prose(words: str) -> Markup:
    """What stands between backticks is set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(plain(words)))))


def _evidence(text: str) -> Markup:
    """Its headings, such as "Tried:", are set in bold."""
    escaped = re.sub(r"\n{3,}", "\n\n", str(escape(plain(text))))
    return Markup(re.sub(r"(?m)^[A-Z][a-z ]{3,30}:$", r"<strong>\g<0></strong>", escaped))


def _elapsed(began: str, ended: str | None = None) -> str:
    return text.duration((seconds_of(ended) if ended else time.time()) - seconds_of(began))


def _shown(value: object) -> object:
    if value is None:
        return ""
    return plain(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        clock=text.clock,
        counted=counted,
        duration=text.duration,
        elapsed=_elapsed,
        evidence=_evidence,
        figure="{:,}".format,
        folded=folded,
        gist=wording.gist,
        headline=text.headline,
        look=wording.look,
        prose=_prose,
        sentence=text.sentence,
        some=some,
        untold=wording.untold,
        whose=text.whose,
        within=wording.within,
        word=word_for,
    )
    environment.globals.update(
        asset=asset, spending=text.spending, wording=wording, CONDUCTOR=CONDUCTOR, SERIAL_CHECKS=SERIAL_CHECKS
    )
    return environment
