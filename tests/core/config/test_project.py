import pytest

from recall.core._config.projects import identify, normalise
from tests.user import git, repository


@pytest.mark.parametrize(
    "remote",
    [
        "git@example.com:acme/shop.git",
        "https://example.com/Acme/Shop",
        "ssh://git@example.com:2222/acme/shop.git/",
        "https://user:hunter22@example.com/acme/shop.git",
        "example.com/acme/shop",
    ],
)
def test_spellings_of_a_remote(remote):
    assert normalise(remote) == "example.com/acme/shop"


def test_worktree_subfolder_and_symlink_are_one_project(isolated):
    main = repository(isolated / "api")
    git(main, "commit", "--allow-empty", "-m", "Start")
    git(main, "worktree", "add", str(isolated / "feature"))
    (main / "src").mkdir()
    (isolated / "link").symlink_to(main)
    places = [main, main / "src", isolated / "feature", isolated / "link"]
    assert {identify(str(place)).id for place in places} == {str(main)}


def test_two_repositories_of_one_name_are_two_projects(isolated):
    one, other = (repository(isolated / parent / "api") for parent in "ab")
    assert identify(str(one)).id != identify(str(other)).id


def test_a_plain_folder_is_its_own_project_even_without_git(isolated, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert identify(str(isolated)).id == str(isolated)
