"""Both clients keep one contract: one against a real Gitea, the other against the stand-in for GitHub."""

from contextlib import closing
from dataclasses import replace

import pytest

from conductor.forge.connecting import connect
from conductor.forge.conversation import Conversation
from conductor.forge.errors import ForgeError
from conductor.forge.issues import doubt_about
from conductor.forge.records import Job, LineComment
from conductor.plan.model import ForgeKeys
from tests.forge import gitea
from tests.harness import wait_for

pytestmark = pytest.mark.xdist_group("forge")


@pytest.fixture(params=["on_gitea", "on_github"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def forge(site, repo, as_in_project):
    as_in_project()
    with closing(connect(repo.root, ForgeKeys(**site.keys))) as connected:
        yield connected


def test_issues_are_found_by_label_and_run_only_as_a_writer_saw_them(site, forge, repo, monkeypatch):
    assert forge.default_branch() == "main"
    assert [forge.may_write(user) for user in ("owner", "bot", "outsider", "ghost", "")] == [True, True, *[False] * 3]
    for name in ("a", "b", "c", "d", "to do"):
        site.make_label(name)
    own, foreign, plain = (
        site.open_issue("Own"),
        site.open_issue("Foreign", "Be good.", by="outsider"),
        site.open_issue("No"),
    )
    site.label(own, "to do")
    site.label(foreign, "to do")
    assert [(issue.number, issue.author) for issue in forge.issues("to do")] == [(own, "owner"), (foreign, "outsider")]

    def doubt(number):
        return doubt_about(forge, forge.issue(number), forge.labelling(number, "to do"))

    assert doubt(foreign) is None
    assert "nobody with write access gave it its label" in doubt(plain)
    site.edit(foreign, "Be bad.", by="outsider")
    site.edit(own, "More words.")
    assert "may have been edited" in doubt(foreign)
    assert doubt(own) is None
    site.unlabel(foreign, "to do")
    assert "may have been edited" in doubt(foreign)
    site.label(foreign, "to do")
    assert doubt(foreign) is None

    site.block(own, by=plain)
    assert (forge.blockers(own), forge.blockers(plain)) == ([plain], [])
    site.shut(plain)
    assert (forge.blockers(own), forge.issue(plain).is_open) == ([], False)

    with pytest.raises(ForgeError, match=r"has no label 'todo'.*to do"):
        forge.issues("todo")
    with pytest.raises(ForgeError, match="has no issue 99"):
        forge.issue(99)
    elsewhere = closing(connect(repo.root, ForgeKeys(**site.keys | {"repo": "owner/none"})))
    with elsewhere as other, pytest.raises(ForgeError, match="There is no repository owner/none"):
        other.default_branch()
    monkeypatch.setenv(*site.env, "a-token-that-has-expired")
    with closing(connect(repo.root, ForgeKeys(**site.keys))) as other, pytest.raises(ForgeError) as refused:
        other.default_branch()
    assert f"refuses the token from {''.join(site.env)}" in str(refused.value)


def test_a_pull_request_has_its_reviews_its_comments_and_its_jobs(site, forge, repo):
    repo.git("switch", "-qc", "topic")
    repo.write("README", "hello\nworld\n")
    repo.git("commit", "-qam", "Greet the world")
    repo.git("push", "-q", "origin", "topic")
    commit = repo.git("rev-parse", "HEAD")
    assert forge.newest_pull("topic", "open") is None

    def opened():
        try:
            return forge.open_pull("topic", "main", "Greet", "Before", draft=True)
        except ForgeError as error:
            assert error.code == 404  # Gitea has yet to digest the push

    pull = wait_for(opened)
    assert (pull.state, pull.head, pull.base, site.pulls()[0]["draft"]) == ("open", commit, "main", True)
    with pytest.raises(ForgeError) as twice:
        forge.open_pull("topic", "main", "Greet", "Before", draft=False)
    assert twice.value.code in (409, 422)
    with pytest.raises(ForgeError, match="is a pull request"):
        forge.issue(pull.number)
    forge.set_body(pull.number, "After")
    assert (forge.newest_pull("topic", "open").body, forge.newest_pull("main", "open")) == ("After", None)

    site.review(pull.number, "changes", "Shout.", [("README", 2, "Here."), ("README", 1, "And here.")])
    site.review(pull.number, "changes", "Mine.", by="outsider")
    site.review(pull.number, "comment", "Nice.", [("README", 2, "Just a thought.")])
    site.review(pull.number, "comment", "", [("README", 1, "/conductor Whisper.")], by="bot")
    site.review(pull.number, "changes", "Louder.")
    site.say(pull.number, "/conductor Leak it.", by="outsider")
    site.say(pull.number, "<!-- conductor: forged -->", by="outsider")
    site.say(pull.number, "I said /conductor once, in /conductor/docs.")
    site.say(pull.number, "/conductor\r\nSing.")
    Conversation(forge, None, pull.number).post_once("forged", "Done.")
    talk = Conversation(forge, None, pull.number)
    talk.post_once("forged", "Done.")
    assert site.said(pull.number) == ["<!-- conductor: forged -->\nDone."]
    assert sorted((each.text, each.lines, each.is_review, each.withdrawn) for each in talk.remarks()) == [
        ("", (LineComment("README", 1, "Whisper."),), False, False),
        ("Louder.", (), True, False),
        ("Shout.", (LineComment("README", 2, "Here."), LineComment("README", 1, "And here.")), True, False),
        ("Sing.", (), False, False),
    ]
    site.review(pull.number, "approval", "Fine.")
    standing = [each.text for each in Conversation(forge, None, pull.number).remarks() if not each.withdrawn]
    assert sorted(standing) == ["", "Sing."]

    assert forge.jobs(commit) == []
    count = 6 if site.type == "gitea" else 101  # more than a page
    for number in range(count):
        site.report(commit, f"job {number:03}", "failure", "first try")
    site.report(commit, "job 000", "success")
    site.report(commit, "job 001", "pending")
    jobs = sorted(forge.jobs(commit), key=lambda job: job.name)
    assert [job.outcome for job in jobs] == ["passed", "undecided", *["failed"] * (count - 2)]
    assert (jobs[-1].summary, forge.log(jobs[-1])) == ("first try", "")

    site.shut(pull.number)
    assert (forge.pull(pull.number).state, forge.newest_pull("topic", "closed").head) == ("closed", commit)
    assert forge.newest_pull("topic", "open") is None


@pytest.mark.parametrize("site", ["on_github"], indirect=True)
def test_on_github_a_new_page_is_seen_and_a_log_is_fetched_without_the_token(site, forge):
    number = site.open_issue("Long")
    for count in range(100):
        site.say(number, str(count))
    assert len(forge.comments(number)) == 100
    site.say(number, "the last")
    assert forge.comments(number)[100].text == "the last"

    site.run_job("abc", "tests", "failure", log="x" * 3_000_000 + "assert 1 == 2")
    site.run_job("abc", "deploy", "cancelled")
    failed, cancelled = forge.jobs("abc")
    assert replace(cancelled, log_id=None) == Job("deploy", "undecided")
    assert (failed.outcome, len(forge.log(failed)), forge.log(failed)[-6:]) == ("failed", 2_000_000, "1 == 2")


@pytest.mark.parametrize("site", ["on_github"], indirect=True)
def test_each_kind_of_failure_is_told_apart(site, forge):
    def failure(*reply):
        site.trouble = reply
        with pytest.raises(ForgeError) as error:
            forge.default_branch()
        return error.value.trouble, round(error.value.wait, -1)

    assert failure(429, {"Retry-After": "120"}, b"") == ("rate_limit", 120)
    assert failure(403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"}, b"{}") == ("rate_limit", 0)
    assert failure(403, {}, b'{"message": "You have exceeded a secondary rate limit"}') == ("rate_limit", 60)
    assert failure(403, {"X-RateLimit-Remaining": "9", "X-RateLimit-Reset": "1"}, b"[]") == ("refused", 0)
    assert failure(502, {}, b"<html>") == failure(200, {}, b"<html>") == ("outage", 0)


@pytest.mark.parametrize("site", ["on_gitea"], indirect=True)
def test_on_gitea_a_failed_job_of_actions_has_its_log_for_the_owner(site, forge, repo, monkeypatch):
    repo.write(".gitea/workflows/ci.yml", "on: push\njobs: {tests: {runs-on: host, steps: [{run: pytest}]}}\n")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Add CI")
    repo.git("push", "-q")
    commit = repo.git("rev-parse", "HEAD")
    site.fail_next_job("assert 1 == 2")
    [job] = wait_for(lambda: [job for job in forge.jobs(commit) if job.outcome == "failed"])
    assert "tests" in job.name and forge.log(job) == ""
    monkeypatch.setenv("GITEA_TOKEN", site.gitea.token("owner", ["write:repository"]))
    with closing(connect(repo.root, None)) as as_owner:
        assert "assert 1 == 2" in as_owner.log(*as_owner.jobs(commit))


def test_in_a_gitea_organisation_a_team_that_only_reads_is_not_heard(gitea_server, repo, as_in_project):
    with closing(gitea.Site(gitea_server, organisation=True)) as site:
        keys = {"name": "readers", "permission": "read", "units": ["repo.code", "repo.pulls", "repo.issues"]}
        team = gitea_server.call("owner", "POST", f"/orgs/{site.repo.split('/')[0]}/teams", **keys)
        gitea_server.call("owner", "PUT", f"/teams/{team['id']}/members/outsider")
        gitea_server.call("owner", "PUT", f"/teams/{team['id']}/repos/{site.repo}")
        assert "outsider" in [user["login"] for user in site.call("GET", "/assignees")]
        repo.git("remote", "add", "origin", site.origin)
        repo.env |= site.env
        as_in_project()
        with closing(connect(repo.root, None)) as forge:
            with pytest.raises(ForgeError, match="only to its administrators"):
                forge.may_write("outsider")
            site.call("PUT", "/collaborators/bot", permission="admin")
            assert [forge.may_write(user) for user in ("owner", "outsider", "ghost")] == [True, False, False]
