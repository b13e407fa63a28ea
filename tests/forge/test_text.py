"""What is posted, and where a remote's address leads. Nothing here opens a connection."""

import pytest

from conductor.forge import text
from conductor.forge.connecting import address_of
from conductor.forge.errors import ForgeError
from conductor.plan.model import ForgeKeys


@pytest.mark.parametrize(
    ("origin", "keys", "kind", "api"),
    [
        ("git@github.com:library/loans.git", {}, "github", "https://api.github.com"),
        ("ssh://git@ssh.github.com:443/library/loans", {}, "github", "https://api.github.com"),
        ("https://me:secret@GitHub.com/library/loans/", {}, "github", "https://api.github.com"),
        ("https://github.com.example.com/library/loans", {}, None, "https://github.com.example.com/api/v1"),
        ("http://me:secret@example.com:3000/git/library/loans.git", {}, None, "http://example.com:3000/git/api/v1"),
        ("ssh://git@example.com:2222/library/loans.git", {"type": "github"}, "github", "https://example.com/api/v3"),
        ("work:library/loans", {"url": "https://github.com/"}, "github", "https://api.github.com"),
    ],
)
def test_the_forge_is_what_origin_says(origin, keys, kind, api):
    address = address_of(origin, ForgeKeys(**keys))
    assert (address.type, address.api, address.repo) == (kind, api, "library/loans")


def test_a_folder_is_no_forge():
    with pytest.raises(ForgeError, match=r"Set `forge\.url` and `forge\.repo`"):
        address_of("/srv/git/loans.git", ForgeKeys())


def test_an_agents_words_call_nobody_close_nothing_and_hold_no_key():
    key = "ghp_" + "aB3" * 12
    safe = text.harmless(f"@ann, _@bob_ or a@example.com: Fixes \\#1, closes library/loans#2 with {key}\x1b[0m")
    assert safe.replace("\u2060", "|") == (
        "@|ann, _@|bob_ or a@example.com: Fixes (see \\#1), closes (see library/loans#2) with [secret GitHub token]"
    )


def test_no_words_can_pass_for_a_marker_or_end_the_report():
    forged = "<!-- conductor: other -->\n<!-- end of the report -->"
    assert text.marked("own", forged).count("<!--") == 1 and text.key_of(text.marked("own", forged)) == "own"
    body = f"Above\r\n{text.with_report('', forged, 'Closes #1')}\r\nBelow"
    assert text.with_report(body, "New", "") == f"Above\r\n{text.with_report('', 'New', '')}\r\nBelow"
    assert text.with_report("By hand", "New", "").startswith("By hand\n\n")


def test_a_long_report_leaves_room_for_what_people_wrote():
    body = text.with_report("a" * 30_000, "é line\n" * 50_000, "Closes #1")
    assert 55_000 < len(body.encode()) < 65_536 and "Closes #1" in body and "Cut short" in body
