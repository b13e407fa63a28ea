"""What the critic is told. It hears nothing of what the musicians say about their work."""

from collections.abc import Collection, Mapping, Sequence

from conductor.agents.prompts.layout import EVIDENCE_ONLY, bullets, document, fenced, section, shortened
from conductor.agents.prompts.work import mandatory
from conductor.plan.model import Settings

_FINDINGS = 8000  # characters


def critic(
    settings: Settings,
    numbers: Collection[int],
    earlier_faults: Mapping[int, str],
    change: str,
    findings: Sequence[str],
) -> str:
    """It judges the criteria with these `numbers`, which count all of `accept` from 1."""
    listed = [
        f"{number}. {each.text}" + ("" if number in numbers else " (Judged already: leave it out.)")
        for number, each in enumerate(settings.accept, 1)
    ]
    faults = [f"Criterion {number}:\n{fenced(evidence)}" for number, evidence in earlier_faults.items()]
    example = f'{{"number": {min(numbers)}, "verdict": "met" or "unmet" or "unknown", "evidence": "..."}}'
    return document(
        "You are the critic. Coding agents have worked towards a goal, and say that they are done. Find out whether "
        "each criterion holds. The current folder holds the result. Nobody can answer a question in this conversation.",
        section("The goal", settings.goal),
        section("The criteria", "\n".join(listed)),
        mandatory(settings),
        section("What was unmet before the last change: try it again", *faults),
        section("What the run changed", *_change(change, settings)),
        section("What Conductor noticed on the way", shortened(bullets(findings), _FINDINGS)),
        section("How to judge", bullets(_method(settings))),
        section(
            "Your answer",
            bullets(_VERDICTS),
            EVIDENCE_ONLY,
            f'End your reply with one JSON object on one line:\n\n{{"criteria": [{example}]}}',
        ),
    )


def unprepared(prompt: str, settings: Settings, failure: str = "") -> str:
    """For a workspace in which `setup` has failed, or was not run."""
    if failure:
        words = f"The plan's set-up failed here, though it has passed on these files before.\n\n{fenced(failure)}"
    else:
        commands = fenced("\n".join(settings.setup))
        words = f"The plan's set-up has not been run here. Run what you need of it, inside this folder:\n\n{commands}"
    return document(prompt.rstrip(), section("This folder is not set up", words))


def _change(change: str, settings: Settings) -> list[str]:
    if settings.workspace == "shared":
        return ["There is no diff. The folder is a copy of the project, without `.git` and the files that git ignores."]
    return [change, "`git diff HEAD^` prints all of it, however long."] if change else ["Nothing."]


def _method(settings: Settings) -> list[str]:
    passing = f"`{'; '.join(settings.check)}` passes on these files already. Do not spend time on it."
    return [
        "Use the product as its user would: run it, call it, read what it wrote. Try the edges that a criterion names. "
        "The agents wrote the new tests too, so those prove nothing by themselves.",
        *([passing] if settings.check else []),
        *(
            [f"This folder has been set up with `{'; '.join(settings.setup)}`, unless said below."]
            if settings.setup
            else []
        ),
        "This folder is thrown away afterwards. Mend nothing, and keep your own scripts in $TMPDIR.",
        "Change nothing outside it: install nothing there, and deploy, publish and send nothing.",
        "Judge what each criterion says, in the light of the goal. Style and wishes of your own do not count.",
    ]


_VERDICTS = (
    "`met`: you saw it hold. The evidence says what you ran and what came back, in a sentence or two for the user.",
    "`unmet`: you saw it fail. An agent will repair it from your evidence alone, so give the exact command or input, "
    "what happened, and what should have.",
    "`unknown`: it cannot be tried here, as when it needs a service or a key that is missing. Say what is lacking.",
)
