"""A project on the stand-in for GitHub, and the jobs that its events start."""

import json
import shutil
from pathlib import Path

import pytest
from github_stand_in import READ, REPOSITORY, WRITE, GitHub, basic, user
from harness import execute
from projects import CONFIG, Repo, times

SLOWER = {"times": times(gemm=2200)}
WATCHING = CONFIG + 'watch = ["times", "build.sh"]\n'


class Project:
    def __init__(self, github, work=None):
        self.github = github
        self.origin = Repo("origin.git")
        execute("git", "init", "-q", "--bare", "-b", "main", self.origin.path)
        self.work = work or Repo.project("work", {"warpwatch.toml": WATCHING})
        self.work.git("push", "-q", self.origin.path, "main")
        self.results = Path("results").resolve()
        self.summary = Path("summary.md").resolve()
        self.runner = self.check_out("runner")

    def check_out(self, name):
        return self.origin.clone(name, "--depth=1")

    def push(self, files=None, branch="main"):
        """A commit on top of main, and the event of its push."""
        self.work.git("checkout", "-q", "-B", branch, "main")
        commit = self.work.commit(files)
        self.work.git("push", "-q", self.origin.path, branch)
        return self.event("push", commit, f"refs/heads/{branch}")

    def pull(self, files, number=7, fork=False):
        """Makes the pull request one commit on top of main, and gives the event of that."""
        self.work.git("checkout", "-q", "--detach", "main")
        self.head = self.work.commit(files)
        self.work.git("push", "-q", self.origin.path, f"+HEAD:refs/pull/{number}/head")
        pull = self.github.pulls[number] = {
            "number": number,
            "state": "open",
            "merged": False,
            "merge_commit_sha": "f" * 40,
            "head": {"sha": self.head, "repo": {"id": 2 if fork else 1}},
            "base": {"ref": "main", "repo": {"id": 1}},
        }
        return self.event("pull_request", ref=f"refs/pull/{number}/merge", pull_request=pull)

    def merge(self, number, files):
        """A pull request that is squashed into main."""
        self.pull(files, number)
        merged = {"merged_at": "2026-03-01T04:00:00Z", "merged": True, "state": "closed"}
        self.github.pulls[number].update(merged, merge_commit_sha=self.push(files)["GITHUB_SHA"])

    def comment(self, text, author="maintainer", action="created"):
        comment = self.github.add_comment(7, user(author), text)
        issue = {"number": 7, "pull_request": {}}
        return self.event("issue_comment", action=action, issue=issue, comment=comment)

    def event(self, name, commit=None, ref="refs/heads/main", fork=False, **payload):
        path = Path(f"event-{len(list(Path().glob('event-*')))}.json").resolve()
        repository = {"default_branch": "main", "fork": fork}
        path.write_text(json.dumps({"repository": repository, **payload}))
        return {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(path),
            "GITHUB_SHA": commit or self.origin.git("rev-parse", "main"),
            "GITHUB_REF": ref,
        }

    def variables(self, event, token):
        return {
            "GITHUB_API_URL": self.github.url + "/api/v3",
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "99",
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_TOKEN": token,
            "no_proxy": "127.0.0.1",
            **event,
        }

    def ci(self, event, *words, token=WRITE, on=None, **options):
        done = (on or self.runner).warpwatch(
            "ci", *words, env=self.variables(event, token), **options
        )
        assert not any(text in done.stdout + done.stderr for text in (token, basic(token)))
        return done

    def measure(self, event, *words, **options):
        words = ["--results", self.results, "--pairs", "4", *words]
        return self.ci(event, "measure", *words, token=READ, **options)

    def post(self, event, *words, **options):
        return self.ci(event, "post", "--results", self.results, *words, **options)

    def jobs(self, event, *words, **options):
        shutil.rmtree(self.results, ignore_errors=True)
        self.measure(event)
        return self.post(event, *words, **options)

    def data(self, folder="."):
        """The data branch's files."""
        if not self.origin.git("branch", "--list", "warpwatch-data"):
            return {}
        paths = self.origin.git("ls-tree", "-r", "--name-only", "warpwatch-data", folder).split()
        texts = {path: self.origin.git("show", f"warpwatch-data:{path}") for path in paths}
        return {path: json.loads(text.splitlines()[-1]) for path, text in texts.items()}


@pytest.fixture
def project():
    with GitHub(Path.cwd()) as github:
        yield Project(github)
        github.shutdown()
