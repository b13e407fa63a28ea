"""Records the runs that tests/test_releases.py resumes. Never change a release's recordings once it is out.

For a new release, run `python -m tests.releases.record tests/releases/VERSION` on Linux, with that release installed.
"""

import shutil
import sys
import tempfile
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil

from tests.harness import Project, wait_for
from tests.releases import recording

HERE = Path(__file__).parent
FILES = {"README": "hello\n", "obsolete": "obsolete\n", ".gitignore": ".env\ndata/\ndeps/\n", ".env": "PORT=8080\n"}


def paused(project):
    """Stopped with a pause and a spent budget, after work has landed in each way or got stuck in each way."""
    daemon = project.launch()
    project.question("forced")
    stop(project, daemon)
    daemon = project.launch("--from", "forced", "--force")
    project.wait_state("left", "complete")
    project.release("left-landed")
    project.wait_lines("conflict")
    for task_id in ("verified", "unverified", "redone"):
        project.wait_state(task_id, "complete")
    project.conductor("revert", "redone")
    wait_for(lambda: project.landings().count("redone") == 3, "the task to land again")
    project.question("asked")
    project.question("disputed")
    wait_for(lambda: "groundwork" in project.lines("launches"), "the task that the revision added")
    project.release("spend")
    project.wait_state("costly", "complete")
    project.question("task-00")
    project.conductor("pause")
    project.conductor("tell", "told", "Mind the gap")
    stop(project, daemon)


def killed(project):
    """Killed with all of its sessions, as it was starting one more. Returns what that one was asked to do."""
    project.release("hold-setup")
    daemon = project.launch()
    for sign in ("accepting", "checks", "edited", "setting-up"):
        wait_for((project.out / sign).exists, sign)
    # The request exists only in the pipe to the process that starts sessions, so that process must not read it.
    (starter,) = (child for child in psutil.Process(daemon.pid).children() if "forkserver" in child.cmdline()[-1])
    starter.suspend()
    with open(f"/proc/{starter.pid}/fd/0") as requests:
        (project.out / "hold-setup").unlink()
        session = requests.readline()
    project.kill(daemon)
    return session


def red(project):
    """Ended with exit 1: the last check still fails after three repairs."""
    project.start(expect=1)


def reviewed(project):
    """Finished with findings and judged criteria, and then revised, synced and shipped."""
    project.write("tests/test_old.py", "def test_old(): pass\n")
    commit_all(project, "Add a test")
    project.start()
    project.write("news", "news\n")
    commit_all(project, "Move on")
    project.conductor("revise", "feature", "Say second.")
    project.conductor("sync")
    project.conductor("tell", "--all", "Mind the gap")
    project.start()
    project.conductor("ship")


def commit_all(project, subject):
    project.git("add", "-A")
    project.git("commit", "-qm", subject)


def stop(project, daemon):
    project.conductor("stop")
    project.finish(daemon, 130)


def record_scene(scene, release, project):
    project.init_git(FILES)
    shutil.copy(HERE / "plans" / f"{scene.__name__}.yaml", project.root / "plan.yaml")
    session = scene(project)
    with project.frozen():  # so that none of them sees another die
        for process in project.processes():
            process.kill()
    project.close()
    recording.save(project, release / scene.__name__, installed_musician(project).parent, session)


def record_shared(release, project):
    """Stopped halfway in the shared workspace, where the database is all that a run has."""
    for folder in (release, project.root):
        shutil.copy(HERE / "0.1.0/plan.yaml", folder)
    daemon = project.launch()
    project.question("answered")
    for task_id, state in {"corrected": "complete", "revised": "complete", "interrupted": "working"}.items():
        project.wait_state(task_id, state)
    stop(project, daemon)
    project.conductor("answer", "answered", "retry", "--note", "Take the stairs")
    project.sql("UPDATE sessions SET host = 'somewhere', boot = ''")
    dump = recording.dump(project.db)
    (release / recording.DATABASE).write_text(dump.replace(str(project.root.parent), "@PLACE@"))


def record_package(release, project):
    with zipfile.ZipFile(release / recording.PACKAGE, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(installed_musician(project).glob("*.py")):
            archive.write(path, f"musician/{path.name}")


def installed_musician(project):
    return Path(project.run("python", "-c", "import musician; print(musician.__file__)").stdout.strip()).parent


def main(release):
    """Records what the release's folder does not hold yet."""
    release.mkdir(exist_ok=True)
    recorders = {recording.DATABASE: record_shared, recording.PACKAGE: record_package}
    recorders |= {scene.__name__: partial(record_scene, scene) for scene in (paused, killed, red, reviewed)}
    for name, record in recorders.items():
        if not (release / name).exists():
            with tempfile.TemporaryDirectory() as folder, closing(Project(Path(folder))) as project:
                record(release, project)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
