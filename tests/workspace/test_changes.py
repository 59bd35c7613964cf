import os
import shutil

import pytest

from roost.model.errors import NotFound
from roost.sessions.review import changes as module
from roost.sessions.review.changes import changes
from roost.sessions.review.git import Git
from tests.workspace.repository import Repository

POEM = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.fixture
def repository(tmp_path):
    files = {"a.txt": "one\ntwo\n", "poem.txt": POEM, "sub/gone.txt": "bye\n", ".gitignore": "*.log\n"}
    return Repository.create(tmp_path / "저장소: a repo", files)


def by_path(folder, *paths):
    return {file.path: file for file in changes(str(folder), paths).files}


def test_every_kind_of_change_is_shown_with_its_own_diff(repository):
    odd = 'odd\t"name"\n*.txt'
    repository.write({"staged.txt": "staged\n"})
    repository.git("add", "staged.txt")
    (repository.path / "poem.txt").rename(repository.path / "시 한 편.txt")
    (repository.path / "sub/gone.txt").unlink()
    (repository.path / ".gitignore").chmod(0o755)
    repository.write(
        {
            "a.txt": "one\n둘\n",
            odd: "diff --git a/x b/x\n@@ -1 +1 @@\n",
            "new/picture.png": b"\x89PNG\0\0",
            "latin.txt": b"caf\xe9\r\n",
            "empty": "",
            "ignored.log": "noise\n",
        }
    )
    Repository.create(repository.path / "inner")
    files = by_path(repository.path / "sub")
    assert {path: (f.status, f.added, f.removed, f.diff) for path, f in files.items()} == {
        ".gitignore": ("modified", 0, 0, ""),
        "a.txt": ("modified", 1, 1, "@@ -1,2 +1,2 @@\n one\n-two\n+둘\n"),
        "empty": ("added", 0, 0, ""),
        "inner/": ("added", 0, 0, ""),
        "latin.txt": ("added", 1, 0, "@@ -0,0 +1 @@\n+caf\ufffd\r\n"),
        "new/picture.png": ("added", 0, 0, ""),
        odd: ("added", 2, 0, "@@ -0,0 +1,2 @@\n+diff --git a/x b/x\n+@@ -1 +1 @@\n"),
        "staged.txt": ("added", 1, 0, "@@ -0,0 +1 @@\n+staged\n"),
        "sub/gone.txt": ("deleted", 0, 1, "@@ -1 +0,0 @@\n-bye\n"),
        "시 한 편.txt": ("renamed", 0, 0, ""),
    }
    assert [path for path, file in files.items() if file.binary] == ["new/picture.png"]
    assert files["시 한 편.txt"].old_path == "poem.txt"
    assert files[".gitignore"].mode == "100644 → 100755"
    assert not any(file.truncated for file in files.values())


def test_a_file_that_became_a_link_shows_the_link_and_shifts_no_other_diff(repository, tmp_path):
    (tmp_path / "elsewhere").write_text("not of this repository")
    (repository.path / "a.txt").unlink()
    (repository.path / "a.txt").symlink_to("../elsewhere")
    repository.write({"b.txt": "b\n"})
    files = by_path(repository.path)
    assert "-two\n" in files["a.txt"].diff and "+../elsewhere\n" in files["a.txt"].diff
    assert files["b.txt"].diff == "@@ -0,0 +1 @@\n+b\n"


def test_a_conflict_shows_its_markers(repository):
    repository.git("switch", "--create", "other")
    repository.commit({"a.txt": "theirs\n"})
    repository.git("switch", "main")
    repository.commit({"a.txt": "ours\n"})
    with pytest.raises(AssertionError):
        repository.git("merge", "other")
    assert "+<<<<<<< HEAD\n ours\n" in by_path(repository.path)["a.txt"].diff


def test_looking_writes_nothing_to_the_repository(repository):
    def contents():
        return {path: path.read_bytes() for path in repository.path.rglob("*") if path.is_file()}

    repository.git("config", "core.splitIndex", "true")
    repository.git("update-index", "--split-index")
    repository.write({"new.txt": "new\n", "poem.txt": POEM})
    os.utime(repository.path / "poem.txt", (1, 1))
    (repository.path / ".git/index.lock").touch()  # as while the agent commits
    before = contents()
    assert list(by_path(repository.path)) == ["new.txt"]
    assert contents() == before


def test_no_program_that_the_repository_names_is_run(repository, tmp_path):
    program = repository.path / ".git/hooks/post-index-change"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    (tmp_path / "program").symlink_to(program)
    repository.write({"a.txt": "one\n", "new.txt": "new\n", ".git/info/attributes": "* diff=x filter=x=y\n"})
    for key in ("diff.external", "diff.x.command", "diff.x.textconv", "core.fsmonitor", "core.pager"):
        repository.git("config", key, f"{tmp_path}/program")
    for key in ("clean", "process"):
        repository.git("config", f"filter.x=y.{key}", f"{tmp_path}/program")
    repository.git("config", "filter.x=y.required", "true")
    repository.git("config", "color.ui", "always")
    repository.git("config", "diff.noprefix", "true")
    assert by_path(repository.path)["a.txt"].diff == "@@ -1,2 +1 @@\n one\n-two\n"
    assert not (tmp_path / "ran").exists()
    (repository.path / ".git/info/attributes").unlink()  # it is no working filter, which would stop git
    repository.git("status")
    assert (tmp_path / "ran").exists(), "plain git does run it"


def test_before_the_first_commit_every_file_is_new(tmp_path):
    repository = Repository.create(tmp_path / "fresh")
    assert changes(str(repository.path)).files == []
    repository.write({"first.py": "print()\n"})
    found = changes(str(repository.path))
    assert found.base is None
    assert [(file.path, file.status, file.added) for file in found.files] == [("first.py", "added", 1)]


def test_a_home_folder_that_is_a_repository_keeps_its_untracked_hidden_files_out(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    home = Repository.create(tmp_path, {".zshrc": "one\n"})
    home.write({".zshrc": "two\n", ".ssh/id_ed25519": "a key\n", "app/.editorconfig": "new\n"})
    assert [file.path for file in changes(str(tmp_path)).files] == [".zshrc", "app/.editorconfig"]


def test_a_folder_that_is_no_repository_or_is_gone_says_so(tmp_path):
    assert changes(str(tmp_path)).repository is None
    with pytest.raises(NotFound, match="no longer exists"):
        changes(str(tmp_path / "gone"))


def test_large_changes_are_bounded_and_one_file_can_be_asked_for(repository):
    long = "some generated text\n" * 10_000
    repository.write({f"big/{number:02}.txt": long for number in range(20)} | {"big/huge": "x" * 5_000_000})
    repository.write({f"many/{number:04}": "x\n" for number in range(module.MOST_FILES)})
    found = changes(str(repository.path))
    assert found.more_files and len(found.files) == module.MOST_FILES
    assert module.TOTAL_BYTES - 100 < sum(len(file.diff) for file in found.files) <= module.TOTAL_BYTES
    huge, first, last = found.files[0], found.files[1], found.files[20]
    assert module.FILE_BYTES - 100 < len(first.diff) <= module.FILE_BYTES and first.diff.endswith("text\n")
    assert (first.truncated, first.added, last.truncated, huge.binary) == (True, 10_000, True, True)
    assert "generated" not in last.diff
    [whole] = by_path(repository.path, last.path).values()
    assert not whole.truncated and whole.diff.count("+some generated text\n") == 10_000


def test_a_crowd_of_untracked_files_pushes_out_no_work(repository):
    crowds = ("build/{}.o", "a{}.py", "sub/cache/{}/index.js")
    repository.write({crowd.format(number): "" for crowd in crowds for number in range(1100)})
    repository.write({"poem.txt": "prose\n", "new.py": "new\n", "sub/other.py": "other\n"})
    found = changes(str(repository.path))
    assert found.more_files
    assert {file.path for file in found.files[:3]} == {"poem.txt", "new.py", "sub/other.py"}


def test_edits_and_commits_inside_a_submodule_are_shown(repository, tmp_path):
    library = Repository.create(tmp_path / "library", {"lib.py": "old\n", "same.py": "same\n"})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "vendor/lib")
    repository.commit({})
    assert by_path(repository.path) == {}
    inside = Repository(repository.path / "vendor/lib")
    inside.write({"lib.py": "edited\n", "extra.py": "extra\n"})
    diffs = {
        "vendor/lib/lib.py": "@@ -1 +1 @@\n-old\n+edited\n",
        "vendor/lib/extra.py": "@@ -0,0 +1 @@\n+extra\n",
    }
    assert {path: file.diff for path, file in by_path(repository.path).items()} == diffs
    assert list(by_path(repository.path, "vendor/lib/lib.py")) == ["vendor/lib/lib.py"]
    inside.commit({})
    assert set(by_path(repository.path)) == {"vendor/lib", *diffs}


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_shows_only_what_changed(repository, index):
    repository.commit({"kept/in.txt": "in\n"})
    repository.git("sparse-checkout", "set", index, "kept")
    repository.write({"kept/in.txt": "edited\n", "outside/new.txt": "new\n"})
    assert list(by_path(repository.path)) == ["kept/in.txt", "outside/new.txt"]


def test_a_trusted_filter_of_the_repository_is_run_and_a_later_one_is_named(repository):
    repository.git("config", "filter.secret.clean", "tr a-z n-za-m")
    repository.commit({".gitattributes": "*.key filter=secret\n", "a.key": "hello\n"})
    os.utime(repository.path / "a.key", (1, 1))
    trusted = Git.looking(repository.path).own_programs()
    found = changes(str(repository.path), trusted=trusted)
    assert (found.files, found.skipped_filters) == ([], [])
    repository.git("config", "filter.secret.clean", "touch ran; cat")
    assert changes(str(repository.path), trusted=trusted).skipped_filters == ["secret"]
    assert not (repository.path / "ran").exists()


def test_a_folder_that_became_a_link_shows_nothing_of_where_it_leads(repository, tmp_path):
    Repository(tmp_path).write({"elsewhere/gone.txt": "not of this repository\n"})
    shutil.rmtree(repository.path / "sub")
    (repository.path / "sub").symlink_to(tmp_path / "elsewhere")
    assert {path: file.status for path, file in by_path(repository.path).items()} == {
        "sub": "added",
        "sub/gone.txt": "deleted",
    }
