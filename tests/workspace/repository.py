import os
import subprocess

IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.org")


class Repository:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path, files=None):
        path.mkdir(parents=True, exist_ok=True)
        repository = cls(path)
        repository.git("init", "--initial-branch=main")
        if files:
            repository.commit(files)
        return repository

    def git(self, *arguments):
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(["git", *IDENTITY, *arguments], cwd=self.path, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--message", "Change")

    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()
