import subprocess

from roost.sessions.mentions import Mentions, best_matches


def test_a_files_own_name_counts_most_and_letters_may_be_skipped():
    paths = ["docs/main/notes.md", "src/domain.py", "src/app/main.py", "m/a/i/n.txt", "main.py", "other.py"]
    assert best_matches(paths, "MAIN") == [
        *("main.py", "src/app/main.py", "src/domain.py", "docs/main/notes.md", "m/a/i/n.txt"),
    ]
    assert best_matches(["a[1].py", "a^.py", "한글.md"], "[1]") == ["a[1].py"]
    assert best_matches(["a" * 4000] * 1000, "a" * 199 + "b") == []


async def test_a_repository_gives_what_git_does_not_ignore_and_a_plain_folder_what_is_not_hidden(tmp_path):
    for name in ("kept.py", "gone.py", "build/out.py", ".cache/x.py", "sub/새 파일.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert set(await Mentions().find(str(tmp_path), "")) == {
        "kept.py",
        "gone.py",
        "build/out.py",
        "sub/새 파일.py",
    }

    (tmp_path / ".gitignore").write_text("build\n.cache\n")
    for command in ("init -q", "add gone.py kept.py"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, env={"HOME": str(tmp_path)}, check=True)
    (tmp_path / "gone.py").unlink()
    assert await Mentions().find(str(tmp_path), ".py") == ["kept.py", "sub/새 파일.py"]
    assert await Mentions().find(str(tmp_path / "sub"), "파일") == ["새 파일.py"]
