from tests.views.browser import Site, address_in


def test_the_page_opens_the_pull_request_once_and_links_to_it(on_github, repo):
    repo.plan({"id": "a", "run": "touch a"}, workspace="worktree", forge=on_github.keys)
    repo.start()
    page = Site(repo)
    form = address_in(page.get("/"), '<form id="pr"')
    assert on_github.requests == 0
    assert [page.send(form, {"draft": "on"})[0] for _ in range(2)] == [200, 200]
    [pull] = on_github.pulls()
    assert pull["draft"] and f'<a href="{pull["html_url"]}" rel="noreferrer">Pull request 1</a>' in page.get("/")
    status, said = page.send(address_in(page.get("/ship"), '<form id="ship"'), {"pr": "on"})
    assert status == 200 and "Pull request 2" in said
