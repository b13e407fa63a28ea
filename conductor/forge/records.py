"""What a forge holds, in the terms that all forges share."""

from typing import Literal, TypedDict

from conductor.value import Value

# A refused token, a missing right and a rejected push need a person. The other two pass by themselves.
Trouble = Literal["refused", "rate_limit", "outage"]


class Issue(Value):
    number: int
    title: str
    body: str
    author: str
    url: str
    is_open: bool
    labels: tuple[str, ...]
    updated_at: float


class Labelling(Value):
    by: str
    at: float


class Pull(Value):
    number: int
    url: str
    state: Literal["open", "merged", "closed"]
    head: str  # a commit
    base: str  # a branch
    body: str = ""
    # The forge's word. Gitea also says so of a draft, and while it is still looking.
    may_conflict: bool = False


class PullRequest(TypedDict):
    """What is printed and stored of one."""

    number: int
    url: str


class Comment(Value):
    id: int
    author: str
    text: str
    at: float


class LineComment(Value):
    path: str
    line: int | None  # None for a comment on the whole file
    text: str


class Review(Value):
    """One that was submitted, and has not been dismissed."""

    id: int
    author: str
    text: str
    at: float
    verdict: Literal["changes", "approval", "comment"]
    lines: tuple[LineComment, ...] = ()


class Job(Value):
    """One of the things that CI runs for a commit."""

    name: str
    outcome: Literal["passed", "failed", "undecided"]
    summary: str = ""
    log_id: int | None = None  # None where the forge does not keep its log


class Remark(Value):
    """What someone who may write has asked of the run."""

    key: str  # the same for as long as the forge has it
    author: str
    text: str  # without `/conductor`
    lines: tuple[LineComment, ...] = ()
    is_review: bool = False  # one that requests changes, and so is never an answer
    withdrawn: bool = False  # its author has approved since


class News(Value):
    """What one visit found."""

    pull: Pull | None = None
    issue: Issue | None = None
    posted: tuple[str, ...] = ()  # the keys of Conductor's own comments
    remarks: tuple[Remark, ...] = ()  # oldest first
    last_word: float = 0  # when anyone last commented or reviewed
    is_current: bool = False  # the pull request's head is the branch's tip
    is_behind: bool = False  # it is over, and the branch has commits that it never got
    took: str = ""  # a commit that someone pushed, which is now the branch's tip
    theirs: str = ""  # one that has to be merged, since the branch has moved too
    conflict: str = ""  # the base's commit, if the branch no longer merges with it
    jobs: tuple[Job, ...] = ()  # of a current head; the summary of one that failed has its log
